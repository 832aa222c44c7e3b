"""The options that ask who says it and when, and for files to hand over; and what they print."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from docsort.cli.output import print_line
from docsort.progress import counted

if TYPE_CHECKING:
    from docsort.themes.analysis import Analysis
    from docsort.themes.clustering import Clustering
    from docsort.themes.segments import Segments

_FINDINGS_SHOWN = 12


def _option(*names: str, **settings: Any) -> Any:
    return Option(*names, rich_help_panel="Findings", **settings)


By = Annotated[
    list[str] | None,
    _option("--by", metavar="COL", help="Break the groups down by this column; repeatable."),
]
Time = Annotated[
    str | None, _option("--time", metavar="COL", help="Follow the groups over this column's dates.")
]
Period = Annotated[
    str | None, _option(help="hour, day, week, month, quarter or year. Default: to suit the dates.")
]
DayFirst = Annotated[
    bool | None,
    _option(
        "--day-first/--month-first",
        help="What 03/04/2025 means. Default: what the other dates show.",
        show_default=False,
    ),
]
Summary = Annotated[
    Path | None,
    _option(metavar="FILE", help="Write sizes, terms, quotes and breakdowns as .xlsx or .csv."),
]
Chart = Annotated[Path | None, _option(metavar="FILE", help="Draw the groups as .svg or .png.")]


def check_files(summary: Path | None, chart: Path | None, inputs: Sequence[Any]) -> None:
    from docsort.files.write import check_output
    from docsort.report.chart import check_chart_name

    check_output(summary, inputs, table=True)
    check_chart_name(chart)
    check_output(chart, inputs)


def hand_over(
    found: "Clustering",
    columns: "Sequence[Segments]",
    summary: Path | None,
    chart: Path | None,
    report: Path | None,
) -> "Analysis":
    """Write those of the files that were asked for."""
    from docsort.themes.analysis import Analysis

    analysis = Analysis(found, columns)
    if summary:
        analysis.write_summary(summary)
    if chart:
        analysis.write_chart(chart)
    if report:
        analysis.write_report(report)
    return analysis


def print_findings(analysis: "Analysis") -> None:
    from docsort.themes.analysis import NOTHING_FOUND

    if not analysis.columns:
        return
    shown = analysis.findings[:_FINDINGS_SHOWN]
    for column, findings in zip(analysis.columns, analysis.findings_by_column, strict=True):
        is_plain = column.period in (None, column.name.lower())
        print_line(f"\nBy {'' if is_plain else f'{column.period} of '}{column.name}:")
        for line in [finding for finding in findings if finding in shown] or findings[:1]:
            print_line(f"  {line}")
        if not findings:
            print_line(f"  {NOTHING_FOUND}")
    if more := len(analysis.findings) - len(shown):
        print_line(f"\n{counted(more, 'more finding')}: see --report or --summary FILE.xlsx.")
