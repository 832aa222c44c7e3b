"""A clustering judged by the cosine similarity of its documents alone.

A document's summed similarity to a cluster is its dot product with the sum of the cluster's unit
rows, so no measure here visits pairs. Documents in cluster -1, and rows of zeros, are left out.
"""

from typing import Any

import numpy as np
from scipy import sparse

from docsort.errors import DocsortError
from docsort.metrics.external import Labels, encode
from docsort.similarity.rows import squared_norms, unit_rows
from docsort.threads import blocks, thread_map

# Past this many (document, cluster) similarities, the silhouette averages over a sample.
MAX_SILHOUETTE_CELLS = 200_000_000
_MIN_SAMPLE = 2000
_BLOCK_CELLS = 2**20
_MAX_DENSE_CELLS = 2**25


class ClusterSums:
    """The unit rows that count, their clusters, and each cluster's size and sum of rows."""

    def __init__(self, matrix: Any, assignments: Labels) -> None:
        matrix = matrix.tocsr() if sparse.issparse(matrix) else np.asarray(matrix)
        names, codes = encode(assignments)
        if matrix.ndim != 2 or matrix.shape[0] != len(codes):
            raise DocsortError(f"Expected a matrix with {len(codes):,} rows, not {matrix.shape}.")
        lengths = squared_norms(matrix)
        if not np.isfinite(lengths).all():
            raise DocsortError("The matrix holds NaN or infinite values.")
        kept = np.array([name not in (-1, None) for name in names], bool)[codes] & (lengths > 0)
        self.rows = unit_rows(matrix if kept.all() else matrix[kept])
        used, self.labels, self.sizes = np.unique(
            codes[kept], return_inverse=True, return_counts=True
        )
        self.names = [names[code] for code in used]
        self.count = len(self.labels)
        members = sparse.csr_matrix(
            (np.ones(self.count), (self.labels, np.arange(self.count))), (len(used), self.count)
        )
        self.sums = members @ self.rows
        squares = self.sums.multiply(self.sums) if sparse.issparse(self.sums) else self.sums**2
        self.squares = np.asarray(squares.sum(axis=1)).ravel()

    def cohesions(self) -> dict[Any, float]:
        """Each cluster's mean similarity between members, for clusters of two or more."""
        return {
            name: float((square - size) / (size * (size - 1)))
            for name, square, size in zip(self.names, self.squares, self.sizes, strict=True)
            if size > 1
        }

    def within(self) -> float:
        pairs = (self.sizes * (self.sizes - 1)).sum()
        return float((self.squares.sum() - self.count) / pairs) if pairs else np.nan

    def between(self) -> float:
        pairs = self.count**2 - (self.sizes**2).sum()
        everything = np.square(np.asarray(self.sums.sum(axis=0))).sum()
        return float((everything - self.squares.sum()) / pairs) if pairs else np.nan

    def silhouette(self) -> float:
        n_clusters = len(self.sizes)
        if not 1 < n_clusters < self.count:
            return np.nan
        sums = self.sums.T
        if sparse.issparse(sums):
            sums = sums.toarray("C") if np.prod(sums.shape) <= _MAX_DENSE_CELLS else sums.tocsr()

        def widths(chosen: np.ndarray) -> float:
            totals = self.rows[chosen] @ sums
            distances = self.sizes - (totals.toarray() if sparse.issparse(totals) else totals)
            own = np.arange(len(chosen)), self.labels[chosen]
            others = self.sizes[self.labels[chosen]] - 1
            inside = distances[own] / np.maximum(others, 1)
            distances[own] = np.inf
            outside = (distances / self.sizes).min(axis=1)
            larger = np.maximum(inside, outside)
            defined = (others > 0) & (larger > 1e-6)  # identical rows differ by rounding alone
            return float(((outside - inside)[defined] / larger[defined]).clip(-1, 1).sum())

        sample = self._sample(max(_MIN_SAMPLE, MAX_SILHOUETTE_CELLS // n_clusters))
        pieces = blocks(len(sample), max(1, min(4096, _BLOCK_CELLS // n_clusters)))
        return sum(thread_map(widths, [sample[piece] for piece in pieces])) / len(sample)

    def _sample(self, size: int) -> np.ndarray:
        """Evenly spaced rows, in an order that depends on their content only."""
        if size >= self.count:
            return np.arange(self.count)
        direction = np.random.default_rng(0).standard_normal(self.rows.shape[1], np.float32)
        order = np.argsort(self.rows @ direction, kind="stable")
        return order[np.linspace(0, self.count - 1, size).astype(np.intp)]

    def scores(self) -> dict[str, float]:
        scores = {
            "silhouette": self.silhouette(),
            "within_similarity": self.within(),
            "between_similarity": self.between(),
        }
        return {name: score for name, score in scores.items() if not np.isnan(score)}


def within_similarity(matrix: Any, assignments: Labels) -> float:
    """The mean similarity of two documents in one cluster. NaN if there is no such pair."""
    return ClusterSums(matrix, assignments).within()


def between_similarity(matrix: Any, assignments: Labels) -> float:
    """The mean similarity of two documents in different clusters. NaN if there is no such pair."""
    return ClusterSums(matrix, assignments).between()


def silhouette(matrix: Any, assignments: Labels) -> float:
    """The mean silhouette width under cosine distance. NaN for one cluster or only singletons."""
    return ClusterSums(matrix, assignments).silhouette()


def internal_scores(matrix: Any, assignments: Labels) -> dict[str, float]:
    """Every internal measure that is defined for this clustering."""
    return ClusterSums(matrix, assignments).scores()
