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

_BLOCK_CHARACTERS = 2**22


def list_files(folder: Path) -> list[Path]:
    """Every file below the folder, sorted, but for hidden ones and Office's lock files."""

    def refuse(error: OSError) -> None:
        raise DocsortError(f"Cannot open {error.filename}: {error.strerror}.")

    found, seen = [], set()
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:  # a link back up the tree
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        found += [Path(parent, name) for name in files if not name.startswith((".", "~$"))]
    return sorted(found, key=lambda path: path.parts)


def notice_skipped(files: Sequence[Path], used: Sequence[Path]) -> None:
    if skipped := sorted(set(files) - set(used)):
        notice(f"Skipped {counted(len(skipped), 'file')} of other types, such as {skipped[0]}.")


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
