"""Any path as a stream of blocks: the choice of reader, by a file's name and its first bytes.

Formats that need a slow import are imported when they are met.
"""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from docsort.errors import DocsortError
from docsort.files.blocks import Block
from docsort.files.decoding import as_utf8, lines_of
from docsort.files.folders import (
    DOCUMENT_READERS,
    TABLE_SUFFIXES,
    is_about_the_data,
    is_mbox,
    list_folder,
    read_documents,
)
from docsort.files.formats.archive import unpacked
from docsort.files.formats.bibtex import is_bibtex, read_bibtex
from docsort.files.formats.delimited import read_delimited
from docsort.files.formats.dialect import SAMPLE_BYTES, find_layout
from docsort.files.formats.json_records import read_json
from docsort.files.formats.lines import is_fasttext, read_fasttext, read_lines
from docsort.files.formats.parquet import read_parquet
from docsort.files.formats.references import read_tagged, tagged_format
from docsort.files.formats.unsupported import refuse_unsupported
from docsort.files.settings import ReadSettings
from docsort.files.streams import head, opened, reading, suffix_of
from docsort.progress import counted, notice

_OPENING_BYTES = 8192
_DELIMITED = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".xls": "\t"}  # many an .xls is really text
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON = re.compile(r'\s*(\{\s*"|\[\s*[{"])')
_WORKBOOK_PARTS = ("xl/workbook.xml", "content.xml")
_EXPECTED = {
    ".ris": "RIS", ".nbib": "in PubMed's format", ".ciw": "a Web of Science export",
    ".mbox": "an mbox", ".zip": "a zip archive", ".xlsx": "an xlsx workbook",
    ".xlsm": "an xlsx workbook", ".ods": "an ods workbook",
}  # fmt: skip


def blocks_in(path: Path, settings: ReadSettings, name: str | None = None) -> Iterator[Block]:
    """The rows of a file or a folder. `name` is what messages call it, if not its path."""
    if path.is_dir():
        yield from _read_folder(path, settings, is_archive=False)
    elif path.is_file() and suffix_of(path) in DOCUMENT_READERS.keys() - {"", ".txt"}:
        yield from read_documents(path.parent, [path], settings.encoding)
    else:
        name = name or str(path)
        with reading(name), opened(path) as file:
            for block in _read_bytes(file, suffix_of(path), settings):
                yield block._replace(file=f"{name}/{block.file}" if block.file else name)


def _read_folder(folder: Path, settings: ReadSettings, *, is_archive: bool) -> Iterator[Block]:
    def shown(path: Path) -> str:
        return str(path.relative_to(folder) if is_archive else path)

    files, skipped, are_tables = list_folder(folder)
    proper = [file for file in files or skipped if not is_about_the_data(file)]
    if is_archive and len(proper) == 1 and suffix_of(proper[0]) != ".zip":
        # An archive of one file is that file, as with gzip.
        skipped = [file for file in files + skipped if file not in proper]
        files, are_tables = proper, True
    if not files:
        kinds = ", ".join(filter(None, (*DOCUMENT_READERS, *TABLE_SUFFIXES)))
        place = "It" if is_archive else f"The folder {folder}"
        raise DocsortError(f"{place} holds no file of a type that is read: {kinds}.")
    if skipped:
        count = counted(len(skipped), "file")
        notice(f"Skipped {count} of other types, such as {shown(skipped[0])}.")
    if not are_tables:
        yield from read_documents(folder, files, settings.encoding)
        return
    for file in files:
        if is_archive:
            with reading(shown(file)), opened(file) as content:
                if _is_plain_zip(content):
                    raise DocsortError("An archive inside an archive is not read. Unpack it first.")
        yield from blocks_in(file, settings, shown(file))


def _is_plain_zip(file: IO[bytes]) -> bool:
    if head(file, 4) not in (b"PK\x03\x04", b"PK\x05\x06"):
        return False
    return {*_WORKBOOK_PARTS, "[Content_Types].xml"}.isdisjoint(zipfile.ZipFile(file).namelist())


def _read_bytes(file: IO[bytes], suffix: str, settings: ReadSettings) -> Iterator[Block]:
    start = head(file, _OPENING_BYTES)
    refuse_unsupported(suffix, start)
    if _is_plain_zip(file):
        with unpacked(file) as folder:
            yield from _read_folder(folder, settings, is_archive=True)
        return
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from docsort.files.formats.workbook import read_workbook

        yield read_workbook(file, settings)
        return
    if settings.sheet is not None:
        notice("--sheet has no effect on a file that is not a workbook.")
    if suffix == ".parquet" or (start.startswith(b"PAR1") and suffix not in TABLE_SUFFIXES):
        yield from map(Block, read_parquet(file, whole=settings.whole))
    elif start.startswith(b"%PDF-"):
        raise DocsortError("It is a PDF. Save it as a file whose name ends in .pdf.")
    elif is_mbox(start):
        from docsort.files.formats.mail import read_mbox

        yield from read_mbox(file, settings.encoding)
    else:
        with as_utf8(file, settings.encoding) as utf8:
            yield from _read_text(utf8, suffix, settings)


def _read_text(file: IO[bytes], suffix: str, settings: ReadSettings) -> Iterator[Block]:
    sample = head(file, SAMPLE_BYTES)
    refuse_unsupported("", sample[:_OPENING_BYTES])  # now that its encoding hides nothing
    start = sample[:_OPENING_BYTES].decode("utf-8", "ignore")
    if suffix in _DELIMITED:
        layout = find_layout(sample, settings, _DELIMITED[suffix])
        return read_delimited(file, layout) if layout else map(Block, read_lines(lines_of(file)))
    if suffix in _JSON_SUFFIXES or _JSON.match(start):
        return map(Block, read_json(lines_of(file)))
    if kind := tagged_format(start):
        return read_tagged(lines_of(file), kind)
    if suffix == ".bib" or is_bibtex(start):
        return read_bibtex(lines_of(file))
    if suffix in _EXPECTED and start.strip():
        raise DocsortError(f"It is not {_EXPECTED[suffix]}. If it is CSV, end its name in .csv.")
    if is_fasttext(start):
        return read_fasttext(lines_of(file))
    layout = find_layout(sample, settings)
    if layout and layout.is_table(is_txt=suffix == ".txt"):
        notice("Reading it as a table.")
        return read_delimited(file, layout)
    if suffix != ".txt":
        notice("Reading one document a line.")
    return map(Block, read_lines(lines_of(file)))
