"""The default method: k-means on graph-smoothed LSA vectors, refined by the words themselves."""

from typing import Any

import numpy as np
from scipy import sparse

from docsort.clustering.how_many import best_count, try_counts
from docsort.clustering.kmeans import kmeans
from docsort.clustering.landscape import Landscape, survey
from docsort.clustering.partition import Partition
from docsort.clustering.refine import refine

SAMPLE_ROWS = 40_000
_FEW_ROWS = 400
_SPARSE_SHARE = 0.85
_STOCK_COPIES = 10  # times the usual number


def auto(
    counts: sparse.csr_matrix,
    n_clusters: int | None,
    copies: np.ndarray,
    encoded: np.ndarray | None = None,
    links: np.ndarray | None = None,
    seed: int = 0,
) -> Partition:
    """Group distinct, non-empty rows of term counts, given in fingerprint order.

    copies: the documents that each row stands for.
    encoded: a sentence encoder's unit vector for each row.
    links: pairs of rows, which become edges of the neighbour graph.

    Without links, groups are found among the first SAMPLE_ROWS, and the rest join the nearest.
    """
    chosen, is_stock, land = _survey_sample(counts, n_clusters, copies, encoded, links, seed)
    stock = np.flatnonzero(is_stock)
    evidence: dict[str, Any] = {"counts_tried": [], "rows_fitted": len(chosen)}
    if n_clusters is None:
        n_clusters, trials = _count_groups(land, is_stock, seed)
        evidence |= trials
    labels = _themes(land, n_clusters - len(stock), stock, seed)
    return Partition(labels, vectors=land.smoothed, evidence=evidence)


def chosen_count(
    counts: sparse.csr_matrix, copies: np.ndarray, encoded: np.ndarray | None, seed: int
) -> tuple[int, dict[str, Any]]:
    """The number of groups that `auto` would make, and its evidence, for another method to use."""
    _, is_stock, land = _survey_sample(counts, None, copies, encoded, None, seed)
    return _count_groups(land, is_stock, seed)


def sample_size(n_clusters: int | None) -> int:
    return max(SAMPLE_ROWS, 4 * (n_clusters or 0))


def _survey_sample(
    counts: sparse.csr_matrix,
    n_clusters: int | None,
    copies: np.ndarray,
    encoded: np.ndarray | None,
    links: np.ndarray | None,
    seed: int,
) -> tuple[np.ndarray, np.ndarray, Landscape]:
    """The rows to fit, a mask of the stock answers among them, and their landscape."""
    n_rows, is_stock = counts.shape[0], _is_stock(copies, n_clusters)
    n_sampled = n_rows
    chosen = np.flatnonzero((np.arange(n_rows) < n_sampled) | is_stock)
    sample = counts if len(chosen) == n_rows else counts[chosen]
    land = survey(sample, None if encoded is None else encoded[chosen], links, seed)
    return chosen, is_stock[chosen], land


def _count_groups(land: Landscape, is_stock: np.ndarray, seed: int) -> tuple[int, dict[str, Any]]:
    trials = try_counts(land.smoothed[~is_stock], seed)
    evidence = {"counts_tried": [trial._asdict() for trial in trials]}
    return best_count(trials) + int(is_stock.sum()), evidence


def _is_stock(copies: np.ndarray, n_clusters: int | None) -> np.ndarray:
    """Texts repeated so often that they would swamp any theme they joined, and so stand alone.

    They take at most a third of the groups.
    """
    count = n_clusters or 12
    least = max(_STOCK_COPIES * np.median(copies), copies.sum() / (4 * count))
    commonest = np.argsort(-copies, kind="stable")[: (count + 1) // 3]
    is_stock = np.zeros(len(copies), bool)
    is_stock[commonest] = copies[commonest] >= least
    return is_stock


def _themes(land: Landscape, n_themes: int, stock: np.ndarray, seed: int) -> np.ndarray:
    """Labels for `n_themes` groups, followed by one group for each `stock` row."""
    free = np.setdiff1d(np.arange(len(land.smoothed)), stock)
    labels = np.empty(len(land.smoothed), np.int64)
    labels[stock] = n_themes + np.arange(len(stock))
    if len(free) < _FEW_ROWS:
        # Too few rows to learn good vectors from: the words carry most of the weight.
        parts = [_SPARSE_SHARE**0.5 * land.rows, (1 - _SPARSE_SHARE) ** 0.5 * land.smoothed]
        if land.encoded is not None:
            parts.append(land.encoded)
        both = sparse.hstack([sparse.csr_matrix(part) for part in parts], format="csr")
        labels[free] = kmeans(both[free], n_themes, seed=seed, n_init=12).labels
        return labels
    rows, steps, vectors = land.rows, land.steps, land.smoothed
    if len(stock):
        rows, steps, vectors = rows[free], steps[free][:, free], vectors[free]
    found = kmeans(vectors, n_themes, seed=seed, n_init=6, tol=0.003).labels
    labels[free] = refine(rows, found, steps, vectors)
    return labels
