"""Improve a partition by moving one row at a time (Hartigan, 1975).

Lloyd's rule compares a row with a centre that the row itself helped to make, and on sparse text
that holds it in place. Here a row moves whenever the objective gains, so the result is also a fixed
point of Lloyd's rule, and no group can empty.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from docsort.kernels import vector_kernel
from docsort.simd import VECTOR_WIDTH, above, add_scaled, load, trailing_zeros
from docsort.similarity.products import BLOCK_ROWS, block_times, operand, padded, sums_by_column
from docsort.similarity.rows import Rows, rows_of
from docsort.threads import blocks, thread_map

_LEAST_GAIN = 1e-6  # Relative to the row's own size; smaller gains are rounding.


class _Groups(NamedTuple):
    sums: np.ndarray  # (columns, groups), float32, with zeros up to a whole vector
    squares: np.ndarray  # each sum's squared length
    weights: np.ndarray
    sizes: np.ndarray


class _Points(NamedTuple):
    squares: np.ndarray
    weights: np.ndarray
    labels: np.ndarray
    targets: np.ndarray


@vector_kernel
def _gain(
    square: float, total: float, dot: float, row_square: float, weight: float, spherical: bool
) -> float:
    """What a group's objective gains when a row joins it, or leaves it (negative `weight`).

    The objective is the length of the sum when spherical, or else minus the squared error.
    """
    if spherical:
        joined = max(square + weight * (2 * dot + weight * row_square), 0.0)
        return np.sqrt(joined) - np.sqrt(square)
    distance = row_square - (2 * dot - square / total) / total
    return -distance * weight * total / (total + weight)


@vector_kernel
def _propose(
    dots: np.ndarray,
    first: int,
    points: _Points,
    groups: _Groups,
    spherical: bool,
    terms: np.ndarray,
) -> None:
    """Set each row's target to the group it would best move to; ties keep it where it is.

    Whether a group beats the row's own is linear in its dot product and its two `terms`, so eight
    groups are tested at once, and the gain is worked out only for those that pass.
    """
    for group in range(terms.shape[1]):
        terms[0, group], terms[1, group] = 0, np.inf
        if group < len(groups.squares):
            square, total = groups.squares[group], groups.weights[group]
            terms[0, group] = np.sqrt(square) if spherical else total
            terms[1, group] = 0 if spherical else square / total
    for row in range(len(dots)):
        square, weight = points.squares[first + row], points.weights[first + row]
        home = target = points.labels[first + row]
        dot = np.float64(dots[row, home])
        best = -_gain(groups.squares[home], groups.weights[home], dot, square, -weight, spherical)
        if spherical:
            slope, limit = -best / weight, (best * best / weight - weight * square) / 2
        else:
            slope, limit = -(best / weight + square) / 2, best / 2
        if spherical and best < 0:  # The test squares both sides, so here it says nothing.
            limit = -np.inf
        for start in range(0, terms.shape[1], VECTOR_WIDTH):
            test = add_scaled(load(dots, row, start), np.float32(slope), load(terms, 0, start))
            test = add_scaled(test, np.float32(-0.5), load(terms, 1, start))
            passed = above(test, np.float32(limit))
            if home - start >= 0 and home - start < VECTOR_WIDTH:
                passed &= ~(1 << (home - start))
            while passed:
                group = start + trailing_zeros(passed)
                passed &= passed - 1
                dot = np.float64(dots[row, group])
                gain = _gain(
                    groups.squares[group], groups.weights[group], dot, square, weight, spherical
                )
                if gain > best:
                    best, target = gain, group
        points.targets[first + row] = target


@vector_kernel
def _move(rows: Rows, is_dense: bool, points: _Points, groups: _Groups, spherical: bool) -> int:
    """Make, in row order, each proposed move that still gains. Returns how many were made.

    Dense rows share one list of columns.
    """
    n_moved = 0
    for row in range(len(points.labels)):
        home, target = points.labels[row], points.targets[row]
        if home == target or groups.sizes[home] == 1:
            continue
        square, weight = points.squares[row], points.weights[row]
        values = rows.data[rows.indptr[row] : rows.indptr[row + 1]]
        columns = rows.indices[np.uint32(0) if is_dense else rows.indptr[row] :]
        at_home = at_target = 0.0
        for entry in range(len(values)):
            value, column = np.float64(values[entry]), columns[entry]
            at_home += value * groups.sums[column, home]
            at_target += value * groups.sums[column, target]
        gain = _gain(
            groups.squares[home], groups.weights[home], at_home, square, -weight, spherical
        )
        gain += _gain(
            groups.squares[target], groups.weights[target], at_target, square, weight, spherical
        )
        if gain <= _LEAST_GAIN * weight * square:
            continue
        for entry in range(len(values)):
            groups.sums[columns[entry], home] -= weight * values[entry]
            groups.sums[columns[entry], target] += weight * values[entry]
        groups.squares[home] = max(
            groups.squares[home] + weight * (weight * square - 2 * at_home), 0
        )
        groups.squares[target] += weight * (weight * square + 2 * at_target)
        groups.weights[home] -= weight
        groups.weights[target] += weight
        groups.sizes[home] -= 1
        groups.sizes[target] += 1
        points.labels[row] = target
        n_moved += 1
    return n_moved


class Improved(NamedTuple):
    labels: np.ndarray
    objective: float  # Higher is better.
    n_iter: int


class Hartigan:
    """Holds a matrix in the shapes that the kernels take, for any number of starts."""

    def __init__(
        self, matrix: Any, squares: np.ndarray, weights: np.ndarray, spherical: bool
    ) -> None:
        self._matrix, self._operand = matrix, operand(matrix)
        self._squares, self._weights, self._spherical = squares, weights, spherical
        if sparse.issparse(matrix):
            self._rows = rows_of(matrix)
        else:
            n_rows, width = matrix.shape
            starts = np.arange(n_rows + 1, dtype=np.uint32) * np.uint32(width)
            columns = np.arange(width, dtype=np.uint32)
            self._rows = Rows(starts, columns, np.require(matrix, np.float32, ["C", "W"]).ravel())

    def improve(self, labels: np.ndarray, max_iter: int, tol: float) -> Improved:
        """Move rows until a pass moves no more than the share `tol`. No group may start empty."""
        n_groups = int(labels.max()) + 1
        sums = sums_by_column(self._matrix, labels, n_groups, self._weights.astype(np.float32))
        squares = np.einsum("ij,ij->j", sums, sums, dtype=np.float64)
        sums, is_dense = padded(sums), not sparse.issparse(self._matrix)
        groups = _Groups(sums, squares, np.bincount(labels, self._weights), np.bincount(labels))
        labels = labels.astype(np.int64)
        points = _Points(self._squares, self._weights, labels, np.empty_like(labels))

        def propose(block: slice) -> None:
            dots = block_times(self._operand, block, sums)
            terms = np.empty((2, sums.shape[1]), np.float32)
            _propose(dots, block.start, points, groups, self._spherical, terms)

        n_iter = 0
        while n_iter < max_iter:
            n_iter += 1
            thread_map(propose, blocks(len(labels), BLOCK_ROWS))
            if _move(self._rows, is_dense, points, groups, self._spherical) <= tol * len(labels):
                break
        values = np.sqrt(squares) if self._spherical else squares / groups.weights
        return Improved(labels, float(values.sum()), n_iter)
