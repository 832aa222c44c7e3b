"""k-medoids by FasterPAM's eager swaps (Schubert and Rousseeuw), with no distance matrix.

Distances are recomputed a block at a time. Between sweeps over every candidate, short sweeps over
the most promising ones make most of the swaps.
"""

from typing import Any

import numpy as np

from docsort.clustering.distances import (
    CELLS_PER_BLOCK,
    MEASURES,
    Distances,
    nearest_rows,
    sliceable,
)
from docsort.clustering.partition import Partition
from docsort.errors import DocsortError, check_choice, check_count
from docsort.kernels import vector_kernel
from docsort.progress import notice
from docsort.similarity.rows import distinct_rows
from docsort.threads import blocks, thread_map

SAMPLE_SIZE = 20_000
_MAX_TABLE_CELLS = 500_000_000
_BLOCKS_PER_BATCH = 8  # Fixed, so that the swaps are the same on any number of threads.
_MAX_SWEEPS = 50
_SAMPLED_SWEEPS = 2  # More would only fit the sample's noise.


@vector_kernel
def _best_swaps(
    distances: np.ndarray,
    owners: np.ndarray,
    nearest: np.ndarray,
    second: np.ndarray,
    removal: np.ndarray,
    changes: np.ndarray,
    slots: np.ndarray,
) -> None:
    """For each candidate (a row of distances), the best medoid to replace and the change in loss.

    One pass serves all medoids: points that prefer the candidate gain whichever medoid goes, and
    the others lose only if their own does. `removal` is scratch space, a cell a medoid.
    """
    for candidate in range(len(distances)):
        reach = distances[candidate]
        for slot in range(len(removal)):
            removal[slot] = 0
        gain = 0.0
        for point in range(len(reach)):
            gain += np.float64(min(reach[point] - nearest[point], np.float32(0)))
        for point in range(len(reach)):
            fallback = min(reach[point], second[point])
            removal[owners[point]] += max(fallback - nearest[point], np.float32(0))
        best = 0
        for slot in range(len(removal)):
            if removal[slot] < removal[best]:
                best = slot
        changes[candidate], slots[candidate] = gain + removal[best], best


class _Search:
    """Medoids among `candidates`, and each of the points' nearest two."""

    def __init__(self, candidates: Any, points: Any, medoids: np.ndarray, metric: str) -> None:
        self.candidates, self.medoids = candidates, medoids
        self.distances = Distances(points, metric)
        self.table = self.distances(candidates[medoids])
        self.owners = np.empty(points.shape[0], np.uint32)
        self.nearest, self.second = np.empty((2, points.shape[0]), np.float32)
        self.block_size = max(CELLS_PER_BLOCK // points.shape[0], 1)
        self.n_swaps = 0
        for part in blocks(points.shape[0], 1024):
            self._rank(np.arange(part.start, part.stop))

    def sweep(self, among: np.ndarray) -> np.ndarray:
        """Try each of these candidates, swapping when it helps. Returns the changes in loss."""
        changes = []
        for batch in blocks(len(among), self.block_size * _BLOCKS_PER_BATCH):
            tried = among[batch]
            parts = [tried[part] for part in blocks(len(tried), self.block_size)]
            rows, screened = zip(*thread_map(self._screen, parts), strict=True)
            promise = np.concatenate(screened)
            for place in np.argsort(promise, kind="stable")[: np.count_nonzero(promise < 0)]:
                block, offset = divmod(place, self.block_size)
                promise[place] = self._try_swap(tried[place], rows[block][offset])
            changes.append(promise)
        return np.concatenate(changes)

    def _screen(self, tried: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = self.distances(self.candidates[tried])
        return rows, self._evaluate(rows)[0]

    def _evaluate(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        changes, slots = np.empty(len(rows)), np.empty(len(rows), np.int64)
        removal = np.empty(len(self.medoids))
        _best_swaps(rows, self.owners, self.nearest, self.second, removal, changes, slots)
        return changes, slots

    def _try_swap(self, candidate: int, row: np.ndarray) -> float:
        (change,), (slot,) = self._evaluate(row[None])
        # A gain within rounding error could be undone by the next swap, for ever.
        if change < 0 and change < -1e-7 * self.nearest.sum() and candidate not in self.medoids:
            affected = np.flatnonzero(np.minimum(row, self.table[slot]) <= self.second)
            self.medoids[slot], self.table[slot] = candidate, row
            self._rank(affected)
            self.n_swaps += 1
        return float(change)

    def _rank(self, points: np.ndarray) -> None:
        table, places = self.table[:, points], np.arange(len(points))
        owners = self.owners[points] = table.argmin(axis=0)
        self.nearest[points] = table[owners, places]
        table[owners, places] = np.inf
        self.second[points] = table.min(axis=0)


def _improve(search: _Search, order: np.ndarray, max_sweeps: int) -> bool:
    """Swap until no candidate helps (True) or the sweeps run out (False)."""
    n_promising = max(len(order) // 25, 2 * len(search.medoids))
    for _ in range(max_sweeps):
        before = search.n_swaps
        changes = search.sweep(order)
        if search.n_swaps == before:
            return True
        promising = order[np.argsort(changes, kind="stable")[:n_promising]]
        while search.n_swaps > before:
            before = search.n_swaps
            search.sweep(promising)
    return False


def kmedoids(
    matrix: Any,
    n_clusters: int,
    *,
    seed: int = 0,
    metric: str = "cosine",
    sample_size: int = SAMPLE_SIZE,
) -> Partition:
    """Choose distinct rows as centres, to minimise the sum of distances to the nearest centre.

    Up to `sample_size` rows, the search ends when no single swap helps. Beyond it every row is
    still a candidate, but swaps are judged on a sample of that size, so time grows linearly.
    There are fewer than `n_clusters` groups only if there are fewer distinct rows.
    """
    check_count("n_clusters", n_clusters)
    check_count("sample_size", sample_size)
    check_choice("metric", metric, MEASURES)
    rows = sliceable(matrix)
    distinct = distinct_rows(rows)
    candidates = rows[distinct.first]
    n_clusters = min(n_clusters, len(distinct.first))
    random = np.random.default_rng(seed)
    order = random.permutation(len(distinct.first))

    points = np.sort(distinct.inverse)
    n_points = min(len(points), max(sample_size, 4 * n_clusters))
    if n_points * n_clusters > _MAX_TABLE_CELLS:
        raise DocsortError(
            f"{n_clusters:,} medoids for {n_points:,} rows need "
            f"{4e-9 * n_points * n_clusters:.1f} GB; "
            f"the limit is {4e-9 * _MAX_TABLE_CELLS:.0f} GB. Ask for fewer, or use k-means."
        )
    if sampled := n_points < len(points):
        notice(f"Medoids were judged on a sample of {n_points:,} of {len(points):,} documents.")
        points = random.choice(points, n_points, replace=False)

    search = _Search(candidates, candidates[points], order[:n_clusters].copy(), metric)
    converged = _improve(search, order, _SAMPLED_SWEEPS if sampled else _MAX_SWEEPS)
    medoids = np.sort(search.medoids)
    labels, gaps = nearest_rows(candidates, candidates[medoids], metric)
    labels[medoids] = np.arange(n_clusters)  # Distinct rows can still be at distance 0.
    return Partition(
        labels[distinct.inverse],
        prototypes=candidates[medoids],
        metric=metric,
        representatives=distinct.first[medoids],
        evidence={
            "metric": metric,
            "loss": float((gaps * distinct.copies).sum()),
            "swaps": search.n_swaps,
            "judged_on": n_points,
            "converged": converged,
        },
    )
