"""From groups of a sample's rows to a model, and from that model to every document's place."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from docsort.clustering.nesting import divide
from docsort.corpus.corpus import Corpus
from docsort.files.documents import Documents
from docsort.labelling.custom import NamingFunction
from docsort.progress import counted, stage
from docsort.representation.centroids import Centroids, closest_members
from docsort.representation.topics import encoder_share, topic_vectors
from docsort.similarity.products import group_sums
from docsort.similarity.rows import parents_of, rows_by_group
from docsort.themes.groups import NO_GROUP, Group
from docsort.themes.model import ClusterModel, Placement
from docsort.themes.rule import Corrections, Rule
from docsort.themes.sample import Sample
from docsort.threads import blocks

_BLOCK_SCORES = 2**24  # Texts times groups, which are scored at once.
# A document fits if it is at least this fraction as close to its group as a weak member is.
_WEAK_MEMBER_PERCENTILE, _FIT_FRACTION = 10, 0.6
# Fine leaves tell an update what was here before. In sparse rows they are affordable only for few.
_ROWS_PER_FINE_LEAF, _MOST_FINE_LEAVES, _FEW_ROWS = 8, 1000, 2000


@dataclass(eq=False)
class Fit:
    """What every cut of one clustering shares.

    positions: where the sample's documents are in the corpus, in order.
    found_in: the dense vectors that the method made of the sample's rows, if it made any.
    row_tree: the linkage matrix and each row's leaf, if the method itself builds a tree.
    links: (source, target) positions.
    """

    corpus: Corpus
    positions: np.ndarray
    sample: Sample
    method: str
    seed: int = 0
    n_jobs: int | None = None
    notices: list[str] = field(default_factory=list)
    namer: NamingFunction | None = None
    found_in: np.ndarray | None = None
    row_tree: tuple[np.ndarray, np.ndarray] | None = None
    links: np.ndarray | None = None

    @property
    def is_whole(self) -> bool:
        """Whether the sample is the whole corpus."""
        return len(self.positions) == len(self.corpus)

    @cached_property
    def vectors(self) -> np.ndarray:
        """A dense unit vector for each row."""
        counts = self.sample.distinct.counts[self.sample.first]  # `features` copies vectors too.
        return topic_vectors(counts, self.sample.encoded, self.seed)

    def model_of(
        self,
        labels: np.ndarray,
        n_groups: int,
        rule: Rule | None = None,
        non_answers: int = NO_GROUP,
    ) -> ClusterModel:
        """An unnamed model with a branch and a group for each of the rows' `labels`.

        Without a `rule`, one is learned from the labels. A group may have no rows.
        """
        rows = self.sample.features
        centroids, branches = self.leaves_for(labels, np.setdiff1d(np.arange(n_groups), labels))
        model = ClusterModel(
            [Group(number, "") for number in range(n_groups)],
            self.sample.representation,
            rule or Rule.fit(rows, labels, n_groups),
            Corrections(),
            centroids,
            branches,
            branches,
            np.ones(n_groups),
            np.zeros(n_groups),
            non_answers,
        )
        return self.calibrated(model, labels)

    def leaves_for(
        self, labels: np.ndarray, empty: np.ndarray | None = None
    ) -> tuple[Centroids, np.ndarray]:
        """Leaves for the rows' `labels` and a blank one for each of `empty`, with their labels."""
        rows, held = self.sample.features, labels >= 0
        n_fine = min(len(labels) // _ROWS_PER_FINE_LEAF, _MOST_FINE_LEAVES)
        if self.found_in is None:
            leaves = divide(rows.tfidf, labels, self.seed, n_fine * int(held.sum() <= _FEW_ROWS))
        else:
            leaves = divide(self.found_in, labels, self.seed, n_fine)
        owners = parents_of(leaves[held], labels[held])
        owners = owners if empty is None else np.append(owners, empty)
        centroids = Centroids(
            group_sums(rows.tfidf, leaves, len(owners)),
            None if rows.vectors is None else group_sums(rows.vectors, leaves, len(owners)),
            encoder_share(rows.counts),
        )
        return centroids, owners

    def seen_by(self, model: ClusterModel) -> "Fit":
        """With the same rows counted in the model's terms."""
        old, representation = self.sample.distinct, model.representation
        distinct = representation.features(old.texts, old.vectors)
        sample = replace(self.sample, representation=representation, distinct=distinct)
        return replace(self, sample=sample)

    def calibrated(self, model: ClusterModel, row_groups: np.ndarray) -> ClusterModel:
        """With the similarities that count as typical and as fitting, measured on the rows."""
        held = np.flatnonzero(row_groups >= 0)
        rows, groups = self.sample.features, row_groups[held]
        own = rows.tfidf, rows.vectors, row_groups.clip(0)
        as_strangers = model.centroids.cosines(*own, left_out=True)[held]
        by_group = (as_strangers[places] for places in rows_by_group(groups, len(model.groups)))
        weak = np.maximum([_weak(cosines) for cosines in by_group], _weak(as_strangers))
        closest = closest_members(model.centroids.cosines(*own)[held], groups, len(model.groups))
        return replace(model, closest=closest, least=_FIT_FRACTION * weak)

    def place_sample(self, model: ClusterModel) -> Placement:
        """One entry for each of the sample's documents."""
        if model.corrections.verbatim:
            return model.place_texts(self.sample.documents.texts)
        texts = self.sample.distinct
        parts = blocks(len(texts.texts), _BLOCK_SCORES // len(model.rule) + 1)
        rows = np.arange(len(texts.texts))
        placed = [model.place(texts.take(rows[part]) if parts[1:] else texts) for part in parts]
        return Placement.joined(placed).take(self.sample.text_of)

    def place(self, model: ClusterModel) -> Placement:
        """One entry for each document of the corpus."""
        if self.is_whole:
            return self.place_sample(model)
        stage(f"Assigning {counted(len(self.corpus), 'document')}")
        return Placement.joined(self.corpus.map(partial(_place_batch, model)))

    def leaves(self, model: ClusterModel, branches: np.ndarray) -> np.ndarray:
        """Each document's leaf of the model, given its branch."""
        if not self.is_whole:
            return np.concatenate(self.corpus.map(partial(_leaves_of_batch, model)))
        distinct, text_of = self.sample.distinct, self.sample.text_of
        by_text = np.empty(len(distinct.texts), np.int64)
        by_text[text_of] = branches
        return model.leaves_of(distinct, by_text)[text_of]

    def corrected(self, model: ClusterModel, wanted: np.ndarray) -> tuple[ClusterModel, Placement]:
        """The model with the corrections that give each document its `wanted` branch.

        A document whose entry is below -1 goes wherever the rule puts it.
        """
        placed = self.place(model)
        differs = np.flatnonzero((wanted >= NO_GROUP) & (placed.branches != wanted))
        if not len(differs):
            return model, placed
        texts = self.corpus.fetch(differs).texts
        keys = texts if model.corrections.verbatim else model.representation.clean(texts)
        model = replace(model, corrections=model.corrections.plus(keys, wanted[differs]))
        return model, self.place(model)

    def by_row(self, values: np.ndarray) -> np.ndarray:
        """From one value a document of the corpus, that of the text which stands for each row."""
        by_text = np.empty(len(self.sample.distinct.texts), values.dtype)
        by_text[self.sample.text_of] = values[self.positions]
        return by_text[self.sample.first]

    def evidence_of(self, evidence: dict[str, Any], ids: np.ndarray) -> dict[str, Any]:
        """A method's evidence in the result's terms. `ids` has each of its groups' id."""
        evidence = dict(evidence)
        if evidence.get("ragbag") is not None:
            evidence["ragbag"] = int(ids[evidence["ragbag"]])
        if "working" in evidence:
            rows, firsts = np.unique(self.sample.rows, return_index=True)
            terms = self.sample.representation.space.names()
            evidence["working"] |= {"documents": firsts[rows >= 0].tolist(), "terms": terms}
        return evidence


def _weak(cosines: np.ndarray) -> float:
    return float(np.percentile(cosines, _WEAK_MEMBER_PERCENTILE)) if len(cosines) else 0.0


def _place_batch(model: ClusterModel, batch: Documents) -> Placement:
    return model.place_texts(batch.texts)


def _leaves_of_batch(model: ClusterModel, batch: Documents) -> np.ndarray:
    features = model.representation.features(model.representation.clean(batch.texts))
    return model.leaves_of(features, model.place(features, batch.texts).branches)
