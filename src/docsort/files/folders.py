"""A folder of tables, or a folder with one document a file, whose subfolders are labels."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from docsort.errors import DocsortError
from docsort.files.blocks import Block, tables_of_records
from docsort.files.columns import Columns
from docsort.files.decoding import decode
from docsort.files.formats.html import read_html
from docsort.files.formats.pdf import read_pdf
from docsort.files.formats.references import tagged_format
from docsort.files.streams import opened, suffix_of
from docsort.progress import counted, notice

TABLE_SUFFIXES = (
    ".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".json", ".jsonl", ".ndjson",
    ".parquet", ".ris", ".nbib", ".ciw", ".bib", ".mbox",
)  # fmt: skip
_HIDDEN = (".", "~$", "__MACOSX", "_SUCCESS")
_ABOUT_THE_DATA = re.compile(
    r"(read.?me|licen[cs]e|copying|notice|citation|changelog|changes|authors)\b", re.IGNORECASE
)


def _read_plain(file: IO[bytes], encoding: str | None) -> dict[str, Any]:
    return {"text": decode(file.read(), encoding)}


def _read_mail(file: IO[bytes], encoding: str | None) -> dict[str, Any]:
    from docsort.files.formats.mail import read_message

    return read_message(file, encoding)


def _read_word(file: IO[bytes], encoding: str | None) -> dict[str, Any]:
    from docsort.files.formats.word import read_word

    return read_word(file)


# Each takes a file and the encoding that the user gave, and returns the document's fields.
DOCUMENT_READERS: dict[str, Callable[[IO[bytes], str | None], dict[str, Any]]] = {
    "": _read_plain,
    ".txt": _read_plain,
    ".md": _read_plain,
    ".html": read_html,
    ".htm": read_html,
    ".eml": _read_mail,
    ".pdf": read_pdf,
    ".docx": _read_word,
}


class Listing(NamedTuple):
    """The files to read, the other files, and whether each of the first holds many documents."""

    files: list[Path]
    skipped: list[Path]
    are_tables: bool


def list_folder(folder: Path) -> Listing:
    """The folder's documents or its tables, whichever are more."""
    files = _list_files(folder)
    documents = [file for file in files if suffix_of(file) in DOCUMENT_READERS]
    tables = [file for file in files if suffix_of(file) in TABLE_SUFFIXES]
    # A README beside a table is no corpus, and nor is an index beside documents.
    proper = [file for file in documents if not is_about_the_data(file)]
    if proper and all(map(_holds_references, proper)):
        tables, proper = sorted(tables + proper, key=lambda path: path.parts), []
    are_tables = len(tables) >= max(len(proper), 1)
    chosen = tables if are_tables else documents
    kept = set(chosen)
    return Listing(chosen, [file for file in files if file not in kept], are_tables)


def is_hidden(name: str) -> bool:
    return name.startswith(_HIDDEN)


def is_about_the_data(file: Path) -> bool:
    return bool(_ABOUT_THE_DATA.match(file.name))


def _holds_references(path: Path) -> bool:
    """Web of Science and PubMed export their references as .txt files, a few hundred in each."""
    if path.suffix.lower() != ".txt" or not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return tagged_format(file.read(2000).decode("utf-8-sig", "ignore")) is not None


def _list_files(folder: Path) -> list[Path]:
    """Every file below the folder, sorted, but for hidden ones, lock files and markers."""

    def refuse(error: OSError) -> None:
        raise DocsortError(f"Cannot open {error.filename}: {error.strerror}.")

    found, seen = [], set()
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:  # a link back up the tree
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not is_hidden(name))
        found += [Path(parent, name) for name in files if not is_hidden(name)]
    return sorted(found, key=lambda path: path.parts)


def read_documents(folder: Path, files: Sequence[Path], encoding: str | None) -> Iterator[Block]:
    """Columns id (the path), title, text and, with subfolders, label (the topmost one)."""
    labelled = any(path.parent != folder for path in files)
    columns = Columns(("text",), "title", "id", "label" if labelled else None)
    for table in tables_of_records(_records(folder, files, labelled, encoding), "text"):
        yield Block(table, columns, str(folder))


def _records(
    folder: Path, files: Sequence[Path], labelled: bool, encoding: str | None
) -> Iterator[dict[str, Any]]:
    failures, textless = [], []
    for path in files:
        relative = path.relative_to(folder)
        record: dict[str, Any] = {"id": relative.as_posix(), "title": "", "text": ""}
        if labelled:
            record["label"] = relative.parts[0] if len(relative.parts) > 1 else None
        try:
            record |= _fields(path, encoding)
            if not record["text"].strip() and suffix_of(path) == ".pdf":
                textless.append(relative)
        except Exception as error:  # a damaged file fails in ways that its parser does not list
            if isinstance(error.__cause__, ImportError):
                raise
            failures.append(f"{relative}: {str(error).rstrip('.') or type(error).__name__}")
        if len(failures) == len(files):
            raise DocsortError(f"No document could be read ({failures[0]}).")
        yield record
    if failures:
        notice(
            f"Could not read {counted(len(failures), 'file')}, kept with no text "
            f"({'; '.join(failures[:3])})."
        )
    if textless:
        notice(f"Found no text in {counted(len(textless), 'PDF')}, such as {textless[0]}. A scan?")


def _fields(path: Path, encoding: str | None) -> dict[str, Any]:
    if not path.is_file():
        raise DocsortError("It is not a regular file.")
    with opened(path.absolute()) as file:
        return DOCUMENT_READERS[suffix_of(path)](file, encoding)
