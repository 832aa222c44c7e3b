"""A saved clustering: it puts new documents in the same groups, under the same names."""

from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from docsort.clustering.centroids import Centroids, closest_members
from docsort.errors import check_choice
from docsort.files.documents import as_texts
from docsort.files.store import save_model, stored
from docsort.representation.encoder import load_encoder
from docsort.similarity.index import InvertedIndex
from docsort.similarity.rows import rows_by_group
from docsort.tasks.corpus import Corpus, reweigh
from docsort.text.hashes import text_hashes
from docsort.text.settings import WEIGHTINGS
from docsort.text.space import UNKNOWN, TermSpace
from docsort.threads import blocks, use_threads

# Texts at a time: many, since each batch stems its words afresh, unless there are many groups.
_BATCH, _BATCH_SCORES = 65_536, 2**23
# A document fits if it is at least this fraction as close to its group as a weak member is.
_WEAK_MEMBER_PERCENTILE, _FIT_FRACTION = 10, 0.6


class Assigned(NamedTuple):
    """One entry a document. `clusters` has the nearest group, or -1 if no word of it is known.

    `fits` is false where even the nearest group is a poor match.
    """

    clusters: np.ndarray
    labels: list[str]
    strengths: np.ndarray
    fits: np.ndarray


@stored("clustering")
@dataclass(eq=False)
class ClusterModel:
    """
    prototypes: the method's own centres, medoids or seeds, over rows in `weighting`. Without them,
        a document joins the nearest centroid.
    closest, least: for each group, the similarity that counts as strength 1, and as fitting.
    pinned, pinned_to: sorted hashes of the training texts that the rule above would place
        differently or find unfitting, and their groups.
    """

    names: list[str]
    space: TermSpace
    centroids: Centroids
    prototypes: InvertedIndex | None
    weighting: str
    encoder: str | None
    closest: np.ndarray
    least: np.ndarray
    pinned: np.ndarray
    pinned_to: np.ndarray

    def __post_init__(self) -> None:
        check_choice("weighting", self.weighting, WEIGHTINGS)
        shape = len(self.names), self.space.n_columns
        rule = self.prototypes
        if not (
            self.centroids.terms.shape == shape
            and (rule is None or (rule.n_rows, rule.n_terms) == shape)
            and self.closest.shape == self.least.shape == shape[:1]
            and self.pinned.shape == self.pinned_to.shape
            and np.isin(self.pinned_to, np.arange(shape[0])).all()
        ):
            raise ValueError("the clustering's parts differ in size")

    def predict(self, texts: Any, *, n_jobs: int | None = None) -> np.ndarray:
        """Each text's cluster id, or -1 where there is nothing to go on."""
        return self.assign(texts, n_jobs=n_jobs).clusters

    def assign(self, texts: Any, *, n_jobs: int | None = None) -> Assigned:
        texts = as_texts(texts)
        clusters, fits = np.empty(len(texts), np.int64), np.empty(len(texts), bool)
        strengths = np.empty(len(texts), np.float32)
        with use_threads(n_jobs):
            for block in blocks(len(texts), min(_BATCH, _BATCH_SCORES // len(self.names) + 1)):
                clusters[block], strengths[block], fits[block] = self._assign(texts[block])
        names = [*self.names, ""]
        return Assigned(clusters, [names[group] for group in clusters.tolist()], strengths, fits)

    def _assign(self, texts: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        tokens = self.space.tokenize(texts)
        term_ids = self.space.term_ids(tokens.forms)
        counts = self.space.count(tokens, term_ids)
        vectors = load_encoder(self.encoder).encode(texts) if self.encoder else None
        similarities = self.centroids.similarities(self.space.weigh(counts), vectors)
        scores = similarities
        if self.prototypes is not None:
            scores = self.prototypes.scores(reweigh(self.space, counts, self.weighting))
        # A row that resembles no prototype still has a nearest centroid.
        undecided = np.ptp(scores, axis=1) == 0
        clusters = np.where(undecided, similarities.argmax(axis=1), scores.argmax(axis=1))

        is_pinned = np.zeros(len(texts), bool)
        if len(self.pinned):
            hashes = text_hashes(texts)
            places = np.searchsorted(self.pinned, hashes).clip(max=len(self.pinned) - 1)
            is_pinned = self.pinned[places] == hashes
            clusters[is_pinned] = self.pinned_to[places[is_pinned]]
        similarity = similarities[np.arange(len(texts)), clusters]
        n_known = np.asarray(counts.sum(axis=1)).ravel()
        unknown = np.flatnonzero((term_ids == UNKNOWN)[tokens.ids])
        n_unknown = np.diff(np.searchsorted(unknown, tokens.offsets))
        # One familiar word among strange ones would otherwise look like a close match.
        familiar = np.sqrt(n_known / np.maximum(n_known + n_unknown, 1))
        fits = is_pinned | (similarity * familiar > self.least[clusters])
        placed = is_pinned | ((n_known if vectors is None else n_known + n_unknown) > 0)
        strengths = (similarity / self.closest[clusters]).clip(0, 1) * placed
        return np.where(placed, clusters, -1), strengths, fits

    def save(self, path: str | PathLike[str]) -> None:
        save_model(self, path)


def fit_model(
    corpus: Corpus,
    labels: np.ndarray,
    rule: tuple[sparse.csr_matrix, str] | None,
    weighting: str,
    encoder: str | None,
    encoded: np.ndarray | None,
) -> ClusterModel:
    """A model for `labels` over the corpus's rows. `rule` is the method's prototypes and metric."""
    n_groups = int(labels.max()) + 1
    centroids = Centroids.of(corpus.tfidf, labels, encoded)
    closest = closest_members(centroids.cosines(corpus.tfidf, labels, encoded), labels)
    as_strangers = centroids.cosines(corpus.tfidf, labels, encoded, left_out=True)
    by_group = (as_strangers[rows] for rows in rows_by_group(labels))
    weak = np.array([np.percentile(cosines, _WEAK_MEMBER_PERCENTILE) for cosines in by_group])
    model = ClusterModel(
        names=[""] * n_groups,
        space=corpus.space,
        centroids=centroids,
        prototypes=None if rule is None else InvertedIndex.build(*rule),
        weighting=weighting,
        encoder=encoder,
        closest=closest,
        least=_FIT_FRACTION
        * np.maximum(weak, np.percentile(as_strangers, _WEAK_MEMBER_PERCENTILE)),
        pinned=np.empty(0, "S16"),
        pinned_to=np.empty(0, np.int64),
    )
    wanted = dict(
        zip(corpus.documents.texts, corpus.per_document(labels, -1).tolist(), strict=True)
    )
    texts, groups = list(wanted), np.array(list(wanted.values()))
    got = model.assign(texts)
    differs = np.flatnonzero((groups >= 0) & ((got.clusters != groups) | ~got.fits))
    hashes = text_hashes([texts[at] for at in differs.tolist()])
    order = np.argsort(hashes)
    return replace(model, pinned=hashes[order], pinned_to=groups[differs][order])
