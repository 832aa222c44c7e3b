"""Documents in named groups: the one result of clustering, however large the corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from docsort.clustering.tree import check_cut
from docsort.corpus.corpus import Corpus, beside
from docsort.errors import DocsortError
from docsort.files.documents import Documents
from docsort.progress import counted
from docsort.similarity.products import times
from docsort.text.language import NO_LANGUAGE
from docsort.themes.changes import with_unseen_sizes
from docsort.themes.columns import result_columns
from docsort.themes.export import results_record, results_table
from docsort.themes.fit import Fit
from docsort.themes.groups import NO_GROUP, Cluster, Group
from docsort.themes.model import Assigned, AssignedSeveral, ClusterModel
from docsort.themes.naming import largest_first, named_clusters
from docsort.themes.origin import Origin
from docsort.themes.outline import Outline, outline_of_levels
from docsort.themes.sample import apply_sample
from docsort.threads import use_threads

if TYPE_CHECKING:
    import polars as pl

    from docsort.themes.analysis import Analysis

_LEVEL_RATIO = 4  # Groups in a theme, and subgroups in a group.
_SMALLEST_SUBGROUP = 8  # On average.
_MOST_SUBGROUPS = 400


def title_of(documents: Documents, row: int) -> str:
    return " ".join(((documents.titles and documents.titles[row]) or documents[row])[:200].split())


@dataclass(eq=False, repr=False)
class Clustering:
    """
    assignments: each document's cluster id, in input order; -1 where there was nothing to go on.
    strengths: how typical each document is of its group, from 0 to 1.
    evidence: how the method reached its answer.
    origin: None for groups of search results, which have no tree and no model.
    """

    corpus: Corpus
    clusters: list[Cluster]
    assignments: np.ndarray
    strengths: np.ndarray
    method: str
    language: str
    evidence: dict[str, Any]
    notices: list[str]
    origin: Origin | None = None
    _levels: list["Clustering"] = field(default_factory=list, init=False)

    @classmethod
    def of(cls, origin: Origin, clusters: list[Cluster], evidence: dict[str, Any]) -> "Clustering":
        fit, model, placed = origin.fit, origin.model, origin.placed
        language = model.representation.space.settings.language or NO_LANGUAGE
        found = model.ids_of(placed), model.strengths_of(placed)
        return cls(
            fit.corpus, clusters, *found, fit.method, language, evidence, fit.notices, origin
        )

    # The documents

    @cached_property
    def documents(self) -> Documents:
        """Streamed documents are read into memory when this is first asked for."""
        return self.corpus.fetch(np.arange(len(self.assignments)))

    @property
    def labels(self) -> list[str]:
        """Each document's group name; "" for none."""
        names = self.names_by_id
        return [names.get(group, "") for group in self.assignments.tolist()]

    @property
    def memberships(self) -> list[list[int]]:
        """For each document the ids of all its groups, its main one first."""
        if self.origin and (mentions := self.origin.mentions):
            ids = self.origin.model.ids_of(mentions).tolist()
            return mentions.by_document(ids, len(self.assignments))
        found = [[] if group == NO_GROUP else [group] for group in self.assignments.tolist()]
        for cluster in self.clusters:
            others = ~np.isin(self.assignments[cluster.members], (cluster.id, NO_GROUP))
            for document in cluster.members[others].tolist():
                found[document].append(cluster.id)
        return found

    @property
    def multi(self) -> bool:
        """Whether the themes were found among passages, so that a document can have several."""
        return self.origin is not None and self.origin.model.multi

    def mentions(self) -> "pl.DataFrame":
        """A row for each theme of each document, with the passage that shows it."""
        import polars as pl

        model, mentions = self._origin.model, self._origin.mentions
        if mentions is None:
            raise DocsortError("Only a clustering made with multi=True has passages.")
        columns = result_columns(
            self.names_by_id, model.ids_of(mentions), model.strengths_of(mentions)
        )
        return pl.DataFrame(
            {"document": mentions.documents, **columns, "passage": mentions.passages}
        )

    def changes(self) -> "pl.DataFrame":
        """A row a group, with its size now and in the last batch, and whether that is a change."""
        import polars as pl

        if "changes" not in self.evidence:
            raise DocsortError("Only the result of docsort.update has changes.")
        types = {"earlier_count": pl.Int64, "earlier_share": pl.Float64}
        return pl.DataFrame(self.evidence["changes"], schema_overrides=types)

    @property
    def names_by_id(self) -> dict[int, str]:
        return {cluster.id: cluster.label for cluster in self.clusters}

    def title(self, document: int) -> str:
        """A document's title, or else the start of its text."""
        if self.corpus.held is not None:
            return title_of(self.corpus.held, document)
        if len(places := np.flatnonzero(self.sampled == document)):
            return title_of(self._origin.fit.sample.documents, int(places[0]))
        return title_of(self.corpus.fetch(np.array([document])), 0)

    @property
    def sampled(self) -> np.ndarray:
        """The positions of the documents that the groups were found in."""
        return (
            np.arange(len(self.assignments)) if self.origin is None else self.origin.fit.positions
        )

    @cached_property
    def sample(self) -> "Clustering":
        """Those documents alone, under the same ids and names."""
        if self.origin is None or (self.origin.fit.is_whole and self.corpus.held is not None):
            return self
        fit, sampled = self.origin.fit, self.sampled
        own = replace(fit, corpus=Corpus(fit.sample.documents), positions=np.arange(len(sampled)))
        clusters = []
        for cluster in self.clusters:
            members = cluster.members[np.isin(cluster.members, sampled)]
            clusters.append(replace(cluster, members=np.searchsorted(sampled, members)))
        origin = Origin(own, self.origin.model, self.origin.placed.take(sampled))
        origin.mentions = self.origin.mentions and self.origin.mentions.among(sampled)
        return Clustering.of(origin, clusters, self.evidence)

    @cached_property
    def vectors(self) -> np.ndarray:
        """A dense row of length 1 for each document; zeros for one with no words."""
        with use_threads(self.whole.n_jobs):
            return self.whole.sample.per_document(self.whole.vectors, 0)

    @property
    def encoded(self) -> np.ndarray | None:
        """The encoder's vector for each document, or an estimate of it, if one was used."""
        if self._origin.fit.sample.encoded is None or (rows := self.whole.sample.encoded) is None:
            return None
        return self.whole.sample.per_document(rows, 0)

    def neighbours(self, document: int, n: int = 10) -> tuple[np.ndarray, np.ndarray]:
        """The positions and similarities of the documents most like one, best first."""
        sample, vectors = self.whole.sample, self.whole.vectors
        row, tfidf = sample.rows[document], sample.features.tfidf
        by_row = times(tfidf, tfidf[row].toarray().T) + times(vectors, vectors[[row]].T)
        scores = sample.per_document(by_row[:, 0] / 2, 0)
        scores[document] = 0
        best = np.argsort(-scores, kind="stable")[: n if row >= 0 else 0]
        best = best[scores[best] > 0]
        return best, scores[best]

    @property
    def links(self) -> np.ndarray | None:
        """(source, target) positions of the links given."""
        return None if self.origin is None else self.origin.fit.links

    @cached_property
    def times_cited(self) -> np.ndarray:
        targets = np.empty(0, int) if self.links is None else self.links[:, 1]
        return np.bincount(targets, minlength=len(self.assignments))

    # The tree

    @property
    def linkage(self) -> np.ndarray:
        """The tree, as a SciPy linkage matrix over leaves."""
        return self._origin.hierarchy.linkage

    @property
    def leaves(self) -> np.ndarray:
        """Each document's leaf in `linkage`, or -1."""
        return self._origin.hierarchy.leaves

    def cut(self, n_clusters: int | None = None, level: float | None = None) -> "Clustering":
        """The same tree cut into `n_clusters` groups, or at the height `level`."""
        check_cut(n_clusters, level)
        if n_clusters == len(self.clusters) and level is None:
            return self
        if n_clusters is not None and n_clusters > len(self.linkage) + 1:
            raise DocsortError(
                f"This tree has {len(self.linkage) + 1} leaves, so it cannot be cut into "
                f"{n_clusters}. Cluster again with that many groups."
            )
        return self._cut(n_clusters, level)

    def levels(self) -> list["Clustering"]:
        """Broad themes, these groups, and subgroups, as far as the corpus has them."""
        if self.origin is None or self.multi:
            return [self]
        if not self._levels:
            count, levels = sum(cluster.size > 0 for cluster in self.clusters), [self]
            names = [cluster.label for cluster in self.clusters]
            model = self.origin.model
            apart = int(model.non_answers >= 0 and model.non_answers in self.origin.placed.branches)
            if (n_themes := round((count - apart) / _LEVEL_RATIO)) > 1:
                levels.insert(0, self._cut(n_themes + apart, None, names))
                self._hang_below(levels[0])
            n_subgroups = min(
                count * _LEVEL_RATIO,
                len(self.linkage) + 1,
                len(self.origin.fit.sample) // _SMALLEST_SUBGROUP,
                _MOST_SUBGROUPS,
            )
            if n_subgroups > count:
                levels.append(self._cut(n_subgroups, None, names, is_finer=True))
                levels[-1]._hang_below(self)
            self._levels = levels
        return self._levels

    @cached_property
    def outline(self) -> Outline:
        """The levels as one tree of topics, and each document's narrowest topic."""
        levels = self.levels()
        parts = [(level.clusters, level.assignments) for level in levels]
        outline = outline_of_levels(parts, levels.index(self))
        if len(levels) == 1:
            return outline
        # A document that barely fits may be placed at one level and not at another.
        return outline.spread(np.arange(len(self.assignments)), self.leaves, self.assignments)

    def _cut(
        self,
        n_clusters: int | None,
        level: float | None,
        taken: Sequence[str] = (),
        is_finer: bool = False,
    ) -> "Clustering":
        fit, hierarchy = self._origin.fit, self._origin.hierarchy
        with use_threads(fit.n_jobs):
            model, placed = largest_first(*hierarchy.cut(n_clusters, level))
            parents = None
            if is_finer:
                parents = np.zeros(len(model.groups) + 1, np.int64)
                parents[placed.groups] = self._origin.placed.groups
            clusters = named_clusters(fit, model, placed, parents, taken)
        evidence = {
            k: value for k, value in self.evidence.items() if k not in ("ragbag", "changes")
        }
        return Clustering.of(Origin(fit, model, placed, hierarchy), clusters, evidence)

    def _hang_below(self, above: "Clustering") -> None:
        for cluster in self.clusters:
            own = cluster.members[self.assignments[cluster.members] == cluster.id]
            cluster.parent = int(above.assignments[own[0]]) if len(own) else None

    # Scores

    def scores(self) -> dict[str, float]:
        """Internal measures over distinct documents, and external ones if they have labels."""
        from docsort.metrics import external_scores

        census = self.corpus.census
        known = np.array([bool(label) for label in census.labels])[census.label_ids]
        gold = census.label_ids[known]
        external = external_scores(gold, self.assignments[known]) if known.any() else {}
        return external | self.internal_scores()

    def internal_scores(self) -> dict[str, float]:
        from docsort.metrics import internal_scores

        fit = self._origin.fit
        with use_threads(fit.n_jobs):
            return internal_scores(fit.sample.features.tfidf, fit.by_row(self.assignments))

    # The model

    @property
    def model(self) -> ClusterModel:
        """What `save` writes, under the clusters' current labels."""
        model = self._origin.model
        model.groups = [Group(c.id, c.label, list(c.terms), c.size) for c in self.clusters]
        model.n_documents = len(self.assignments)
        return model

    @property
    def encoder(self) -> str | None:
        """The name of the encoder that was used, if it has one."""
        return None if self.origin is None else self.origin.model.encoder

    def predict(self, texts: Any) -> np.ndarray:
        return self.assign(texts).clusters

    def assign(self, texts: Any) -> Assigned | AssignedSeveral:
        return self.model.assign(texts, n_jobs=self._origin.fit.n_jobs)

    def save(self, path: str | PathLike[str]) -> None:
        with_unseen_sizes(self.model, self._origin).save(path)

    # Who says it, and when

    def analyse(
        self,
        by: str | Sequence[str] | None = None,
        time: str | None = None,
        period: str | None = None,
        day_first: bool | None = None,
    ) -> "Analysis":
        """What stands out by these columns of the input, with a workbook, chart and report."""
        from docsort.themes.analysis import Analysis
        from docsort.themes.breakdowns import read_columns

        return Analysis(self, read_columns(self.corpus, by, time, period, day_first))

    def by(self, column: str) -> "pl.DataFrame":
        """A row a group and value: its count, its share of that value's documents, and lift."""
        return self.analyse([column]).breakdowns[0].to_frame()

    def over_time(
        self, column: str, period: str | None = None, day_first: bool | None = None
    ) -> "pl.DataFrame":
        """A row a group and period: its count, and its share of that period's documents."""
        return self.analyse(None, column, period, day_first).breakdowns[0].to_frame()

    def summary(self) -> "pl.DataFrame":
        """A row a group: its count, share, key terms and typical quotes."""
        return self.analyse().summary()

    # Output

    def to_frame(self) -> "pl.DataFrame":
        """The table that `write` writes: the input, with each document's group and strength."""
        return beside(self.corpus.table(), results_table(self))

    def write(self, path: str | PathLike[str]) -> None:
        """Write the input table again with the results; with a scheduler, as a folder of parts."""
        self.corpus.write(path, results_table(self))

    def to_dict(self) -> dict[str, Any]:
        return results_record(self)

    def page_data(self, characters: int) -> dict[str, Any]:
        """What the report shows, with about this many characters of the documents' text."""
        from docsort.themes.page_data import groups_data

        return groups_data(self, characters)

    def __repr__(self) -> str:
        sizes = counted(len(self.assignments), "document"), counted(len(self.clusters), "group")
        lines = [
            f"{cluster.id:>4} {cluster.size:>8,}  {cluster.label}" for cluster in self.clusters
        ]
        return "\n".join([" in ".join(sizes), *lines])

    def _repr_html_(self) -> str:
        from docsort.report.notebook import notebook_html

        return notebook_html(self)

    @property
    def _origin(self) -> Origin:
        if self.origin is None:
            raise DocsortError(
                "Groups of search results have no tree and no model. Use docsort.cluster for those."
            )
        return self.origin

    @cached_property
    def whole(self) -> Fit:
        """A fit whose sample is every document."""
        if (fit := self._origin.fit).is_whole:
            return fit
        sample = apply_sample(self.documents, fit.sample.representation)
        return Fit(fit.corpus, np.arange(len(self.assignments)), sample, fit.method, fit.seed)
