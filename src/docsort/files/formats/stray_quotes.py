"""Find rows that two stray quotation marks have merged into one cell.

The result is valid CSV, so the only sign is a cell whose every line is a whole row of this table.
"""

import re

import polars as pl

from docsort.files.header_evidence import shape

_WIDEST = 200  # columns; a wider pattern is slow to build
_THOUSANDS = re.compile(r"\d{3}\b")


def find_merged_row(table: pl.DataFrame, separator: str) -> int | None:
    """The position of the first row that seems to hold several."""
    if not 1 < table.width <= _WIDEST:
        return None
    mark = f"\\x{ord(separator):02x}"
    found = []
    for place, column in enumerate(table):
        spanning = column.str.contains("\n", literal=True)
        if (
            not spanning.any()
            or not column.filter(spanning).str.contains(separator, literal=True).any()
        ):
            continue
        # A comma in a sentence has a space after it, and a separator has none.
        start = rf"(?:[^\n{mark}]*{mark}){{{place}}}(?:[^ \n][^\n]*)?" if place else r"[^\n]*"
        end = rf"(?:{mark}(?:[^ \n{mark}][^\n{mark}]*)?){{{table.width - 1 - place}}}"
        matches = column.str.contains(rf"\A[^\n]*{end}\n(?:{start}{end}\n)*{start}\z")
        if rows := matches.arg_true().to_list():
            known = [
                set(other.drop_nulls()) if n != place else set() for n, other in enumerate(table)
            ]
            found += [row for row in rows if _holds_rows(table.row(row), place, known, separator)]
    return min(found, default=None)


def _holds_rows(row: tuple[str | None, ...], place: int, known: list[set[str]], mark: str) -> bool:
    """Whether the cell's lines start and end with values like those of the columns around it."""
    n_after = len(row) - 1 - place
    lines = (row[place] or "").replace("\r", "").split("\n")
    cells: list[tuple[int, str]] = []
    for line in lines[1:]:
        *before, rest = line.split(mark, place)
        if place == 1 and mark == "," and before[0].isdigit() and _THOUSANDS.match(rest):
            return False
        cells += enumerate(before)
    for line in lines[:-1]:
        cells += enumerate(line.rsplit(mark, n_after)[1:], place + 1)
    alike = [
        cell in known[column] or ("9" in shape(cell) and shape(cell) == shape(row[column] or ""))
        for column, cell in cells
        if cell
    ]
    return 2 * sum(alike) >= len(alike) > 0
