"""Choose the rows that k-means starts from."""

import math
from typing import Any

import numpy as np

from docsort.errors import DocsortError
from docsort.kernels import kernel
from docsort.simd import VECTOR_WIDTH
from docsort.similarity.products import block_times, operand, padded, times
from docsort.similarity.rows import Rows

_ROUNDING = 1e-6  # A row that shares no term with any seed stays with the first.


def _products_with(rows: Rows | np.ndarray, n_columns: int, chosen: np.ndarray) -> np.ndarray:
    """Every row's dot product with each chosen one, and then with columns of zeros."""
    if not isinstance(rows, Rows):
        return block_times(rows, slice(0, len(rows)), padded(rows[chosen].T))
    seeds = np.zeros((n_columns, len(chosen) + -len(chosen) % VECTOR_WIDTH), np.float32)
    for place, row in enumerate(chosen.tolist()):
        entries = slice(rows.indptr[row], rows.indptr[row + 1])
        seeds[rows.indices[entries], place] = rows.data[entries]
    return block_times(rows, slice(0, len(rows.indptr) - 1), seeds)


@kernel
def _take_best(
    dots: np.ndarray,
    draws: np.ndarray,
    squares: np.ndarray,
    weights: np.ndarray,
    seed: int,
    nearest: np.ndarray,
    labels: np.ndarray,
    ladder: np.ndarray,
) -> None:
    """Make the draw that brings the rows closest to a seed into the one numbered `seed`.

    That lowers each row's squared distance to its `nearest` seed. `ladder` gets the running sum of
    the rows' odds of being drawn next. Seeds, marked by a distance of -1, have none.
    """
    best, least = 0, np.inf
    for draw in range(len(draws)):
        total, own = 0.0, squares[draws[draw]]
        for row in range(np.uint64(len(nearest))):
            total += weights[row] * min(nearest[row], squares[row] + own - 2 * dots[row, draw])
        if total < least:
            best, least = draw, total
    total, own = 0.0, squares[draws[best]]
    nearest[draws[best]], labels[draws[best]] = -1, seed
    for row in range(np.uint64(len(nearest))):
        distance = max(squares[row] + own - 2 * dots[row, best], 0.0)
        labels[row] = seed if distance < nearest[row] - _ROUNDING * own else labels[row]
        nearest[row] = min(nearest[row], distance)
        # The floor leaves rows to draw when all the rest coincide with seeds.
        total += 0.0 if nearest[row] < 0 else weights[row] * nearest[row] + 1e-30
        ladder[row] = total


def plus_plus_groups(
    matrix: Any, squares: np.ndarray, weights: np.ndarray, count: int, random: np.random.Generator
) -> np.ndarray:
    """Each row's nearest seed, by greedy k-means++ (Arthur and Vassilvitskii, 2007).

    Each seed is the best of a few draws.
    """
    rows, nearest, ladder = operand(matrix), np.full(len(weights), np.inf), weights.cumsum()
    labels = np.zeros(len(weights), np.int64)
    for seed in range(count):
        n_draws = 2 + int(math.log(count)) if seed else 1
        draws = ladder.searchsorted(random.random(n_draws) * ladder[-1], "right")
        dots = _products_with(rows, matrix.shape[1], draws)
        _take_best(dots, draws, squares, weights, seed, nearest, labels, ladder)
    return labels


@kernel
def _join_nearer(
    cosines: np.ndarray,
    drawn: np.ndarray,
    first: int,
    weights: np.ndarray,
    nearest: np.ndarray,
    labels: np.ndarray,
    ladder: np.ndarray,
) -> None:
    """Give the rows to the new seeds that are nearer than their own. `ladder` is as above."""
    for column in range(len(drawn)):
        nearest[drawn[column]], labels[drawn[column]] = np.inf, first + column
    total = 0.0
    for row in range(np.uint64(len(cosines))):
        closest, label = nearest[row], labels[row]
        for column in range(len(drawn)):
            is_nearer = cosines[row, np.uint64(column)] > closest
            label = first + column if is_nearer else label
            closest = cosines[row, np.uint64(column)] if is_nearer else closest
        nearest[row], labels[row] = closest, label
        total += 0.0 if closest == np.inf else weights[row] * max(1 - closest, 0) + 1e-30
        ladder[row] = total


def quick_groups(
    vectors: np.ndarray, weights: np.ndarray, count: int, random: np.random.Generator
) -> np.ndarray:
    """`count` groups of unit rows, each around a seed drawn as by k-means++ but in batches.

    A batch is a third of the seeds so far, so the work is a few large products, not many small.
    """
    labels, nearest = np.zeros(len(vectors), np.int64), np.full(len(vectors), -1, np.float32)
    n_seeds, ladder = 0, weights.cumsum()
    while n_seeds < count:
        lots = random.random(min(1 + n_seeds // 3, count - n_seeds))
        drawn = np.array(sorted(set(ladder.searchsorted(lots * ladder[-1], "right").tolist())))
        cosines = times(vectors, vectors[drawn].T)
        _join_nearer(cosines, drawn, n_seeds, weights, nearest, labels, ladder)
        n_seeds += len(drawn)
    return labels


def spaced_seeds(
    matrix: Any,
    squares: np.ndarray,
    count: int,
    d_min: float,
    spherical: bool,
    random: np.random.Generator,
) -> np.ndarray:
    """Random seeds more than `d_min` apart: 1 - cosine when `spherical`, or else Euclidean."""
    too_close = 2 * d_min if spherical else d_min**2
    rows, free = operand(matrix), np.ones(len(squares), bool)
    seeds: list[int] = []
    while len(seeds) < count:
        if not free.any():
            raise DocsortError(
                f"Found only {len(seeds)} seeds more than d_min={d_min} apart, and {count} are "
                "needed. Lower d_min or ask for fewer clusters."
            )
        seed = random.choice(np.flatnonzero(free), 1)
        dots = _products_with(rows, matrix.shape[1], seed)[:, 0]
        free &= (squares + squares[seed] - 2 * dots).clip(0) > too_close
        free[seed] = False
        seeds.append(seed[0])
    return np.array(seeds)
