"""How a delimited file is laid out: its separator, and whether it is a table at all."""

import csv
import io
import re
from dataclasses import dataclass
from itertools import accumulate, islice

from docsort.files.header_evidence import is_category
from docsort.files.headers import HEADER_SEARCH_ROWS, SAMPLE_ROWS, filled, find_header, has_name
from docsort.files.settings import ReadSettings

SAMPLE_BYTES = 2**18
NO_SEPARATOR = "\x1f"  # for a single column, whose commas are text
_SEPARATORS = ",;\t|"
_QUOTED_CELL = re.compile(rf'(?:(?<![^{_SEPARATORS}\r\n])|(?<=[{_SEPARATORS}] ))"(?:[^"]++|"")*+"?')
_ROW = re.compile(rf'(?:{_QUOTED_CELL.pattern}|[^"\r\n]++|")++')
_WORDS = re.compile(rf"[^{_SEPARATORS}\r\n]+")
_DECLARED = re.compile(rf'"?sep=([{_SEPARATORS}])"?[{_SEPARATORS}]*(?:\r\n?|\n)', re.IGNORECASE)
_MOST_ROWS = 0.9

csv.field_size_limit(2**31 - 1)


@dataclass
class Layout:
    """The separator, the first rows, and which of them is the first below any title."""

    separator: str
    padded: bool  # a space follows each separator
    rows: list[list[str]]
    top: int
    starts: list[tuple[int, int]]  # the bytes and lines before each row, and before the rest
    settings: ReadSettings

    def is_table(self, *, is_txt: bool) -> bool:
        """Whether text of unknown format is a table, and not one document a line."""
        names, header = self.rows[self.top], self.settings.header
        is_named = has_name(names, self.settings.wanted)
        if header:
            return True
        if len(names) == 1:
            return is_named and not (is_txt or self.top or header is False)
        if is_named:
            return self._share_as_wide() >= (_MOST_ROWS if self.top else 0.5)
        if len(self.rows) < self.top + 2 or self._share_as_wide() < _MOST_ROWS:
            return False
        if self.separator == "\t":
            return filled(names) > 1
        if self.padded or self._share_as_wide() < 1:
            return False
        rows = [row for row in self.rows[self.top :] if row]
        is_prose = any(cell.startswith(" ") for row in rows for cell in row[1:])
        is_labelled = not is_prose and any(
            is_category(cells) and any(cells) for cells in zip(*rows, strict=True)
        )
        is_brief = all(len(name.split()) <= 2 for name in names) and not (is_txt or self.top)
        return is_labelled or is_brief or header is False

    def is_one_column(self) -> bool:
        """Whether what seem to be separators are the commas of one column of sentences."""
        names, above = self.rows[self.top], [row for row in self.rows[: self.top] if row]
        is_named = has_name(names, self.settings.wanted)
        if above:
            is_doubtful = self.padded or (not is_named and self._share_as_wide() < _MOST_ROWS)
            return len(above[0]) == 1 and is_doubtful
        is_prose = self.padded and not is_named and self._share_as_wide() < _MOST_ROWS
        return len(names) == 1 or is_prose

    def _share_as_wide(self) -> float:
        widths = [len(row) for row in self.rows[self.top :] if row]
        return widths.count(len(self.rows[self.top])) / len(widths)


def find_layout(start: bytes, settings: ReadSettings, usual: str = ",") -> Layout | None:
    """The layout that the first SAMPLE_BYTES of a UTF-8 file show. None if they are blank."""
    sample = start.decode("utf-8", "ignore")
    declared = _DECLARED.match(sample)  # Excel's own first line
    skipped = declared.end() if declared else 0
    sample = sample[skipped:]
    separator = declared[1] if declared else _sniff(sample) or usual
    is_cut = len(start) == SAMPLE_BYTES
    layout = _layout(sample, separator, skipped, is_cut, settings)
    if layout and layout.is_one_column():
        return _layout(sample, NO_SEPARATOR, skipped, is_cut, settings)
    return layout


def _layout(
    sample: str, separator: str, skipped: int, is_cut: bool, settings: ReadSettings
) -> Layout | None:
    lines = io.StringIO(sample, newline="").readlines()
    rows, ends = _first_rows(lines, separator, settings)
    offsets = list(
        accumulate(map(len, map(str.encode, lines[: max(ends, default=0)])), initial=skipped)
    )
    if is_cut and len(rows) > 2 and ends[-1] == len(lines):
        del rows[-1], ends[-1]
    if not any(map(filled, rows)):
        return None
    top = find_header(rows, settings.wanted)
    names = rows[top]
    padded = len(names) > 1 and all(name.startswith(" ") for name in names[1:])
    if padded:
        rows[top] = [name.strip().strip('"') for name in names]
    starts = [(offsets[end], end + bool(skipped)) for end in (0, *ends)]
    return Layout(separator, padded, rows, top, starts, settings)


def _first_rows(
    lines: list[str], separator: str, settings: ReadSettings
) -> tuple[list[list[str]], list[int]]:
    """The rows, and how many lines have been read at the end of each."""
    first = lines[0][:10_000].split(separator) if lines else []
    n_rows = HEADER_SEARCH_ROWS if has_name(first, settings.wanted) else SAMPLE_ROWS
    # Tabs are often written with no quoting, and a stray quote would swallow the sample.
    tabs = {line.count("\t") for line in lines[: min(n_rows, len(lines) - 1)]}
    if separator == "\t" and len(tabs) == 1 and 0 not in tabs:
        rows = [next(csv.reader([line], delimiter="\t")) for line in lines[:n_rows]]
        return rows, list(range(1, len(rows) + 1))
    reader = csv.reader(lines, delimiter=separator)
    rows, ends = [], []
    for row in islice(reader, n_rows):
        rows.append(row)
        ends.append(reader.line_num)
    return rows, ends


def _sniff(sample: str) -> str:
    # Long texts full of punctuation mislead the sniffer, so it sees only the rows' outline.
    lines = [
        _WORDS.sub("x", _QUOTED_CELL.sub("x", row[0]))
        for row in islice(_ROW.finditer(sample), 2 * HEADER_SEARCH_ROWS)
    ]
    present = "".join(mark for mark in _SEPARATORS if any(mark in line for line in lines))
    even = [mark for mark in present if len({line.count(mark) for line in lines}) == 1]
    if len(even) == 1 or len(present) < 2:  # nothing to choose between, so spare the slow import
        return even[0] if even else present
    from clevercsv import Sniffer

    dialect = Sniffer().sniff("\n".join(line[:400] for line in lines), delimiters=present)
    found = dialect and dialect.delimiter
    return found if found and found in present else ""
