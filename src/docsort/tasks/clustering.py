"""A clustered corpus: named groups, the tree around them, and the way to place new documents."""

from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
from scipy import sparse

from docsort.clustering.centroids import Centroids, closest_members
from docsort.clustering.tree import cut_tree
from docsort.errors import DocsortError
from docsort.progress import stage
from docsort.similarity.products import times
from docsort.similarity.rows import parents_of, rows_by_group
from docsort.tasks.cluster_model import Assigned, ClusterModel, fit_model
from docsort.tasks.fit import Fit
from docsort.tasks.groups import Cluster, Groups
from docsort.text.language import NO_LANGUAGE
from docsort.threads import use_threads

_LEVEL_RATIO = 4  # Groups in a theme, and subgroups in a group.
_SMALLEST_SUBGROUP = 8  # On average.
_MOST_SUBGROUPS = 400


@dataclass(eq=False, repr=False)
class Clustering(Groups):
    """Groups that are one cut through a tree, and can be saved to sort new documents."""

    fit: Fit
    row_labels: np.ndarray
    _method_ids: np.ndarray | None  # What the method called each group, unless this is a later cut.
    _levels: list["Clustering"] = field(default_factory=list)

    @property
    def linkage(self) -> np.ndarray:
        """The tree, as a SciPy linkage matrix over leaves."""
        return self.fit.tree[0]

    @property
    def leaves(self) -> np.ndarray:
        """Each document's leaf in `linkage`, or -1."""
        return self.fit.corpus.per_document(self.fit.tree[1], -1)

    def cut(self, n_clusters: int | None = None, level: float | None = None) -> "Clustering":
        """The same tree cut into `n_clusters` groups, or at the height `level`."""
        if n_clusters == len(self.clusters) and level is None:
            return self
        if n_clusters is not None and n_clusters > len(self.linkage) + 1:
            raise DocsortError(
                f"This tree has {len(self.linkage) + 1} leaves, so it cannot be cut into "
                f"{n_clusters}. Cluster again with that many groups."
            )
        with use_threads(self.fit.n_jobs):
            return named(self.fit, self._cut_rows(n_clusters, level))

    def _cut_rows(self, n_clusters: int | None, level: float | None = None) -> np.ndarray:
        linkage, leaves = self.fit.tree
        return cut_tree(linkage, n_clusters, level)[leaves]

    def levels(self) -> list["Clustering"]:
        """Broad themes, these groups, and subgroups, as far as the corpus has them."""
        if not self._levels:
            count, levels = len(self.clusters), [self]
            n_themes = round(count / _LEVEL_RATIO)
            n_subgroups = min(
                count * _LEVEL_RATIO,
                len(self.linkage) + 1,
                len(self.row_labels) // _SMALLEST_SUBGROUP,
                _MOST_SUBGROUPS,
            )
            with use_threads(self.fit.n_jobs):
                if n_themes > 1:
                    levels.insert(0, named(self.fit, self._cut_rows(n_themes), below=self))
                    self.hang_below(levels[0])
                if n_subgroups > count:
                    levels.append(named(self.fit, self._cut_rows(n_subgroups), above=self))
            self._levels = levels
        return self._levels

    def hang_below(self, above: "Clustering") -> None:
        parents = parents_of(self.row_labels, above.row_labels).tolist()
        for cluster, parent in zip(self.clusters, parents, strict=True):
            cluster.parent = parent

    @cached_property
    def vectors(self) -> np.ndarray:
        """A dense row of length 1 for each document; zeros for one with no words."""
        with use_threads(self.fit.n_jobs):
            return self.fit.corpus.per_document(self.fit.vectors, 0)

    def neighbours(self, document: int, n: int = 10) -> tuple[np.ndarray, np.ndarray]:
        """The positions and similarities of the documents most like one, best first."""
        corpus, vectors = self.fit.corpus, self.fit.vectors
        row = corpus.rows[document]
        by_row = times(corpus.tfidf, corpus.tfidf[row].toarray().T) + times(
            vectors, vectors[[row]].T
        )
        scores = corpus.per_document(by_row[:, 0] / 2, 0)
        scores[corpus.strays] = scores[document] = 0
        best = np.argsort(-scores, kind="stable")[: n if row >= 0 else 0]
        best = best[scores[best] > 0]
        return best, scores[best]

    @property
    def links(self) -> np.ndarray | None:
        """(source, target) positions of the links given."""
        return self.fit.links

    @cached_property
    def times_cited(self) -> np.ndarray:
        targets = np.empty(0, int) if self.links is None else self.links[:, 1]
        return np.bincount(targets, minlength=len(self.documents))

    def scores(self) -> dict[str, float]:
        """Internal measures over distinct documents, and external ones if they have labels."""
        from docsort.metrics import external_scores

        gold = self.documents.labels
        return (external_scores(gold, self.assignments) if gold else {}) | self.internal_scores()

    def internal_scores(self) -> dict[str, float]:
        from docsort.metrics import internal_scores

        with use_threads(self.fit.n_jobs):
            return internal_scores(self.fit.corpus.tfidf, self.row_labels)

    def to_dict(self) -> dict[str, Any]:
        cited = {} if self.links is None else {"times_cited": self.times_cited.tolist()}
        return super().to_dict() | cited

    @property
    def model(self) -> ClusterModel:
        """What `save` writes, under the clusters' current labels."""
        self._model.names = [cluster.label for cluster in self.clusters]
        return self._model

    @cached_property
    def _model(self) -> ClusterModel:
        fit, prototypes = self.fit, self.fit.partition.prototypes
        rule = None
        if prototypes is not None and self._method_ids is not None:
            rule = sparse.csr_matrix(prototypes)[self._method_ids], fit.partition.metric
        encoded = fit.encoded if fit.encoder else None
        with use_threads(fit.n_jobs):
            return fit_model(fit.corpus, self.row_labels, rule, fit.weighting, fit.encoder, encoded)

    def predict(self, texts: Any) -> np.ndarray:
        return self.model.predict(texts, n_jobs=self.fit.n_jobs)

    def assign(self, texts: Any) -> Assigned:
        return self.model.assign(texts, n_jobs=self.fit.n_jobs)

    def write(self, path: str | PathLike[str]) -> None:
        """Write the input table again, with `cluster` and `cluster_label`."""
        from docsort.files.write import with_results, write_table

        columns: dict[str, Any] = {"cluster": self.assignments, "cluster_label": self.labels}
        if self.links is not None:
            columns["times_cited"] = self.times_cited
        write_table(with_results(self.documents.table, **columns), path)

    def save(self, path: str | PathLike[str]) -> None:
        self.model.save(path)


def named(
    fit: Fit,
    labels: np.ndarray | None = None,
    above: Clustering | None = None,
    below: Clustering | None = None,
) -> Clustering:
    """Number and name groups of rows (by default the method's own), largest first.

    Names differ from those of the level `above` or `below`.
    """
    stage("Naming groups")
    corpus, is_own = fit.corpus, labels is None
    labels = fit.partition.labels if labels is None else labels
    sizes = np.bincount(corpus.per_document(labels, -1) + 1)[1:]
    order = fit.largest_first(fit.sizes if is_own and fit.sizes is not None else sizes)
    labels = np.argsort(order)[labels]
    parents = None if above is None else parents_of(labels, above.row_labels)
    if above is None and fit.method == "top-down":
        themes = cut_tree(fit.tree[0], -(-len(order) // 2))[fit.tree[1]]
        parents = parents_of(labels, themes)
    neighbour = above or below
    taken = [cluster.label for cluster in neighbour.clusters] if neighbour else []
    names = corpus.namer.name(labels, parents, taken)

    centroids = Centroids.of(corpus.tfidf, labels, fit.encoded)
    cosines = centroids.cosines(corpus.tfidf, labels, fit.encoded)
    best = closest_members(cosines, labels)
    strengths = corpus.per_document(cosines / best[labels], 0).clip(0, 1)
    strengths[corpus.strays] = 0
    assignments = corpus.per_document(labels, -1)
    representatives = fit.partition.representatives if is_own else None
    members = _ranked_members(assignments, strengths, corpus.rows, representatives)
    clusters = [
        Cluster(number, name.label, name.terms, rows, None, tuple(name.centroid_terms))
        for number, (name, rows) in enumerate(zip(names, members, strict=True))
    ]
    found = Clustering(
        documents=corpus.documents,
        clusters=clusters,
        assignments=assignments,
        strengths=strengths,
        method=fit.method,
        language=corpus.space.settings.language or NO_LANGUAGE,
        evidence=fit.evidence(order if is_own else None),
        notices=fit.notices,
        fit=fit,
        row_labels=labels,
        _method_ids=order if is_own else None,
    )
    if above is not None:
        found.hang_below(above)
    return found


def _ranked_members(
    assignments: np.ndarray,
    strengths: np.ndarray,
    rows: np.ndarray,
    representatives: np.ndarray | None,
) -> list[np.ndarray]:
    """Each group's documents: its medoid or seed, the rest by strength, and then the repeats."""
    order = np.lexsort((rows, -strengths))
    is_repeat = np.ones(len(rows), bool)
    is_repeat[order[np.unique(rows[order], return_index=True)[1]]] = False
    follows = ~np.isin(rows, () if representatives is None else representatives)
    order = order[np.lexsort((follows[order], is_repeat[order]))]
    return [order[places] for places in rows_by_group(assignments[order])]
