"""BibTeX, with LaTeX's accents and markup turned into plain text."""

import logging
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, TextIO

from docsort.errors import DocsortError
from docsort.files.blocks import Block, tables_of_records
from docsort.files.columns import Columns
from docsort.files.formats.references import with_year

_COLUMNS = Columns(("abstract",), "title", "id")
_ENTRY = re.compile(r"^\s*@[A-Za-z]+\s*[{(]\s*[^\s,]*\s*,\s*[\w-]+\s*=|^@string\s*\{", re.M | re.I)
_RENAMED = {"id": "id_field", "journaltitle": "journal"}
_VERBATIM = frozenset({"url", "doi", "file", "eprint"})
# A command with its arguments. Exports leave % and $ bare, so only these are taken for LaTeX.
_COMMAND = re.compile(
    r"""\\(?:[`'^"~=.]\s?(?:\\[ij]\b|\w)|[uvHckr]\ \w|[A-Za-z]+\ ?|.)(?:\{[^{}]{0,200}\}){0,2}"""
)
_BRACES = re.compile(r"[{}]")

for _library in ("bibtexparser", "pylatexenc"):  # what matters of their warnings is raised below
    logging.getLogger(_library).addHandler(logging.NullHandler())


def is_bibtex(start: str) -> bool:
    return bool(_ENTRY.search(start))


def read_bibtex(text: TextIO) -> Iterator[Block]:
    for table in tables_of_records(_records(text.read()), "abstract"):
        yield Block(table, _COLUMNS)


def _records(content: str) -> Iterator[dict[str, Any]]:
    from bibtexparser.model import Entry, ParsingFailedBlock, String
    from bibtexparser.splitter import Splitter

    strings: dict[str, str] = {}
    for block in Splitter(content).split().blocks:
        if isinstance(block, ParsingFailedBlock):
            # A repeated key or field is no reason to lose a reference.
            if block.ignore_error_block is None:
                raise DocsortError(
                    f"The entry on line {(block.start_line or 0) + 1:,} is not valid BibTeX. "
                    "Check its braces and commas. The file may also be cut short."
                )
            block = block.ignore_error_block
        if isinstance(block, String):
            strings[block.key.lower()] = _unwrapped(block.value, strings)
        elif isinstance(block, Entry):
            record = {"id": block.key, "entry_type": block.entry_type, "title": "", "abstract": ""}
            for field in block.fields:
                name, value = field.key.lower(), _unwrapped(field.value, strings)
                name = _RENAMED.get(name, name)
                value = value if name in _VERBATIM else _plain(value)
                record[name] = f"{record[name]}; {value}" if record.get(name) else value
            yield with_year(record)


def _unwrapped(value: str, strings: dict[str, str]) -> str:
    return value[1:-1] if value[:1] in '{"' else strings.get(value.lower(), value)


def _plain(latex: str) -> str:
    if "\\" in latex:
        latex = _COMMAND.sub(lambda command: _command_text(command[0]), latex)
    return " ".join((_BRACES.sub("", latex) if "{" in latex else latex).split())


@lru_cache(maxsize=10_000)
def _command_text(command: str) -> str:
    # Commands that lack the arguments they expect fail in ways that the library does not list.
    try:
        return _converter().latex_to_text(command)
    except Exception:
        return command


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()
