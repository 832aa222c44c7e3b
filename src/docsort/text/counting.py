"""Count a stream of ids into a sparse matrix, and choose the columns worth keeping."""

import math
from itertools import pairwise
from numbers import Integral
from typing import NamedTuple

import numpy as np
from scipy import sparse

from docsort.kernels import kernel
from docsort.text.settings import TextSettings
from docsort.threads import thread_count, thread_map

_THREADED_TOKENS = 1 << 16


class Entries(NamedTuple):
    """A CSR matrix as bare arrays. For one document, SciPy's checks cost more than the work."""

    data: np.ndarray  # float32
    indices: np.ndarray  # int32
    indptr: np.ndarray  # int32
    n_columns: int

    def matrix(self) -> sparse.csr_matrix:
        return sparse.csr_matrix(self[:3], shape=(len(self.indptr) - 1, self.n_columns))


@kernel
def _count(
    ids: np.ndarray,
    offsets: np.ndarray,
    column_of: np.ndarray,
    entry_of: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    row_ends: np.ndarray,
) -> None:
    """Fill CSR arrays, with each row's columns in order of first appearance.

    `entry_of[column]` is one past the column's latest entry, so rows need no clearing between them.
    It may come uninitialised.
    """
    if offsets[-1] - offsets[0] < len(entry_of) // 16:  # Few tokens: clear only their columns.
        for token in range(offsets[0], offsets[-1]):
            entry_of[max(column_of[ids[token]], 0)] = 0
    else:
        for column in range(len(entry_of)):
            entry_of[column] = 0
    filled = np.uint32(0)
    for row in range(len(row_ends)):
        row_start = filled
        for token in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            column = column_of[ids[token]]
            if column < 0:
                continue
            latest = entry_of[np.uint32(column)]
            is_new = latest <= row_start
            entry = filled if is_new else np.uint32(latest - 1)
            counts[filled] = 0
            columns[filled] = column
            counts[entry] += 1
            entry_of[np.uint32(column)] = entry + 1
            filled = np.uint32(filled + is_new)
        row_ends[row] = filled


def row_ranges(offsets: np.ndarray) -> list[tuple[int, int]]:
    """Rows split into one (first, last) range a thread, with about equal work in each."""
    if offsets[-1] < _THREADED_TOKENS:
        return [(0, len(offsets) - 1)]
    shares = np.linspace(0, offsets[-1], thread_count() + 1)[1:-1]
    return list(pairwise([0, *np.searchsorted(offsets, shares).tolist(), len(offsets) - 1]))


def count_matrix(
    ids: np.ndarray, offsets: np.ndarray, column_of: np.ndarray, n_columns: int
) -> sparse.csr_matrix:
    return count_entries(ids, offsets, column_of, n_columns).matrix()


def count_entries(
    ids: np.ndarray, offsets: np.ndarray, column_of: np.ndarray, n_columns: int
) -> Entries:
    """How often each row's `ids` map to each column. Ids that map below zero are not counted."""
    indptr = np.zeros(len(offsets), np.int32)

    # Room for every token. Each range fills the start of its own stretch, and the rest is never
    # touched, so it costs no memory.
    columns, counts = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.float32)

    def count_range(rows: tuple[int, int]) -> None:
        first, last = rows
        out = columns[offsets[first] :], counts[offsets[first] :], indptr[first + 1 : last + 1]
        _count(ids, offsets[first : last + 1], column_of, np.empty(n_columns, np.uint32), *out)

    ranges = row_ranges(offsets)
    thread_map(count_range, ranges)
    for first, last in ranges[1:]:
        size = indptr[last] if last > first else 0
        for array in (columns, counts):
            array[indptr[first] :][:size] = array[offsets[first] :][:size]
        indptr[first + 1 : last + 1] += indptr[first]
    for array in (columns, counts):
        array.resize(indptr[-1], refcheck=False)
    return Entries(counts, columns, indptr, n_columns)


@kernel
def _tally(ids: np.ndarray, totals: np.ndarray) -> None:
    for value in ids:
        totals[np.uint32(value)] += 1


def tally(ids: np.ndarray, n_ids: int) -> np.ndarray:
    """`np.bincount` for int32 ids, without its 64-bit copy of them."""
    totals = np.zeros(n_ids, np.int64)
    _tally(np.require(ids, np.int32, ["C", "W"]), totals)
    return totals


def document_frequencies(counts: sparse.csr_matrix) -> np.ndarray:
    return tally(counts.indices, counts.shape[1])


def fewest_documents(settings: TextSettings, n_documents: int) -> int:
    limit = settings.min_df
    return max(1, int(limit) if isinstance(limit, Integral) else math.ceil(limit * n_documents))


def worth_keeping(frequencies: np.ndarray, n_documents: int, settings: TextSettings) -> np.ndarray:
    """A mask of the columns within the settings' limits. Ties go to the earlier column."""
    limit = settings.max_df
    most = limit if isinstance(limit, Integral) else limit * n_documents
    keep = (frequencies >= fewest_documents(settings, n_documents)) & (frequencies <= most)
    if settings.max_features is not None and keep.sum() > settings.max_features:
        ranked = np.argsort(-frequencies * keep, kind="stable")
        keep[ranked[settings.max_features :]] = False
    return keep


def renumbering(keep: np.ndarray) -> np.ndarray:
    """Each column's new number, or -1 if it goes. One more -1 at the end lets -1 map to itself."""
    numbers = np.full(len(keep) + 1, -1, np.int32)
    numbers[:-1][keep] = np.arange(keep.sum())
    return numbers


def keep_columns(counts: sparse.csr_matrix, keep: np.ndarray) -> sparse.csr_matrix:
    return counts if keep.all() else counts[:, np.flatnonzero(keep)]
