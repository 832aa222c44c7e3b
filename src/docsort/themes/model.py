"""A clustering as it is stored: the one rule that places every document, at fitting and later.

A text goes down three steps. The rule, or a correction, picks its *branch*. The nearest centroid in
that branch is its *leaf*. Each leaf belongs to a *group*. At first a group is a branch; a broader
or finer cut, or a merge, only deals the leaves out again. A branch added after the rule was
learned takes the texts whose nearest leaf, among all leaves, is one of its own.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from docsort.files.documents import as_texts
from docsort.files.store import check_array, check_type, from_version_1, save_model, stored
from docsort.representation.centroids import Centroids
from docsort.representation.encoder import EncoderRecord
from docsort.representation.meaning import TextVectors
from docsort.representation.representation import Features, Representation
from docsort.similarity.index import InvertedIndex
from docsort.similarity.rows import unit_rows
from docsort.text.space import TermSpace
from docsort.themes.columns import mention_columns, result_columns
from docsort.themes.groups import NO_GROUP, Group
from docsort.themes.mentions import (
    LEAST_BY_WORDS,
    LEAST_WITH_ENCODER,
    Mentions,
    passages_of,
    telling_passages,
)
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


class AssignedSeveral(NamedTuple):
    """As `Assigned`, and for each document all of its groups' ids with the passage for each."""

    clusters: np.ndarray
    labels: list[str]
    strengths: np.ndarray
    fits: np.ndarray
    memberships: list[list[int]]
    passages: list[list[str]]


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
    added: the branches that go by their leaves, and not by the rule.
    multi: whether a document's passages are placed, and not its whole text.
    n_documents: how many documents the groups' sizes are out of, if that is known.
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
    added: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    multi: bool = False
    n_documents: int | None = None

    def __post_init__(self) -> None:
        n_terms, n_leaves = self.representation.space.n_columns, len(self.leaves)
        branches = np.unique(self.leaf_branches)
        if not (
            self.leaves.terms.shape[1] == n_terms >= self.rule.terms.n_terms
            and self.leaf_branches.shape == self.leaf_groups.shape == (n_leaves,)
            and np.array_equal(branches, np.arange(max(len(branches), len(self.rule))))
            and np.isin(self.leaf_groups, np.arange(len(self.groups))).all()
            and self.closest.shape == self.least.shape == (len(self.groups),)
            and np.isin([self.non_answers, *self.corrections.branches], [NO_GROUP, *branches]).all()
            and np.isin(self.added, branches).all()
        ):
            raise ValueError("the clustering's parts differ in size")
        self._check_types()

    def _check_types(self) -> None:
        check_type(self.non_answers, int, np.integer)
        for group in self.groups:
            check_type(group, Group)
        for places in (self.leaf_branches, self.leaf_groups):
            check_array(places, "i")
        for similarities in (self.closest, self.least):
            check_array(similarities, "f")
        source = self.representation.text_vectors
        dense = self.rule.vectors, self.leaves.vectors, None if source is None else source.centre
        if len({part.shape[-1] for part in dense if part is not None}) > 1:
            raise ValueError("the clustering's vectors differ in length")

    @property
    def names(self) -> list[str]:
        return [group.name for group in self.groups]

    @property
    def n_branches(self) -> int:
        return int(self.leaf_branches.max()) + 1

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

    def assign(self, texts: Any, *, n_jobs: int | None = None) -> Assigned | AssignedSeveral:
        with use_threads(n_jobs):
            placed, mentions = self._place_any(as_texts(texts))
        labels = np.array([*self.names, ""], object)[placed.groups].tolist()
        assigned = Assigned(self.ids_of(placed), labels, self.strengths_of(placed), placed.fits)
        if mentions is None:
            return assigned
        several = self.ids_of(mentions).tolist(), mentions.passages.to_list()
        return AssignedSeveral(*assigned, *(mentions.by_document(v, len(labels)) for v in several))

    def columns(self, texts: Any) -> dict[str, Any]:
        """What `predict` adds to a table."""
        placed, mentions = self._place_any(as_texts(texts))
        names, ids = {group.id: group.name for group in self.groups}, self.ids_of(placed)
        columns = result_columns(names, ids, self.strengths_of(placed), fits=placed.fits)
        if mentions is not None:
            columns |= mention_columns(names, self.ids_of(mentions), mentions, len(ids))
        return columns

    def save(self, path: str | PathLike[str]) -> None:
        save_model(self, path)

    def ids_of(self, placed: Placement | Mentions) -> np.ndarray:
        return np.array([*(group.id for group in self.groups), NO_GROUP])[placed.groups]

    def strengths_of(self, placed: Placement | Mentions) -> np.ndarray:
        return (placed.similarities / self.closest[placed.groups]).clip(0, 1)

    def for_passages(self) -> "ClusterModel":
        """The same model for texts that are already cleaned and cut into passages."""
        representation = replace(self.representation, boilerplate=None)
        return replace(self, representation=representation, multi=False)

    def place_passages(self, texts: list[str]) -> tuple[Placement, Mentions]:
        """Each text's main theme, and all of its themes."""
        languages, inner = self.representation.space.settings.languages, self._passage_model
        passages = passages_of(self.representation.without_boilerplate(texts), languages)
        numbers: dict[str, int] = {}
        text_of = [numbers.setdefault(text, len(numbers)) for text in passages.texts]
        placed = inner.place_texts(list(numbers)).take(np.array(text_of, np.int64))
        least = LEAST_BY_WORDS if self.encoder is None else LEAST_WITH_ENCODER
        is_good = placed.fits & (placed.similarities >= least)
        chosen = telling_passages(passages.owners, placed.groups, placed.similarities, is_good)
        main = chosen[np.diff(passages.owners[chosen], prepend=-1) > 0]
        return placed.take(main), Mentions.of(passages, chosen, placed.groups, placed.similarities)

    @cached_property
    def _passage_model(self) -> "ClusterModel":
        return self.for_passages()

    def _place_any(self, texts: list[str]) -> tuple[Placement, Mentions | None]:
        return self.place_passages(texts) if self.multi else (self.place_texts(texts), None)

    def place_texts(self, texts: list[str]) -> Placement:
        placed = []
        size = min(_BATCH, _BATCH_SCORES // self.n_branches + 1)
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
            placed = (n_known > 0) | (fits & has_words)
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
        return np.where(branches < 0, NO_GROUP, self.nearest_leaves(texts, branches)[0])

    def nearest_leaves(
        self, texts: Features, branches: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each text's nearest leaf, within its branch if those are given, and its similarity."""
        leaves, best = np.empty(len(texts.texts), np.int64), np.empty(len(texts.texts), np.float32)
        for block in blocks(len(leaves), _BATCH_SCORES // len(self.leaves) + 1):
            vectors = None if texts.vectors is None else texts.vectors[block]
            scores = self.leaves.similarities(texts.tfidf[block], vectors)
            if branches is not None:
                scores[self.leaf_branches != branches[block, None]] = -np.inf
            leaves[block], best[block] = scores.argmax(axis=1), scores.max(axis=1)
        return leaves, best

    def _ruled(self, texts: Features) -> np.ndarray:
        scores = self.rule.scores(self.representation.space, texts)
        branches = scores.argmax(axis=1)
        # A text that resembles no prototype still has a nearest centroid.
        if len(undecided := np.flatnonzero(np.ptp(scores, axis=1) == 0)) and len(self.rule) > 1:
            branches[undecided] = self.leaf_branches[self.nearest_leaves(texts.take(undecided))[0]]
        if len(self.added):
            nearest = self.leaf_branches[self.nearest_leaves(texts)[0]]
            branches = np.where(np.isin(nearest, self.added), nearest, branches)
        return branches

    def _groups_of(self, texts: Features, branches: np.ndarray) -> np.ndarray:
        by_branch = np.full(self.n_branches + 1, NO_GROUP)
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
