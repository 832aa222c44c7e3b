"""Groups of smoothed vectors at any count, and the count at which more stop paying for themselves.

k-means from random seeds splits large themes and misses small ones. Started from a Ward tree over
many small groups, it ends at a better optimum, and one tree serves every count.
"""

import math
from typing import NamedTuple

import numpy as np

from docsort.clustering import tuning
from docsort.clustering.hartigan import Hartigan, Improved
from docsort.clustering.linkages import Link
from docsort.clustering.seeds import quick_groups
from docsort.clustering.tree import cut_tree, linkage_from_pairs
from docsort.similarity.products import group_sums, serial_blas
from docsort.similarity.rows import squared_norms
from docsort.threads import thread_map

_MOST_CELLS = 600  # And so the most groups that are chosen unasked.
_COUNT_RATIO = 1.12  # Between one count that is tried and the next.
_SETTLED, _ROUGHLY_SETTLED = 0.003, 0.04  # The share of rows that may still be moving.
_MOST_PASSES = 50


class Trial(NamedTuple):
    n_clusters: int
    cohesion: float  # The mean cosine of a row to its centre.
    score: float


def rough_groups(
    vectors: np.ndarray, count: int, seed: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """One quick run of k-means on unit rows."""
    weights = np.ones(len(vectors)) if weights is None else weights
    count, random = min(count, len(vectors)), np.random.default_rng(seed)
    with serial_blas():
        start = quick_groups(vectors, weights, count, random)
        search = Hartigan(vectors, squared_norms(vectors), weights, True)
        return search.improve(start, _MOST_PASSES, _ROUGHLY_SETTLED).labels


class Cells:
    """Small groups of unit rows, and Ward's tree over them."""

    def __init__(self, vectors: np.ndarray, weights: np.ndarray, count: int, seed: int) -> None:
        self.of_row = rough_groups(vectors, count, seed, weights)
        self.weights = np.bincount(self.of_row, weights)
        self.n_documents = float((weights ** (1 / tuning.COPIES_POWER)).sum())
        self.sums = group_sums(vectors, self.of_row, len(self.weights), weights)
        means = (self.sums / self.weights[:, None]).astype(np.float32)
        self.linkage = linkage_from_pairs(
            *Link("ward", "euclidean").merge_means(means, self.weights)
        )

    def cut(self, n_clusters: int) -> np.ndarray:
        """Each row's group."""
        return cut_tree(self.linkage, n_clusters)[self.of_row]

    def cohesion(self, n_clusters: int) -> float:
        """That of a cut, once its cells have moved to the groups that suit them best."""
        means = (self.sums / self.weights[:, None]).astype(np.float32)
        search = Hartigan(means, squared_norms(means), self.weights, True)
        labels = search.improve(cut_tree(self.linkage, n_clusters), _MOST_PASSES, 0).labels
        lengths = np.sqrt(squared_norms(group_sums(self.sums, labels, n_clusters)))
        return float(lengths.sum() / self.weights.sum())


def fine_cells(vectors: np.ndarray, weights: np.ndarray, seed: int) -> Cells:
    """Enough cells to tell apart as many themes as the rows could hold."""
    most = min(len(vectors), _MOST_CELLS, int(weights.sum() / 2), int(5 * weights.sum() ** 0.5))
    return Cells(vectors, weights, max(most, min(len(vectors), 2)), seed)


def try_counts(cells: Cells, price_of_more: float) -> list[Trial]:
    """Score a range of counts. The best score wins."""
    n_cells, total = len(cells.weights), cells.n_documents
    trials: dict[int, Trial] = {}

    def add(count: int) -> None:
        # The second term is what centres gain by chance, from being made of the rows they fit.
        price = price_of_more * math.log(count) + count / total
        if count not in trials and 1 - price > max((t.score for t in trials.values()), default=-1):
            cohesion = cells.cohesion(count)
            trials[count] = Trial(count, round(cohesion, 4), round(cohesion - price, 4))

    with serial_blas():
        count = min(2, n_cells)
        while count < n_cells:
            add(count)
            count = math.ceil(count * _COUNT_RATIO)
        add(n_cells)
        best = best_count(list(trials.values()))
        low, high = int(best / _COUNT_RATIO), math.ceil(best * _COUNT_RATIO)
        for count in range(max(low, 2), min(high, n_cells) + 1):
            add(count)
    return sorted(trials.values())


def best_count(trials: list[Trial]) -> int:
    return max(trials, key=lambda trial: (trial.score, -trial.n_clusters)).n_clusters


def best_groups(
    vectors: np.ndarray, weights: np.ndarray, n_clusters: int, seed: int, cells: Cells | None = None
) -> np.ndarray:
    """The best of a few runs of k-means, each from the cut of a tree. `cells` start the first."""
    search = Hartigan(vectors, squared_norms(vectors), weights, True)

    def run(number: int) -> Improved:
        own = None if number else cells
        own = own or Cells(vectors, weights, 2 * n_clusters + 10, seed + number)
        return search.improve(own.cut(n_clusters), _MOST_PASSES, _SETTLED)

    with serial_blas():
        return max(thread_map(run, range(tuning.STARTS)), key=lambda found: found.objective).labels
