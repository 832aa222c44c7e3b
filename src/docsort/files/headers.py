"""Find the header among a sheet's first rows, and make column names of it."""

from collections.abc import Collection, Sequence
from statistics import median_low
from typing import Any

from docsort.files.cells import cell_text
from docsort.files.columns import USUAL_NAMES, name_key
from docsort.progress import counted, notice

HEADER_SEARCH_ROWS = 20

Row = Sequence[Any]


def filled(row: Row) -> int:
    return sum(cell is not None and bool(str(cell).strip()) for cell in row)


def has_name(row: Row, wanted: Collection[str]) -> bool:
    """Whether a cell is a column name that the user gave or that documents usually have."""
    return bool(names_in(row, (*wanted, *USUAL_NAMES)))


def names_in(row: Row, names: Collection[str]) -> int:
    """How many of the names are cells of the row."""
    cells = {name_key(cell[:1000]) for cell in row if isinstance(cell, str)}
    return sum(name_key(name) in cells for name in names)


def find_header(rows: Sequence[Row], wanted: Collection[str]) -> int:
    """The position of the header, below any title. At least one row must be filled."""
    counts = [filled(row) for row in rows]
    used = [position for position, count in enumerate(counts) if count]
    usual = median_low(counts[position] for position in used)
    candidates = used[:HEADER_SEARCH_ROWS]

    def is_title(position: int) -> bool:
        row, count = rows[position], counts[position]
        if has_name(row, wanted) or count >= usual:
            return False
        set_apart = position + 1 not in used
        # An empty corner above a column of row numbers belongs to a header.
        return set_apart or (count == 1 and (usual > 2 or filled(row[:1]) == 1))

    first = next((position for position in candidates if not is_title(position)), used[0])
    if has_name(rows[first], wanted):
        return first
    for position in candidates:
        stands_out = counts[position] > counts[first] or not counts[position - 1]
        if position > first and stands_out and has_name(rows[position], wanted):
            return position
    return first


def column_names(rows: Sequence[Row], header: int, wanted: Collection[str]) -> list[str]:
    """Distinct names for the header's cells. Says what was passed over or renamed."""
    if above := [row for row in rows[:header] if filled(row)]:
        title = " ".join(map(cell_text, above[0])).strip()[:60]
        notice(f"Skipped {counted(len(above), 'row')} above the header, starting {title!r}.")
    given = [cell_text(cell) for cell in rows[header]]
    if not has_name(given, wanted):  # nothing tells a name from a short document
        notice(
            f"Taking the row {', '.join(given)[:60]!r} as the header. "
            "If it is a document, add a header above it."
        )
    names: dict[str, None] = {}
    for number, cell in enumerate(given, 1):
        name = cell if cell.strip() else f"column_{number}"
        while name in names or (name != cell and name in given):
            name = f"{name}_{number}"
        if cell.strip() and name != cell:
            notice(f"Two columns are called {cell!r}. The later one is now {name!r}.")
        names[name] = None
    return list(names)


def notice_empty_rows(count: int) -> None:
    if count:
        notice(f"Skipped {counted(count, 'row')} with nothing in any column.")
