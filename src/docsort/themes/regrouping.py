"""A clustering made from groups that a person chose."""

from collections.abc import Collection
from copy import copy
from dataclasses import replace

import numpy as np
from scipy import sparse

from docsort.themes.amending import Lineage, amended
from docsort.themes.clustering import Clustering
from docsort.themes.fit import Fit
from docsort.themes.groups import NO_GROUP, Group
from docsort.themes.model import ClusterModel, Placement
from docsort.themes.naming import named_clusters
from docsort.themes.origin import Origin
from docsort.themes.outline import Outline
from docsort.themes.rule import UNCORRECTED
from docsort.threads import use_threads

GIVEN = "given"


def regrouped(
    fit: Fit,
    outline: Outline,
    checked: Collection[int] = (),
    unsorted: Collection[int] = (),
    lineage: Lineage | None = None,
) -> Clustering:
    """The documents in the outline's groups, with a model that learns to sort others the same way.

    fit: one whose sample is every document.
    checked: documents whose group a person chose. They decide where copies of a text disagree.
    unsorted: documents that the model is to place.
    lineage: if given, its model is amended. Otherwise one is learned from these documents alone.
    """
    fit = copy(fit)  # Unlike `replace`, this keeps the vectors that were computed.
    fit.method, fit.row_tree, fit.namer, fit.notices = GIVEN, None, None, []
    topics = list(outline.groups.values())
    places = {topic.id: place for place, topic in enumerate(topics)} | {NO_GROUP: NO_GROUP}
    wanted = np.array([places[group] for group in outline.assignments().tolist()], np.int64)
    wanted[list(unsorted)] = UNCORRECTED
    with use_threads(fit.n_jobs):
        by_text = _agreed(fit, wanted, checked, len(topics))
        # Key terms are found anew for the groups that have documents.
        groups = [
            Group(topic.id, topic.name, [] if place in wanted else topic.terms)
            for place, topic in enumerate(topics)
        ]
        fitted = lineage and amended(fit, lineage, groups, by_text)
        model, placed = fitted or _learned(fit, groups, by_text)
        placed = _as_wanted(fit, model, placed, wanted)
        clusters = named_clusters(fit, model, placed)
    found = Clustering.of(Origin(fit, model, placed), clusters, {})

    described = dict(outline.topics)
    for topic, cluster in zip(topics, clusters, strict=True):
        cluster.is_new = topic.is_new
        described[topic.id] = replace(topic, terms=list(cluster.terms), typical=cluster.typical)
    homes = np.where(wanted == UNCORRECTED, found.assignments, outline.homes)
    found.outline = Outline(described, homes, outline.next_id)
    return found


def _learned(fit: Fit, groups: list[Group], wanted: np.ndarray) -> tuple[ClusterModel, Placement]:
    theirs = wanted[fit.sample.is_non_answer & (wanted != UNCORRECTED)]
    non_answers = int(np.bincount(theirs + 1, minlength=1).argmax()) - 1
    model = fit.model_of(fit.by_row(wanted).clip(NO_GROUP), len(groups), None, non_answers)
    return fit.corrected(replace(model, groups=groups), wanted)


def _agreed(fit: Fit, wanted: np.ndarray, checked: Collection[int], n_groups: int) -> np.ndarray:
    """For each document, the group that the copies of its text vote for. A model knows no more."""
    text_of, weights = fit.sample.text_of, np.ones(len(wanted))
    weights[list(checked)] = len(wanted)
    weights[fit.sample.rows < 0] = 1  # One moved blank or "N/A" says nothing about the others.
    weights[wanted == UNCORRECTED] = 1e-9
    shape = len(fit.sample.distinct.texts), n_groups - UNCORRECTED
    votes = sparse.csr_matrix((weights, (text_of, wanted - UNCORRECTED)), shape)
    return np.asarray(votes.argmax(axis=1)).ravel()[text_of] + UNCORRECTED


def _as_wanted(fit: Fit, model: ClusterModel, placed: Placement, wanted: np.ndarray) -> Placement:
    """With the outvoted copies in their own groups too."""
    rows = np.flatnonzero((wanted != UNCORRECTED) & (placed.groups != wanted))
    texts, groups = fit.sample.distinct.take(fit.sample.text_of[rows]), wanted[rows]
    cosines = model.centroids.cosines(texts.tfidf, texts.vectors, groups.clip(0))
    branches = np.full(len(model.groups) + 1, NO_GROUP)
    branches[model.leaf_groups] = model.leaf_branches
    placed.branches[rows], placed.groups[rows] = branches[groups], groups
    placed.similarities[rows], placed.fits[rows] = cosines * (groups >= 0), groups >= 0
    return placed
