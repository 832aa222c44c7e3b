"""A folder with one document a file, whose subfolders are labels."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from docsort.errors import DocsortError
from docsort.files.cells import table_of
from docsort.files.extract import EXTRACTORS
from docsort.files.streams import opened, suffix_of
from docsort.progress import counted, notice

TABLE_SUFFIXES = (
    ".csv",
    ".tsv",
    ".tab",
    ".xlsx",
    ".xlsm",
    ".json",
    ".jsonl",
    ".ndjson",
    ".parquet",
)
_HIDDEN = (".", "~$", "__MACOSX", "_SUCCESS")
_BLOCK_CHARACTERS = 2**22


def files_to_read(folder: Path) -> tuple[list[Path], list[Path]]:
    """The folder's documents or its tables, whichever are more, and then the other files."""
    files = _list_files(folder)
    documents = sum(suffix_of(file) in EXTRACTORS for file in files)
    tables = sum(suffix_of(file) in TABLE_SUFFIXES for file in files)
    # A README beside shards is no corpus, and nor is an index beside documents.
    kinds = TABLE_SUFFIXES if tables > documents else EXTRACTORS
    return (
        [file for file in files if suffix_of(file) in kinds],
        [file for file in files if suffix_of(file) not in kinds],
    )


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
        folders[:] = sorted(name for name in folders if not name.startswith(_HIDDEN))
        found += [Path(parent, name) for name in files if not name.startswith(_HIDDEN)]
    return sorted(found, key=lambda path: path.parts)


def read_files(folder: Path, files: Sequence[Path]) -> Iterator[pl.DataFrame]:
    """Columns id (the path), title, text and, with subfolders, label (the topmost one)."""
    labelled = any(path.parent != folder for path in files)
    names = ["id", "title", "text", "label"][: 3 + labelled]
    rows, size, failures, textless = [], 0, [], []
    for number, path in enumerate(files, 1):
        relative = path.relative_to(folder)
        try:
            title, text = _extract(path)
            if not text.strip() and suffix_of(path) == ".pdf":
                textless.append(relative)
        except Exception as error:  # a damaged file fails in ways that its parser does not list
            if isinstance(error.__cause__, ImportError):
                raise
            failures.append(f"{relative}: {str(error).rstrip('.') or type(error).__name__}")
            title = text = ""
        label = relative.parts[0] if len(relative.parts) > 1 else None
        rows.append((relative.as_posix(), title, text, label))
        size += len(text) + 100
        if len(failures) == len(files):
            raise DocsortError(f"No document could be read ({failures[0]}).")
        if size > _BLOCK_CHARACTERS or number == len(files):
            yield table_of(dict(zip(names, zip(*rows, strict=True), strict=False)))
            rows, size = [], 0
    if failures:
        notice(
            f"Could not read {counted(len(failures), 'file')}, kept with no text "
            f"({'; '.join(failures[:3])})."
        )
    if textless:
        notice(f"Found no text in {counted(len(textless), 'PDF')}, such as {textless[0]}. A scan?")


def _extract(path: Path) -> tuple[str, str]:
    if not path.is_file():
        raise DocsortError("It is not a regular file.")
    with opened(path.absolute()) as file:
        return EXTRACTORS[suffix_of(path)](file)
