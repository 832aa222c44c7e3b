"""k-means on sparse or dense rows, spherical or Euclidean."""

from collections.abc import Callable
from functools import partial
from operator import add
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from docsort.clustering.hartigan import Hartigan, Improved
from docsort.clustering.partition import Partition
from docsort.clustering.seeds import plus_plus_groups, spaced_seeds
from docsort.errors import DocsortError, check_choice, check_count
from docsort.memory import check_memory
from docsort.similarity.measures import check_values
from docsort.similarity.products import (
    BLOCK_ROWS,
    block_times,
    operand,
    right_operand,
    serial_blas,
    sums_by_column,
)
from docsort.similarity.rows import as_csr, squared_norms, unit_rows
from docsort.threads import blocks, thread_count, thread_map, threads_for

METRICS = ("cosine", "euclidean")
# Starts are tried on this many rows. Lloyd's rounds, which split over shards, bring in the rest.
SEARCH_ROWS = 50_000
MAX_ITER = 300
# Among millions of rows a few keep moving for a hundred rounds, to no measurable gain.
_SETTLED = 0.001
# For each centre and term: the sums and the centres, and each thread's own copy of them.
_BYTES_PER_CELL, _BYTES_PER_THREAD = 24, 12

Labels = TypeVar("Labels")  # One array, or one for each shard.


def kmeans(
    matrix: Any,
    n_clusters: int,
    *,
    metric: str = "cosine",
    seed: int = 0,
    n_init: int = 4,
    d_min: float | None = None,
    weights: np.ndarray | None = None,
    max_iter: int = MAX_ITER,
    tol: float = 0.0,
) -> Partition:
    """The best of `n_init` starts: min(n_clusters, rows) groups, none empty, with their centres.

    Seeds come from k-means++, or are drawn more than `d_min` apart when that is given. Rows should
    be in fingerprint order (see `distinct_rows`), which makes the first SEARCH_ROWS a fair sample.
    A run ends when a pass moves no more than the share `tol` of the rows, which past SEARCH_ROWS
    is at least one in a thousand.
    """
    check_choice("k-means metric", metric, METRICS)
    for name, count in (("n_clusters", n_clusters), ("n_init", n_init), ("max_iter", max_iter)):
        check_count(name, count)
    if d_min is not None and not d_min >= 0:
        raise DocsortError(f"d_min must be zero or more, not {d_min!r}.")
    spherical, n_rows = metric == "cosine", matrix.shape[0]
    matrix = prepared(matrix, metric)
    weights = np.ones(n_rows) if weights is None else np.array(weights, np.float64)
    n_clusters = min(n_clusters, n_rows)
    _check_centres_fit(n_clusters, matrix.shape[1])
    n_searched = rows_searched(n_clusters)
    sample = matrix if n_rows <= n_searched else matrix[:n_searched]
    sample_weights = weights[:n_searched]
    search = n_init, max_iter, tol, d_min
    labels, _, n_iter = best_start(sample, sample_weights, n_clusters, metric, seed, *search)
    centres = None
    if n_rows > n_searched:
        centres = totals_of(matrix[:n_searched], labels, n_clusters, sample_weights).centres(metric)
        labels = np.concatenate([labels, nearest_centres(matrix[n_searched:], centres, metric)])
        run_round = partial(lloyd_round, matrix, metric=metric, weights=weights)
        labels, centres, n_rounds = lloyd(run_round, centres, labels, metric, max_iter, tol)
        n_iter += n_rounds
    totals = totals_of(matrix, labels, n_clusters, weights)
    sum_of_squares = 0 if spherical else (weights * squared_norms(matrix)).sum()
    return partition_of(labels, centres, totals, sum_of_squares, metric, n_iter)


def best_start(
    rows: Any,
    weights: np.ndarray,
    n_clusters: int,
    metric: str,
    seed: int,
    n_init: int,
    max_iter: int,
    tol: float,
    d_min: float | None = None,
) -> Improved:
    """The search within `kmeans`, on at least `n_clusters` rows that are `prepared`."""
    spherical = metric == "cosine"
    if not spherical and not sparse.issparse(rows):
        rows = rows - rows.mean(axis=0)  # Far from the origin, float32 loses the distances.
    squares = squared_norms(rows)
    hartigan = Hartigan(rows, squares, weights, spherical)

    def start(random: np.random.Generator) -> Improved:
        if d_min is None:
            labels = plus_plus_groups(rows, squares, weights, n_clusters, random)
        else:
            seeds = spaced_seeds(rows, squares, n_clusters, d_min, spherical, random)
            labels = nearest_centres(rows, rows[seeds], metric)
            labels[seeds] = np.arange(n_clusters)
        return hartigan.improve(labels, max_iter, tol)

    with serial_blas(), threads_for(rows.size):
        starts = thread_map(start, np.random.default_rng(seed).spawn(n_init))
    return max(starts, key=lambda improved: improved.objective)


def rows_searched(n_clusters: int) -> int:
    return max(SEARCH_ROWS, n_clusters)


def _check_centres_fit(n_clusters: int, n_columns: int) -> None:
    check_memory(
        n_clusters * n_columns * (_BYTES_PER_CELL + _BYTES_PER_THREAD * thread_count()),
        f"k-means with {n_clusters:,} centres of {n_columns:,} terms",
        "Ask for fewer groups, or use method auto or c3m, whose centres are sparse.",
    )


def prepared(matrix: Any, metric: str) -> Any:
    """Rows as k-means works on them: float32, and of length 1 for cosine."""
    check_values(matrix.data if sparse.issparse(matrix) else np.asarray(matrix).ravel())
    if metric == "cosine":
        return unit_rows(matrix)
    return as_csr(matrix) if sparse.issparse(matrix) else np.asarray(matrix, np.float32, order="C")


def nearest_centres(matrix: Any, centres: Any, metric: str) -> np.ndarray:
    """Each row's nearest centre, the lowest on a tie. Cosine centres must have length 1."""
    centres = centres.toarray(order="F") if sparse.issparse(centres) else centres
    offsets = np.zeros(len(centres))
    if metric == "euclidean":
        # Measured from their mean, the centres' scores keep their precision.
        middle = centres.mean(axis=0)
        centres = centres - middle
        offsets = squared_norms(centres) / 2 + centres.astype(np.float64) @ middle
    left, right = operand(matrix), right_operand(centres.T)

    def choose(block: slice) -> np.ndarray:
        return (block_times(left, block, right)[:, : len(offsets)] - offsets).argmax(axis=1)

    with serial_blas():
        chosen = thread_map(choose, blocks(matrix.shape[0], BLOCK_ROWS))
    return np.concatenate([np.empty(0, np.int64), *chosen])


class Totals(NamedTuple):
    """What a set of rows adds to the centres. The totals of shards add up field by field."""

    sums: np.ndarray
    weights: np.ndarray
    n_rows: int
    n_moved: int = 0

    def plus(self, other: "Totals") -> "Totals":
        return Totals(*map(add, self, other))

    def centres(self, metric: str) -> np.ndarray:
        if metric == "cosine":
            return unit_rows(self.sums)
        return (self.sums / self.weights[:, None]).astype(np.float32)


def totals_of(matrix: Any, labels: np.ndarray, n_clusters: int, weights: np.ndarray) -> Totals:
    sums = sums_by_column(matrix, labels, n_clusters, weights).T.copy()
    return Totals(sums, np.bincount(labels, weights, n_clusters), len(labels))


def lloyd_round(
    matrix: Any, centres: np.ndarray, before: np.ndarray, metric: str, weights: np.ndarray
) -> tuple[np.ndarray, Totals]:
    labels = nearest_centres(matrix, centres, metric)
    totals = totals_of(matrix, labels, len(centres), weights)
    return labels, totals._replace(n_moved=int((labels != before).sum()))


def lloyd(
    run_round: Callable[[np.ndarray, Labels], tuple[Labels, Totals]],
    centres: np.ndarray,
    labels: Labels,
    metric: str,
    max_iter: int = MAX_ITER,
    tol: float = 0.0,
) -> tuple[Labels, np.ndarray, int]:
    """Assign and re-centre until at most the share `tol` moves, or a round would empty a group.

    Returns the labels, the centres that gave them, and the number of rounds.
    """
    used = centres
    for n_rounds in range(1, max_iter + 1):
        moved, totals = run_round(centres, labels)
        if not totals.weights.all():
            break
        labels, used, centres = moved, centres, totals.centres(metric)
        if n_rounds > 1 and totals.n_moved <= max(tol, _SETTLED) * totals.n_rows:
            break
    return labels, used, n_rounds


def partition_of(
    labels: np.ndarray,
    centres: np.ndarray | None,
    totals: Totals,
    sum_of_squares: float,
    metric: str,
    n_iter: int,
) -> Partition:
    """`centres` default to the groups' own. Only Euclidean inertia needs `sum_of_squares`."""
    group_squares = squared_norms(totals.sums)
    if metric == "cosine":
        inertia = totals.weights.sum() - np.sqrt(group_squares).sum()
    else:
        inertia = sum_of_squares - (group_squares / totals.weights).sum()
    evidence = {"iterations": n_iter, "inertia": max(float(inertia), 0.0)}
    centres = totals.centres(metric) if centres is None else centres
    return Partition(labels, centres, metric, evidence=evidence)
