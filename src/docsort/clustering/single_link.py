"""Exact single link in linear memory, by Sibson's SLINK."""

from typing import Any

import numpy as np

from docsort.clustering.distances import lower_strips
from docsort.kernels import kernel


@kernel
def _insert(distances: np.ndarray, first: int, joins: np.ndarray, heights: np.ndarray) -> None:
    """Add rows `first` onwards to the tree, overwriting their distances to earlier rows.

    Row j stops being the last of its group at heights[j], and joins[j] is then the last.
    """
    for offset in range(len(distances)):
        new, reach = first + offset, distances[offset]
        for row in range(new):
            joined, passed_on = joins[row], max(reach[row], heights[row])
            if heights[row] >= reach[row]:
                heights[row], joins[row] = reach[row], new
            if passed_on < reach[joined]:
                reach[joined] = passed_on
        for row in range(new):
            if heights[row] >= heights[joins[row]]:
                joins[row] = new


def single_link(matrix: Any, metric: str) -> tuple[np.ndarray, np.ndarray]:
    """The merges in order, as a row from each side and a height. Time is quadratic."""
    n_rows = matrix.shape[0]
    joins = np.arange(n_rows, dtype=np.uint32)
    heights = np.full(n_rows, np.inf, np.float32)
    for distances, parts in lower_strips(matrix, metric, cells=1 << 22):
        for part in parts:
            _insert(distances(matrix[part]), part.start, joins, heights)
    order = np.argsort(heights[:-1], kind="stable")
    return np.column_stack([order, joins[order]]), heights[order].astype(np.float64)
