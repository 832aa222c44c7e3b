"""What complete, average, centroid and Ward link mean, between rows or ready-made groups."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from docsort.clustering.distances import lower_strips
from docsort.clustering.merging import Rule, merge_closest, row_starts
from docsort.errors import DocsortError
from docsort.similarity.rows import squared_norms
from docsort.threads import thread_map


@dataclass(frozen=True)
class Link:
    """A linkage under a measure. For average link by cosine, rows must have length 1 or 0."""

    linkage: str
    metric: str

    @property
    def rule(self) -> Rule:
        if self.linkage == "centroid":
            return Rule.CENTROID_ANGLE if self.metric == "cosine" else Rule.CENTROID
        return {"complete": Rule.FARTHEST, "average": Rule.MEAN, "ward": Rule.WARD}[self.linkage]

    @property
    def follows_from_means(self) -> bool:
        """Whether two groups' mean rows and sizes are enough to tell their distance."""
        if self.linkage == "average":
            return self.metric == "cosine"
        return self.linkage != "complete"

    def merge_means(self, means: Any, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Merge groups known by their mean rows. Groups of equal rows suit every linkage."""
        rule, sizes = self.rule, sizes.astype(np.float32)
        # The mean cosine over pairs of unit rows is the dot product of their means.
        metric = "dot" if rule == Rule.MEAN and self.metric == "cosine" else self.metric

        def convert(row: int, distances: np.ndarray) -> np.ndarray:
            if rule == Rule.WARD:
                return distances**2 * (2 * sizes[row] * sizes[:row] / (sizes[row] + sizes[:row]))
            return distances**2 if rule == Rule.CENTROID else distances

        squares = squared_norms(means)
        if rule == Rule.WARD and 4 * squares.max() * sizes.sum() > np.finfo(np.float32).max:
            raise DocsortError("The values are too large for Ward's sums. Scale them down.")
        weights = sizes * np.sqrt(squares) if rule == Rule.CENTROID_ANGLE else sizes
        return self._merge(_row_triangle(means, metric, convert), weights)

    def merge_members(self, members: Any, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Merge groups given as consecutive runs of rows, by complete or average link."""
        return self._merge(_group_triangle(members, sizes, self.metric, self.rule), sizes)

    def _merge(self, triangle: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        pairs, heights = merge_closest(triangle, weights, self.rule)
        heights = np.maximum(heights, 0)
        if self.linkage != "centroid":  # The others can invert only by rounding.
            heights = np.maximum.accumulate(heights)
        return pairs, np.sqrt(heights) if self.rule in (Rule.WARD, Rule.CENTROID) else heights


def _row_triangle(
    matrix: Any, metric: str, convert: Callable[[int, np.ndarray], np.ndarray]
) -> np.ndarray:
    starts = row_starts(matrix.shape[0])
    triangle = np.empty(starts[-1], np.float32)
    for distances, parts in lower_strips(matrix, metric):

        def fill(part: slice, distances: Callable[[Any], np.ndarray] = distances) -> None:
            for row, found in enumerate(distances(matrix[part]), part.start):
                triangle[starts[row] : starts[row + 1]] = convert(row, found[:row])

        thread_map(fill, parts)
    return triangle


def _group_triangle(members: Any, sizes: np.ndarray, metric: str, rule: Rule) -> np.ndarray:
    """The greatest or the mean distance over each two groups' pairs of members."""
    combine = np.maximum if rule == Rule.FARTHEST else np.add
    starts = row_starts(len(sizes))
    firsts = np.concatenate([[0], np.cumsum(sizes)])
    owners = np.repeat(np.arange(len(sizes)), sizes)
    triangle = np.zeros(starts[-1], np.float32)
    for distances, parts in lower_strips(members, metric, cells=1 << 22):
        for part in parts:
            block = distances(members[part])
            for group in range(max(owners[part.start], 1), owners[part.stop - 1] + 1):
                own = slice(max(firsts[group] - part.start, 0), firsts[group + 1] - part.start)
                found = combine.reduceat(
                    combine.reduce(block[own, : firsts[group]]), firsts[:group]
                )
                if rule == Rule.MEAN:
                    found /= sizes[group] * sizes[:group]
                cells = triangle[starts[group] : starts[group + 1]]
                combine(cells, found, out=cells)
    return triangle
