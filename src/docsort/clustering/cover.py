"""The steps of C3M (Can and Ozkarahan, 1990), on blocks of rows so that shards can share them.

For a matrix D, alpha_i = 1 / (sum of row i) and beta_k = 1 / (sum of column k). Document j covers
document i by c_ij = alpha_i * sum_k d_ik * beta_k * d_jk. Decoupling is delta_i = c_ii, and
coupling is 1 - delta_i.

    column_statistics, added up -> seed_powers -> choose_seeds -> Seeds.assign
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from docsort.errors import DocsortError
from docsort.similarity.index import InvertedIndex
from docsort.similarity.measures import check_values
from docsort.similarity.rows import as_csr, fingerprints
from docsort.similarity.top_k import top_k

RAGBAG = -1
_EQUAL_POWER = 1e-9  # relative; sums of equal terms in another order differ by less


@dataclass(frozen=True)
class ColumnStatistics:
    """All that C3M needs to know about the whole matrix. Those of two blocks add up."""

    sums: np.ndarray
    self_cover: np.ndarray  # sum_i alpha_i * d_ik^2
    n_rows: int  # not counting empty ones
    n_entries: int
    binary: bool

    def __add__(self, other: Self) -> "ColumnStatistics":
        return ColumnStatistics(
            self.sums + other.sums,
            self.self_cover + other.self_cover,
            self.n_rows + other.n_rows,
            self.n_entries + other.n_entries,
            self.binary and other.binary,
        )

    @property
    def beta(self) -> np.ndarray:
        return _reciprocal(self.sums)

    @property
    def term_decoupling(self) -> np.ndarray:
        return self.beta * self.self_cover

    @property
    def cluster_count(self) -> float:
        """The sum of the terms' decoupling, which equals that of the documents'."""
        return float(self.term_decoupling.sum())

    @property
    def estimated_count(self) -> float:
        """The quick estimate of `cluster_count`: documents * terms / entries."""
        return self.n_rows * int(np.count_nonzero(self.sums)) / max(self.n_entries, 1)

    def seeds_wanted(self, n_clusters: int | None) -> int:
        return n_clusters or max(int(self.cluster_count + 0.5), 1)


def _reciprocal(values: np.ndarray) -> np.ndarray:
    return np.divide(1, values, out=np.zeros(len(values)), where=values > 0)


def _with_data(rows: sparse.csr_matrix, data: np.ndarray) -> sparse.csr_matrix:
    return sparse.csr_matrix((data, rows.indices, rows.indptr), shape=rows.shape)


def _exact(block: Any) -> tuple[sparse.csr_matrix, sparse.csr_matrix, np.ndarray]:
    """The block and its squares in float64, and alpha."""
    rows = as_csr(block)
    data = rows.data.astype(np.float64)
    weights = _with_data(rows, data)
    return weights, _with_data(rows, data * data), _reciprocal(weights @ np.ones(rows.shape[1]))


def column_statistics(block: Any) -> ColumnStatistics:
    weights, squares, alpha = _exact(block)
    check_values(weights.data)
    if weights.data.min(initial=0) < 0:
        raise DocsortError("Negative values in data: C3M needs term weights of 0 or more.")
    return ColumnStatistics(
        sums=weights.T @ np.ones(len(alpha)),
        self_cover=squares.T @ alpha,
        n_rows=int(np.count_nonzero(alpha)),
        n_entries=int(np.count_nonzero(weights.data)),
        binary=np.array_equal(weights.data, squares.data),
    )


def seed_powers(block: Any, statistics: ColumnStatistics) -> tuple[np.ndarray, np.ndarray]:
    """Each row's decoupling and seed power. An empty row has 0 of both.

    Power is decoupling * coupling * the row's sum; in a weighted matrix, each term of that sum is
    first scaled by the term's own decoupling * coupling.
    """
    weights, squares, alpha = _exact(block)
    decoupling = np.minimum(alpha * (squares @ statistics.beta), 1)
    if statistics.binary:
        reach = _reciprocal(alpha)
    else:
        of_terms = np.minimum(statistics.term_decoupling, 1)
        reach = weights @ (of_terms * (1 - of_terms))
    coupling = np.where(decoupling > 1 - _EQUAL_POWER, 0, 1 - decoupling)
    return decoupling, decoupling * coupling * reach


def contenders(powers: np.ndarray, n_seeds: int) -> np.ndarray:
    """A mask of all that `choose_seeds` could take from distinct, non-empty rows, ties included."""
    weakest = np.sort(powers)[-min(n_seeds, len(powers))]
    return powers >= weakest * (1 - 1000 * _EQUAL_POWER)


def choose_seeds(candidates: Any, powers: np.ndarray, n_seeds: int) -> np.ndarray:
    """The row numbers of up to `n_seeds` seeds, strongest first.

    Empty rows and copies of a seed are skipped (c_ii = c_jj = c_ij = c_ji only for equal rows).
    When equal powers compete for the last places, those sharing fewest terms with the seeds so far
    win, and then the earliest.
    """
    rows = as_csr(candidates)
    order = np.argsort(-powers, kind="stable")
    ranked = powers[order]
    tiers = np.cumsum(np.append(0, ranked[1:] < ranked[:-1] * (1 - _EQUAL_POWER)))
    depth = n_seeds
    while True:  # Look no further down the ranking than needed.
        end = int(np.searchsorted(tiers, tiers[min(depth, len(order)) - 1], side="right"))
        leading = order[:end][np.lexsort((order[:end], tiers[:end]))]
        usable = np.sort(np.unique(fingerprints(rows[leading]), return_index=True)[1])
        usable = usable[rows[leading[usable]] @ np.ones(rows.shape[1], np.float32) > 0]
        if len(usable) >= n_seeds or end == len(order):
            break
        depth = 2 * end
    if len(usable) <= n_seeds:
        return leading[usable]
    last_tier = tiers[usable[n_seeds - 1]]
    sure = leading[usable[tiers[usable] < last_tier]]
    tied = leading[usable[tiers[usable] == last_tier]]
    return np.append(sure, tied[_least_shared(rows[tied], rows[sure], n_seeds - len(sure))])


def _least_shared(tied: sparse.csr_matrix, seeds: sparse.csr_matrix, count: int) -> list[int]:
    """Pick `count` rows of `tied` one by one, each sharing the fewest terms with all before it."""
    tied = (tied > 0).astype(np.float64)
    holders = tied.T.tocsr()
    taken = np.zeros(tied.shape[1], bool)
    taken[seeds.indices[seeds.data > 0]] = True
    shared = tied @ taken
    picked = []
    for _ in range(count):
        picked.append(best := int(shared.argmin()))
        terms = tied.indices[tied.indptr[best] : tied.indptr[best + 1]]
        np.add.at(shared, holders[terms[~taken[terms]]].indices, 1)
        taken[terms], shared[best] = True, np.inf
    return picked


class Seeds:
    """The seeds' rows, strongest first, indexed for assignment."""

    def __init__(self, rows: Any, statistics: ColumnStatistics) -> None:
        rows = as_csr(rows)
        # A row's dot product with one of these is c_ij / alpha_i, which ranks as c_ij does.
        self.covers = as_csr(_with_data(rows, rows.data * statistics.beta[rows.indices]))
        self._index = InvertedIndex.build(self.covers, "dot")
        prints = fingerprints(rows)
        self._by_print = np.argsort(prints)
        self._prints = prints[self._by_print]

    def assign(self, block: Any) -> np.ndarray:
        """The seed that covers each row most, ties to the stronger, or RAGBAG if none does."""
        rows = as_csr(block)
        if not len(self._prints):
            return np.full(rows.shape[0], RAGBAG)
        best, covers = top_k(self._index, rows, 1)
        labels = np.where(covers[:, 0] > 0, best[:, 0], RAGBAG).astype(np.int64)
        # A seed and its copies stay together, though another seed may cover them as much or more.
        prints = fingerprints(rows)
        places = np.minimum(np.searchsorted(self._prints, prints), len(self._prints) - 1)
        return np.where(self._prints[places] == prints, self._by_print[places], labels)


def cover_matrix(matrix: Any, statistics: ColumnStatistics) -> np.ndarray:
    """All of C, dense. For small input only."""
    weights, _, alpha = _exact(matrix)
    return alpha[:, None] * (weights.multiply(statistics.beta) @ weights.T).toarray()
