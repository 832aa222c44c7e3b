"""Excel workbooks, in and out."""

import datetime
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from tempfile import TemporaryDirectory
from typing import IO, Any

import polars as pl

from docsort.errors import DocsortError
from docsort.files.cells import as_text, table_of
from docsort.files.headers import (
    HEADER_SEARCH_ROWS,
    column_names,
    filled,
    find_header,
    names_in,
    notice_empty_rows,
)
from docsort.files.streams import checked_archive
from docsort.progress import notice

# Excel's own limits.
MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL_CHARACTERS = 32_767
_MAX_EXACT = 10**15

MAX_SHEET_CELLS = 50_000_000
_FILLED_CELL = re.compile(rb"""[<:]c [^<>]{0,100}?\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>/]*>""")
_OTHER_FORMAT = "Write .csv or .parquet instead."


def read_workbook(file: IO[bytes], wanted: Collection[str]) -> pl.DataFrame:
    """The visible sheet with the wanted columns, or one called `text`, or else the most rows."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    _check_extent(checked_archive(file))
    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        chosen, best = "", (0, False, 0)
        rows: list[Any] = []
        for name in names:
            found = book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            start = found[:HEADER_SEARCH_ROWS]
            n_wanted = max((names_in(row, wanted) for row in start), default=0)
            has_text = any(names_in(row, ["text"]) for row in start)
            if (fit := (n_wanted, has_text, len(found))) > best:
                chosen, best, rows = name, fit, found
    except CalamineError as error:
        raise DocsortError(f"It is not a readable xlsx workbook ({error}).") from error
    if others := [repr(name) for name in book.sheet_names if name != chosen and chosen]:
        notice(f"Reading sheet {chosen!r}, and not {', '.join(others)}.")
    return _table_of_sheet([[_value(cell) for cell in row] for row in rows], wanted)


def _table_of_sheet(rows: list[list[Any]], wanted: Collection[str]) -> pl.DataFrame:
    start = rows[: 5 * HEADER_SEARCH_ROWS]
    if not any(map(filled, start)):
        return pl.DataFrame()
    header = find_header(start, wanted)
    names, body = column_names(start, header, wanted), rows[header + 1 :]
    if len(names) > 1:
        body = [row for row in body if filled(row)]
        notice_empty_rows(len(rows) - header - 1 - len(body))
    return table_of({name: [row[place] for row in body] for place, name in enumerate(names)})


def _value(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _MAX_EXACT:
        return int(cell)
    return None if cell == "" else cell


def _check_extent(archive: zipfile.ZipFile) -> None:
    """A sheet is read as a full grid, so one far-off cell could ask for all the memory there is."""
    for part in archive.infolist():
        height = width = 0
        with archive.open(part) as stream:
            tail = b""
            while chunk := stream.read(2**22):
                cells = _FILLED_CELL.findall(tail + chunk)
                height = max([height, *map(int, {row for _, row in cells})])
                width = max([width, *map(_column_number, {letters for letters, _ in cells})])
                tail = chunk[-200:]
        if height * width > MAX_SHEET_CELLS:
            raise DocsortError(
                f"A sheet spans {height:,} rows and {width:,} columns; the limit is "
                f"{MAX_SHEET_CELLS:,} cells. Delete stray cells, or save it as CSV."
            )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def write_workbook(tables: Iterable[pl.DataFrame], file: IO[bytes]) -> None:
    """One sheet, in which text is typed as text and so never runs as a formula."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        formats = {
            datetime.date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime.datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        for row, (names, values) in enumerate(_sheet_rows(tables)):
            for place, value in enumerate(values):
                if isinstance(value, str):
                    _write_text(sheet, row, place, value, names[place])
                elif value is not None:
                    sheet.write(row, place, value, formats.get(type(value)))
        try:
            book.close()
        except FileCreateError as error:
            raise OSError(str(error)) from error


def _sheet_rows(tables: Iterable[pl.DataFrame]) -> Iterator[tuple[list[str], Sequence[Any]]]:
    """The column names with each row's values, starting with the header's."""
    height = 1
    for number, table in enumerate(tables):
        height += table.height
        if height > MAX_ROWS or table.width > MAX_COLUMNS:
            raise DocsortError(
                f"An xlsx sheet holds at most {MAX_ROWS - 1:,} rows and "
                f"{MAX_COLUMNS:,} columns. {_OTHER_FORMAT}"
            )
        names = table.columns
        if number == 0:
            yield names, names
        for values in zip(*map(_sheet_column, table), strict=True):
            yield names, values


def _write_text(sheet: Any, row: int, place: int, text: str, column: str) -> None:
    # Excel counts UTF-16 units.
    if len(text) > MAX_CELL_CHARACTERS // 2 and (
        len(text.encode("utf-16-le")) > 2 * MAX_CELL_CHARACTERS
    ):
        raise DocsortError(
            f"Column {column!r} has {len(text):,} characters in row {row + 1:,}, and an xlsx "
            f"cell holds at most {MAX_CELL_CHARACTERS:,}. {_OTHER_FORMAT}"
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and copy it in unescaped.
        sheet.write_rich_string(row, place, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, place, text)


def _sheet_column(column: pl.Series) -> pl.Series:
    """The column if Excel can hold its values exactly, and otherwise their text."""
    if column.dtype == pl.Float32:
        column = column.cast(pl.String).cast(pl.Float64)  # 0.9, not 0.899999976
    if column.dtype.is_float():
        column = column.fill_nan(None)
        fits = not column.is_infinite().any()
    elif column.dtype.is_integer():
        fits = bool((column.cast(pl.Float64).abs() < _MAX_EXACT).all())
    elif column.dtype in (pl.Date, pl.Datetime):
        fits = not getattr(column.dtype, "time_zone", None) and (column.dt.year() > 1900).all()
    else:
        fits = column.dtype == pl.Boolean
    return column if fits else as_text(column)
