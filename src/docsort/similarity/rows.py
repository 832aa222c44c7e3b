"""Matrices in the one shape that kernels take, and an order of rows set by their content."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from docsort.errors import DocsortError
from docsort.kernels import kernel, vector_kernel

_SHORTEST = 1e-37  # A shorter row counts as zero, since float32 cannot hold its inverse length.


class Rows(NamedTuple):
    """A CSR matrix as kernels take it. Unsigned positions spare Numba its negative-index check."""

    indptr: np.ndarray  # uint32
    indices: np.ndarray  # uint32, in any order within a row
    data: np.ndarray  # float32


def as_csr(matrix: Any) -> sparse.csr_matrix:
    """Any matrix as writable float32 CSR with 32-bit positions, copying only what differs."""
    csr = sparse.csr_matrix(matrix, dtype=np.float32)
    if csr.nnz >= 2**31:
        raise DocsortError(f"The matrix has {csr.nnz:,} entries; the limit is {2**31 - 1:,}.")
    csr.data = np.require(csr.data, np.float32, ["C", "W"])
    csr.indices = np.require(csr.indices, np.int32, ["C", "W"])
    csr.indptr = np.require(csr.indptr, np.int32, ["C", "W"])
    return csr


def _is_ready(matrix: Any) -> bool:
    """For a small matrix, SciPy's checks in `as_csr` cost more than a kernel does."""
    if not isinstance(matrix, sparse.csr_matrix):
        return False
    arrays = matrix.data, matrix.indices, matrix.indptr
    return [array.dtype for array in arrays] == ["f4", "i4", "i4"] and all(
        array.flags.carray for array in arrays
    )


def rows_of(matrix: Any) -> Rows:
    csr = matrix if _is_ready(matrix) else as_csr(matrix)
    return Rows(csr.indptr.view(np.uint32), csr.indices.view(np.uint32), csr.data)


@kernel
def _sum_squares(rows: Rows, sums: np.ndarray) -> None:
    for row in range(len(sums)):
        total = 0.0
        for entry in range(rows.indptr[row], rows.indptr[row + 1]):
            total += np.float64(rows.data[entry]) * rows.data[entry]
        sums[row] = total


@vector_kernel
def _normalise(vectors: np.ndarray, centre: np.ndarray, out: np.ndarray) -> None:
    for row in range(np.uint64(len(vectors))):
        total = 0.0
        for axis in range(np.uint64(len(centre))):
            total += np.float64(vectors[row, axis] - centre[axis]) ** 2
        scale = np.float32(1 / np.sqrt(total) if total > _SHORTEST**2 else 0)
        for axis in range(np.uint64(len(centre))):
            out[row, axis] = (vectors[row, axis] - centre[axis]) * scale


def directions_from(centre: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """`unit_rows(vectors - centre)`, with no array in between."""
    out = np.empty(vectors.shape, np.float32)
    _normalise(np.require(vectors, np.float32, ["C", "W"]), centre.astype(np.float32), out)
    return out


def normalised(vectors: np.ndarray) -> np.ndarray:
    """`unit_rows` of a dense array that nothing else needs, which it may overwrite."""
    vectors = np.require(vectors, np.float32, ["C", "W"])
    _normalise(vectors, np.zeros(vectors.shape[1], np.float32), vectors)
    return vectors


def squared_norms(matrix: Any) -> np.ndarray:
    """Each row's squared length, as float64."""
    if not sparse.issparse(matrix):
        return np.einsum("ij,ij->i", matrix, matrix, dtype=np.float64)
    sums = np.empty(matrix.shape[0])
    _sum_squares(rows_of(matrix), sums)
    return sums


def unit_rows(matrix: Any) -> Any:
    """A float32 copy, sparse or dense as given, with rows of length 1. Zero rows stay zero."""
    if not sparse.issparse(matrix):
        return directions_from(np.zeros(matrix.shape[1]), matrix)
    norms = np.sqrt(squared_norms(matrix))
    scales = np.divide(1, norms, out=np.zeros_like(norms), where=norms > _SHORTEST).astype(
        np.float32
    )
    csr = as_csr(matrix)
    data = csr.data * np.repeat(scales, np.diff(csr.indptr))
    return sparse.csr_matrix((data, csr.indices.copy(), csr.indptr.copy()), shape=csr.shape)


@kernel
def _hash_rows(rows: Rows, bits: np.ndarray, hashes: np.ndarray) -> None:
    """Two sums of mixed (column, value) pairs a row, so the order of entries does not matter."""
    for row in range(len(hashes)):
        first = second = np.uint64(0)
        for entry in range(rows.indptr[row], rows.indptr[row + 1]):
            if rows.data[entry] != 0:
                mixed = np.uint64(rows.indices[entry]) << np.uint64(32) | np.uint64(bits[entry])
                mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
                mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
                mixed ^= mixed >> np.uint64(31)
                first += mixed
                mixed *= np.uint64(0x9E3779B97F4A7C15)
                second += mixed ^ mixed >> np.uint64(29)
        hashes[row, 0] = first
        hashes[row, 1] = second


def fingerprints(matrix: Any) -> np.ndarray:
    """A 128-bit hash of each row, as sortable 16-byte strings. Saved clusterings depend on it."""
    rows = rows_of(matrix)
    hashes = np.empty((matrix.shape[0], 2), np.uint64)
    _hash_rows(rows, rows.data.view(np.uint32), hashes)
    return hashes.astype("<u8", copy=False).view("S16").ravel()


class DistinctRows(NamedTuple):
    """`matrix[first]` is the same whatever the input order; `matrix[first][inverse]` undoes it."""

    first: np.ndarray
    inverse: np.ndarray
    copies: np.ndarray


def distinct_rows(matrix: Any) -> DistinctRows:
    """Collapse equal rows, and order the rest by fingerprint."""
    return distinct_keys(fingerprints(matrix))


def distinct_keys(keys: np.ndarray) -> DistinctRows:
    """`np.unique` for 16-byte hashes. Their first halves nearly always settle the order."""
    high, low = np.ascontiguousarray(keys).view(">u8").astype(np.uint64).reshape(-1, 2).T
    order = np.argsort(high)
    is_new = np.ones(len(keys), bool)
    is_new[1:] = np.diff(high[order]) != 0
    if (np.diff(low[order]) != 0)[~is_new[1:]].any():
        return DistinctRows(*np.unique(keys, True, True, True)[1:])
    starts, inverse = np.flatnonzero(is_new), np.empty(len(keys), np.int64)
    inverse[order] = is_new.cumsum() - 1
    return DistinctRows(np.minimum.reduceat(order, starts), inverse, np.bincount(inverse))


def rows_by_group(labels: np.ndarray, n_groups: int = 0) -> list[np.ndarray]:
    """The rows of each group in order, for at least `n_groups`. Rows labelled -1 are left out."""
    sizes = np.bincount(labels + 1, minlength=n_groups + 1)
    # NumPy sorts 16-bit numbers by radix, in linear time.
    order = np.argsort(labels.astype(np.int16) if len(sizes) < 2**15 else labels, kind="stable")
    return [order[start:stop] for start, stop in pairwise(sizes.cumsum().tolist())]


def parents_of(labels: np.ndarray, broader: np.ndarray) -> np.ndarray:
    """For each group of `labels`, the group of `broader` that holds it."""
    return broader[np.unique(labels, return_index=True)[1]]
