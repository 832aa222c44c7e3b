"""The default method: k-means on vectors averaged along a neighbour graph, refined by the words."""

from typing import Any

import numpy as np
from scipy import sparse

from docsort.clustering import tuning
from docsort.clustering.cuts import best_count, best_groups, fine_cells, try_counts
from docsort.clustering.distinctness import with_rare_themes, without_twins
from docsort.clustering.partition import Partition
from docsort.clustering.refine import refine
from docsort.clustering.smoothing import Smoothed, smooth
from docsort.representation.meaning import Encoded


def auto(
    counts: sparse.csr_matrix,
    n_clusters: int | None,
    copies: np.ndarray,
    encoded: Encoded | np.ndarray | None = None,
    links: np.ndarray | None = None,
    seed: int = 0,
) -> Partition:
    """Group distinct rows of term counts, given in fingerprint order.

    copies: the documents that each row stands for.
    encoded: a sentence encoder's unit vector for each row.
    links: pairs of rows, which become edges of the neighbour graph.
    """
    n_rows = counts.shape[0]
    evidence: dict[str, Any] = {"counts_tried": [], "rows_fitted": n_rows}
    if n_rows == 1:
        return Partition(np.zeros(1, np.int64), evidence=evidence)
    if isinstance(encoded, np.ndarray):
        encoded = Encoded(encoded)
    # A row should not have to look beyond its own group for neighbours.
    n_neighbours = min(
        tuning.NEIGHBOURS, max(n_rows // (2 * max(n_clusters or 0, 4)), tuning.FEWEST_NEIGHBOURS)
    )
    rows = smooth(counts, copies, encoded, links, n_neighbours, seed)
    if n_clusters is not None:
        labels = best_groups(rows.vectors, rows.weights, min(n_clusters, n_rows), seed)
        return Partition(_refined(rows, labels, encoded), vectors=rows.vectors, evidence=evidence)

    cells = fine_cells(rows.vectors, rows.weights, seed)
    trials = try_counts(cells, rows.price)
    evidence["counts_tried"] = [trial._asdict() for trial in trials]
    labels = best_groups(rows.vectors, rows.weights, best_count(trials), seed, cells)
    meaning = None if encoded is None else encoded.vectors
    labels = _refined(rows, without_twins(rows, meaning, labels), encoded)
    labels = with_rare_themes(rows, meaning, labels, cells.of_row)
    return Partition(labels, vectors=rows.vectors, evidence=evidence)


def chosen_count(
    counts: sparse.csr_matrix, copies: np.ndarray, encoded: np.ndarray | None, seed: int
) -> tuple[int, dict[str, Any]]:
    """The number of groups that `auto` would make, and its evidence, for another method to use."""
    first = slice(tuning.SAMPLE_ROWS)
    vectors = None if encoded is None else encoded[first]
    found = auto(counts[first], None, copies[first], vectors, None, seed)
    return int(found.labels.max()) + 1, {"counts_tried": found.evidence["counts_tried"]}


def sample_size(n_clusters: int | None) -> int:
    return max(tuning.SAMPLE_ROWS, 4 * (n_clusters or 0))


def _refined(rows: Smoothed, labels: np.ndarray, encoded: Encoded | None) -> np.ndarray:
    fewest = tuning.REFINED_FROM if encoded is None else tuning.REFINED_WITH_ENCODER_FROM
    if len(labels) < fewest or (encoded is not None and encoded.crosses_languages):
        return labels
    return refine(rows.topical, labels, rows.steps, rows.vectors)
