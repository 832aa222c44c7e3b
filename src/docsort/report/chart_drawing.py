"""A chart as a table of small pictures: a row a group, and a panel for its size and each column.

Everything is placed in inches from the top left corner.
"""

import threading
import warnings
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path

from docsort.progress import counted, notice
from docsort.report.chart import Chart, ChartColumn
from docsort.report.dendrogram import printable
from docsort.report.fonts import fonts_for

MOST_GROUPS, MOST_VALUES, MOST_FINDINGS = 30, 8, 6
_ROW, _GAP, _CELL, _MARGIN = 0.32, 0.3, 0.62, 0.25
_NAMES, _SIZES, _MEANS, _SERIES, _NARROWEST = 3.2, 2.1, 1.7, 2.3, 7.5  # widths
_INK, _MUTED, _LINE, _BLUE, _PALE, _ORANGE = (
    "#1a2030", "#5f6879", "#e3e6eb", "#4c7be8", "#b4c7f3", "#e0701a",
)  # fmt: skip
_GREY = "#b9bfca"
_LIFTS = LinearSegmentedColormap.from_list("lifts", ["#ffffff", "#8fadf0"])
_DARKEST_LIFT = 2.5
_FEW, _SLIGHT = 4.5, 0.01  # Fewer documents, or a smaller share, get no colour for their lift.
_LEFT_TO_RIGHT = "\u200e"  # An English sentence may begin with an Arabic name.
_SETTINGS = {
    "text.parse_math": False,  # Users' dollar signs are not formulas.
    "text.usetex": False,
    "svg.fonttype": "none",  # Text stays text, which any viewer can shape, search and edit.
    "svg.hashsalt": "docsort",
}
_lock = threading.Lock()  # Matplotlib's settings are global.


def draw(chart: Chart, path: Path, format: str) -> None:
    rows = sorted(range(len(chart.ids)), key=lambda row: (chart.ids[row] < 0, -chart.sizes[row]))
    rows = rows[:MOST_GROUPS]
    words = [chart.title, *(chart.names[row] for row in rows), *chart.findings[:MOST_FINDINGS]]
    for column in chart.columns:
        words += [column.name, *(column.labels[at] for at in _shown_values(column))]
    families, missing = fonts_for("".join(words))
    if missing and format == "png":
        notice(
            f"No installed font has {missing[:10]}, so the chart shows boxes instead. Install the "
            "Noto fonts, or write the chart as .svg, which uses the fonts of whoever opens it."
        )
    settings: Any = _SETTINGS | {"font.family": [*families, "sans-serif"]}
    with _lock, matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = _Drawing(chart, rows).figure
        metadata = {"Date": None} if format == "svg" else None  # The same input, the same file.
        figure.savefig(path, format=format, dpi=170, facecolor="white", metadata=metadata)


class _Drawing:
    def __init__(self, chart: Chart, rows: list[int]) -> None:
        self.chart, self.rows = chart, rows
        self.figure = Figure()
        self.axes = self.figure.add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()
        self.top = 1.45 if any(column.kind != "number" for column in chart.columns) else 1.15
        self.middles = self.top + _ROW * (np.arange(len(rows)) + 0.5)
        self.bottom = self.top + _ROW * len(rows)

        right = self._sizes(self._names(_MARGIN) + _GAP / 2)
        panels = {"category": self._cells, "number": self._means, "time": self._series}
        for column in chart.columns:
            right = panels[column.kind](column, right + _GAP)
        right = max(right, _NARROWEST)
        self._text(_MARGIN, 0.35, _fitted(chart.title, right - _MARGIN, 13), size=13)
        lines = self.top + _ROW * np.arange(len(rows) + 1)
        self.axes.hlines(lines, _MARGIN, right, color=_LINE, linewidth=0.6, zorder=2)
        width, height = right + _MARGIN, self._footer(right - _MARGIN) + _MARGIN
        self.axes.set(xlim=(0, width), ylim=(height, 0))
        self.figure.set_size_inches(width, height)

    def _text(self, x: float, y: float, text: str, size: float = 9, **style: Any) -> None:
        style = {"color": _INK, "va": "center_baseline", **style}
        self.axes.text(x, y, printable(text), fontsize=size, **style)

    def _note(self, x: float, y: float, text: str, **style: Any) -> None:
        self._text(x, y, text, size=7.5, color=_MUTED, **style)

    def _box(self, x: float, y: float, width: float, height: float, /, **style: Any) -> None:
        self.axes.add_artist(Rectangle((x, y), width, height, **{"linewidth": 0, **style}))

    def _heading(self, left: float, width: float, text: str) -> None:
        self._text(left, 0.78, _fitted(text, width + _GAP / 2, 9.5), size=9.5)

    # Each panel is drawn from `left`, and returns where it ends.

    def _names(self, left: float) -> float:
        names = [_fitted(self.chart.names[row], _NAMES, 9.5) for row in self.rows]
        for name, y in zip(names, self.middles, strict=True):
            self._text(left, y, name, size=9.5)
        return left + max((_width(name, 9.5) for name in names), default=0)

    def _sizes(self, left: float) -> float:
        chart = self.chart
        labels = [
            f"{chart.sizes[row]:,} ({_percent(chart.sizes[row] / chart.total)})"
            for row in self.rows
        ]
        room = _SIZES if chart.columns else _NARROWEST - left
        longest = room - max((_width(label, 8.5) for label in labels), default=0) - 0.06
        self._heading(left, room, "Documents")
        for row, y, label in zip(self.rows, self.middles, labels, strict=True):
            length = longest * chart.sizes[row] / max(*chart.sizes, 1)
            colour = _BLUE if chart.ids[row] >= 0 else _GREY
            self._box(left, y - 0.095, length, 0.19, facecolor=colour)
            self._text(left + length + 0.06, y, label, size=8.5)
        return left + room

    def _cells(self, column: ChartColumn, left: float) -> float:
        """Each value's documents divided among the groups, darker where that is above usual."""
        places = _shown_values(column)
        labels = [column.labels[at] for at in places]
        cell = max(_CELL, 1.5 / len(labels))
        width = cell * len(labels)
        some = f" (top {len(labels)} of {len(column.labels)})" * (labels != column.labels)
        self._heading(left, width, f"Share by {column.name}{some}")
        marked = {(row, first) for row, first, *_ in column.marks}
        for number, (at, label) in enumerate(zip(places, labels, strict=True)):
            x = left + cell * number
            for line, text in enumerate(reversed(_wrapped(label, cell - 0.03, 7.5, 2))):
                self._text(x + cell / 2, self.top - 0.27 - 0.13 * line, text, 7.5, ha="center")
            self._note(x + cell / 2, self.top - 0.12, f"n={column.totals[at]:,}", ha="center")
            for row, y in zip(self.rows, self.middles, strict=True):
                depth = (np.nan_to_num(column.lifts[row, at]) - 1) / (_DARKEST_LIFT - 1)
                depth *= column.shares[row, at] > max(_FEW / column.totals[at], _SLIGHT)
                outline = {"edgecolor": _ORANGE, "linewidth": 1.4} if (row, at) in marked else {}
                shape = x + 0.025, y - _ROW / 2 + 0.03, cell - 0.05, _ROW - 0.06
                self._box(*shape, facecolor=_LIFTS(float(np.clip(depth, 0, 1))), **outline)
                self._text(x + cell / 2, y, _percent(column.shares[row, at]), 8.5, ha="center")
        return left + width

    def _means(self, column: ChartColumn, left: float) -> float:
        """Each group's mean, on a stalk from the mean of all documents."""
        assert column.means is not None and column.mean is not None
        shown = np.append(column.means[self.rows], column.mean)
        low, spread = np.nanmin(shown), (np.nanmax(shown) - np.nanmin(shown)) or 1
        decimals = int(np.clip(1 - np.floor(np.log10(spread)), 0, 6))
        labels = [f"{mean:,.{decimals}f}" for mean in shown]
        inset = max(_width(label, 8.5) for label in labels) + 0.1
        width = max(_MEANS, 2 * inset + 0.8)
        *xs, centre = left + inset + (width - 2 * inset) * (shown - low) / spread
        self._heading(left, width, f"Mean {column.name}")
        self._note(centre, self.top - 0.12, f"all: {labels[-1]}", ha="center")
        self.axes.vlines(centre, self.top, self.bottom, color=_MUTED, linewidth=0.6)
        marked = {row for row, *_, kind in column.marks if kind in ("higher", "lower")}
        for row, x, y, label in zip(self.rows, xs, self.middles, labels, strict=False):
            if not np.isnan(x):
                colour = _ORANGE if row in marked else _BLUE
                self.axes.plot([centre, x], [y, y], color=colour, marker="o", markevery=[1], ms=5)
                side, align = (0.08, "left") if x >= centre else (-0.08, "right")
                self._text(x + side, y, label, 8.5, ha=align)
        return left + width

    def _series(self, column: ChartColumn, left: float) -> float:
        """Each group's share of every period, on the row's own scale."""
        n = len(column.labels)
        marks = {row: (first, last, kind) for row, first, last, kind in column.marks}
        shares, is_drawn = np.nan_to_num(column.shares[:, :n]), ~column.is_thin[:n]
        right, volume = left + _SERIES + 0.45, column.totals[:n]
        self._heading(left, _SERIES, f"Share by {column.period}")
        self._bars(left, self.top - 0.22, 0.24 * volume / volume.max(), _GREY)
        self._note(right, self.top - 0.33, f"{volume.max():,}", ha="right")
        self._note(left, self.top - 0.12, column.labels[0])
        if n > 1:
            self._note(left + _SERIES, self.top - 0.12, column.labels[-1], ha="right")
        self._note(right, self.top - 0.12, "max", ha="right")
        floor = (shares * is_drawn).max() / 3  # A tiny group's noise should not look like a swing.
        for row, y in zip(self.rows, self.middles, strict=True):
            first, last, kind = marks.get(row, (n, n, ""))
            is_marked = (np.arange(n) >= first) & (np.arange(n) <= last)
            own = shares[row] * (is_drawn if (is_drawn & is_marked).any() else is_drawn | is_marked)
            heights = (_ROW - 0.08) * own / (max(own.max(), 0 if kind else floor) or 1)
            for colour, chosen in ((_PALE, ~is_marked), (_ORANGE, is_marked)):
                self._bars(left, y + _ROW / 2 - 0.02, heights * chosen, colour)
            self._note(right, y, _percent(own.max()), ha="right")
            self._text(right + 0.1, y, kind, 8.5, color=_ORANGE)
        return right + 0.55 * bool(marks)

    def _bars(self, left: float, base: float, heights: np.ndarray, colour: str) -> None:
        """A series as one shape, with a gap of no height after each bar."""
        n = len(heights)
        edges = left + _SERIES / n * (np.arange(n)[:, None] + [0.08, 0.92]).ravel()
        tops = base - np.column_stack([heights, np.zeros(n)]).ravel()[:-1]
        self.axes.stairs(tops, edges, baseline=base, fill=True, color=colour, linewidth=0)

    def _footer(self, width: float) -> float:
        chart, y = self.chart, self.bottom + 0.1
        for finding in chart.findings[:MOST_FINDINGS]:
            for line in _wrapped(finding, width, 9, 3):
                self._text(_MARGIN, y := y + 0.21, _LEFT_TO_RIGHT + line)
        notes = []
        if hidden := len(chart.ids) - len(self.rows):
            notes.append(f"Not shown: {counted(hidden, 'smaller group')}.")
        if sum(chart.sizes) > chart.total:
            notes.append("A document counts in every group that it mentions.")
        if any(column.kind != "number" for column in chart.columns):
            notes.append("Each share is out of the documents with that value or in that period.")
        for column in chart.columns:
            if column.period:
                notes.append(f"Grey bars count all documents by {column.period}.")
                if (column.is_thin & (column.totals > 0))[: len(column.labels)].any():
                    notes.append("Shares are left out where there are very few.")
            if lacking := int(column.totals[len(column.labels) :].sum()):
                notes.append(
                    f"{counted(lacking, 'document has', 'documents have')} no {column.name}."
                )
        if any(column.marks for column in chart.columns):
            notes.append("Orange marks a difference too large to be chance.")
        y += 0.08
        for line in _wrapped(" ".join(notes), width, 7.5, 4):
            self._note(_MARGIN, y := y + 0.16, line)
        return y


def _shown_values(column: ChartColumn) -> list[int]:
    """The places of the commonest values, in the column's order. "(other)" is no value."""
    n_named = len(column.labels) - (
        len(column.labels) > MOST_VALUES and column.labels[-1] == "(other)"
    )
    return sorted(np.argsort(-column.totals[:n_named], kind="stable")[:MOST_VALUES].tolist())


def _percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def _width(text: str, size: float) -> float:
    font = FontProperties(size=size)
    return text_to_path.get_text_width_height_descent(printable(text), font, False)[0] / 72


def _fitted(text: str, room: float, size: float) -> str:
    """As much of a text as fits on one line."""
    shown = text = " ".join(text.split())[:500]
    while text and (width := _width(shown, size)) > room:
        text = text[: min(len(text) - 1, int(len(text) * room / width) + 1)]
        shown = text.rstrip() + "…"
    return shown


def _wrapped(text: str, room: float, size: float, most: int) -> list[str]:
    if _width(text, size) <= room:
        return [text] if text else []
    lines: list[str] = []
    for word in text[:1000].split():
        if lines and (len(lines) == most or _width(f"{lines[-1]} {word}", size) <= room):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [_fitted(line, room, size) for line in lines]
