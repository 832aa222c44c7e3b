"""A clustering as it is stored: the one rule that places every document, at fitting and later.

A text goes down three steps. The rule, or a correction, picks its *branch*. The nearest centroid in
that branch is its *leaf*. Each leaf belongs to a *group*. At first a group is a branch; a broader
or finer cut, or a merge, only deals the leaves out again.
"""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from docsort.files.documents import as_texts
from docsort.files.store import from_version_1, save_model, stored
from docsort.representation.centroids import Centroids
from docsort.representation.encoder import EncoderRecord
from docsort.representation.meaning import TextVectors
from docsort.representation.representation import Features, Representation, holds_letters
from docsort.similarity.index import InvertedIndex
from docsort.similarity.rows import unit_rows
from docsort.text.space import TermSpace
from docsort.themes.columns import result_columns
from docsort.themes.groups import NO_GROUP, Group
from docsort.themes.rule import UNCORRECTED, Corrections, Rule
from docsort.threads import blocks, use_threads

# Texts at a time: many, since each batch stems its words afresh, unless there are many leaves.
_BATCH, _BATCH_SCORES = 65_536, 2**24


class Assigned(NamedTuple):
    """One entry a document. `clusters` has its group's id, or -1 if there is nothing to go on.

    `fits` is false where even the best group is a poor match.
    """

    clusters: np.ndarray
    labels: list[str]
    strengths: np.ndarray
    fits: np.ndarray


class Placement(NamedTuple):
    """One entry a text. `groups` are places in the model's list, not ids; -1 stands for none."""

    branches: np.ndarray
    groups: np.ndarray
    similarities: np.ndarray
    fits: np.ndarray

    @classmethod
    def joined(cls, parts: "list[Placement]") -> "Placement":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: np.ndarray) -> "Placement":
        return Placement(*(part[rows] for part in self))


@stored("cluster-model")
@dataclass(eq=False)
class ClusterModel:
    """
    leaves, leaf_branches, leaf_groups: each leaf's centroid, branch and place in `groups`.
    closest, least: for each group, the similarity that counts as strength 1, and as fitting.
    non_answers: the branch of "N/A" and its like, or -1 if they get no group.
    """

    groups: list[Group]
    representation: Representation
    rule: Rule
    corrections: Corrections
    leaves: Centroids
    leaf_branches: np.ndarray
    leaf_groups: np.ndarray
    closest: np.ndarray
    least: np.ndarray
    non_answers: int = NO_GROUP

    def __post_init__(self) -> None:
        n_terms, n_leaves = self.representation.space.n_columns, len(self.leaves)
        branches = np.unique(self.leaf_branches)
        if not (
            self.leaves.terms.shape[1] == self.rule.terms.n_terms == n_terms
            and self.leaf_branches.shape == self.leaf_groups.shape == (n_leaves,)
            and np.array_equal(branches, np.arange(max(len(branches), len(self.rule))))
            and np.isin(self.leaf_groups, np.arange(len(self.groups))).all()
            and self.closest.shape == self.least.shape == (len(self.groups),)
            and np.isin([self.non_answers, *self.corrections.branches], [NO_GROUP, *branches]).all()
        ):
            raise ValueError("the clustering's parts differ in size")

    @property
    def names(self) -> list[str]:
        return [group.name for group in self.groups]

    @property
    def encoder(self) -> str | None:
        """The name of the encoder that new documents go through."""
        source = self.representation.text_vectors
        return None if source is None else source.record.name

    @cached_property
    def centroids(self) -> Centroids:
        return self.leaves.merged(self.leaf_groups, len(self.groups))

    def predict(self, texts: Any, *, n_jobs: int | None = None) -> np.ndarray:
        """Each text's cluster id, or -1 where there is nothing to go on."""
        return self.assign(texts, n_jobs=n_jobs).clusters

    def assign(self, texts: Any, *, n_jobs: int | None = None) -> Assigned:
        with use_threads(n_jobs):
            placed = self.place_texts(as_texts(texts))
        labels = np.array([*self.names, ""], object)[placed.groups].tolist()
        return Assigned(self.ids_of(placed), labels, self.strengths_of(placed), placed.fits)

    def columns(self, texts: Any) -> dict[str, Any]:
        """What `predict` adds to a table."""
        assigned = self.assign(texts)
        names = {group.id: group.name for group in self.groups}
        return result_columns(names, assigned.clusters, assigned.strengths, fits=assigned.fits)

    def save(self, path: str | PathLike[str]) -> None:
        save_model(self, path)

    def ids_of(self, placed: Placement) -> np.ndarray:
        return np.array([*(group.id for group in self.groups), NO_GROUP])[placed.groups]

    def strengths_of(self, placed: Placement) -> np.ndarray:
        return (placed.similarities / self.closest[placed.groups]).clip(0, 1)

    def place_texts(self, texts: list[str]) -> Placement:
        placed = []
        size = min(_BATCH, _BATCH_SCORES // len(self.leaves) + 1)
        for block in blocks(len(texts), size) or [slice(0)]:
            features = self.representation.features(self.representation.clean(texts[block]))
            placed.append(self.place(features, texts[block]))
        return Placement.joined(placed)

    def place(self, texts: Features, verbatim: list[str] | None = None) -> Placement:
        """`verbatim` are the texts as they were before cleaning."""
        branches = self._ruled(texts)
        branches[texts.is_non_answer] = self.non_answers
        corrected = self.corrections.of((self.corrections.verbatim and verbatim) or texts.texts)
        is_certain = texts.is_non_answer | (corrected != UNCORRECTED)
        branches = np.where(corrected == UNCORRECTED, branches, corrected)
        groups = self._groups_of(texts, branches)

        n_known = np.asarray(texts.counts.sum(axis=1)).ravel()
        # One familiar word among strange ones would otherwise look like a close match.
        familiar = np.sqrt(n_known / np.maximum(n_known + texts.n_unknown, 1))
        own = texts.tfidf, texts.vectors, groups.clip(0)
        similarities = self.centroids.cosines(*own)
        source, has_words = self.representation.text_vectors, n_known + texts.n_unknown > 0
        if source is not None and source.centre is not None:
            fits = self.centroids.cosines(*own, word_scales=familiar) > self.least[groups]
            placed = (n_known > 0) | (fits & holds_letters(texts.texts, n_known == 0))
        else:  # Without a centre, even unrelated vectors are alike, so the words must vouch.
            fits = similarities * familiar > self.least[groups]
            placed = n_known > 0 if source is None else has_words
        placed = (placed | is_certain) & (branches >= 0)
        similarities[texts.is_non_answer] = 1
        return Placement(
            np.where(placed, branches, NO_GROUP).astype(np.int32),
            np.where(placed, groups, NO_GROUP).astype(np.int32),
            similarities * placed,
            (fits | is_certain) & placed,
        )

    def leaves_of(self, texts: Features, branches: np.ndarray) -> np.ndarray:
        """Each text's nearest leaf within its branch, or -1."""
        leaves = np.empty(len(branches), np.int64)
        for block in blocks(len(branches), _BATCH_SCORES // len(self.leaves) + 1):
            vectors = None if texts.vectors is None else texts.vectors[block]
            scores = self.leaves.similarities(texts.tfidf[block], vectors)
            scores[self.leaf_branches != branches[block, None]] = -np.inf
            leaves[block] = scores.argmax(axis=1)
        return np.where(branches < 0, NO_GROUP, leaves)

    def _ruled(self, texts: Features) -> np.ndarray:
        scores = self.rule.scores(self.representation.space, texts)
        branches = scores.argmax(axis=1)
        # A text that resembles no prototype still has a nearest centroid.
        if len(undecided := np.flatnonzero(np.ptp(scores, axis=1) == 0)) and len(self.rule) > 1:
            others = texts.take(undecided)
            nearest = self.leaves.similarities(others.tfidf, others.vectors).argmax(axis=1)
            branches[undecided] = self.leaf_branches[nearest]
        return branches

    def _groups_of(self, texts: Features, branches: np.ndarray) -> np.ndarray:
        by_branch = np.full(self.leaf_branches.max() + 2, NO_GROUP)
        by_branch[self.leaf_branches] = self.leaf_groups
        if np.array_equal(by_branch[self.leaf_branches], self.leaf_groups):
            return by_branch[branches]  # No branch is divided, so the leaf makes no difference.
        return np.append(self.leaf_groups, NO_GROUP)[self.leaves_of(texts, branches)]


@from_version_1("clustering")
def _from_version_1(
    names: list[str],
    space: TermSpace,
    centroids: Centroids,
    prototypes: InvertedIndex | None,
    weighting: str,
    encoder: str | None,
    closest: np.ndarray,
    least: np.ndarray,
    pinned: np.ndarray,
    pinned_to: np.ndarray,
) -> ClusterModel:
    """Each group is one branch with one leaf, and the pinned texts become corrections."""
    if len(centroids) != len(names) or centroids.terms.shape[1] != space.n_columns:
        raise ValueError("the clustering's parts differ in size")
    if prototypes is None:
        vectors = None if centroids.vectors is None else unit_rows(centroids.vectors)
        rule = Rule(InvertedIndex.build(centroids.terms), "tfidf", vectors)
    else:
        rule = Rule(prototypes, weighting)
    source = None if encoder is None else TextVectors(EncoderRecord(encoder))
    numbers = np.arange(len(names))
    return ClusterModel(
        [Group(number, name) for number, name in enumerate(names)],
        Representation(space, text_vectors=source),
        rule,
        Corrections(pinned, pinned_to, verbatim=True),
        centroids,
        numbers,
        numbers,
        closest,
        least,
    )
