"""Add a person's corrections to a model that knows more than the documents at hand show."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from docsort.representation.centroids import Centroids
from docsort.similarity.products import group_sums
from docsort.similarity.rows import unit_rows
from docsort.themes.extend import with_leaves
from docsort.themes.fit import Fit
from docsort.themes.groups import NO_GROUP, Group
from docsort.themes.model import ClusterModel, Placement
from docsort.themes.rule import UNCORRECTED


class Lineage(NamedTuple):
    """How the present groups came from those of a `model`.

    heirs: for each id and name that a group has had, the id that it has now, after any merges.
    split_from: for each group that a split made, the id of the one that it was part of.
    """

    model: ClusterModel
    heirs: dict[tuple[int, str], int]
    split_from: dict[int, int]


def amended(
    fit: Fit, lineage: Lineage, groups: list[Group], wanted: np.ndarray
) -> tuple[ClusterModel, Placement] | None:
    """The model with these `groups`, which gives each document its `wanted` place among them.

    The rule stays. Merges and splits deal the leaves out again, and moved documents add leaves.
    None if the groups did not come from this model.
    """
    old, places = lineage.model, {group.id: place for place, group in enumerate(groups)}
    before = fit.place_sample(old).groups
    heirs = np.array(
        [
            places.get(lineage.heirs.get((group.id, group.name), NO_GROUP), NO_GROUP)
            for group in old.groups
        ]
    )
    for place in np.flatnonzero(heirs == NO_GROUP):  # It goes where most of its documents went.
        heirs[place] = _commonest(wanted[(before == place) & (wanted >= 0)], NO_GROUP)
    if NO_GROUP in heirs:
        return None
    closest, least = np.ones(len(groups)), np.zeros(len(groups))
    closest[heirs], least[heirs] = old.closest, old.least
    inherited = heirs[old.leaf_groups]
    model = replace(old, groups=groups, leaf_groups=inherited, closest=closest, least=least)

    row_groups = fit.by_row(wanted).clip(NO_GROUP)
    wholes = np.array([places.get(lineage.split_from.get(id, id), NO_GROUP) for id in places])
    model = replace(model, leaf_groups=_dealt(fit, model, row_groups, wholes))
    divided = np.append(inherited, model.leaf_groups)[np.tile(inherited != model.leaf_groups, 2)]
    model = _with_moved(fit, model, wanted, row_groups)

    # What counts as close is measured again only where a group has become another.
    is_changed = np.bincount(heirs, minlength=len(groups)) != 1
    is_changed[divided] = True
    is_changed &= np.isin(np.arange(len(groups)), row_groups)
    measured, branches = fit.calibrated(model, row_groups), _own_branches(model)
    closest[is_changed], least[is_changed] = (
        measured.closest[is_changed],
        measured.least[is_changed],
    )
    model = replace(model, closest=closest, least=least)

    placed = fit.place_sample(model).groups
    theirs = fit.sample.is_non_answer & (wanted != UNCORRECTED)
    if theirs.any() and (group := _commonest(wanted[theirs], NO_GROUP)) not in placed[theirs]:
        model = replace(model, non_answers=int(branches[group]))
        placed = fit.place_sample(model).groups
    differs = (placed != wanted) & (wanted != UNCORRECTED)
    return fit.corrected(model, np.where(differs, branches[wanted.clip(NO_GROUP)], UNCORRECTED))


def _dealt(fit: Fit, model: ClusterModel, row_groups: np.ndarray, wholes: np.ndarray) -> np.ndarray:
    """Each leaf's group: for one of a group that was split, the part that it is nearest to."""
    rows, leaves, n_groups = fit.sample.features, model.leaves, len(model.groups)
    sums = None if rows.vectors is None else group_sums(rows.vectors, row_groups, n_groups)
    parts = Centroids(group_sums(rows.tfidf, row_groups, n_groups), sums, leaves.share)
    vectors = None if leaves.vectors is None else unit_rows(leaves.vectors)
    scores = parts.similarities(unit_rows(leaves.terms), vectors)
    own = scores[np.arange(len(leaves)), model.leaf_groups]
    scores[wholes != model.leaf_groups[:, None]] = -np.inf
    return np.where(scores.max(axis=1) > own, scores.argmax(axis=1), model.leaf_groups)


def _with_moved(
    fit: Fit, model: ClusterModel, wanted: np.ndarray, row_groups: np.ndarray
) -> ClusterModel:
    """With leaves for the rows that the model misplaces, so that texts like them follow.

    A correction names a branch, so a group with no branch to itself gets one, for all its rows.
    """
    lacking = np.intersect1d(np.flatnonzero(_own_branches(model) == NO_GROUP), wanted)
    is_misplaced = fit.by_row(fit.place_sample(model).groups) != row_groups
    is_taught = (row_groups >= 0) & (is_misplaced | np.isin(row_groups, lacking))
    if not len(targets := np.union1d(row_groups[is_taught], lacking)):
        return model
    labels = np.where(is_taught, np.searchsorted(targets, row_groups), NO_GROUP)
    leaves, owners = fit.leaves_for(labels, np.setdiff1d(np.arange(len(targets)), labels))
    return replace(
        with_leaves(model, leaves, model.n_branches + owners),
        groups=model.groups,
        leaf_groups=np.append(model.leaf_groups, targets[owners]),
        closest=model.closest,
        least=model.least,
    )


def _own_branches(model: ClusterModel) -> np.ndarray:
    """For each group, a branch that it shares with no other, or -1. One more -1 is for no group."""
    branches, groups = np.unique([model.leaf_branches, model.leaf_groups], axis=1)
    is_own = np.bincount(branches)[branches] == 1
    found = np.full(len(model.groups) + 1, NO_GROUP)
    found[groups[is_own]] = branches[is_own]
    return found


def _commonest(values: np.ndarray, default: int) -> int:
    counts = Counter(sorted(values.tolist()))
    return max(counts, key=counts.__getitem__, default=default)
