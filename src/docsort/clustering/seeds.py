"""Choose the rows that k-means starts from."""

import math
from typing import Any

import numpy as np
from scipy import sparse

from docsort.errors import DocsortError
from docsort.similarity.products import times


def _squared_distances(matrix: Any, squares: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """From each chosen row (axis 0) to every row."""
    seeds = matrix[chosen].toarray(order="F") if sparse.issparse(matrix) else matrix[chosen]
    distances = np.multiply(times(matrix, seeds.T).T, -2, order="C")
    distances += squares.astype(np.float32)
    distances += squares[chosen, None].astype(np.float32)
    return distances.clip(0, out=distances)


def plus_plus_seeds(
    matrix: Any, squares: np.ndarray, weights: np.ndarray, count: int, random: np.random.Generator
) -> np.ndarray:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007): each seed is the best of a few draws."""
    seeds = random.choice(len(weights), 1, p=weights / weights.sum())
    nearest = _squared_distances(matrix, squares, seeds)[0]
    shares = weights.astype(np.float32)
    while len(seeds) < count:
        # The floor leaves rows to draw when all the rest coincide with seeds.
        odds = weights * nearest + 1e-30
        odds[seeds] = 0
        ladder = odds.cumsum()
        draws = np.searchsorted(
            ladder, random.random(2 + int(math.log(count))) * ladder[-1], "right"
        )
        distances = np.minimum(_squared_distances(matrix, squares, draws), nearest)
        best = np.argmin(distances @ shares)
        seeds, nearest = np.append(seeds, draws[best]), distances[best]
    return seeds


def quick_groups(
    vectors: np.ndarray, weights: np.ndarray, count: int, random: np.random.Generator
) -> np.ndarray:
    """`count` groups of unit rows, each around a seed drawn as by k-means++ but in batches.

    A batch is a fifth of the seeds so far, so the work is a few large products, not many small.
    """
    n_rows = len(vectors)
    labels, nearest, seeds = np.zeros(n_rows, np.int64), np.full(n_rows, -1.0), np.empty(0, int)
    while len(seeds) < count:
        odds = weights * (1 - nearest).clip(0) + 1e-30
        odds[seeds] = 0
        size = min(1 + len(seeds) // 5, count - len(seeds))
        drawn = random.choice(n_rows, size, replace=False, p=odds / odds.sum())
        cosines = times(vectors, vectors[drawn].T)
        best = cosines.argmax(axis=1)
        closest = cosines[np.arange(n_rows), best]
        labels = np.where(closest > nearest, len(seeds) + best, labels)
        nearest, seeds = np.maximum(nearest, closest), np.append(seeds, drawn)
    labels[seeds] = np.arange(count)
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
    free = np.ones(len(squares), bool)
    seeds: list[int] = []
    while len(seeds) < count:
        if not free.any():
            raise DocsortError(
                f"Found only {len(seeds)} seeds more than d_min={d_min} apart, and {count} are "
                "needed. Lower d_min or ask for fewer clusters."
            )
        seed = random.choice(np.flatnonzero(free), 1)
        free &= _squared_distances(matrix, squares, seed)[0] > too_close
        free[seed] = False
        seeds.append(seed[0])
    return np.array(seeds)
