"""What a chart of groups shows, and its file."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from docsort.errors import DocsortError
from docsort.files.atomic import atomic_path

_FORMATS = (".svg", ".png")


@dataclass(frozen=True)
class ChartColumn:
    """One breakdown. Matrices have a row a group, and a column a segment.

    kind: "category", "number" or "time".
    labels: of the segments that have a value. One more may follow them, for no value.
    is_thin: the segments that have too few documents for their shares to be drawn.
    marks: the row, first and last segment, and kind of each finding.
    """

    name: str
    kind: str
    period: str | None
    labels: list[str]
    totals: np.ndarray
    is_thin: np.ndarray
    shares: np.ndarray
    lifts: np.ndarray
    means: np.ndarray | None
    mean: float | None
    marks: list[tuple[int, int, int, str]]


@dataclass(frozen=True)
class Chart:
    """`total` documents in groups. The id -1 is for those in none."""

    title: str
    total: int
    ids: list[int]
    names: list[str]
    sizes: list[int]
    columns: list[ChartColumn]
    findings: list[str]


def check_chart_name(path: str | os.PathLike[str] | None) -> None:
    if path is not None and Path(path).suffix.lower() not in _FORMATS:
        raise DocsortError(f"Cannot write a chart to {path}. End its name in .svg or .png.")


def write_chart(chart: Chart, path: str | os.PathLike[str]) -> None:
    from docsort.report.chart_drawing import draw  # Matplotlib is slow to import.

    check_chart_name(path)
    with atomic_path(path) as temporary:
        draw(chart, temporary, Path(path).suffix.lower()[1:])
