"""CSV and its relatives, a block at a time, with every value kept as text.

Polars parses each block that follows RFC 4180 to the letter. It can merge records without a word
when a block does not, so those go to the `csv` module, which is slower and can name the line.
"""

import csv
import io
from collections import deque
from collections.abc import Iterator
from typing import IO

import numpy as np
import polars as pl

from docsort import threads
from docsort.errors import DocsortError
from docsort.files import blocks
from docsort.files.blocks import Block
from docsort.files.formats.dialect import NO_SEPARATOR, Layout
from docsort.files.formats.stray_quotes import find_merged_row
from docsort.files.formulas import unguarded
from docsort.files.headers import filled, notice_empty_rows, read_header
from docsort.progress import counted, notice

_LOOK_AHEAD_LINES = 20  # so that a file full of stray quotes still reads in linear time
_CACHED_BYTES = 1 << 18  # With their masks, they stay in the processor's cache.
_QUOTE, _FEED, _RETURN = b'"\n\r'


def read_delimited(file: IO[bytes], layout: Layout) -> Iterator[Block]:
    """The rows of a UTF-8 file."""
    header = read_header(layout.rows, layout.settings)
    offset, n_lines = layout.starts[header.body]
    file.seek(offset)
    names = header.names
    if any(name.startswith("'") for name in names):
        plain = unguarded(pl.DataFrame({"name": names})).to_series()
        names = plain.to_list() if plain.is_unique().all() else names
    parser = _Parser(file, layout, names, n_lines + 1)
    n_empty = 0
    while block := _next_block(file):
        table = unguarded(parser.parse(block))
        if len(names) > 1:  # in a single column, an empty row is a missing document
            n_empty += table.height
            table = _without_empty_rows(table)
            n_empty -= table.height
        yield Block(table, header.columns)
    notice_empty_rows(n_empty)
    parser.report()


def _without_empty_rows(table: pl.DataFrame) -> pl.DataFrame:
    if (table.to_series().str.strip_chars_start().str.len_bytes() > 0).all(ignore_nulls=False):
        return table
    return table.filter(pl.any_horizontal(pl.all().str.contains(r"\S")))


def _next_block(file: IO[bytes]) -> bytes:
    """Whole lines, ending outside quotes if a few more lines get there."""
    pieces = [file.read(blocks.BLOCK_BYTES), file.readline()]
    if not pieces[1]:
        return pieces[0].rstrip(b"\r\n")  # blank lines that end a file are no rows
    quotes = np.count_nonzero(np.frombuffer(pieces[0], np.uint8) == _QUOTE)
    quotes += pieces[1].count(_QUOTE)
    while quotes % 2 and len(pieces) < 10_000 and (line := file.readline()):
        pieces.append(line)
        quotes += line.count(_QUOTE)
    return b"".join(pieces)


def _strict_lines(content: bytes, separator: int, width: int) -> int | None:
    """The number of lines, if every row has `width` cells and quotes only enclose whole cells.

    The content must start with a cell that has no quotes, and end with a line feed.
    """
    data = np.frombuffer(content, np.uint8)

    def find_marks(part: slice) -> np.ndarray:
        is_mark = data[part] <= _RETURN
        is_mark |= data[part] == _QUOTE
        is_mark |= data[part] == separator
        return np.flatnonzero(is_mark) + part.start

    places = np.concatenate(
        threads.thread_map(find_marks, threads.blocks(len(data), _CACHED_BYTES))
    )
    marks = data[places]
    is_quote = marks == _QUOTE
    inside = np.logical_xor.accumulate(is_quote)
    if inside[-1] or (separator == ord("\t") and (marks[inside] == separator).any()):
        return None
    quotes = places[is_quote]
    beside = np.concatenate([data[quotes[::2] - 1], data[quotes[1::2] + 1]])
    if beside.tobytes().translate(None, bytes([separator, _QUOTE, _FEED, _RETURN])):
        return None
    if (data[places[(marks == _RETURN) & ~inside] + 1] != _FEED).any():
        return None
    outline = marks[((marks == separator) | (marks == _FEED)) & ~inside].tobytes()
    row = bytes([separator] * (width - 1) + [_FEED])
    return (
        int(np.count_nonzero(marks == _FEED)) if outline == row * (len(outline) // width) else None
    )


def _lines(block: bytes) -> io.StringIO:
    return io.StringIO(block.decode(), newline="")


class _Parser:
    def __init__(self, file: IO[bytes], layout: Layout, names: list[str], line: int) -> None:
        self.file = file
        self.layout = layout
        self.width = len(names)
        self.schema = dict.fromkeys(names, pl.String)
        self.line = line
        self.short_lines: list[int] = []
        self.literal_lines: list[int] = []
        self.spanning_lines: list[int] = []
        # Tabs and single columns are often written with no quoting at all.
        self.may_be_unquoted = layout.separator in ("\t", NO_SEPARATOR)

    def parse(self, block: bytes) -> pl.DataFrame:
        first_line = self.line
        table = None if self.layout.padded else self._parse_strict(block)
        if table is None:
            rows = list(self._records(deque(_lines(block))))
            table = pl.DataFrame(list(zip(*rows, strict=True)), self.schema, orient="col")
            table = table.select(pl.all().replace("", None))
        if self.line - first_line > table.height:
            self._check_spanning_cells(table, first_line)
        return table

    def report(self) -> None:
        for lines, what in (
            (self.short_lines, "fewer cells than the header; the rest count as empty"),
            (self.literal_lines, "a quotation mark that encloses no cell; it is kept as text"),
            (self.spanning_lines, "quotation marks around several lines, which are one document"),
        ):
            if lines:
                notice(f"Found {counted(len(lines), 'row')}, from line {lines[0]:,}, with {what}.")

    def _check_spanning_cells(self, table: pl.DataFrame, first_line: int) -> None:
        row = find_merged_row(table, self.layout.separator)
        if row is None and self.width > 1:
            return
        breaks = table.select(pl.sum_horizontal(pl.all().str.count_matches("\n"))).to_series()
        lines = first_line + (breaks + 1).cum_sum().cast(pl.Int64) - breaks - 1
        if row is None:  # a single column has nothing to tell merged rows by
            self.spanning_lines += lines.filter(breaks > 0).to_list()
            return
        raise DocsortError(
            f"A quotation mark on line {lines[row]:,} and another on line "
            f"{lines[row] + breaks[row]:,} join {breaks[row] + 1:,} rows into one. Remove them, or "
            'put each of those cells in quotes and write " inside it as "". If the lines really '
            "are one text, save the file as xlsx."
        )

    def _parse_strict(self, block: bytes) -> pl.DataFrame | None:
        separator = self.layout.separator
        # Under a header, the first bytes cannot be mistaken for a compressed file's.
        header = separator.join(map(str, range(self.width))) + "\n"
        content = b"".join([header.encode(), block, b"" if block.endswith(b"\n") else b"\n"])
        if (n_lines := _strict_lines(content, ord(separator), self.width)) is None:
            return None
        try:
            table = pl.read_csv(content, separator=separator, infer_schema=False, null_values="")
        except pl.exceptions.PolarsError:  # not UTF-8, which the slower way reports
            return None
        self.line += n_lines - 1
        table.columns = list(self.schema)
        return table

    def _records(self, waiting: deque[str]) -> Iterator[list[str]]:
        """The records that start in the waiting lines. The last may run on into the file."""
        taken: list[str] = []

        def next_line() -> str:
            if len(taken) == _LOOK_AHEAD_LINES and self._swallows_records(taken):
                return ""
            if not waiting:
                waiting.extend(_lines(self.file.readline()))
            if not waiting:
                return ""
            taken.append(waiting.popleft())
            return taken[-1]

        while waiting:
            taken.clear()
            reader = csv.reader(
                iter(next_line, ""),
                delimiter=self.layout.separator,
                skipinitialspace=self.layout.padded,
                strict=True,
            )
            try:
                row = next(reader)
            except csv.Error:
                row = None
            if row is None or self._swallows_records(taken):
                row = self._literal(taken[0])
                waiting.extendleft(reversed(taken[1:]))
                del taken[1:]
            yield self._fitted(row)
            self.line += len(taken)

    def _swallows_records(self, lines: list[str]) -> bool:
        """Whether two stray quotes have joined lines that are each a whole TSV record."""
        if len(lines) < 2 or self.layout.separator != "\t":
            return False
        return all(line.count("\t") == self.width - 1 for line in lines)

    def _literal(self, line: str) -> list[str]:
        row = line.rstrip("\r\n").split(self.layout.separator)
        if not self.may_be_unquoted or len(row) != self.width:
            raise DocsortError(
                f"The row on line {self.line:,} opens a quotation mark that does not close at the "
                'end of its cell. Inside quotes, write " as "". The file may also be cut short.'
            )
        self.literal_lines.append(self.line)
        return row

    def _fitted(self, row: list[str]) -> list[str]:
        if len(row) == self.width:
            return row
        if filled(row[self.width :]):
            raise DocsortError(
                f"The row on line {self.line:,} has {len(row)} cells, but the table has "
                f"{self.width}. Put quotes around text that holds {self.layout.separator!r}."
            )
        if len(row) < self.width and filled(row):
            self.short_lines.append(self.line)
        return (row + [""] * self.width)[: self.width]
