"""Mend a chosen count where size misled it: join groups that say the same, and free small themes.

The count follows from the mean fit of all texts. A large theme can pay for being split, and a tiny
one can never pay for itself. Here groups are judged by what they say, whatever their size.
"""

from typing import Any

import numpy as np
from scipy import sparse

from docsort.clustering import tuning
from docsort.clustering.merging import Rule, merge_closest
from docsort.clustering.smoothing import Smoothed
from docsort.clustering.tree import cut_tree, linkage_from_pairs
from docsort.representation.topics import is_short
from docsort.similarity.products import group_sums, serial_blas, times
from docsort.similarity.rows import squared_norms, unit_rows


def without_twins(rows: Smoothed, encoded: np.ndarray | None, labels: np.ndarray) -> np.ndarray:
    """Merge groups whose mean texts are all twins of each other."""
    # The mean of a few texts is mostly their phrasing, and those of many long ones are all alike.
    if len(labels) < tuning.FEW_ROWS or (encoded is None and not is_short(rows.tfidf)):
        return labels
    limit = tuning.TWINS_BY_WORDS if encoded is None else tuning.TWINS_BY_ENCODER
    if (n_groups := int(labels.max()) + 1) < 3:
        return labels
    sums = group_sums(rows.tfidf if encoded is None else encoded, labels, n_groups)
    units = unit_rows(sums)
    distances = 1 - _products(units, units)[np.tril_indices(n_groups, -1)].astype(np.float32)
    # Where all texts are on one subject, twins must also be far closer than the usual pair.
    reach = min(1 - limit, tuning.TWINS_PART * float(np.median(distances)))
    linkage = linkage_from_pairs(*merge_closest(distances, np.ones(n_groups), Rule.FARTHEST))
    return cut_tree(linkage, level=reach)[labels]


def with_rare_themes(
    rows: Smoothed, encoded: np.ndarray | None, labels: np.ndarray, cells: np.ndarray
) -> np.ndarray:
    """Make a group of each of the small `cells` that keeps to itself and is unlike every group."""
    n_cells, n_groups = int(cells.max()) + 1, int(labels.max()) + 1
    sizes = np.bincount(cells)
    owners = np.repeat(cells, np.diff(rows.graph.indptr))
    leaving = rows.graph.data * (cells[rows.graph.indices] != owners)
    leaks = np.bincount(owners, leaving, n_cells) / np.bincount(owners, rows.graph.data, n_cells)
    is_rare = (sizes >= tuning.RARE_ROWS) & (leaks < tuning.RARE_LEAK)
    is_rare &= sizes < tuning.RARE_SHARE * len(cells)
    if not is_rare.any():
        return labels
    members = group_sums(sparse.identity(n_groups, format="csr")[labels], cells, n_cells)
    homes = np.asarray(members.argmax(axis=1)).ravel()
    is_unlike = _closest_groups(rows.tfidf, cells, homes, n_groups) < tuning.RARE_BY_WORDS
    if encoded is not None:  # Estimated vectors of odd texts lean to the mean, so either will do.
        is_unlike |= _closest_groups(encoded, cells, homes, n_groups) < tuning.RARE_BY_ENCODER
    is_rare &= is_unlike
    is_rare &= _closest_groups(rows.vectors, cells, homes, n_groups) < tuning.RARE_SMOOTHED

    labels, centres = labels.copy(), unit_rows(group_sums(rows.vectors, cells, n_cells))
    for cell in np.flatnonzero(is_rare)[np.argsort(-sizes[is_rare], kind="stable")].tolist():
        # The theme may lie in several cells, and then the largest takes them all.
        if (labels[cells == cell] < n_groups).mean() > 0.5:
            is_near = times(rows.vectors, centres[[cell]].T)[:, 0] > tuning.RARE_MEMBER
            labels[is_near | (cells == cell)] = labels.max() + 1
    return np.unique(labels, return_inverse=True)[1]


def _closest_groups(matrix: Any, cells: np.ndarray, homes: np.ndarray, n_groups: int) -> np.ndarray:
    """Each cell's highest cosine to a group, leaving the cell out of its own home."""
    by_cell = group_sums(matrix, cells, len(homes))
    by_group = group_sums(by_cell, homes, n_groups)
    products, own = _products(by_cell, by_group), squared_norms(by_cell)
    squares, home = np.tile(squared_norms(by_group), (len(homes), 1)), (range(len(homes)), homes)
    squares[home] += own - 2 * products[home]
    products[home] -= own
    return (products / np.sqrt((own[:, None] * squares).clip(1e-6))).max(axis=1)


def _products(left: Any, right: Any) -> np.ndarray:
    with serial_blas():
        products = left @ right.T
    return products.toarray() if sparse.issparse(products) else products
