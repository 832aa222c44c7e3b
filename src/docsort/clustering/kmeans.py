"""k-means on sparse or dense rows, spherical or Euclidean."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from docsort.clustering.hartigan import Hartigan, Improved
from docsort.clustering.partition import Partition
from docsort.clustering.seeds import plus_plus_seeds, spaced_seeds
from docsort.errors import DocsortError, check_choice, check_count
from docsort.similarity.products import BLOCK_ROWS, block_times, group_sums, operand, serial_blas
from docsort.similarity.rows import as_csr, squared_norms, unit_rows
from docsort.threads import blocks, thread_map

METRICS = ("cosine", "euclidean")
# Starts are tried on this many rows. Lloyd's rounds, which split over shards, bring in the rest.
SEARCH_ROWS = 50_000


def kmeans(
    matrix: Any,
    n_clusters: int,
    *,
    metric: str = "cosine",
    seed: int = 0,
    n_init: int = 4,
    d_min: float | None = None,
    weights: np.ndarray | None = None,
    max_iter: int = 300,
    tol: float = 0.0,
) -> Partition:
    """The best of `n_init` starts: min(n_clusters, rows) groups, none empty, with their centres.

    Seeds come from k-means++, or are drawn more than `d_min` apart when that is given. Rows should
    be in fingerprint order (see `distinct_rows`), which makes the first SEARCH_ROWS a fair sample.
    A run ends when a pass moves no more than the share `tol` of the rows.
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
    n_searched = max(SEARCH_ROWS, n_clusters)
    sample = matrix if n_rows <= n_searched else matrix[:n_searched]
    if not spherical and not sparse.issparse(sample):
        sample = sample - sample.mean(axis=0)  # Far from the origin, float32 loses the distances.
    squares, sample_weights = squared_norms(sample), weights[:n_searched]
    hartigan = Hartigan(sample, squares, sample_weights, spherical)

    def start(random: np.random.Generator) -> Improved:
        if d_min is None:
            seeds = plus_plus_seeds(sample, squares, sample_weights, n_clusters, random)
        else:
            seeds = spaced_seeds(sample, squares, n_clusters, d_min, spherical, random)
        labels = nearest_centres(sample, sample[seeds], metric)
        labels[seeds] = np.arange(n_clusters)
        return hartigan.improve(labels, max_iter, tol)

    with serial_blas():
        starts = thread_map(start, np.random.default_rng(seed).spawn(n_init))
    labels, _, n_iter = max(starts, key=lambda improved: improved.objective)
    if n_rows > n_searched:
        centres = totals_of(matrix[:n_searched], labels, n_clusters, sample_weights).centres(metric)
        labels = np.concatenate([labels, nearest_centres(matrix[n_searched:], centres, metric)])

        def run_round(centres: np.ndarray) -> Totals:
            nonlocal labels
            moved, totals = lloyd_round(matrix, centres, metric, labels, weights)
            labels = moved if totals.weights.all() else labels
            return totals

        n_iter += lloyd(run_round, centres, metric, max_iter, tol * n_rows)[1]
    totals = totals_of(matrix, labels, n_clusters, weights)
    group_squares = squared_norms(totals.sums)
    if spherical:
        inertia = weights.sum() - np.sqrt(group_squares).sum()
    else:
        inertia = (weights * squared_norms(matrix)).sum() - (group_squares / totals.weights).sum()
    evidence = {"iterations": n_iter, "inertia": max(float(inertia), 0.0)}
    return Partition(labels, totals.centres(metric), metric, evidence=evidence)


def prepared(matrix: Any, metric: str) -> Any:
    """Rows as k-means works on them: float32, and of length 1 for cosine."""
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
    left, right = operand(matrix), np.require(centres.T, np.float32, "CW")

    def choose(block: slice) -> np.ndarray:
        return (block_times(left, block, right) - offsets).argmax(axis=1)

    with serial_blas():
        chosen = thread_map(choose, blocks(matrix.shape[0], BLOCK_ROWS))
    return np.concatenate([np.empty(0, np.int64), *chosen])


class Totals(NamedTuple):
    """What a set of rows adds to the centres. The totals of shards add up field by field."""

    sums: np.ndarray
    weights: np.ndarray
    n_moved: int = 0

    def centres(self, metric: str) -> np.ndarray:
        if metric == "cosine":
            return unit_rows(self.sums)
        return (self.sums / self.weights[:, None]).astype(np.float32)


def totals_of(matrix: Any, labels: np.ndarray, n_clusters: int, weights: np.ndarray) -> Totals:
    sums = group_sums(matrix, labels, n_clusters, weights)
    dense = sums.toarray() if sparse.issparse(sums) else sums
    return Totals(dense, np.bincount(labels, weights, n_clusters))


def lloyd_round(
    matrix: Any, centres: np.ndarray, metric: str, before: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, Totals]:
    labels = nearest_centres(matrix, centres, metric)
    totals = totals_of(matrix, labels, len(centres), weights)
    return labels, totals._replace(n_moved=int((labels != before).sum()))


def lloyd(
    run_round: Callable[[np.ndarray], Totals],
    centres: np.ndarray,
    metric: str,
    max_iter: int,
    settled: float,
) -> tuple[np.ndarray, int]:
    """Assign and re-centre until at most `settled` rows move, or a round would empty a group."""
    for n_rounds in range(1, max_iter + 1):
        totals = run_round(centres)
        if not totals.weights.all():
            break
        centres = totals.centres(metric)
        if n_rounds > 1 and totals.n_moved <= settled:
            break
    return centres, n_rounds
