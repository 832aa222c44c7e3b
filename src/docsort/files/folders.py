"""A folder of tables, or a folder with one document a file, whose subfolders are labels."""

import os
import re
import zlib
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
_PLAIN_SUFFIXES = ("", ".txt")
_ENVELOPE = re.compile(rb"^From [^\n]{0,200}\d\d:\d\d[^\n]{0,100}\n[!-9;-~]+:", re.MULTILINE)
_OPENING_BYTES = 2000
_MAILBOX_BYTES = 2**25  # Mail servers take no larger message, so a second one starts by then.
_APPLE_INDEX = "table_of_contents"
_MAILDIR_NAME = re.compile(r"\d{9,}[._].+\.")  # The time of delivery, a unique part and a host.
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
    documents = [file for file in files if _reader_of(file)]
    tables = [file for file in files if suffix_of(file) in TABLE_SUFFIXES]
    # A README beside a table is no corpus, and nor is an index beside documents.
    proper = [file for file in documents if not is_about_the_data(file)]
    if proper and all(map(_holds_references, proper)):
        tables, proper = sorted(tables + proper, key=lambda path: path.parts), []
    elif mailboxes := _mailboxes(proper):
        tables = sorted(tables + mailboxes, key=lambda path: path.parts)
        proper = [file for file in proper if suffix_of(file) not in _PLAIN_SUFFIXES]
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
        return tagged_format(file.read(_OPENING_BYTES).decode("utf-8-sig", "ignore")) is not None


def _mailboxes(documents: list[Path]) -> list[Path]:
    """The plain files, if all are mboxes: Thunderbird, Apple Mail and Mailman name them so."""
    found, has_several = [], False
    for path in documents:
        if suffix_of(path) not in _PLAIN_SUFFIXES or path.name == _APPLE_INDEX:
            continue
        if not path.is_file() or not os.access(path, os.R_OK):
            return []
        try:
            with opened(path.absolute()) as file:
                start = file.read(_OPENING_BYTES)
                if is_mbox(start) and not has_several:
                    start += file.read(_MAILBOX_BYTES)
        except (DocsortError, OSError, EOFError, zlib.error):  # reading it will name the damage
            return []
        if start:
            if not is_mbox(start):
                return []
            found.append(path)
            # One message a file is a folder of documents, whose subfolders are labels.
            has_several = has_several or len(_ENVELOPE.findall(start)) > 1 or path.name == "mbox"
    return found if has_several else []


def is_mbox(start: bytes) -> bool:
    return bool(_ENVELOPE.match(start.removeprefix(b"\xef\xbb\xbf")))


def _reader_of(path: Path) -> Callable[[IO[bytes], str | None], dict[str, Any]] | None:
    return _read_mail if _is_in_maildir(path) else DOCUMENT_READERS.get(suffix_of(path))


def _is_in_maildir(path: Path) -> bool:
    return bool(_MAILDIR_NAME.match(path.name)) and path.absolute().parent.name in ("cur", "new")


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
    labelled = any(_label_of(path, folder) for path in files)
    columns = Columns(("text",), "title", "id", "label" if labelled else None)
    for table in tables_of_records(_records(folder, files, labelled, encoding), "text"):
        yield Block(table, columns, str(folder))


def _label_of(path: Path, folder: Path) -> str | None:
    """The topmost subfolder. A Maildir's `cur` and `new` tell only what has been read."""
    depth = len(folder.parts)
    return path.parts[depth] if len(path.parts) > depth + 1 + _is_in_maildir(path) else None


def _records(
    folder: Path, files: Sequence[Path], labelled: bool, encoding: str | None
) -> Iterator[dict[str, Any]]:
    failures, textless = [], []
    for path in files:
        relative = path.relative_to(folder)
        record: dict[str, Any] = {"id": relative.as_posix(), "title": "", "text": ""}
        if labelled:
            record["label"] = _label_of(path, folder)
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
        return (_reader_of(path) or _read_plain)(file, encoding)
