"""Reference exports in which every line starts with a tag: RIS, PubMed and Web of Science.

The three differ only in their patterns and tags. rispy, the library for two of them, drops a
field's repeats and a last record that has no end tag, so the tests use it as a peer instead.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TextIO

from docsort.errors import DocsortError
from docsort.files.blocks import Block, tables_of_records
from docsort.files.columns import Columns
from docsort.progress import notice

_YEAR = re.compile(r"\b[12][0-9]{3}\b")
_PREAMBLE_LINES = 10  # some databases put their name and the query above the first record


@dataclass(frozen=True)
class TaggedFormat:
    signature: re.Pattern[str]  # the start of a record
    line: re.Pattern[str]  # a line that opens a field; its group is the tag
    first: str
    last: str | None
    names: dict[str, str]  # other tags are their own columns' names
    lists: frozenset[str] = frozenset()  # the tags under which each further line is an item
    stand_ins: dict[str, str] = field(default_factory=dict)  # for a column that a record lacks


def _names(**tags: str) -> dict[str, str]:
    return {tag: name for name, given in tags.items() for tag in given.split()}


_RIS = TaggedFormat(
    re.compile(r"^TY  ?- ?\S.*\n\s*[A-Z][A-Z0-9]  ?-", re.MULTILINE),
    re.compile(r"\ufeff?([A-Z][A-Z0-9])(?:\s\s[-–]|\s[-–](?=\s))"),
    "TY",
    "ER",
    _names(
        type="TY", title="TI T1", abstract="AB N2", authors="AU A1", year="PY", date="DA",
        journal="JF", keywords="KW", doi="DO", url="UR", language="LA", notes="N1",
    ),
    frozenset({"KW", "AU", "A1", "UR"}),
    _names(journal="T2 JO JA", date="Y1"),
)  # fmt: skip
_PUBMED = TaggedFormat(
    re.compile(r"^PMID- ?\d+\s*\n[A-Z ]{4}- ", re.MULTILINE),
    re.compile(r"\ufeff?(?=[A-Z0-9\s]{4}[-–])([A-Z][A-Z0-9]+)\s*[-–]"),
    "PMID",
    None,
    _names(
        id="PMID", type="PT", title="TI", abstract="AB", authors="AU", date="DP", journal="JT",
        keywords="OT", mesh="MH", language="LA",
    ),
)  # fmt: skip
_WEB_OF_SCIENCE = TaggedFormat(
    re.compile(r"^PT [A-Z]\s*\n[A-Z][A-Z0-9] ", re.MULTILINE),
    re.compile(r"\ufeff?([A-Z][A-Z0-9])(?=\s|$)"),
    "PT",
    "ER",
    _names(
        id="UT", type="PT", title="TI", abstract="AB", authors="AU", year="PY", journal="SO",
        keywords="DE", doi="DI", language="LA", references="CR", times_cited="TC",
        keywords_plus="ID",
    ),
    frozenset({"AU", "AF", "BA", "BE", "CR", "C1"}),
)  # fmt: skip


def tagged_format(start: str) -> TaggedFormat | None:
    """The format of a file that starts like this, if it is one of the three."""
    lines = [line for line in start.splitlines() if line.strip()]
    opening = "\n".join(lines[:_PREAMBLE_LINES])
    formats = (_RIS, _PUBMED, _WEB_OF_SCIENCE)
    return next((kind for kind in formats if kind.signature.search(opening)), None)


def read_tagged(text: TextIO, kind: TaggedFormat) -> Iterator[Block]:
    for table in tables_of_records(_records(text, kind), "abstract"):
        yield Block(table, Columns(("abstract",), "title", "id" if "id" in table.columns else None))


def _records(text: TextIO, kind: TaggedFormat) -> Iterator[dict[str, Any]]:
    record: dict[str, list[list[str]]] = {}  # each column's items, and each item's lines
    items: list[list[str]] = []
    tag, opens, names = "", kind.line.match, kind.names
    for number, line in enumerate(text, 1):
        if not (opened := opens(line)):
            if record and (line := line.strip()):
                if tag in kind.lists:
                    items.append([line])
                else:
                    items[-1].append(line)
            continue
        tag = opened[1]
        if record and (tag == kind.first or tag == kind.last):
            yield _finished(record, kind)
            record = {}
        if record or tag == kind.first:
            items = record.setdefault(names.get(tag, tag), [])
            items.append([line[opened.end() :].strip()])
        elif names.get(tag) in ("title", "abstract"):
            raise DocsortError(f"Line {number:,} is in no record: a {kind.first} line is missing.")
    if record:
        if kind.last:
            notice(f"The last reference has no {kind.last} line. The file may be cut short.")
        yield _finished(record, kind)


def with_year(fields: dict[str, Any]) -> dict[str, Any]:
    """Exports write the year as 2019, as 2019/// or only within a date. This makes it 2019."""
    year = fields.get("year") or ""
    if len(year) == 4:
        return fields
    if found := _YEAR.search(f"{year} {fields.get('date') or ''} {fields.get('Y1') or ''}"):
        if year.strip("/ ") not in ("", found[0]):
            if fields.get("date") in (None, "", year):
                fields["date"] = year
            else:
                fields["year_field"] = year
        fields["year"] = found[0]
    return fields


def _finished(record: dict[str, list[list[str]]], kind: TaggedFormat) -> dict[str, Any]:
    for tag, name in kind.stand_ins.items():
        if tag in record and name not in record:
            record[name] = record.pop(tag)
    fields: dict[str, Any] = {"title": None, "abstract": None}
    for name, items in record.items():
        if len(items) == 1:
            fields[name] = " ".join(items[0]) or None
        else:  # two tags often carry the same title or abstract
            distinct = filter(None, dict.fromkeys(map(" ".join, items)))
            fields[name] = ("\n" if name == "abstract" else "; ").join(distinct) or None
    return with_year(fields)
