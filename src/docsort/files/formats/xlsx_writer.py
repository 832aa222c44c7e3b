"""Tables as an xlsx workbook, in which text is typed as text and so never runs as a formula."""

import datetime
import io
import re
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

import polars as pl

from docsort.errors import DocsortError
from docsort.files.cells import as_text

# Excel's own limits.
MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL_CHARACTERS = 32_767
MAX_EXACT = 10**15
MAX_SHEET_NAME = 31
MAX_ROW_HEIGHT = 409

_NARROWEST, _WIDEST, _WIDEST_HEADING = 12, 60, 18  # columns, in characters
_SLACK = 3  # characters, for a filter's button or a word that wraps early
_LINE = 15  # points
_CENTRED: dict[str, Any] = {"align": "center", "valign": "top"}
_PROSE: dict[str, Any] = {"text_wrap": True, "valign": "top"}

_OTHER_FORMAT = "Write .csv or .parquet instead."
_NUMBER_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


class Sheet(NamedTuple):
    """`formats` are Excel's number formats, by column name."""

    name: str
    table: pl.DataFrame
    formats: Mapping[str, str]


def write_workbook(tables: Iterable[pl.DataFrame], file: IO[bytes]) -> None:
    """One plain sheet of the tables end to end."""
    with _workbook(file) as book:
        _fill(book, book.add_worksheet(), tables)


def write_sheets(sheets: Iterable[Sheet], file: IO[bytes]) -> None:
    """A sheet for each table, laid out for people to read."""
    with _workbook(file) as book:
        heading = book.add_format({**_CENTRED, "bold": True, "bottom": 1, "text_wrap": True})
        for name, table, formats in sheets:
            sheet = book.add_worksheet(_sheet_name(name, list(book.sheetnames)))
            lines = [1] * (table.height + 1)
            for place, column in enumerate(table):
                is_text = column.dtype == pl.String
                texts = [column.name, *(column if is_text else ())]
                lengths = [len(text or "") + _SLACK for text in texts]
                width = _width(lengths)
                for row, length in enumerate(lengths):
                    lines[row] = max(lines[row], -(-length // width))
                style = _PROSE if is_text else _CENTRED
                style = style | {"num_format": formats.get(column.name, "General")}
                sheet.set_column(place, place, width, book.add_format(style))
            # Not every spreadsheet program makes room for wrapped text by itself.
            for row, count_of_lines in enumerate(lines):
                sheet.set_row(
                    row, min(_LINE * count_of_lines, MAX_ROW_HEIGHT), None if row else heading
                )
            sheet.autofilter(0, 0, table.height, table.width - 1)
            _fill(book, sheet, [table])


@contextmanager
def _workbook(file: IO[bytes]) -> Iterator[Any]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    packed = io.BytesIO()  # XlsxWriter leaves its archive open if the disk fills under it
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = Workbook(packed, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        yield book
        try:
            book.close()
        except FileCreateError as error:
            [cause] = error.args
            traceback.clear_frames(cause.__traceback__)  # closes the archive now, in silence
            raise cause from None
    file.write(packed.getbuffer())


def _fill(book: Any, sheet: Any, tables: Iterable[pl.DataFrame]) -> None:
    sheet.freeze_panes(1, 0)
    formats = {
        kind: book.add_format({"num_format": code}) for kind, code in _NUMBER_FORMATS.items()
    }
    for row, (names, values) in enumerate(_sheet_rows(tables)):
        for place, value in enumerate(values):
            if isinstance(value, str):
                _write_text(sheet, row, place, value, names[place])
            elif value is not None:
                sheet.write(row, place, value, formats.get(type(value)))


def _sheet_name(wanted: str, taken: list[str]) -> str:
    """Excel takes only short names that differ in more than case, and bars some characters."""
    plain = " ".join(re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", wanted).split())
    plain = plain.encode("utf-16-le")[: 2 * (MAX_SHEET_NAME - 4)].decode("utf-16-le", "ignore")
    names = (plain if number == 1 else f"{plain} {number}" for number in count(1))
    return next(name for name in names if name.lower() not in map(str.lower, taken))


def _width(lengths: list[int]) -> int:
    """For a heading and the texts below it. A long heading wraps."""
    return min(max(_NARROWEST, min(lengths[0], _WIDEST_HEADING), *lengths[1:]), _WIDEST)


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
        fits = bool((column.cast(pl.Float64).abs() < MAX_EXACT).all())
    elif column.dtype in (pl.Date, pl.Datetime):
        fits = not getattr(column.dtype, "time_zone", None) and (column.dt.year() > 1900).all()
    elif column.dtype == pl.Duration:
        fits = (column >= datetime.timedelta(0)).all()
    else:
        fits = column.dtype in (pl.Boolean, pl.Time)
    return column if fits else as_text(column)
