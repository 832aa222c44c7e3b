"""CSV and its relatives, a block at a time, with every value kept as text.

Polars parses each block that follows RFC 4180 to the letter. It can merge records without a word
when a block does not, so those go to the `csv` module, which is slower and can name the line.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

import polars as pl

from docsort.errors import DocsortError
from docsort.files.headers import (
    HEADER_SEARCH_ROWS,
    column_names,
    filled,
    find_header,
    has_name,
    notice_empty_rows,
)
from docsort.progress import counted, notice

BLOCK_CHARACTERS = 2**22
_SAMPLE_CHARACTERS = 2**18
_SEPARATORS = ",;\t|"
_QUOTED_CELL = re.compile(rf'(?<![^{_SEPARATORS}\r\n]) ?"(?:[^"]++|"")*+"?')
_WORDS = re.compile(rf"[^{_SEPARATORS}\r\n]+")
_NO_SEPARATOR = "\x1f"  # for a single column, whose commas are text
_LOOK_AHEAD_LINES = 20  # so that a file full of stray quotes still reads in linear time
_WIDEST_PATTERN = 200  # columns; past this the pattern costs more than it saves

csv.field_size_limit(2**31 - 1)


@dataclass
class Layout:
    """The separator, the first rows, and where among them the header is and on which line ends."""

    separator: str
    padded: bool  # a space follows each separator
    rows: list[list[str]]
    header: int
    header_end: int
    wanted: Collection[str]  # the column names that the user gave

    def is_table(self, *, names_only: bool) -> bool:
        """Whether text of unknown format is a table, and not one document a line."""
        names = self.rows[0]
        widths = [len(row) for row in self.rows[1:] if row]
        if self.header or len(names) == 1:
            return not (self.header or names_only) and has_name(names, self.wanted)
        if has_name(names, self.wanted):
            return 2 * widths.count(len(names)) >= len(widths) - 1
        brief = all(len(name.split()) <= 2 for name in names) and not self.padded
        # The sample may end inside its last row.
        return brief and not names_only and set(widths[:-1]) == {len(names)}

    def has_doubtful_title(self) -> bool:
        """Whether the lone cell above the header may head one column of sentences with commas."""
        names, above = self.rows[self.header], [row for row in self.rows[: self.header] if row]
        if not above or len(above[0]) > 1 or (has_name(names, self.wanted) and not self.padded):
            return False
        widths = {len(row) for row in self.rows[self.header : -1] if row}
        return self.padded or len(widths) > 1


def find_layout(text: TextIO, wanted: Collection[str], usual: str = ",") -> Layout | None:
    """The layout of the start of the text, which is then rewound. None if it is blank."""
    sample = text.read(_SAMPLE_CHARACTERS)
    text.seek(0)
    layout = _layout(sample, _sniff(sample) or usual, wanted)
    if layout and layout.has_doubtful_title():
        return _layout(sample, _NO_SEPARATOR, wanted)
    return layout


def _layout(sample: str, separator: str, wanted: Collection[str]) -> Layout | None:
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator)
    rows, ends = [], []
    for row in islice(reader, 5 * HEADER_SEARCH_ROWS):
        rows.append(row)
        ends.append(reader.line_num)
    if not any(map(filled, rows)):
        return None
    header = find_header(rows, wanted)
    names = rows[header]
    padded = len(names) > 1 and all(name.startswith(" ") for name in names[1:])
    if padded:
        rows[header] = [name.strip().strip('"') for name in names]
    separator = separator if len(names) > 1 else _NO_SEPARATOR
    return Layout(separator, padded, rows, header, ends[header], wanted)


def read_delimited(text: TextIO, layout: Layout) -> Iterator[pl.DataFrame]:
    names = column_names(layout.rows, layout.header, layout.wanted)
    for _ in range(layout.header_end):
        text.readline()
    parser = _Parser(text, layout, names)
    n_empty = 0
    yield pl.DataFrame(schema=parser.schema)
    while block := _next_block(text):
        table = parser.parse(block).select(pl.all().replace("", None))
        if len(names) > 1:  # in a single column, an empty row is a missing document
            n_empty += table.height
            table = table.filter(pl.any_horizontal(pl.all().str.contains(r"\S")))
            n_empty -= table.height
        yield table
    notice_empty_rows(n_empty)
    parser.report()


def _sniff(sample: str) -> str:
    # Long texts full of punctuation mislead the sniffer, so it sees only the rows' outline.
    lines = _WORDS.sub("x", _QUOTED_CELL.sub("x", sample)).splitlines()[: 2 * HEADER_SEARCH_ROWS]
    outline = "\n".join(line[:400] for line in lines)
    present = "".join(separator for separator in _SEPARATORS if separator in outline)
    if len(present) < 2:  # nothing to choose between, so spare the slow import
        return present
    from clevercsv import Sniffer

    dialect = Sniffer().sniff(outline, delimiters=present)
    found = dialect and dialect.delimiter
    return found if found and found in present else ""


def _next_block(text: TextIO) -> str:
    """Whole lines, ending outside quotes if a few more lines get there."""
    pieces = [text.read(BLOCK_CHARACTERS) + text.readline()]
    quotes = pieces[0].count('"')
    while quotes % 2 and len(pieces) < 10_000 and (line := text.readline()):
        pieces.append(line)
        quotes += line.count('"')
    return "".join(pieces)


class _Parser:
    def __init__(self, text: TextIO, layout: Layout, names: list[str]) -> None:
        self.text = text
        self.layout = layout
        self.width = len(names)
        self.schema = dict.fromkeys(names, pl.String)
        self.line = layout.header_end + 1
        self.short_lines: list[int] = []
        self.literal_lines: list[int] = []
        # Tabs and single columns are often written with no quoting at all.
        self.may_be_unquoted = layout.separator in ("\t", _NO_SEPARATOR)

    def parse(self, block: str) -> pl.DataFrame:
        if not self._is_strict(block):
            rows = list(self._records(deque(io.StringIO(block, newline=""))))
            return pl.DataFrame(list(zip(*rows, strict=True)), self.schema, orient="col")
        self.line += block.count("\n")
        # Under a header, the first bytes cannot be mistaken for a compressed file's.
        header = self.layout.separator.join(map(str, range(self.width)))
        table = pl.read_csv(
            f"{header}\n{block}".encode(), separator=self.layout.separator, infer_schema=False
        )
        table.columns = list(self.schema)
        return table

    def report(self) -> None:
        for lines, what in (
            (self.short_lines, "fewer cells than the header; the rest count as empty"),
            (self.literal_lines, "a quotation mark that encloses no cell; it is kept as text"),
        ):
            if lines:
                notice(f"Found {counted(len(lines), 'row')}, from line {lines[0]:,}, with {what}.")

    def _is_strict(self, block: str) -> bool:
        if self.layout.padded or self.width > _WIDEST_PATTERN:
            return False
        separator = f"\\x{ord(self.layout.separator):02x}"
        quoted = r'[^"\t]' if self.layout.separator == "\t" else '[^"]'
        cell = rf'(?:"(?:{quoted}|"")*"|[^"\r\n{separator}]*)'
        pattern = rf"\A(?:{cell}(?:{separator}{cell}){{{self.width - 1}}}\r?\n)*\z"
        return pl.Series([block]).str.contains(pattern).item()

    def _records(self, waiting: deque[str]) -> Iterator[list[str]]:
        """The records that start in the waiting lines. The last may run on into the file."""
        taken: list[str] = []

        def next_line() -> str:
            if len(taken) == _LOOK_AHEAD_LINES and self._swallows_records(taken):
                return ""
            taken.append(waiting.popleft() if waiting else self.text.readline())
            return taken[-1] or taken.pop()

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
                f"The row on line {self.line:,} has {len(row)} cells, but the header has "
                f"{self.width}. Put quotes around text that holds {self.layout.separator!r}."
            )
        if len(row) < self.width and filled(row):
            self.short_lines.append(self.line)
        return (row + [""] * self.width)[: self.width]
