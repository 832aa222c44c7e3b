"""The members of the default learner's blend, fitted on any chosen rows of a matrix."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np

from docsort.classification.labels import Targets
from docsort.classification.naive_bayes import ClassCounts, count_classes, smooth
from docsort.classification.svm import fit_svms
from docsort.simd import VECTOR_WIDTH
from docsort.similarity.products import times
from docsort.similarity.rows import as_csr, rows_of, squared_norms
from docsort.threads import blocks, thread_map, threads_for, together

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
