"""Groups beside the columns that say who and when, and the files that are made of them."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import chain, zip_longest
from os import PathLike
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

import polars as pl

from docsort.files.formats.xlsx_writer import Sheet
from docsort.files.write import check_output, write_table, write_workbook_sheets
from docsort.progress import counted, stage
from docsort.report.chart import Chart, ChartColumn, write_chart
from docsort.report.notebook import notebook_html
from docsort.report.write import write_report
from docsort.themes.breakdowns import NO_GROUP_LABEL, Breakdown, with_rest
from docsort.themes.findings import FALSE_ALARM_RISK, Finding, findings_of
from docsort.themes.groups import NO_GROUP
from docsort.themes.segments import MISSING, Segments
from docsort.themes.summary import (
    findings_table,
    flat_summary,
    segment_counts,
    segment_shares,
    summary_of,
)

if TYPE_CHECKING:
    from docsort.themes.clustering import Clustering

FilePath = str | PathLike[str]

NOTHING_FOUND = "Nothing stands out by more than chance would give."
_PERCENT, _DECIMAL = "0.0%", "0.00"
_NO_GROUP_MEANING = (
    "Documents that are blank or have no word to go by. They are part of the total that every "
    "share is out of."
)
_CHANGE_MEANING = (
    "Whether the group is new, or its share grew or shrank since the last batch. It is blank "
    "where chance could explain the difference."
)
_MEANINGS = {
    "count": "The number of documents.",
    "share": "The part of the documents that is in the group: of all documents in Themes, and "
    "elsewhere of those with that value or in that period.",
    "lift": "The share, divided by the group's share of all documents. 2 is twice as common.",
    "mean": "The mean over all of the group's documents that have a number.",
    "inside, outside": "The group's share from first to last, and elsewhere. For a higher or "
    "lower mean, the mean of the group and of the rest.",
    "p_value": "Fisher's exact test, adjusted for every comparison made. If nothing were related, "
    f"the chance of any finding at all would be at most {FALSE_ALARM_RISK:.0%}.",
}


class Analysis:
    """What `Clustering.analyse` returns."""

    def __init__(self, found: "Clustering", columns: Sequence[Segments] = ()) -> None:
        self.found, self.columns, self.size = found, list(columns), len(found.assignments)
        self.groups = with_rest(found.clusters, self.size)
        self.breakdowns = [Breakdown(self.groups, segments) for segments in columns]

    @cached_property
    def findings_by_column(self) -> list[list[Finding]]:
        return findings_of(self.breakdowns)

    @property
    def findings(self) -> list[Finding]:
        """The surest of each column first, then the second surest of each, and so on."""
        return list(filter(None, chain.from_iterable(zip_longest(*self.findings_by_column))))

    def summary(self) -> pl.DataFrame:
        found = self.found
        return summary_of(self.groups, found.corpus, found.mentions() if found.multi else None)

    def write_summary(self, path: FilePath) -> None:
        """A workbook, or in any other table format one row a group with a column a segment."""
        check_output(path, self.found.corpus.paths, table=True)
        stage("Writing the summary")
        themes = flat_summary(self.summary(), self.breakdowns)
        if Path(path).suffix.lower() == ".xlsx":
            write_workbook_sheets(self._sheets(themes), path)
        else:
            if "changes" in self.found.evidence:
                changes = self.found.changes().drop("cluster_label", "count", "share")
                themes = themes.join(changes, "cluster", "left", maintain_order="left")
            write_table(themes.with_columns(**segment_counts(self.breakdowns)), path)

    def write_chart(self, path: FilePath) -> None:
        """One picture of the groups, their breakdowns and the main findings, as .svg or .png."""
        stage("Drawing the chart")
        chart = Chart(
            self._headline,
            self.size,
            [group.id for group in self.groups],
            self._marked_names,
            [group.size for group in self.groups],
            list(map(self._chart_column, self.breakdowns, self.findings_by_column)),
            self._sentences,
        )
        write_chart(chart, path)

    def write_report(self, path: FilePath) -> None:
        write_report(self, path)

    def page_data(self, characters: int) -> dict[str, Any]:
        from docsort.themes.page_data import groups_data

        return groups_data(self.found, characters, self.columns)

    def to_dict(self) -> dict[str, Any]:
        """The findings and breakdowns as JSON values."""
        breakdowns = [
            {
                "column": each.segments.name,
                "period": each.segments.period,
                "notices": each.segments.notices,
                "rows": each.to_frame()
                .cast({pl.Date: pl.String, pl.Datetime: pl.String})
                .to_dicts(),
            }
            for each in self.breakdowns
        ]
        return {"findings": list(map(asdict, self.findings)), "breakdowns": breakdowns}

    def __repr__(self) -> str:
        return "\n".join([self._headline, *self._sentences])

    def _repr_html_(self) -> str:
        return notebook_html(self)

    @property
    def _headline(self) -> str:
        source = PurePath(self.found.sample.documents.source).name
        n_groups = sum(group.id >= 0 for group in self.groups)
        sizes = f"{counted(self.size, 'document')} in {counted(n_groups, 'group')}"
        return f"{source}: {sizes}" if source else sizes

    @property
    def _marked_names(self) -> list[str]:
        """After an update, each name says how its group changed."""
        changes = {row["cluster"]: row["change"] for row in self.found.evidence.get("changes", ())}
        return [
            f"{group.label} ({change})" if (change := changes.get(group.id)) else group.label
            for group in self.groups
        ]

    @property
    def _sentences(self) -> list[str]:
        return list(map(str, self.findings)) or [NOTHING_FOUND] * bool(self.columns)

    def _sheets(self, themes: pl.DataFrame) -> list[Sheet]:
        def sheet(name: str, table: pl.DataFrame, *percents: str) -> Sheet:
            formats = {column.name: _DECIMAL for column in table if column.dtype.is_float()}
            formats |= dict.fromkeys(("share", *percents), _PERCENT) | {"p_value": "0.0000"}
            return Sheet(name, table, formats)

        sheets = [sheet("Themes", themes)]
        if "changes" in self.found.evidence:
            sheets.append(sheet("Changes", self.found.changes(), "earlier_share"))
        if self.breakdowns:
            shares = segment_shares(self.breakdowns)
            crosstab = themes.select("cluster", "cluster_label", "count", "share", **shares)
            sheets += [
                sheet("Findings", findings_table(self.findings)),
                sheet("Crosstab", crosstab, *shares),
            ]
        for each in self.breakdowns:
            name = "Over time" if each.segments.period else f"By {each.segments.name}"
            table = each.to_frame().with_columns(pl.col(pl.String).fill_null(MISSING))
            sheets.append(sheet(name, table))
        return [
            *sheets,
            sheet("About", pl.DataFrame(self._notes(), ["item", "note"], orient="row")),
        ]

    def _notes(self) -> list[tuple[str, str]]:
        notes = [("contents", self._headline)]
        if sum(group.size for group in self.groups) > self.size:
            notes.append(("overlap", "A document counts once in every group that it mentions."))
        if self.groups and self.groups[-1].id == NO_GROUP:
            notes.append((NO_GROUP_LABEL, _NO_GROUP_MEANING))
        if "changes" in self.found.evidence:
            notes.append(("change", _CHANGE_MEANING))
        for column in self.columns:
            if column.period:
                notes.append(
                    ("period", f"The start of the {column.period}, or blank for no {column.name}.")
                )
        given = chain(self.found.notices, *(column.notices for column in self.columns))
        return [*notes, *_MEANINGS.items(), *(("notice", text) for text in given)]

    def _chart_column(self, breakdown: Breakdown, findings: list[Finding]) -> ChartColumn:
        segments, is_number = breakdown.segments, breakdown.segments.kind == "number"
        rows = {group.id: row for row, group in enumerate(self.groups)}
        place = segments.labels.index
        return ChartColumn(
            segments.name,
            segments.kind,
            segments.period,
            segments.labels[: segments.n_known],
            breakdown.totals,
            breakdown.is_thin,
            breakdown.shares,
            breakdown.lifts,
            breakdown.means if is_number else None,
            breakdown.mean if is_number else None,
            [(rows[f.cluster], place(f.first), place(f.last), f.kind) for f in findings],
        )
