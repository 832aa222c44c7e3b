"""The tree of one clustering, and the models that its other cuts give."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from docsort.clustering.nesting import nest
from docsort.clustering.tree import cut_tree, linkage_from_pairs
from docsort.similarity.products import times
from docsort.themes.fit import Fit
from docsort.themes.groups import NO_GROUP, Group
from docsort.themes.model import ClusterModel, Placement


@dataclass(eq=False)
class Hierarchy:
    """
    linkage: a SciPy linkage matrix over leaves.
    leaves: each document's leaf, or -1.
    model_leaves: the model's leaves that those are, unless the tree is the method's own.
    """

    fit: Fit
    model: ClusterModel
    linkage: np.ndarray
    leaves: np.ndarray
    model_leaves: np.ndarray | None

    @classmethod
    def of(cls, fit: Fit, model: ClusterModel, placed: Placement) -> Self:
        if fit.row_tree is None:
            leaves = fit.leaves(model, placed.branches)
            used, sizes = np.unique(leaves[leaves >= 0], return_counts=True)
            # Non-answers resemble no theme, so their leaf joins last.
            groups = model.leaf_groups[used]
            is_last = np.isin(groups, groups[model.leaf_branches[used] == model.non_answers])
            is_last &= is_last.sum() == 1 < len(used)
            linkage = nest(model.leaves.places()[used[~is_last]], sizes[~is_last], groups[~is_last])
            linkage = _with_last_leaf(linkage) if is_last.any() else linkage
            used = np.append(used[~is_last], used[is_last])
            numbers = np.full(len(model.leaves) + 1, NO_GROUP)
            numbers[used] = np.arange(len(used))
            return cls(fit, model, linkage, numbers[leaves], used)
        linkage, row_leaves = fit.row_tree
        leaves = fit.sample.per_document(row_leaves, NO_GROUP)
        if model.non_answers != NO_GROUP:  # They are one more leaf, which joins last.
            leaves[fit.sample.is_non_answer] = len(linkage) + 1
            linkage = _with_last_leaf(linkage)
        return cls(fit, model, linkage, leaves, None)

    def cut(self, n_clusters: int | None, level: float | None) -> tuple[ClusterModel, Placement]:
        """An unnamed model for another cut, and where it places the documents."""
        fit, model = self.fit, self.model
        by_leaf = cut_tree(self.linkage, n_clusters, level)
        wanted, n_groups = np.append(by_leaf, NO_GROUP)[self.leaves], int(by_leaf.max()) + 1
        if self.model_leaves is None:
            non_answers = NO_GROUP if model.non_answers == NO_GROUP else int(by_leaf[-1])
            model = fit.model_of(fit.by_row(wanted), n_groups, None, non_answers)
            return fit.corrected(model, wanted)
        # A leaf that holds no document goes with the nearest that does, in its group if it can.
        places, used = model.leaves.places(), self.model_leaves
        is_sibling = model.leaf_groups[:, None] == model.leaf_groups[used]
        leaf_groups = by_leaf[(times(places, places[used].T) + 2 * is_sibling).argmax(axis=1)]
        leaf_groups[self.model_leaves] = by_leaf
        groups, ones = [Group(number, "") for number in range(n_groups)], np.ones(n_groups)
        model = replace(model, groups=groups, leaf_groups=leaf_groups, closest=ones, least=ones)
        model = fit.calibrated(model, fit.by_row(wanted))
        return model, fit.place(model)


def _with_last_leaf(linkage: np.ndarray) -> np.ndarray:
    n_leaves = len(linkage) + 1
    a_leaf_of = list(range(n_leaves))
    for left in linkage[:, 0].astype(np.int64).tolist():
        a_leaf_of.append(a_leaf_of[left])
    pairs = np.array(a_leaf_of)[linkage[:, :2].astype(np.int64)]
    height = 1.05 * linkage[:, 2].max(initial=1e-9)
    return linkage_from_pairs(np.vstack([pairs, [0, n_leaves]]), np.append(linkage[:, 2], height))
