"""Matrix products whose every bit is the same on any number of threads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import ThreadpoolController

from docsort.kernels import vector_kernel
from docsort.similarity.rows import Rows, rows_of
from docsort.threads import blocks, thread_map

BLOCK_ROWS = 4096
_U1, _U2, _U3, _U4 = (np.uint64(number) for number in (1, 2, 3, 4))


class _SerialBlas:
    """BLAS has one thread setting for the process, so concurrent callers share one limit."""

    def __init__(self) -> None:
        self._controller = ThreadpoolController().select(user_api="blas")
        self._lock = threading.Lock()
        self._users = 0

    def enter(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = self._controller.limit(limits=1)
            self._users += 1

    def leave(self) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


_shared_limit = cache(_SerialBlas)


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS on one thread: how it splits work changes its rounding."""
    limit = _shared_limit()
    limit.enter()
    try:
        yield
    finally:
        limit.leave()


@vector_kernel
def _sparse_times(rows: Rows, first: int, dense: np.ndarray, out: np.ndarray) -> None:
    """out += rows[first : first + len(out)] @ dense, four entries at a time to overlap loads."""
    width = np.uint64(dense.shape[1])
    for row in range(np.uint64(len(out))):
        entry = np.uint64(rows.indptr[np.uint64(first) + row])
        end = np.uint64(rows.indptr[np.uint64(first) + row + _U1])
        while entry + _U4 <= end:
            a, b = rows.indices[entry], rows.indices[entry + _U1]
            c, d = rows.indices[entry + _U2], rows.indices[entry + _U3]
            at_a, at_b = rows.data[entry], rows.data[entry + _U1]
            at_c, at_d = rows.data[entry + _U2], rows.data[entry + _U3]
            for column in range(width):
                out[row, column] += (at_a * dense[a, column] + at_b * dense[b, column]) + (
                    at_c * dense[c, column] + at_d * dense[d, column]
                )
            entry += _U4
        for last in range(entry, end):
            a, at_a = rows.indices[last], rows.data[last]
            for column in range(width):
                out[row, column] += at_a * dense[a, column]


def block_times(matrix: Rows | np.ndarray, block: slice, dense: np.ndarray) -> np.ndarray:
    """`matrix[block] @ dense` on this thread. `dense` is C-ordered float32."""
    if not isinstance(matrix, Rows):
        return matrix[block] @ dense
    out = np.zeros((block.stop - block.start, dense.shape[1]), np.float32)
    _sparse_times(matrix, block.start, dense, out)
    return out


def operand(matrix: Any) -> Rows | np.ndarray:
    """A sparse or dense matrix as `block_times` takes it."""
    return rows_of(matrix) if sparse.issparse(matrix) else np.asarray(matrix, np.float32)


def times(matrix: Any, dense: np.ndarray) -> np.ndarray:
    """`matrix @ dense` as float32, on threads."""
    if matrix.shape[1] != len(dense):
        raise ValueError(f"Cannot multiply shapes {matrix.shape} and {dense.shape}.")
    left, right = operand(matrix), np.require(dense, np.float32, ["C", "W"])
    out = np.empty((matrix.shape[0], dense.shape[1]), np.float32)

    def fill(block: slice) -> None:
        out[block] = block_times(left, block, right)

    with serial_blas():
        thread_map(fill, blocks(len(out), BLOCK_ROWS))
    return out


def group_sums(
    matrix: Any, labels: np.ndarray, n_groups: int, weights: np.ndarray | None = None
) -> Any:
    """The sum of each group's rows, sparse or dense as given. Rows labelled -1 are left out."""
    members = np.flatnonzero(labels >= 0)
    shares = np.ones(len(members), np.float32) if weights is None else weights[members]
    membership = sparse.csr_matrix((shares, (labels[members], members)), (n_groups, len(labels)))
    return membership @ matrix
