"""Draw a tree as a self-contained SVG image."""

import re
import unicodedata
from collections.abc import Sequence
from html import escape

import numpy as np

from docsort.clustering.tree import children_of, drawn_heights, leaf_order, node_totals, top_nodes
from docsort.clustering.tree_export import node_names
from docsort.errors import DocsortError, check_count

_ROW, _MARGIN, _AXIS = 24, 16, 36
_TREE_WIDTH, _COUNT_WIDTH, _NAME_WIDTH = 440, 64, 380
_LETTER = 7  # the width of an average letter, as nothing here can measure text

_STYLE = """
.dendrogram { font: 13px system-ui, sans-serif; fill: #1f2933; background: #fff }
.dendrogram .branch { fill: none; stroke: #52606d; stroke-width: 1.25; stroke-linejoin: round }
.dendrogram .folded { fill: #3b82c4; fill-opacity: .35 }
.dendrogram .grid { stroke: #9aa5b1; stroke-opacity: .25 }
.dendrogram .note { font-size: 11px; fill: #616e7c }
"""


def dendrogram_svg(
    linkage: np.ndarray,
    names: Sequence[str],
    sizes: Sequence[int] | np.ndarray | None = None,
    max_rows: int = 60,
) -> str:
    """The tree with its root on the left, and a name and a document count on each row.

    names: one for each leaf, or for every node (leaves first) to label inner branches too.
    sizes: the documents in each leaf; one each by default.
    max_rows: a larger tree is cut at this many branches, each folded into a wedge. A folded branch
        with no name of its own borrows that of a leaf on its heaviest path.
    """
    check_count("max_rows", max_rows)
    n_leaves = len(linkage) + 1
    labels = node_names(linkage, names)
    if sizes is not None and len(sizes) != n_leaves:
        raise DocsortError(
            f"The tree has {n_leaves:,} leaves, but {len(sizes):,} sizes were given."
        )
    totals = node_totals(linkage, np.ones(n_leaves, int) if sizes is None else np.array(sizes))
    children, heights = children_of(linkage), drawn_heights(linkage)
    rows = list(dict.fromkeys(top_nodes(linkage, max_rows)[leaf_order(linkage)].tolist()))
    forks = range(len(labels) - len(rows) + 1, len(labels))

    # Text merges crowd near the top of the scale, so the axis starts just under the lowest fork.
    top = heights[-1] or 1.0
    lowest = min((heights[fork] for fork in forks), default=0.0)
    floor = max(0.0, lowest - 0.15 * ((top - lowest) or top))
    tips = _MARGIN + _TREE_WIDTH

    def x_of(height: float) -> float:
        return tips - _TREE_WIDTH * max(height - floor, 0) / (top - floor)

    bottom = _AXIS + _ROW * len(rows)
    shapes = [_tick(x_of(height), height, bottom) for height in np.linspace(floor, top, 5).tolist()]
    y = {node: _AXIS + _ROW * (row + 0.5) for row, node in enumerate(rows)}
    for fork in forks:
        left, right = children[fork - n_leaves]
        x, y[fork] = x_of(heights[fork]), (y[left] + y[right]) / 2
        shapes.append(
            f'<path class="branch" d="M{x_of(heights[left]):.1f} {y[left]:.1f}H{x:.1f}'
            f'V{y[right]:.1f}H{x_of(heights[right]):.1f}"/>'
        )
        for child in (left, right):
            if child in forks and labels[child]:
                shapes.append(_branch_label(labels[child], x, x_of(heights[child]), y[child]))
    for node in rows:
        name = labels[node]
        if node >= n_leaves:
            corners = f"{min(x_of(heights[node]), tips - 12):.1f} {y[node]}L{tips} {y[node] - 8}v16"
            shapes.append(f'<path class="folded" d="M{corners}z"/>')
            name = name or f"{labels[_heaviest_leaf(node, children, totals)]} and others"
        count, baseline = f"{totals[node]:,}", y[node] + 4
        right_aligned = 'class="note" text-anchor="end"'
        shapes.append(_text(count, tips + _COUNT_WIDTH - 10, baseline, _COUNT_WIDTH, right_aligned))
        shapes.append(_text(name, tips + _COUNT_WIDTH, baseline, _NAME_WIDTH))

    width, height = tips + _COUNT_WIDTH + _NAME_WIDTH + _MARGIN, bottom + _MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="dendrogram" width="{width}" '
        f'height="{height}" viewBox="0 0 {width} {height}" role="img" '
        f'aria-label="Dendrogram of {totals[-1]:,} documents"><style>{_STYLE}</style>\n'
        + "\n".join(shapes)
        + "\n</svg>\n"
    )


def _heaviest_leaf(node: int, children: list[list[int]], totals: np.ndarray) -> int:
    while node > len(children):
        node = max(children[node - len(children) - 1], key=totals.__getitem__)
    return node


def _tick(x: float, height: float, bottom: int) -> str:
    return (
        f'<path class="grid" d="M{x:.1f} {_AXIS - 6}V{bottom}"/>'
        f'<text class="note" x="{x:.1f}" y="{_AXIS - 12}" text-anchor="middle">{height:.3g}</text>'
    )


def _branch_label(name: str, start: float, end: float, y: float) -> str:
    """The name above its branch or, where too little of it would fit, in a dot's tooltip."""
    room = end - start - 4
    if room >= _LETTER * min(len(name), 8):
        return _text(name, start + 4, y - 4, room, 'class="note"')
    tooltip = f"<title>{escape(printable(name))}</title>"
    return f'<circle class="note" cx="{end:.1f}" cy="{y:.1f}" r="3">{tooltip}</circle>'


def printable(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)


def _text(text: str, x: float, y: float, room: float, attributes: str = "") -> str:
    """A line cut short to fit `room` pixels, whole in its tooltip."""
    text = printable(text)
    widths = np.cumsum([1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text])
    fitting = int(np.searchsorted(widths, room / _LETTER, side="right"))
    opening = f'<text x="{x:.1f}" y="{y:.1f}" {attributes}'.rstrip() + ">"
    if fitting == len(text):
        return f"{opening}{escape(text)}</text>"
    shown = text[: max(fitting - 1, 0)].rstrip()
    return f"{opening}<title>{escape(text)}</title>{escape(shown)}…</text>"
