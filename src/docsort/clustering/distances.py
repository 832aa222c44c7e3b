"""Distances between rows, a block at a time, so that no method needs the square matrix."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from docsort.errors import DocsortError, check_choice
from docsort.similarity.index import InvertedIndex
from docsort.similarity.measures import METRICS, SIZELESS, as_distances, check_values, similarity
from docsort.similarity.products import serial_blas
from docsort.similarity.rows import as_csr, squared_norms, unit_rows
from docsort.threads import blocks, thread_map

MEASURES = tuple(metric for metric in METRICS if metric != "dot")
CELLS_PER_BLOCK = 1 << 20


def sliceable(matrix: Any) -> Any:
    """Float32 CSR if the matrix is sparse, and otherwise an array. Refuses one with no rows."""
    rows = as_csr(matrix) if sparse.issparse(matrix) else np.asarray(matrix)
    if not rows.shape[0]:
        raise DocsortError("There are no rows to cluster.")
    return rows


class Distances:
    """Distances to fixed rows: through an inverted index if they are sparse, else through BLAS."""

    def __init__(self, targets: Any, metric: str) -> None:
        check_choice("metric", metric, METRICS)
        self.metric = metric
        self.index = InvertedIndex.build(targets, metric) if sparse.issparse(targets) else None
        if self.index is None:
            self.targets = self._prepared(targets)
            self.sizes = squared_norms(self.targets)

    def __call__(self, queries: Any) -> np.ndarray:
        """(queries, targets) float32. For a similarity, the distance is 1 minus it."""
        if self.index is not None:
            return as_distances(self.index.scores(queries), self.metric)
        queries = self._prepared(queries)
        with serial_blas():
            scores = queries @ self.targets.T
        if self.metric not in SIZELESS:
            scores = similarity(scores, squared_norms(queries)[:, None] + self.sizes, self.metric)
        return as_distances(scores.astype(np.float32), self.metric)

    def _prepared(self, rows: Any) -> np.ndarray:
        rows = rows.toarray() if sparse.issparse(rows) else rows
        check_values(rows.ravel())
        if self.metric == "cosine":
            rows = unit_rows(rows)
        # In float32, the distance between close points far from the origin would be all rounding.
        return np.asarray(rows != 0 if self.metric == "hamming" else rows, np.float64)


def nearest_rows(matrix: Any, targets: Any, metric: str) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest row of `targets`, ties to the first, and the distance to it."""
    distances = Distances(targets, metric)

    def assign(part: slice) -> tuple[np.ndarray, np.ndarray]:
        block = distances(matrix[part])
        return block.argmin(axis=1), block.min(axis=1)

    size = min(max(CELLS_PER_BLOCK // targets.shape[0], 1), 4096)
    labels, gaps = zip(*thread_map(assign, blocks(matrix.shape[0], size)), strict=True)
    return np.concatenate(labels), np.concatenate(gaps)


def lower_strips(
    matrix: Any, metric: str, cells: int = CELLS_PER_BLOCK
) -> Iterator[tuple[Distances, list[slice]]]:
    """Cover the lower triangle of the distance matrix, top to bottom, in a few strips.

    Each strip is its blocks of rows, of about `cells` distances, and the `Distances` to every row
    up to its last. That spares nearly half the work of the square.
    """
    n_rows = matrix.shape[0]
    for strip in blocks(n_rows, max(-(-n_rows // 8), 1024)):
        parts = blocks(strip.stop - strip.start, max(cells // strip.stop, 1))
        shifted = [slice(strip.start + part.start, strip.start + part.stop) for part in parts]
        yield Distances(matrix[: strip.stop], metric), shifted
