"""One sheet of an xlsx, xls or ods workbook."""

from collections.abc import Collection
from typing import IO, Any

import polars as pl
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetVisibleEnum,
)

from docsort.errors import DocsortError
from docsort.files.blocks import Block
from docsort.files.cells import name_key, table_of
from docsort.files.columns import listed
from docsort.files.formats.sheet_xml import Cell, SheetFacts, cell_name, examine_workbook
from docsort.files.formats.xlsx_writer import MAX_EXACT
from docsort.files.headers import (
    HEADER_SEARCH_ROWS,
    SAMPLE_ROWS,
    filled,
    names_in,
    notice_empty_rows,
    read_header,
)
from docsort.files.settings import ReadSettings
from docsort.files.streams import checked_archive, head
from docsort.progress import counted, notice

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def read_workbook(file: IO[bytes], settings: ReadSettings) -> Block:
    is_zip = head(file, 2) == b"PK"
    facts = examine_workbook(checked_archive(file)) if is_zip else {}
    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
        if settings.sheet is None:
            sheet = _evident_sheet(book, settings.wanted)
        else:
            sheet = _load(book, _sheet_named(book.sheet_names, settings.sheet))
    except CalamineError as error:
        if isinstance(error, PasswordError) or _ENCRYPTED in head(file, -1):
            raise DocsortError("It is password-protected. Save it without a password.") from error
        raise DocsortError(
            f"It is damaged, or is not an xlsx, xls or ods workbook ({error})."
        ) from error
    if sheet is None or sheet.start is None:
        return Block(pl.DataFrame())
    return _block_of(sheet, sheet.start, facts.get(sheet.name, SheetFacts()), settings)


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _sheet_named(names: list[str], sheet: str | int) -> str:
    """A name comes before a number, since a sheet may be called "2"."""
    by_key = {str(number): name for number, name in enumerate(names, 1)}
    if isinstance(sheet, str):
        by_key |= {name_key(name): name for name in names}
    if (key := name_key(str(sheet))) not in by_key:
        raise DocsortError(f"It has no sheet {sheet!r}. Its sheets, from 1, are {listed(names)}.")
    return by_key[key]


def _evident_sheet(book: CalamineWorkbook, wanted: Collection[str]) -> CalamineSheet | None:
    """The visible sheet with the wanted columns, or one called `text`, or else the most rows."""
    chosen, best = None, (0, False, 0)
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = _load(book, about.name)
            start = sheet.to_python(nrows=HEADER_SEARCH_ROWS)
            n_wanted = max((names_in(row, wanted) for row in start), default=0)
            has_text = any(names_in(row, ["text"]) for row in start)
            if (fit := (n_wanted, has_text, sheet.height)) > best:
                chosen, best = sheet, fit
    if chosen and (others := [name for name in book.sheet_names if name != chosen.name]):
        notice(f"Reading sheet {chosen.name!r}, and not {listed(others)}. Choose with --sheet.")
    return chosen


def _block_of(
    sheet: CalamineSheet, corner: Cell, facts: SheetFacts, settings: ReadSettings
) -> Block:
    top, left = corner
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True, empty_as_none=True)
    errors = set(facts.errors)
    for number, row in enumerate(rows):
        for place, cell in enumerate(row):
            if type(cell) is float and cell.is_integer() and abs(cell) < MAX_EXACT:
                row[place] = int(cell)
            elif type(cell) is CellError:
                errors.add((top + number, left + place))
                row[place] = None
            elif cell == "" or (facts.errors and (top + number, left + place) in facts.errors):
                row[place] = None
    _notice_valueless(errors, facts.uncomputed)
    if not any(map(filled, rows[:SAMPLE_ROWS])):
        return Block(pl.DataFrame())
    names, first, columns = read_header(rows[:SAMPLE_ROWS], settings)
    # In a single column, an empty row is a missing document.
    body = [row for row in rows[first:] if len(names) == 1 or filled(row)]
    notice_empty_rows(len(rows) - first - len(body))
    for (start, place), (end, _) in _merges(sheet, facts):
        start, place = start - top, place - left
        if first <= start < len(rows) and 0 <= place < len(names):
            for row in rows[start + 1 : end - top + 1]:
                row[place] = rows[start][place]
    return Block(
        table_of({name: [row[n] for row in body] for n, name in enumerate(names)}), columns
    )


def _merges(sheet: CalamineSheet, facts: SheetFacts) -> list[tuple[Cell, Cell]]:
    """Merged ranges, less any that start inside another, which only a damaged file has."""
    try:
        ranges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        ranges = facts.merges
    kept: list[tuple[Cell, Cell]] = []
    ends: dict[int, int] = {}
    for (start, place), end in sorted(ranges):
        if start > ends.get(place, -1):
            kept.append(((start, place), end))
            ends[place] = end[0]
    return kept


def _notice_valueless(errors: set[Cell], uncomputed: set[Cell]) -> None:
    if errors:
        notice(
            f"Found an error such as #N/A in {counted(len(errors), 'cell')}, from "
            f"{cell_name(min(errors))}. Such cells count as empty."
        )
    if uncomputed:
        notice(
            f"Found a formula with no stored value in {counted(len(uncomputed), 'cell')}, from "
            f"{cell_name(min(uncomputed))}. Such cells count as empty: open the workbook in a "
            "spreadsheet program and save it, to have them calculated."
        )
