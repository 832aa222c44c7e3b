"""The text of a Word file, as it reads with every tracked change accepted."""

import re
from collections.abc import Iterator
from typing import IO, Any
from xml.etree.ElementTree import Element, fromstring

from docsort.errors import DocsortError
from docsort.files.streams import checked_archive

_ORDER = ("header", "document", "footnotes", "endnotes", "footer")
_PART = re.compile(rf"word/({'|'.join(_ORDER)})\d*\.xml")
# Deleted and moved text, the copy of a text box for older programs, and a paragraph's tab stops.
_UNSEEN = frozenset({"del", "moveFrom", "Fallback", "pPr", "rt"})
_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "txbxContent": "\n"}


def read_word(file: IO[bytes]) -> dict[str, Any]:
    archive = checked_archive(file)
    parts = sorted(
        (_ORDER.index(found[1]), found[0])
        for found in map(_PART.fullmatch, archive.namelist())
        if found
    )
    if not parts:
        raise DocsortError("It is not a Word file.")
    texts = ("".join(_pieces(fromstring(archive.read(name)))).strip() for _, name in parts)
    # The first, odd and even pages each have a header, and often the same one.
    return {"text": "\n".join(filter(None, dict.fromkeys(texts)))}


def _pieces(parent: Element) -> Iterator[str]:
    for element in parent:
        tag = element.tag.rpartition("}")[2]
        if tag == "t":
            yield element.text or ""
        elif tag == "ddList":
            yield _chosen(element)
        elif tag == "sdt" and element.find("{*}sdtPr/{*}showingPlcHdr") is not None:
            continue  # a form's prompt, where nothing was answered
        elif tag not in _UNSEEN:
            yield _MARKS.get(tag, "")
            yield from _pieces(element)
            if tag == "p":
                yield "\n"


def _chosen(drop_down: Element) -> str:
    """The answer in an older form's list, which is stored as its position."""
    entries, results = (
        [next(iter(child.attrib.values()), "") for child in drop_down.iterfind(f"{{*}}{tag}")]
        for tag in ("listEntry", "result")
    )
    position = int(results[0]) if results else 0
    return entries[position] if position < len(entries) else ""
