"""The default learner: several linear models, blended on held-out rows into one.

The members are a plain SVM, a more strongly regularised SVM that trusts each column by its Naive
Bayes log-count ratio (Wang and Manning, 2012), complement Naive Bayes and the class prior. Their
shares of the blend settle regularisation, weighting and calibration at once, and since all are
linear, predicting costs what one of them would.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from docsort.classification.blend import fit_blend
from docsort.classification.folds import assign_folds
from docsort.classification.labels import Targets
from docsort.classification.linear_model import LinearModel
from docsort.classification.naive_bayes import ClassCounts, count_classes, smooth
from docsort.classification.svm import fit_svm
from docsort.progress import stage
from docsort.similarity.rows import as_csr, distinct_rows, rows_of, squared_norms
from docsort.threads import thread_map

N_FOLDS = 5
ENOUGH_HELD_OUT = 2_000  # Further folds are fitted until this many rows have been scored.
MAX_HELD_OUT_SCORES = 1_000_000
MAX_CLASS_BOOST = 10.0


class Machine(NamedTuple):
    """An SVM in the blend: its cost of errors, the columns it trusts, and its starting share."""

    cost: float
    trusts: str
    share: float


MACHINES = (Machine(2.0, "all", 2.0), Machine(1.0, "telling", 2.0))
# Signed columns, such as an encoder's, get a machine of their own when mixed with counts.
SIGNED_MACHINE = Machine(2.0, "signed", 1.0)


class _Problem:
    """A training matrix, with what every fit on a part of its rows shares."""

    def __init__(self, matrix: sparse.csr_matrix, targets: Targets, seed: int) -> None:
        self.matrix, self.targets, self.seed = matrix, targets, seed
        self.by_class = targets.members.T.tocsr()
        self.n_classes = targets.members.shape[1]
        self.signed = np.zeros(matrix.shape[1], bool)
        self.signed[matrix.indices[matrix.data < 0]] = True
        mixed = self.signed.any() and not self.signed.all()
        self.machines = (*MACHINES, SIGNED_MACHINE) if mixed else MACHINES
        # Costs are set for rows of length 1; this makes them hold at any scale.
        self.unit = 1 / (squared_norms(matrix).mean() or 1)

    def svm_weights(self, chosen: np.ndarray, blend: np.ndarray) -> np.ndarray:
        """Fit the machines on the chosen rows, and mix them by each row of `blend`.

        Returns (len(blend), classes, columns + 1), with the intercepts last.
        """
        rows, costs = rows_of(self.matrix), self._row_costs(chosen)
        present = count_classes(self.matrix, self.targets, presence=True, chosen=chosen)
        weights = np.zeros((len(blend), self.n_classes, self.matrix.shape[1] + 1), np.float32)
        mirrored = self.n_classes == 2 and not self.targets.multilabel
        needed = [index for index in range(len(self.machines)) if blend[:, index].any()]

        def fit(job: tuple[int, int]) -> np.ndarray:
            column, machine = job[0], self.machines[job[1]]
            members = self.by_class[column].toarray().ravel() > 0
            variances = np.append(self._variances(machine, present, column) * self.unit, 1)
            boosts = _label_boosts(members) if self.targets.multilabel else 1
            return fit_svm(rows, members, costs * boosts * machine.cost, variances, self.seed)

        jobs = [(c, index) for c in range(1 if mirrored else self.n_classes) for index in needed]
        for (column, index), fitted in zip(jobs, thread_map(fit, jobs), strict=True):
            weights[:, column] += blend[:, index, None].astype(np.float32) * fitted
        if mirrored:
            weights[:, 1] = -weights[:, 0]
        return weights

    def _row_costs(self, chosen: np.ndarray) -> np.ndarray:
        """Costs that give each class the same say, so that small ones are learnt too."""
        costs = np.zeros(self.matrix.shape[0])
        if self.targets.multilabel:
            costs[chosen] = 1
            return costs
        classes = self.targets.first_classes()[chosen]
        sizes = np.bincount(classes)
        costs[chosen] = np.minimum(len(chosen) / self.n_classes / sizes[classes], MAX_CLASS_BOOST)
        return costs / costs[chosen].mean()

    def _variances(self, machine: Machine, present: ClassCounts, column: int) -> np.ndarray:
        if machine.trusts == "telling":
            return np.where(self.signed, 1, _squared_log_ratios(present, column))
        return self.signed * 1.0 if machine.trusts == "signed" else np.ones(len(self.signed))

    def bayes_weights(self, chosen: np.ndarray) -> np.ndarray:
        """Complement Naive Bayes on the columns that can be read as counts: (columns, classes)."""
        counts = count_classes(self.matrix, self.targets, chosen=chosen)
        counts.terms[:, self.signed] = counts.all_terms[self.signed] = 0
        typical_entry = counts.all_terms.sum() / max(self.matrix.nnz, 1)
        weights = smooth(counts, "complement", typical_entry / 2 or 1).weights
        if not self.targets.multilabel:
            weights -= weights.mean(axis=1, keepdims=True)
        weights[self.signed | (counts.all_terms == 0)] = 0
        return weights.astype(np.float32)

    def held_out_scores(self, held: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """Each machine's scores, then Naive Bayes's: (machines + 1, held rows, classes)."""
        rows = self.matrix[held]
        machines = self.svm_weights(chosen, np.eye(len(self.machines)))
        scores = [rows @ weights[:, :-1].T + weights[:, -1] for weights in machines]
        return np.array([*scores, rows @ self.bayes_weights(chosen)], np.float64)


def _label_boosts(members: np.ndarray) -> np.ndarray:
    """Costs that go half way to balancing one label against the documents that lack it."""
    odds_against = (np.count_nonzero(~members) + 1) / (np.count_nonzero(members) + 1)
    return np.where(members, min(odds_against**0.5, MAX_CLASS_BOOST), 1)


def _squared_log_ratios(present: ClassCounts, column: int) -> np.ndarray:
    """How lopsided each column is for or against a class, scaled so that entries average 1."""
    inside, everywhere = present.terms[column], present.all_terms
    total = everywhere.sum() + 2
    share = (inside.sum() + 1) / total
    squares = np.log((inside / share + 2) / ((everywhere - inside) / (1 - share) + 2)) ** 2
    return squares / ((squares * everywhere).sum() / total or 1)


def _held_out_parts(problem: _Problem, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Pairs of rows to score and rows to fit on. Copies of a row are never on both sides."""
    targets, distinct = problem.targets, distinct_rows(problem.matrix)
    classes = targets.first_classes()
    folds = assign_folds(distinct.inverse, classes, N_FOLDS, seed)
    parts, n_held = [], 0
    for fold in range(N_FOLDS):
        held, chosen = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        if not targets.multilabel:  # A class that the fit never saw says nothing about it.
            held = held[np.isin(classes[held], classes[chosen])]
        # Copies of a row with the same class count once, or they would drown the other rows.
        pairs = distinct.inverse[held] * (problem.n_classes + 1) + classes[held]
        held = held[np.unique(pairs, return_index=True)[1]]
        held = held[: MAX_HELD_OUT_SCORES // problem.n_classes]
        if len(held) and len(chosen) and n_held < ENOUGH_HELD_OUT:
            parts.append((held, chosen))
            n_held += len(held)
    return parts


def _choose_shares(problem: _Problem, priors: np.ndarray) -> np.ndarray:
    """The blend: a share for each machine, then Naive Bayes, the priors and a constant."""
    start = np.array([*(machine.share for machine in problem.machines), 0, 0, 0])
    parts = _held_out_parts(problem, problem.seed)
    if not parts:
        return start
    scores = np.concatenate([problem.held_out_scores(*part) for part in parts], axis=1)
    # Naive Bayes's scores come at any scale; the prior on shares expects the machines'.
    bayes_scale = 0.3 / (scores[-1].std() or 1)
    scores[-1] *= bayes_scale
    fixed = [np.broadcast_to(row, (1, *scores.shape[1:])) for row in (priors, 1.0)]
    held = np.concatenate([held for held, _ in parts])
    truth = problem.targets.members[held].toarray() > 0
    # The plain machine keeps a share even on noise, so that the text always has a say. The priors'
    # share may be negative: on few rows, an SVM leans too far towards the large classes.
    least = np.array([0.1, *np.zeros(len(start) - 3), -np.inf, -np.inf])
    multilabel = problem.targets.multilabel
    shares = fit_blend(np.concatenate([scores, *fixed]), truth, multilabel, start, least)
    shares[-3] *= bayes_scale
    return shares


def fit_linear(matrix: Any, targets: Targets, seed: int = 0) -> LinearModel:
    """A calibrated model. Beside the matrix, it needs a few arrays of the size of its weights."""
    problem = _Problem(as_csr(matrix), targets, seed)
    sizes, everything = targets.class_sizes() + 1.0, np.arange(matrix.shape[0])
    priors = np.log(sizes / (len(everything) + 2 - sizes if targets.multilabel else sizes.mean()))
    stage("Choosing settings on held-out documents")
    *machine_shares, bayes_share, prior_share, constant = _choose_shares(problem, priors)
    stage("Training on all the documents")
    blended = problem.svm_weights(everything, np.array([machine_shares]))[0]
    weights = np.ascontiguousarray(blended[:, :-1].T)
    if bayes_share:
        weights += np.float32(bayes_share) * problem.bayes_weights(everything)
    intercepts = blended[:, -1] + prior_share * priors + constant
    return LinearModel(weights, intercepts, targets.multilabel)
