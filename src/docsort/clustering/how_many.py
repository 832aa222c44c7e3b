"""Choose the number of groups: the point where more groups stop paying for themselves."""

import math
from typing import NamedTuple

import numpy as np

from docsort.clustering.kmeans import kmeans
from docsort.threads import thread_map

# Doubling the count must raise the mean cosine to the centres by about 0.1. Splitting a real theme
# gains less than that; separating two gains more.
_PRICE = 0.15
_SAMPLE_ROWS = 4000
_COUNTS = (2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 32, 40, 50, 64, 80)
_TRIED_TOGETHER = 4


class Trial(NamedTuple):
    n_clusters: int
    cohesion: float  # The mean cosine of a row to its centre.
    score: float


def try_counts(vectors: np.ndarray, seed: int) -> list[Trial]:
    """Score a range of counts on unit rows in fingerprint order. The best score wins."""
    sample = vectors[:_SAMPLE_ROWS]
    n_rows = len(sample)
    trials: dict[int, Trial] = {}

    def price(count: int) -> float:
        # The second term is what centres gain by chance, from being made of the rows they fit.
        return _PRICE * math.log(count) + count / n_rows

    def run(count: int) -> Trial:
        found = kmeans(sample, count, seed=seed, n_init=3, tol=0.01)
        cohesion = 1 - found.evidence["inertia"] / n_rows
        return Trial(count, round(cohesion, 4), round(cohesion - price(count), 4))

    def add(counts: list[int]) -> None:
        to_beat = max((trial.score for trial in trials.values()), default=-math.inf)
        hopeful = [count for count in counts if count not in trials and 1 - price(count) > to_beat]
        trials.update(zip(hopeful, thread_map(run, hopeful), strict=True))

    most = min(n_rows, max(2, n_rows // 2))
    counts = [count for count in _COUNTS if count <= most] or [1]
    for first in range(0, len(counts), _TRIED_TOGETHER):
        add(counts[first : first + _TRIED_TOGETHER])
    best = best_count(list(trials.values()))
    reach = min(1 + best // 10, 3)
    add(list(range(max(best - reach, 2), min(best + reach, most) + 1)))
    return sorted(trials.values())


def best_count(trials: list[Trial]) -> int:
    return max(trials, key=lambda trial: (trial.score, -trial.n_clusters)).n_clusters
