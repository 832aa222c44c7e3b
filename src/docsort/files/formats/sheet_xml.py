"""What calamine does not tell of an xlsx or ods workbook, found in its XML."""

import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from xml.etree.ElementTree import ParseError, fromstring
from xml.parsers import expat

from docsort.errors import DocsortError

MAX_SHEET_CELLS = 50_000_000

Cell = tuple[int, int]  # the row and the column, from 0

_CELL = rb"""[<:]c [^<>]{0,100}?\br=["']([A-Z]{1,3})(\d{1,9})["']"""
_FILLED_CELL = re.compile(_CELL + rb"[^<>/]*>")
# A formula with no result. With t="str", its result is the empty text.
_UNCOMPUTED = re.compile(
    _CELL + rb'(?![^<>]*t="str")[^<>/]*>\s*<f\b[^<>]*(?:/>|>[^<]*</f>)\s*(?:<v\s*/>|<v></v>|</c>)'
)
_OVERLAP_BYTES = 10_000  # a formula has at most 8,192 characters


@dataclass
class SheetFacts:
    uncomputed: set[Cell] = field(default_factory=set)
    errors: set[Cell] = field(default_factory=set)
    merges: list[tuple[Cell, Cell]] = field(default_factory=list)


def examine_workbook(archive: zipfile.ZipFile) -> dict[str, SheetFacts]:
    """Facts by sheet. A sheet is read as a full grid, so one with a far-off cell is refused."""
    try:
        if "content.xml" in archive.namelist():
            return _OdsScan(archive).sheets
        parts = {part.filename: _scan_xlsx(archive, part) for part in archive.infolist()}
        return {name: parts[part] for name, part in _xlsx_parts(archive).items() if part in parts}
    except (KeyError, ParseError, expat.ExpatError) as error:
        raise DocsortError(f"It is not a readable workbook ({error}).") from error


def cell_name(cell: Cell) -> str:
    letters, number = "", cell[1] + 1
    while number:
        number, last = divmod(number - 1, 26)
        letters = chr(65 + last) + letters
    return f"{letters}{cell[0] + 1}"


def _check_extent(height: int, width: int) -> None:
    if height * width > MAX_SHEET_CELLS:
        raise DocsortError(
            f"A sheet spans {height:,} rows and {width:,} columns; the limit is "
            f"{MAX_SHEET_CELLS:,} cells. Delete stray cells, or save it as CSV."
        )


def _scan_xlsx(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> SheetFacts:
    facts, height, width, tail = SheetFacts(), 0, 0, b""
    with archive.open(part) as stream:
        while chunk := stream.read(2**22):
            chunk = tail + chunk
            cells = _FILLED_CELL.findall(chunk)
            height = max([height, *map(int, {row for _, row in cells})])
            width = max([width, *map(_column_number, {letters for letters, _ in cells})])
            if b"<f" in chunk:
                for letters, row in _UNCOMPUTED.findall(chunk):
                    facts.uncomputed.add((int(row) - 1, _column_number(letters) - 1))
            tail = chunk[-_OVERLAP_BYTES:]
    _check_extent(height, width)
    return facts


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _xlsx_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """The part that holds each sheet."""
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    parts = {link.get("Id"): posixpath.join("/xl", link.get("Target", ""))[1:] for link in links}
    return {
        sheet.attrib["name"]: parts[value]
        for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }


class _OdsScan:
    """One pass over an ods file, whose rows and cells may each stand for many."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.sheets: dict[str, SheetFacts] = {}
        self.facts = SheetFacts()
        self.row = self.next_row = self.column = self.width = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        with archive.open("content.xml") as stream:
            parser.ParseFile(stream)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            cell = self.row, self.column
            self.column += _count(attributes, "table:number-columns-repeated")
            if "office:value-type" in attributes:
                self.width = max(self.width, self.column)
                _check_extent(self.next_row, self.width)
            elif "table:formula" in attributes:
                self.facts.uncomputed.add(cell)
            if attributes.get("calcext:value-type") == "error":
                self.facts.errors.add(cell)
            if (n_rows := _count(attributes, "table:number-rows-spanned")) > 1:
                self.facts.merges.append((cell, (self.row + n_rows - 1, cell[1])))
        elif tag == "table:table-row":
            self.row, self.column = self.next_row, 0
            self.next_row += _count(attributes, "table:number-rows-repeated")
        elif tag == "table:table":
            self.facts = self.sheets[attributes.get("table:name", "")] = SheetFacts()
            self.next_row = self.width = 0


def _count(attributes: dict[str, str], name: str) -> int:
    value = attributes.get(name)
    return int(value[:18]) if value and value.isdecimal() else 1
