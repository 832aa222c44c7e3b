"""The inverted index: for each term, the rows that hold it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from docsort.errors import DocsortError, check_choice
from docsort.files.store import stored
from docsort.kernels import kernel
from docsort.similarity.measures import (
    DISTANCES,
    METRICS,
    SIZELESS,
    check_values,
    prepare,
    similarity,
)
from docsort.similarity.rows import Rows, as_csr, rows_of, squared_norms
from docsort.threads import blocks, thread_map

_SCORES_PER_BLOCK = 1 << 20
_DENSE_SHARE = 0.15  # A term in more than this share of the rows is also kept as a plain array.


class Summary(NamedTuple):
    """What a search needs beside the posting lists, so that no query has to visit every row."""

    peaks: np.ndarray  # Each term's largest absolute weight.
    dense: np.ndarray  # (commonest terms, rows) weights, which SIMD adds faster than their lists.
    slots: np.ndarray  # Each term's row in `dense`, or -1.
    sizes: np.ndarray  # Each row's squared length; zeros where the measure ignores it.
    least_size: float  # Among the rows that hold a term.
    greatest_length: float
    strangers: np.ndarray  # The rows, best first, for a query that shares no term with any.
    tie_ends: np.ndarray  # For each place in `strangers`, where its run of equal sizes ends.


@stored("inverted_index")
@dataclass(eq=False)
class InvertedIndex:
    """Rows of a matrix, searchable under one measure (see `measures`).

    lists: (terms, rows) CSR; row t is term t's posting list, in row order.

    Products are summed in float32, always rarest term first. So equal rows tie exactly, a row is
    at distance 0 from itself, and neither pruning nor the order of a query's entries moves a score.
    """

    lists: sparse.csr_matrix
    metric: str = "cosine"

    def __post_init__(self) -> None:
        check_choice("metric", self.metric, METRICS)
        lists = self.lists = as_csr(self.lists)
        ids = lists.indices
        in_range = not len(ids) or 0 <= ids.min() <= ids.max() < self.n_rows
        if not (in_range and (np.diff(lists.indptr) >= 0).all() and lists.has_canonical_format):
            raise DocsortError("The index is damaged: a posting list is out of order or range.")
        check_values(lists.data)

    @classmethod
    def build(cls, matrix: Any, metric: str = "cosine") -> Self:
        """Index the rows of a sparse or dense matrix."""
        lists = prepare(matrix, metric).T.tocsr()
        if not lists.has_canonical_format:  # Repeated entries must be summed before scaling.
            return cls.build(as_csr(matrix).tocoo().tocsr(), metric)
        lists.eliminate_zeros()
        return cls(lists, metric)

    @property
    def n_rows(self) -> int:
        return int(self.lists.shape[1])

    @property
    def n_terms(self) -> int:
        return int(self.lists.shape[0])

    def add(self, matrix: Any) -> Self:
        """Append rows in place, under the next ids. Each call copies the lists: add in batches."""
        added = self.build(self.checked(matrix), self.metric)
        self.lists = as_csr(sparse.hstack([self.lists, added.lists], format="csr"))
        for derived in ("_rarest_first", "_ranks", "summary"):
            vars(self).pop(derived, None)
        return self

    def postings(self, term: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows that hold a term, ascending, and its weight in each."""
        entries = slice(self.lists.indptr[term], self.lists.indptr[term + 1])
        return self.lists.indices[entries], self.lists.data[entries]

    def scores(self, queries: Any) -> np.ndarray:
        """Every query's score against every row: (queries, rows) float32, higher is more alike."""
        queries = self.checked(queries)
        scores = np.zeros((queries.shape[0], self.n_rows), np.float32)
        lists = rows_of(self.lists)

        def score(block: slice) -> None:
            rows, sizes = self.prepare_queries(queries, block)
            _add_products(lists, rows, scores[block])
            if self.metric not in SIZELESS:
                for dots, size in zip(scores[block], sizes, strict=True):
                    dots[:] = similarity(dots, np.float64(size) + self.summary.sizes, self.metric)

        thread_map(score, blocks(len(scores), max(_SCORES_PER_BLOCK // max(self.n_rows, 1), 1)))
        return scores

    def prepare_queries(self, queries: sparse.csr_matrix, block: slice) -> tuple[Rows, np.ndarray]:
        """A block of queries with their terms rarest first, and their sizes."""
        bounds = queries.indptr[block.start : block.stop + 1]
        entries = slice(bounds[0], bounds[-1])
        ranks = self._ranks[queries.indices[entries]]
        ranked = sparse.csr_matrix(
            (queries.data[entries].copy(), ranks, bounds - bounds[0]),
            shape=(len(bounds) - 1, self.n_terms),
        )
        ranked.sum_duplicates()
        ranked = prepare(ranked, self.metric)
        ranked.indices = self._rarest_first[ranked.indices]
        owners = np.repeat(np.arange(ranked.shape[0]), np.diff(ranked.indptr))
        return rows_of(ranked), _sum_squares(ranked.data, owners, ranked.shape[0])

    @cached_property
    def summary(self) -> Summary:
        lists = self.lists
        peaks = np.zeros(self.n_terms, np.float32)
        used = np.flatnonzero(np.diff(lists.indptr))
        peaks[used] = np.maximum.reduceat(np.abs(lists.data), lists.indptr[used])
        common = np.flatnonzero(np.diff(lists.indptr) > _DENSE_SHARE * self.n_rows)
        slots = np.full(self.n_terms, -1, np.int32)
        slots[common] = np.arange(len(common))
        sizes = np.zeros(self.n_rows, np.float32)
        if self.metric not in SIZELESS:
            ranked = lists[self._rarest_first]
            sizes = _sum_squares(ranked.data, ranked.indices, self.n_rows)
        greatest = 1.0 if self.metric == "cosine" else squared_norms(lists.T).max(initial=0)
        handicaps = sizes if self.metric in DISTANCES else np.zeros_like(sizes)
        strangers = np.argsort(handicaps, kind="stable")
        ordered = handicaps[strangers]
        return Summary(
            peaks=peaks,
            dense=lists[common].toarray(),
            slots=slots,
            sizes=sizes,
            least_size=float(sizes[sizes > 0].min()) if sizes.any() else 0.0,
            greatest_length=float(np.sqrt(greatest)),
            strangers=strangers.astype(np.int32),
            tie_ends=np.searchsorted(ordered, ordered, side="right").astype(np.int32),
        )

    @cached_property
    def _rarest_first(self) -> np.ndarray:
        return np.argsort(np.diff(self.lists.indptr), kind="stable").astype(np.int32)

    @cached_property
    def _ranks(self) -> np.ndarray:
        ranks = np.empty(self.n_terms, np.int32)
        ranks[self._rarest_first] = np.arange(self.n_terms)
        return ranks

    def checked(self, matrix: Any) -> sparse.csr_matrix:
        """A matrix as CSR, refused unless it has a column for each term."""
        rows = as_csr(matrix)
        if rows.shape[1] != self.n_terms:
            raise DocsortError(
                f"The matrix has {rows.shape[1]:,} columns, but the index has {self.n_terms:,}."
            )
        return rows


def _sum_squares(values: np.ndarray, owners: np.ndarray, count: int) -> np.ndarray:
    """Summed one by one in float32, to round exactly as a row's dot product with itself does."""
    sums = np.zeros(count, np.float32)
    np.add.at(sums, owners, values * values)
    return sums


@kernel
def _add_products(lists: Rows, queries: Rows, dots: np.ndarray) -> None:
    for query in range(len(dots)):
        totals = dots[query]
        for entry in range(queries.indptr[query], queries.indptr[query + 1]):
            term, weight = queries.indices[entry], queries.data[entry]
            for posting in range(lists.indptr[term], lists.indptr[term + 1]):
                totals[lists.indices[posting]] += weight * lists.data[posting]
