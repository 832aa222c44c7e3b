"""Merge the closest pair of groups until one is left, given the distances between them.

Distances are a float32 *triangle*: row i starts at i(i - 1)/2 and holds the distances to the
groups before i. Each row remembers a lower bound on its smallest distance, and is searched again
only when that bound is the lowest of all (Müllner's generic algorithm). Unlike a nearest-neighbour
chain, this never searches down a column, which misses the cache at every step, and it stays right
when heights invert.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from docsort.kernels import kernel
from docsort.simd import VECTOR_WIDTH, above, add_scaled, load, prefetch, trailing_zeros
from docsort.threads import blocks

_AHEAD = 24  # Rows.


class Rule(IntEnum):
    """How the distance to a merged group follows from the distances to its parts."""

    FARTHEST = 0
    MEAN = 1
    WARD = 2  # on squared distances
    CENTROID = 3  # on squared distances
    CENTROID_ANGLE = 4  # weights are the lengths of the groups' summed rows


class _State(NamedTuple):
    cells: np.ndarray  # one row: the triangle
    weights: np.ndarray  # group sizes; -1 once merged away
    alive: np.ndarray  # the remaining groups, ascending
    gone: np.ndarray  # one row: 0 for each remaining group, and otherwise -inf
    nearest: np.ndarray  # for each row, the column that its bound came from
    bounds: np.ndarray
    winners: np.ndarray  # a tournament tree over the bounds: winners[1] has the lowest


def row_starts(n_rows: int) -> np.ndarray:
    """Where each row of a triangle starts, and then the triangle's length."""
    rows = np.arange(n_rows + 1, dtype=np.int64)
    return rows * (rows - 1) // 2


@kernel
def _set_bound(bounds: np.ndarray, winners: np.ndarray, row: np.int64, bound: np.float32) -> None:
    bounds[row] = bound
    node = (len(bounds) + row) // 2
    while node:
        left, right = winners[2 * node], winners[2 * node + 1]
        winners[node] = left if bounds[left] <= bounds[right] else right
        node //= 2


@kernel
def _least(cells: np.ndarray, start: int, count: int, gone: np.ndarray) -> tuple[np.float32, int]:
    """The least of `count` cells from `start` whose group remains, and the first such group."""
    least, nearest = np.float32(np.inf), 0
    for first in range(0, count, VECTOR_WIDTH):
        lower = (1 << min(count - first, VECTOR_WIDTH)) - 1
        if first + VECTOR_WIDTH <= count:
            found = add_scaled(load(gone, 0, first), np.float32(-1), load(cells, 0, start + first))
            lower = above(found, -least)
        while lower:
            column = first + trailing_zeros(lower)
            lower &= lower - 1
            if gone[0, column] == 0 and cells[0, start + column] < least:
                least, nearest = cells[0, start + column], column
    return least, nearest


@kernel
def _merge(
    state: _State, starts: np.ndarray, rule: int, first: int, pairs: np.ndarray, heights: np.ndarray
) -> None:
    """Make merges `first` onwards, until `pairs` is full. A merged group keeps the later row."""
    cells, weights, alive, gone, nearest, bounds, winners = state
    triangle, address = cells[0], np.uint64(cells.ctypes.data)
    for step in range(len(pairs)):
        n_alive = len(alive) - first - step
        while True:
            high = winners[1]
            low, own_row = nearest[high], starts[high]
            if weights[low] >= 0 and triangle[own_row + low] == bounds[high]:
                break
            bound, nearest[high] = _least(cells, own_row, high, gone)
            _set_bound(bounds, winners, high, bound)

        height = np.float64(bounds[high])
        pairs[step, 0], pairs[step, 1], heights[step] = low, high, height
        a, b = weights[low], weights[high]
        total = a + b
        if rule == Rule.CENTROID_ANGLE:
            total = np.sqrt(max(total * total - 2 * a * b * height, 0.0))
        of_low, of_high = (a / total, b / total) if total > 0 else (0.0, 0.0)
        shift = 0.0
        if rule == Rule.CENTROID:
            shift = -of_low * of_high * height
        elif rule == Rule.CENTROID_ANGLE:
            shift = 1 - of_low - of_high
        weights[low], weights[high], gone[0, low] = -1, total, -np.inf
        _set_bound(bounds, winners, low, np.float32(np.inf))

        kept, bound = 0, np.float32(np.inf)
        for place in range(n_alive):
            other, later = alive[place], alive[min(place + _AHEAD, len(alive) - 1)]
            if later > low:  # Down a column, each cell is in a cache line of its own.
                prefetch(address + np.uint64(4 * (starts[later] + low)))
                prefetch(address + np.uint64(4 * (starts[later] + min(high, later))))
            if other == low:
                continue
            alive[np.uint64(kept)] = other
            kept += 1
            if other == high:
                continue
            to_low = triangle[
                np.uint64(starts[low] + other if other < low else starts[other] + low)
            ]
            cell = np.uint64(own_row + other if other < high else starts[other] + high)
            if rule == Rule.FARTHEST:
                merged = max(to_low, triangle[cell])
            elif rule == Rule.WARD:
                c = weights[other]
                spread = (a + c) * to_low + (b + c) * triangle[cell] - c * height
                merged = np.float32(spread / (total + c))
            else:
                merged = np.float32(of_low * to_low + of_high * triangle[cell] + shift)
            triangle[cell] = merged
            if other < high:
                if merged < bound:
                    bound, nearest[high] = merged, other
            elif merged < bounds[other]:
                nearest[other] = high
                _set_bound(bounds, winners, np.int64(other), merged)
        _set_bound(bounds, winners, high, bound)


def merge_closest(
    triangle: np.ndarray, weights: np.ndarray, rule: Rule
) -> tuple[np.ndarray, np.ndarray]:
    """The n - 1 merges in order, as a group from each side and a height. Overwrites `triangle`.

    Distances must be finite. Time is O(n^2) on all but contrived input.
    """
    n_groups = len(weights)
    width = 1 << n_groups.bit_length()
    bounds = np.full(width, np.inf, np.float32)
    bounds[1:n_groups] = -np.inf  # Too low to be true, so each row is searched before any merge.
    winners = np.concatenate([np.zeros(width, np.int64), np.arange(width)])
    for node in range(width - 1, 0, -1):
        left, right = winners[2 * node], winners[2 * node + 1]
        winners[node] = left if bounds[left] <= bounds[right] else right
    alive = np.arange(n_groups, dtype=np.uint32)
    nearest = np.zeros(n_groups, np.int64)
    gone, weights = np.zeros((1, n_groups), np.float32), np.array(weights, np.float64)
    state = _State(triangle.reshape(1, -1), weights, alive, gone, nearest, bounds, winners)
    starts = row_starts(n_groups)
    pairs, heights = np.empty((n_groups - 1, 2), np.int64), np.empty(n_groups - 1)
    for part in blocks(n_groups - 1, 512):
        _merge(state, starts, int(rule), part.start, pairs[part], heights[part])
    return pairs, heights
