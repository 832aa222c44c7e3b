"""C3M, the cover-coefficient method, and its incremental form. The formulas are in `cover`."""

from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

import numpy as np
from scipy import sparse

from docsort.clustering.cover import (
    RAGBAG,
    ColumnStatistics,
    Seeds,
    choose_seeds,
    column_statistics,
    cover_matrix,
    seed_powers,
)
from docsort.clustering.distances import sliceable
from docsort.clustering.partition import Partition
from docsort.errors import DocsortError, check_count
from docsort.progress import counted, notice
from docsort.similarity.rows import as_csr
from docsort.threads import blocks, thread_map

# Beta already discounts common terms, and seed power needs lengths, which unit TF-IDF rows lose.
WEIGHTING = "count"
MAX_WORKING_ROWS = 200
_ROWS_PER_BLOCK = 1 << 15


@dataclass(eq=False)
class CoverClustering:
    """A C3M clustering that rows can be added to and removed from.

    labels: each row's cluster id, or RAGBAG.
    seeds: the seeds' row numbers, strongest first; ids: their clusters' ids.
    next_id: ids are never used twice, so a cluster that ends leaves a gap.
    """

    rows: sparse.csr_matrix
    statistics: ColumnStatistics
    decoupling: np.ndarray
    powers: np.ndarray
    seeds: np.ndarray
    index: Seeds
    ids: np.ndarray
    labels: np.ndarray
    next_id: int

    def assign(self, matrix: Any) -> np.ndarray:
        """The cluster id, or RAGBAG, for each of some rows. The clustering does not change."""
        return np.append(self.ids, RAGBAG)[self.index.assign(matrix)]

    def added(self, matrix: Any, n_clusters: int | None = None) -> "CoverClustering":
        """The clustering with these rows appended."""
        rows = as_csr(sparse.vstack([self.rows, as_csr(matrix)], format="csr"))
        labels = np.append(self.labels, np.full(rows.shape[0] - len(self.labels), RAGBAG))
        return _recluster(rows, n_clusters, labels, self.seeds, self.next_id)

    def removed(self, numbers: Any, n_clusters: int | None = None) -> "CoverClustering":
        """The clustering without these rows. Later rows move up."""
        gone = np.atleast_1d(numbers)
        kept = np.ones(len(self.labels), bool)
        if gone.size and (gone.dtype.kind not in "iu" or gone.min() < 0 or gone.max() >= len(kept)):
            raise DocsortError(f"Rows to remove must be numbers from 0 to {len(kept) - 1}.")
        kept[gone.astype(np.int64)] = False
        if not kept.any():
            raise DocsortError("Removing every row would leave nothing to cluster.")
        seeds = (np.cumsum(kept) - 1)[self.seeds[kept[self.seeds]]]
        return _recluster(self.rows[kept], n_clusters, self.labels[kept], seeds, self.next_id)

    def working(self) -> dict[str, Any]:
        """Every figure behind the clustering, as JSON values. Rows count from 0."""
        _check_working_size(len(self.labels))
        return {
            "cover": cover_matrix(self.rows, self.statistics).tolist(),
            "decoupling": self.decoupling.tolist(),
            "coupling": (1 - self.decoupling).tolist(),
            "term_decoupling": self.statistics.term_decoupling.tolist(),
            "term_coupling": (1 - self.statistics.term_decoupling).tolist(),
            "seed_powers": self.powers.tolist(),
            "seeds": self.seeds.tolist(),
        }


def _check_working_size(n_rows: int) -> None:
    if n_rows > MAX_WORKING_ROWS:
        raise DocsortError(
            f"C3M shows its working for up to {MAX_WORKING_ROWS} documents, not {n_rows:,}."
        )


def _recluster(
    rows: sparse.csr_matrix,
    n_clusters: int | None,
    labels: np.ndarray,
    old_seeds: np.ndarray,
    next_id: int,
) -> CoverClustering:
    """Choose the seeds afresh, and assign only the rows that need it (C2ICM).

    Those are the rows without a cluster, and the members of each cluster that lost its seed or had
    a member become one. A cluster keeps its id as long as it keeps its seed.
    """
    if n_clusters is not None:
        check_count("n_clusters", n_clusters)
    parts = blocks(rows.shape[0], _ROWS_PER_BLOCK)
    statistics = reduce(add, thread_map(lambda part: column_statistics(rows[part]), parts))
    found = thread_map(lambda part: seed_powers(rows[part], statistics), parts)
    decoupling, powers = np.concatenate(found, axis=1)
    seeds = choose_seeds(rows, powers, statistics.seeds_wanted(n_clusters))

    is_new = ~np.isin(seeds, old_seeds)
    ids = np.where(is_new, next_id + np.cumsum(is_new) - 1, labels[seeds])
    intact = np.setdiff1d(ids[~is_new], labels[seeds[is_new]])
    loose = np.flatnonzero(~np.isin(labels, intact))
    index, next_id = Seeds(rows[seeds], statistics), next_id + int(is_new.sum())
    result = CoverClustering(
        rows, statistics, decoupling, powers, seeds, index, ids, labels.copy(), next_id
    )
    result.labels[loose] = result.assign(rows if len(loose) == len(labels) else rows[loose])
    return result


def cover_clustering(matrix: Any, n_clusters: int | None = None) -> CoverClustering:
    """Cluster a matrix of presences or weights. Ids run from 0, strongest seed first."""
    rows = as_csr(sliceable(matrix))
    return _recluster(rows, n_clusters, np.full(rows.shape[0], RAGBAG), np.empty(0, np.int64), 0)


def c3m(
    matrix: Any, n_clusters: int | None = None, *, seed: int = 0, working: bool = False
) -> Partition:
    """Cluster around `n_clusters` seeds, or as many as the matrix itself suggests.

    Rows that share no term with any seed form one more group, the last: evidence["ragbag"] is its
    number, or None. `working` adds every intermediate figure. Nothing is random: `seed` is unused.
    """
    if working:
        _check_working_size(matrix.shape[0])
    found = cover_clustering(matrix, n_clusters)
    partition = cover_partition(
        found.labels, found.seeds, found.index, found.powers, found.statistics
    )
    if working:
        partition.evidence["working"] = found.working()
    return partition


def cover_partition(
    labels: np.ndarray,
    seeds: np.ndarray,
    index: Seeds,
    powers: np.ndarray,
    statistics: ColumnStatistics,
) -> Partition:
    """The seeds' clusters, followed by the ragbag if any row is in it."""
    prototypes = index.covers
    evidence: dict[str, Any] = {
        "cluster_count": statistics.cluster_count,
        "estimated_count": statistics.estimated_count,
        "binary": statistics.binary,
        "ragbag": None,
    }
    if len(uncovered := np.flatnonzero(labels == RAGBAG)):
        notice(
            f"No seed covers {counted(len(uncovered), 'document')}; "
            "they form one more group, the ragbag."
        )
        labels[uncovered] = evidence["ragbag"] = len(seeds)
        prototypes = as_csr(sparse.vstack([prototypes, as_csr((1, prototypes.shape[1]))]))
        seeds = np.append(seeds, uncovered[powers[uncovered].argmax()])
    return Partition(labels, prototypes, "dot", representatives=seeds, evidence=evidence)
