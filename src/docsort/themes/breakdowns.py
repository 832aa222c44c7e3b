"""Each group's documents, counted by the values of a column or by period."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import polars as pl

from docsort.corpus.corpus import Corpus
from docsort.errors import DocsortError
from docsort.files.cells import name_key
from docsort.files.columns import find_column, resolved
from docsort.progress import collect_notices
from docsort.themes.groups import NO_GROUP, Cluster
from docsort.themes.periods import periods_of
from docsort.themes.segments import Segments, segments_of

NO_GROUP_LABEL = "No group"
_THIN_SHARE, _ENOUGH = 0.2, 30
_OWN_COLUMNS = ("cluster", "cluster_label", "count", "share", "lift", "mean")


def read_columns(
    corpus: Corpus,
    by: str | Sequence[str] | None = None,
    time: str | None = None,
    period: str | None = None,
    day_first: bool | None = None,
) -> list[Segments]:
    """The columns `by` and then the column `time`, in one pass over the corpus."""
    if time is None and (period is not None or day_first is not None):
        raise DocsortError("A period or an order of day and month needs a column: give --time.")
    names = [by] if isinstance(by, str) else list(by or ())
    names += [] if time is None else [time]
    if not all(isinstance(name, str) for name in names):
        raise DocsortError("Give each column by its name.")
    if (held := corpus.held) is not None:
        found = [
            find_column(held.table, resolved(name, held.table, held.aliases), held.source)
            for name in names
        ]
    else:
        distinct = {name_key(name): name for name in names}
        table = corpus.table(*distinct.values()) if names else pl.DataFrame()
        found = [table.to_series(list(distinct).index(name_key(name))) for name in names]
    readers = [] if time is None else [partial(periods_of, found.pop(), period, day_first)]
    readers[:0] = {column.name: partial(segments_of, column) for column in found}.values()
    columns = []
    for read in readers:
        with collect_notices() as notices:
            columns.append(replace(read(), notices=notices))
    return columns


def with_rest(clusters: Sequence[Cluster], n_documents: int) -> list[Cluster]:
    """The groups, and after them the documents that are in none, so that every one is counted."""
    is_left = np.ones(n_documents, bool)
    for cluster in clusters:
        is_left[cluster.members] = False
    rest = Cluster(NO_GROUP, NO_GROUP_LABEL, [], np.flatnonzero(is_left))
    return [*clusters, rest] if rest.size else list(clusters)


@dataclass(eq=False)
class Breakdown:
    """Matrices have a row a group and a column a segment. Groups may overlap."""

    groups: Sequence[Cluster]
    segments: Segments

    @cached_property
    def totals(self) -> np.ndarray:
        """The documents in each segment."""
        return self._count(self.segments.codes)

    @property
    def is_thin(self) -> np.ndarray:
        """Segments with so few documents, beside the others, that their shares would mislead."""
        usual = np.median(self.totals[self.totals > 0])
        return self.totals < min(_THIN_SHARE * usual, _ENOUGH)

    @cached_property
    def counts(self) -> np.ndarray:
        rows = [self._count(self.segments.codes[group.members]) for group in self.groups]
        return np.array(rows, np.int64).reshape(-1, len(self.totals))

    @property
    def shares(self) -> np.ndarray:
        """Of a segment's documents, those in the group. NaN for a period with no documents."""
        return _ratio(self.counts, self.totals)

    @property
    def lifts(self) -> np.ndarray:
        """The share, as a multiple of the group's share of all documents."""
        return _ratio(self.shares, self.counts.sum(axis=1, keepdims=True) / self.totals.sum())

    @cached_property
    def means(self) -> np.ndarray:
        """Each group's mean of a numeric column, or NaN."""
        sums = [np.nansum(self._numbers[group.members]) for group in self.groups]
        return _ratio(np.array(sums), self.counts[:, : self.segments.n_ordered].sum(axis=1))

    @cached_property
    def mean(self) -> float:
        """The mean of a numeric column over all documents."""
        return float(np.nanmean(self._numbers))

    def to_frame(self) -> pl.DataFrame:
        segments, width = self.segments, len(self.totals)
        rows, places = np.divmod(np.arange(self.counts.size), width)
        name = segments.name + "_1" * (segments.name in _OWN_COLUMNS)
        columns = {
            "cluster": pl.Series([group.id for group in self.groups], dtype=pl.Int64)[rows],
            "cluster_label": pl.Series([g.label for g in self.groups], dtype=pl.String)[rows],
            "period" if segments.period else name: segments.values.gather(places),
            "count": self.counts.ravel(),
            "share": self.shares.ravel(),
        }
        if segments.kind != "time":
            columns["lift"] = self.lifts.ravel()
        if segments.kind == "number":
            columns["mean"] = self.means[rows]
        return pl.DataFrame(columns, nan_to_null=True)

    @property
    def _numbers(self) -> np.ndarray:
        assert self.segments.numbers is not None
        return self.segments.numbers

    def _count(self, codes: np.ndarray) -> np.ndarray:
        return np.bincount(codes, minlength=len(self.segments.labels))


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, np.nan)
