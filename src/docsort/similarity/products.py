"""Matrix products whose every bit is the same on any number of threads."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import ThreadpoolController

from docsort.kernels import kernel
from docsort.simd import VECTOR_WIDTH, add_scaled, load, prefetch, store, zeros
from docsort.similarity.rows import Rows, rows_of
from docsort.threads import blocks, thread_map

BLOCK_ROWS = 4096
_AHEAD = np.uint32(24)  # Entries between asking for a term's numbers and using them.
_PANEL = 4 * VECTOR_WIDTH  # Columns whose sums stay in registers.


@cache
def _blas_libraries(with_scipy: bool) -> ThreadpoolController:
    """Looking takes 10 ms, so it is done again only once SciPy has brought its own."""
    return ThreadpoolController().select(user_api="blas")


class _SerialBlas:
    """BLAS has one thread setting for the process, so concurrent callers share one limit."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0

    def enter(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = _blas_libraries("scipy.linalg" in sys.modules).limit(limits=1)
            self._users += 1

    def leave(self) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


_shared_limit = _SerialBlas()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS on one thread: how it splits work changes its rounding."""
    _shared_limit.enter()
    try:
        yield
    finally:
        _shared_limit.leave()


@kernel
def _sparse_times(rows: Rows, first: int, dense: np.ndarray, out: np.ndarray) -> None:
    """out = rows[first : first + len(out)] @ dense. The last vectors of a row may overlap."""
    indptr, indices, data = rows
    width, last = dense.shape[1], dense.shape[1] - VECTOR_WIDTH
    for row in range(len(out)):
        start, stop = indptr[np.uint64(first + row)], indptr[np.uint64(first + row + 1)]
        for at_a in range(0, width, _PANEL):
            a = b = c = d = zeros()
            if width - at_a <= VECTOR_WIDTH:
                for entry in range(start, stop):
                    a = add_scaled(a, data[entry], load(dense, indices[entry], last))
                store(out, row, last, a)
                continue
            at_b, at_c = min(at_a + VECTOR_WIDTH, last), min(at_a + 2 * VECTOR_WIDTH, last)
            at_d = min(at_a + 3 * VECTOR_WIDTH, last)
            for entry in range(start, stop):
                term, value = indices[entry], data[entry]
                a = add_scaled(a, value, load(dense, term, at_a))
                b = add_scaled(b, value, load(dense, term, at_b))
                c = add_scaled(c, value, load(dense, term, at_c))
                d = add_scaled(d, value, load(dense, term, at_d))
            store(out, row, at_a, a)
            store(out, row, at_b, b)
            store(out, row, at_c, c)
            store(out, row, at_d, d)


@kernel
def _gram_times(rows: Rows, panel: np.ndarray, out: np.ndarray) -> None:
    """out += rows' @ (rows @ panel), for a panel of _PANEL columns."""
    indptr, indices, data = rows
    at_b, at_c, at_d = VECTOR_WIDTH, 2 * VECTOR_WIDTH, 3 * VECTOR_WIDTH
    last = np.uint32(max(len(indices) - 1, 0))
    for row in range(len(indptr) - 1):
        a = b = c = d = zeros()
        for entry in range(indptr[row], indptr[row + 1]):
            term, value = indices[entry], data[entry]
            later = np.uint64(4 * _PANEL) * indices[min(entry + _AHEAD, last)]
            for address in (panel.ctypes.data, out.ctypes.data):
                prefetch(np.uint64(address) + later)
                prefetch(np.uint64(address) + later + np.uint64(64))
            a = add_scaled(a, value, load(panel, term, 0))
            b = add_scaled(b, value, load(panel, term, at_b))
            c = add_scaled(c, value, load(panel, term, at_c))
            d = add_scaled(d, value, load(panel, term, at_d))
        for entry in range(indptr[row], indptr[row + 1]):
            term, value = indices[entry], data[entry]
            store(out, term, 0, add_scaled(load(out, term, 0), value, a))
            store(out, term, at_b, add_scaled(load(out, term, at_b), value, b))
            store(out, term, at_c, add_scaled(load(out, term, at_c), value, c))
            store(out, term, at_d, add_scaled(load(out, term, at_d), value, d))


@kernel
def _add_by_group(rows: Rows, labels: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(labels)):
        if labels[row] >= 0:
            group, weight = np.uint64(labels[row]), weights[row]
            for entry in range(rows.indptr[row], rows.indptr[row + 1]):
                sums[rows.indices[entry], group] += weight * rows.data[entry]


def padded(dense: np.ndarray, multiple: int = VECTOR_WIDTH) -> np.ndarray:
    """A C-ordered float32 copy, with columns of zeros up to a `multiple`."""
    wide = np.zeros((len(dense), -(-dense.shape[1] // multiple) * multiple), np.float32)
    wide[:, : dense.shape[1]] = dense
    return wide


def right_operand(dense: np.ndarray) -> np.ndarray:
    """A dense matrix as `block_times` takes it. A very narrow one gains columns of zeros."""
    if dense.shape[1] < VECTOR_WIDTH:
        return padded(dense)
    return np.require(dense, np.float32, ["C", "W"])


def block_times(
    matrix: Rows | np.ndarray, block: slice, dense: np.ndarray, out: np.ndarray | None = None
) -> np.ndarray:
    """`matrix[block] @ dense` on this thread, for an `operand` and a `right_operand`."""
    if 0 < dense.shape[1] < VECTOR_WIDTH:
        raise ValueError("The right operand is narrower than a vector.")
    out = np.empty((block.stop - block.start, dense.shape[1]), np.float32) if out is None else out
    if isinstance(matrix, Rows):
        _sparse_times(matrix, block.start, dense, out)
        return out
    return np.matmul(matrix[block], dense, out=out)


def operand(matrix: Any) -> Rows | np.ndarray:
    """A sparse or dense matrix as `block_times` takes it."""
    return rows_of(matrix) if sparse.issparse(matrix) else np.asarray(matrix, np.float32)


def times(matrix: Any, dense: np.ndarray) -> np.ndarray:
    """`matrix @ dense` as float32, on threads."""
    if matrix.shape[1] != len(dense):
        raise ValueError(f"Cannot multiply shapes {matrix.shape} and {dense.shape}.")
    left, right = operand(matrix), right_operand(dense)
    out = np.empty((matrix.shape[0], right.shape[1]), np.float32)
    with serial_blas():
        parts = blocks(len(out), BLOCK_ROWS)
        thread_map(lambda block: block_times(left, block, right, out[block]), parts)
    return np.ascontiguousarray(out[:, : dense.shape[1]])


def gram_times(matrix: sparse.csr_matrix, dense: np.ndarray) -> np.ndarray:
    """`matrix.T @ matrix @ dense` as float32, without the large product in between."""
    if matrix.shape[1] != len(dense):
        raise ValueError(f"Cannot multiply shapes {matrix.shape} and {dense.shape}.")
    rows, out = rows_of(matrix), np.empty(dense.shape, np.float32)

    def fill(columns: slice) -> None:
        product = np.zeros((len(dense), _PANEL), np.float32)
        _gram_times(rows, padded(dense[:, columns], _PANEL), product)
        out[:, columns] = product[:, : columns.stop - columns.start]

    thread_map(fill, blocks(dense.shape[1], _PANEL))
    return out


def sums_by_column(
    matrix: Any, labels: np.ndarray, n_groups: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """`group_sums` as a dense array of (columns, groups), in the weights' type or float32."""
    if not sparse.issparse(matrix):
        return group_sums(matrix, labels, n_groups, weights).T.copy()
    weights = np.ones(len(labels), np.float32) if weights is None else weights
    sums = np.zeros((matrix.shape[1], n_groups), weights.dtype)
    _add_by_group(rows_of(matrix), labels.astype(np.int64, copy=False), weights, sums)
    return sums


def group_sums(
    matrix: Any, labels: np.ndarray, n_groups: int, weights: np.ndarray | None = None
) -> Any:
    """The sum of each group's rows, sparse or dense as given. Rows labelled -1 are left out."""
    members = np.flatnonzero(labels >= 0)
    shares = np.ones(len(members), np.float32) if weights is None else weights[members]
    membership = sparse.csr_matrix((shares, (labels[members], members)), (n_groups, len(labels)))
    return membership @ matrix
