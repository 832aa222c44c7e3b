"""The default learner: several linear models, blended on held-out rows into one.

The members are a plain SVM, a more strongly regularised SVM that trusts each column by its Naive
Bayes log-count ratio (Wang and Manning, 2012), complement Naive Bayes and the class prior. Their
shares of the blend settle regularisation, weighting and calibration at once, and since all are
linear, predicting costs what one of them would.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np

from docsort.classification.blend import fit_blend
from docsort.classification.folds import assign_folds
from docsort.classification.labels import Targets
from docsort.classification.linear_model import LinearModel
from docsort.classification.naive_bayes import ClassCounts, count_classes, smooth
from docsort.classification.svm import fit_svms
from docsort.progress import stage
from docsort.simd import VECTOR_WIDTH
from docsort.similarity.products import times
from docsort.similarity.rows import as_csr, distinct_rows, rows_of, squared_norms
from docsort.threads import blocks, thread_map, threads_for, together

N_FOLDS = 5
ENOUGH_HELD_OUT = 2_000  # Further folds are fitted until this many rows have been scored.
MAX_HELD_OUT_SCORES = 1_000_000
MAX_CLASS_BOOST = 10.0
# A trial fit, on part of the rows, only settles the blend and gives the final fit its start.
# Tighter tolerances took a fifth longer, and gained nothing in validation.
TRIAL_TOLERANCE, FINAL_TOLERANCE = 0.25, 0.1


class Machine(NamedTuple):
    """An SVM in the blend: its cost of errors, how it weighs columns, and its starting share."""

    cost: float
    weighting: str
    share: float


MACHINES = (Machine(2.0, "even", 2.0), Machine(1.0, "log-ratio", 2.0))
# Signed columns, such as an encoder's, get a machine of their own when mixed with counts.
SIGNED_MACHINE = Machine(2.0, "signed", 1.0)
# Where a model from outside starts in the blend, and what is then left of the machines' shares.
OUTSIDE_SHARE, MACHINES_BESIDE_IT = 0.5, 0.5


class Blend(NamedTuple):
    """How much each member counts, and the blended `scores` of the rows that were `held` out.

    shares: one for each machine, then for Naive Bayes, the priors and a constant.
    """

    shares: np.ndarray
    outside_share: float
    held: np.ndarray
    scores: np.ndarray


@dataclass
class Whole:
    """What the parts of a corpus share, when each is a `Problem` of its own.

    present, counts: by class, the rows that have each column, and their sum.
    sums: (machines, classes, columns + 1), as `fit_svms` takes them.
    """

    signed: np.ndarray
    unit: float
    present: ClassCounts
    counts: ClassCounts
    sums: np.ndarray

    @classmethod
    def of(cls, first: "Problem") -> "Whole":
        nothing = count_classes(first.matrix, first.targets, chosen=np.zeros(0, int))
        shape = len(first.machines), first.n_classes, first.matrix.shape[1] + 1
        return cls(first.signed, first.unit, nothing, nothing, np.zeros(shape, np.float32))

    def add(self, part: "Problem", rows: np.ndarray) -> None:
        self.present += count_classes(part.matrix, part.targets, True, rows)
        self.counts += count_classes(part.matrix, part.targets, False, rows)


class Problem:
    """A training matrix, with what every fit on a part of its rows shares."""

    def __init__(self, matrix: Any, targets: Targets, seed: int = 0) -> None:
        self.matrix = matrix = as_csr(matrix)
        self.targets, self.seed = targets, seed
        self.by_class = targets.members.T.tocsr()
        self.n_classes = targets.members.shape[1]
        self.signed = np.zeros(matrix.shape[1], bool)
        self.signed[matrix.indices[matrix.data < 0]] = True
        # Costs are set for rows of length 1; this makes them hold at any scale.
        self.unit = 1 / (squared_norms(matrix).mean() or 1)
        # For each machine and class, the rows that held up its latest trial, and their duals.
        self.supports: dict[tuple[int, int], tuple[np.ndarray, np.ndarray]] = {}
        self.whole: Whole | None = None

    @property
    def machines(self) -> tuple[Machine, ...]:
        mixed = self.signed.any() and not self.signed.all()
        return (*MACHINES, SIGNED_MACHINE) if mixed else MACHINES

    def join(self, whole: Whole) -> None:
        """From now on, every fit continues the one on all the parts."""
        whole.signed |= self.signed
        self.whole, self.signed, self.unit = whole, whole.signed, whole.unit

    def log_priors(self) -> np.ndarray:
        sizes, n_rows = self.targets.class_sizes() + 1.0, self.targets.members.shape[0]
        if self.whole:
            sizes, n_rows = self.whole.present.documents + 1.0, self.whole.present.all_documents
        return np.log(sizes / (n_rows + 2 - sizes if self.targets.multilabel else sizes.mean()))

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
        rows, whole, machines = rows_of(self.matrix), self.whole, self.machines
        present = whole.present if whole else count_classes(self.matrix, self.targets, True, chosen)
        row_costs = None if self.targets.multilabel else self._row_costs(present)
        mirrored = self.n_classes == 2 and not self.targets.multilabel
        is_trial = not self.supports if whole else len(chosen) < self.matrix.shape[0]
        tolerance = TRIAL_TOLERANCE if is_trial else FINAL_TOLERANCE
        jobs = list(product(wanted, range(1 if mirrored else self.n_classes)))

        def fit(block: slice) -> np.ndarray:
            members = self.by_class[[column for _, column in jobs[block]]].toarray() > 0
            costs, duals = np.zeros((2, *members.shape), np.float32)
            variances = np.ones((len(members), self.matrix.shape[1] + 1), np.float32)
            for slot, (number, column) in enumerate(jobs[block]):
                machine = machines[number]
                boosts = _label_boosts(members[slot]) if row_costs is None else row_costs
                costs[slot] = machine.cost * boosts
                variances[slot, :-1] = self._variances(machine, present, column) * self.unit
                # One trial must not start from another, which has seen its held-out rows.
                if not is_trial and (number, column) in self.supports:
                    np.put(duals[slot], *self.supports.pop((number, column)))
            places = tuple(np.transpose(jobs[block]))
            sums = whole.sums[places] if whole else None
            weights = fit_svms(
                rows, chosen, members, costs, variances, self.seed, tolerance, duals, sums
            )
            if whole:
                whole.sums[places] = sums
            if is_trial or whole:
                for job, found in zip(jobs[block], duals, strict=True):
                    support = np.flatnonzero(found > 0).astype(np.int32)
                    self.supports[job] = support, found[support]
            return use(weights).T

        with threads_for(self.matrix.nnz):
            results = chain.from_iterable(thread_map(fit, blocks(len(jobs), VECTOR_WIDTH)))
        for (number, column), result in zip(jobs, results, strict=True):
            yield number, column, result
            if mirrored:
                yield number, 1, -result

    def _row_costs(self, present: ClassCounts) -> np.ndarray:
        """Costs that give each class the same say, so that small ones are learnt too."""
        sizes, n_rows = present.documents, present.all_documents
        costs = np.minimum(n_rows / self.n_classes / np.maximum(sizes, 1), MAX_CLASS_BOOST)
        return (costs * n_rows / (costs * sizes).sum())[self.targets.first_classes()]

    def _variances(self, machine: Machine, present: ClassCounts, column: int) -> Any:
        if machine.weighting == "log-ratio":
            return np.where(self.signed, 1, _squared_log_ratios(present, column))
        return self.signed if machine.weighting == "signed" else 1

    def bayes_weights(self, chosen: np.ndarray) -> np.ndarray:
        """Complement Naive Bayes on the columns that can be read as counts: (columns, classes)."""
        n_entries, whole = self.matrix.nnz, self.whole
        if whole:
            counts, n_entries = whole.counts, whole.present.all_terms.sum()
        else:
            counts = count_classes(self.matrix, self.targets, chosen=chosen)
        terms, all_terms = counts.terms.astype(np.float32), counts.all_terms.astype(np.float32)
        counts = replace(counts, terms=terms, all_terms=all_terms)
        terms[:, self.signed] = all_terms[self.signed] = 0
        typical_entry = all_terms.sum(dtype=np.float64) / max(n_entries, 1)
        weights = smooth(counts, "complement", float(typical_entry) / 2 or 1).weights
        if not self.targets.multilabel:
            weights -= weights.mean(axis=1, keepdims=True)
        weights[self.signed | (counts.all_terms == 0)] = 0
        return weights

    def scores_of(self, rows: Any, chosen: np.ndarray) -> np.ndarray:
        """Each machine's, then Naive Bayes's, fitted on the chosen: (members, rows, classes)."""
        scores = np.empty((len(self.machines) + 1, rows.shape[0], self.n_classes))

        def score(weights: np.ndarray) -> np.ndarray:
            return times(rows, weights[:-1]) + weights[-1]

        fitted, scores[-1] = together(
            lambda: list(self.fit_machines(chosen, range(len(self.machines)), score)),
            lambda: times(rows, self.bayes_weights(chosen)),
            n_entries=self.matrix.nnz,
        )
        for number, column, found in fitted:
            scores[number, :, column] = found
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


def held_out_parts(problem: Problem, n_documents: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Pairs of rows to score and rows to fit on. Copies of a row are never on both sides."""
    targets, distinct = problem.targets, distinct_rows(problem.matrix)
    classes = targets.first_classes()
    folds = np.full(len(classes), -1)
    groups, strata = distinct.inverse[:n_documents], classes[:n_documents]
    folds[:n_documents] = assign_folds(groups, strata, N_FOLDS, problem.seed)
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


def choose_blend(
    problem: Problem,
    n_documents: int | None = None,
    outside: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None,
) -> Blend:
    """The blend whose probabilities best fit held-out rows.

    n_documents: the rows that may be held out. Those after them are the names of the classes.
    outside: one more member, which scores the held rows given the labels of the chosen ones.
    """
    stage("Choosing settings on held-out documents")
    parts = held_out_parts(problem, n_documents or problem.matrix.shape[0])
    held = np.concatenate([np.zeros(0, int), *(held for held, _ in parts)])
    nothing = np.zeros((len(problem.machines) + 1, 0, problem.n_classes))
    scores = [problem.scores_of(problem.matrix[rows], chosen) for rows, chosen in parts]
    others = np.concatenate([nothing[0], *(outside(*part) for part in parts)]) if outside else None
    return blend_of(problem, held, np.concatenate([nothing, *scores], axis=1), others)


def blend_of(
    problem: Problem, held: np.ndarray, own: np.ndarray, outside: np.ndarray | None = None
) -> Blend:
    """From the `held` rows' scores: those of `Problem.scores_of`, and any other member's."""
    start = np.array([*(machine.share for machine in problem.machines), 0, 0, 0])
    # The plain machine keeps a share even on noise, so that the text always has a say. The priors'
    # share may be negative: on few rows, an SVM leans too far towards the large classes.
    least = np.array([0.1, *np.zeros(len(start) - 3), -np.inf, -np.inf])
    scores = np.zeros((len(start) + (outside is not None), len(held), problem.n_classes))
    bayes, bayes_scale = len(problem.machines), 1.0
    if len(held):
        scores[: bayes + 1] = own
        # Naive Bayes's scores come at any scale; the prior on shares expects the machines'.
        bayes_scale = 0.3 / (scores[bayes].std() or 1)
        scores[bayes] *= bayes_scale
        scores[bayes + 1], scores[bayes + 2] = problem.log_priors(), 1
    if outside is not None:
        start, least = np.append(start * MACHINES_BESIDE_IT, OUTSIDE_SHARE), np.append(least, 0)
        scores[-1] = outside
    truth = problem.targets.members[held].toarray() > 0
    shares = fit_blend(scores, truth, problem.targets.multilabel, start, least)
    blended = np.einsum("m,mdc->dc", shares, scores)
    shares[bayes] *= bayes_scale
    return Blend(shares[: bayes + 3], 0 if outside is None else shares[-1], held, blended)


def fit_blended(problem: Problem, shares: np.ndarray) -> LinearModel:
    """Beside the matrix, this needs a few arrays of the size of the weights."""
    n_rows, n_columns = problem.matrix.shape
    *machine_shares, bayes_share, prior_share, constant = shares
    blended, everything = np.zeros((problem.n_classes, n_columns + 1), "f4"), np.arange(n_rows)
    wanted = np.flatnonzero(machine_shares)
    for number, column, fitted in problem.fit_machines(everything, wanted, np.asfortranarray):
        blended[column] += np.float32(machine_shares[number]) * fitted
    weights = np.ascontiguousarray(blended[:, :-1].T)
    if bayes_share:
        weights += np.float32(bayes_share) * problem.bayes_weights(everything)
    intercepts = blended[:, -1] + prior_share * problem.log_priors() + constant
    return LinearModel(weights, intercepts, problem.targets.multilabel)


def fit_linear(matrix: Any, targets: Targets, seed: int = 0) -> LinearModel:
    """A calibrated model."""
    problem = Problem(matrix, targets, seed)
    return fit_blended(problem, choose_blend(problem).shares)
