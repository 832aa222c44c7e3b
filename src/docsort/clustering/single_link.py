"""Exact single link in linear memory, by Sibson's SLINK.

Among equal distances SLINK can join two groups that only a third connects. So it runs on keys that
do not tie: the 31 bits of a distance, which order as integers do, and then the pair's number.
"""

from typing import Any

import numpy as np

from docsort.clustering.distances import lower_strips
from docsort.kernels import kernel
from docsort.progress import stage

_PAIR_BITS = np.uint64(33)
_PAIR_MASK = np.uint64(2**33 - 1)


@kernel
def _insert(
    bits: np.ndarray, first: int, joins: np.ndarray, keys: np.ndarray, reach: np.ndarray
) -> None:
    """Add rows `first` onwards to the tree, given the bits of their distances to earlier rows.

    Row j stops being the last of its group at keys[j], and joins[j] is then the last.
    """
    for offset in range(len(bits)):
        new = first + offset
        for row in range(new):
            pair = np.uint64(new * (new - 1) // 2 + row) & _PAIR_MASK
            reach[row] = np.uint64(bits[offset, row]) << _PAIR_BITS | pair
        for row in range(new):
            joined, passed_on = joins[row], max(reach[row], keys[row])
            if keys[row] >= reach[row]:
                keys[row], joins[row] = reach[row], new
            if passed_on < reach[joined]:
                reach[joined] = passed_on
        for row in range(new):
            if keys[row] >= keys[joins[row]]:
                joins[row] = new


def single_link(matrix: Any, metric: str) -> tuple[np.ndarray, np.ndarray]:
    """The merges in order, as a row from each side and a height. Time is quadratic."""
    n_rows = matrix.shape[0]
    joins = np.arange(n_rows, dtype=np.uint32)
    keys, reach = np.full((2, n_rows), np.iinfo(np.uint64).max, np.uint64)
    for distances, parts in lower_strips(matrix, metric, cells=1 << 22):
        stage(f"Linking documents {parts[0].start + 1:,} to {parts[-1].stop:,} of {n_rows:,}")
        for part in parts:
            _insert(distances(matrix[part]).view(np.uint32), part.start, joins, keys, reach)
    order = np.argsort(keys[:-1], kind="stable")
    heights = (keys[order] >> _PAIR_BITS).astype(np.uint32).view(np.float32)
    return np.column_stack([order, joins[order]]), heights.astype(np.float64)
