"""The default learner: several linear models, blended on held-out rows into one.

The members are a plain SVM, a more strongly regularised SVM that trusts each column by its Naive
Bayes log-count ratio (Wang and Manning, 2012), complement Naive Bayes and the class prior. Their
shares of the blend settle regularisation, weighting and calibration at once, and since all are
linear, predicting costs what one of them would.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from docsort.classification.blend import fit_blend
from docsort.classification.folds import assign_folds
from docsort.classification.labels import Targets
from docsort.classification.lanes import N_LANES
from docsort.classification.linear_model import LinearModel
from docsort.classification.naive_bayes import ClassCounts, count_classes, smooth
from docsort.classification.svm import fit_svms
from docsort.progress import stage
from docsort.similarity.rows import as_csr, distinct_rows, rows_of, squared_norms
from docsort.threads import blocks, thread_map

N_FOLDS = 5
ENOUGH_HELD_OUT = 2_000  # Further folds are fitted until this many rows have been scored.
MAX_HELD_OUT_SCORES = 1_000_000
MAX_CLASS_BOOST = 10.0
# A trial fit, on part of the rows, only settles the blend and gives the final fit its start.
TRIAL_TOLERANCE, FINAL_TOLERANCE = 0.12, 0.05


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
        # For each machine and class, the rows that held up its latest trial, and their duals.
        self.supports: dict[tuple[int, int], tuple[np.ndarray, np.ndarray]] = {}

    def fit_machines(
        self,
        chosen: np.ndarray,
        wanted: Iterable[int],
        use: Callable[[np.ndarray], np.ndarray],
    ) -> Iterator[tuple[int, int, np.ndarray]]:
        """Fit the wanted machines of every class on the chosen rows.

        `use` turns weights (columns + 1, machines), intercepts last, into as many columns of
        results. Yields each machine's number, its class and its result.
        """
        rows, row_costs = rows_of(self.matrix), self._row_costs(chosen)
        present = count_classes(self.matrix, self.targets, presence=True, chosen=chosen)
        mirrored = self.n_classes == 2 and not self.targets.multilabel
        is_trial = len(chosen) < self.matrix.shape[0]
        tolerance = TRIAL_TOLERANCE if is_trial else FINAL_TOLERANCE
        jobs = list(product(wanted, range(1 if mirrored else self.n_classes)))

        def fit(block: slice) -> np.ndarray:
            members = self.by_class[[column for _, column in jobs[block]]].toarray() > 0
            costs, duals = np.zeros((2, *members.shape), np.float32)
            variances = np.ones((len(members), self.matrix.shape[1] + 1), np.float32)
            for lane, (number, column) in enumerate(jobs[block]):
                machine = self.machines[number]
                boosts = _label_boosts(members[lane]) if self.targets.multilabel else row_costs
                costs[lane] = machine.cost * boosts
                variances[lane, :-1] = self._variances(machine, present, column) * self.unit
                # One trial must not start from another, which has seen its held-out rows.
                if not is_trial and (number, column) in self.supports:
                    np.put(duals[lane], *self.supports.pop((number, column)))
            weights = fit_svms(rows, chosen, members, costs, variances, self.seed, tolerance, duals)
            if is_trial:
                for job, found in zip(jobs[block], duals, strict=True):
                    support = np.flatnonzero(found > 0).astype(np.int32)
                    self.supports[job] = support, found[support]
            return use(weights).T

        results = chain.from_iterable(thread_map(fit, blocks(len(jobs), N_LANES)))
        for (number, column), result in zip(jobs, results, strict=True):
            yield number, column, result
            if mirrored:
                yield number, 1, -result

    def _row_costs(self, chosen: np.ndarray) -> np.ndarray:
        """Costs that give each class the same say, so that small ones are learnt too."""
        classes = self.targets.first_classes()
        sizes = np.maximum(self.targets.take(chosen).class_sizes(), 1)
        costs = np.minimum(len(chosen) / self.n_classes / sizes[classes], MAX_CLASS_BOOST)
        return costs / costs[chosen].mean()

    def _variances(self, machine: Machine, present: ClassCounts, column: int) -> Any:
        if machine.trusts == "telling":
            return np.where(self.signed, 1, _squared_log_ratios(present, column))
        return self.signed if machine.trusts == "signed" else 1

    def bayes_weights(self, chosen: np.ndarray) -> np.ndarray:
        """Complement Naive Bayes on the columns that can be read as counts: (columns, classes)."""
        counts = count_classes(self.matrix, self.targets, chosen=chosen)
        counts.terms[:, self.signed] = counts.all_terms[self.signed] = 0
        typical_entry = counts.all_terms.sum() / max(self.matrix.nnz, 1)
        counts.terms, counts.all_terms = counts.terms.astype("f4"), counts.all_terms.astype("f4")
        weights = smooth(counts, "complement", float(typical_entry) / 2 or 1).weights
        if not self.targets.multilabel:
            weights -= weights.mean(axis=1, keepdims=True)
        weights[self.signed | (counts.all_terms == 0)] = 0
        return weights

    def held_out_scores(self, held: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """Each machine's scores, then Naive Bayes's: (machines + 1, held rows, classes)."""
        rows = self.matrix[held]
        scores = np.empty((len(self.machines) + 1, len(held), self.n_classes))
        for number, column, found in self.fit_machines(
            chosen, range(len(self.machines)), lambda weights: rows @ weights[:-1] + weights[-1]
        ):
            scores[number, :, column] = found
        scores[-1] = rows @ self.bayes_weights(chosen)
        return scores


def _label_boosts(members: np.ndarray) -> np.ndarray:
    """Costs that go half way to balancing one label against the documents that lack it."""
    odds_against = (np.count_nonzero(~members) + 1) / (np.count_nonzero(members) + 1)
    return np.where(members, min(odds_against**0.5, MAX_CLASS_BOOST), 1)


def _squared_log_ratios(present: ClassCounts, column: int) -> np.ndarray:
    """How lopsided each column is for or against a class, scaled so that entries average 1."""
    inside, everywhere = (
        sums.astype(np.float32) for sums in (present.terms[column], present.all_terms)
    )
    total = float(present.all_terms.sum()) + 2
    share = (float(present.terms[column].sum()) + 1) / total
    squares = np.log((inside / share + 2) / ((everywhere - inside) / (1 - share) + 2)) ** 2
    return squares / ((squares * everywhere).sum() / total or 1)


def _log_priors(targets: Targets) -> np.ndarray:
    sizes, n_rows = targets.class_sizes() + 1.0, targets.members.shape[0]
    return np.log(sizes / (n_rows + 2 - sizes if targets.multilabel else sizes.mean()))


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


def choose_shares(matrix: Any, targets: Targets, seed: int = 0) -> np.ndarray:
    """The blend that `fit_linear` would choose, for reuse on other rows of the same kind."""
    return _choose_shares(_Problem(as_csr(matrix), targets, seed))


def _choose_shares(problem: _Problem) -> np.ndarray:
    """The blend: a share for each machine, then Naive Bayes, the priors and a constant."""
    stage("Choosing settings on held-out documents")
    priors = _log_priors(problem.targets)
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


def fit_linear(
    matrix: Any, targets: Targets, seed: int = 0, shares: np.ndarray | None = None
) -> LinearModel:
    """A calibrated model. Beside the matrix, it needs a few arrays of the size of its weights."""
    problem = _Problem(as_csr(matrix), targets, seed)
    priors, everything = _log_priors(targets), np.arange(matrix.shape[0])
    if shares is None:
        shares = _choose_shares(problem)
        stage("Training on all the documents")
    *machine_shares, bayes_share, prior_share, constant = shares
    blended = np.zeros((problem.n_classes, matrix.shape[1] + 1), np.float32)
    wanted = np.flatnonzero(machine_shares)
    for number, column, fitted in problem.fit_machines(everything, wanted, np.asfortranarray):
        blended[column] += np.float32(machine_shares[number]) * fitted
    weights = np.ascontiguousarray(blended[:, :-1].T)
    if bayes_share:
        weights += np.float32(bayes_share) * problem.bayes_weights(everything)
    intercepts = blended[:, -1] + prior_share * priors + constant
    return LinearModel(weights, intercepts, targets.multilabel)
