"""The files behind a path or a glob, and about how many bytes each comes to once read."""

import glob
import os
import re
from pathlib import Path
from typing import NamedTuple

import polars as pl

from docsort.errors import DocsortError
from docsort.files.folders import list_folder
from docsort.files.streams import reading

# Bytes of text for each byte on disk.
_EXPANSION = dict.fromkeys((".gz", ".zip", ".xlsx", ".xlsm", ".ods"), 3.0) | {
    ".pdf": 0.05,
    ".docx": 0.5,
}
_ROWS_WEIGHED = 500


class Piece(NamedTuple):
    """A file or a folder of documents, or some `rows` of a Parquet file, and its size once read."""

    path: Path
    size: float
    rows: range | None = None


def paths_of(source: str | os.PathLike[str]) -> list[Path]:
    """The path itself or, if nothing has that name, the files that match it as a glob."""
    name = os.path.expanduser(source)  # noqa: PTH111
    if name == "-" or os.path.exists(name):  # noqa: PTH110
        return [Path(name)]
    if files := matching_files(name):
        return files
    hint = ""
    if name.count(" ") > 2 and not re.search(r"\.\w+$", name):
        hint = (
            " To pass a text itself, pipe it in and give '-' as the file name."
            " In Python, put it in a list."
        )
    raise DocsortError(f"There is no file or folder {os.fspath(source)[:300]!r}.{hint}")


def matching_files(pattern: str | os.PathLike[str]) -> list[Path]:
    name = os.path.expanduser(pattern)  # noqa: PTH111
    matches = map(Path, glob.glob(name, recursive=True))  # noqa: PTH207
    # The explorer keeps its edits beside the input, where a pattern would find them.
    files = (path for path in matches if path.suffix not in (".edits", ".edits-journal"))
    return sorted(filter(Path.is_file, files), key=lambda path: path.parts)


def pieces_of(source: str | os.PathLike[str], *, weigh: bool = True) -> list[Piece]:
    """A piece for each table, in reading order. Empty for a pipe, which can be read only once.

    Without `weigh`, no Parquet file is opened to see how far its rows expand.
    """
    paths = paths_of(source)
    if paths[0].is_dir():
        files, _, are_tables = list_folder(paths[0])
        if not are_tables:
            size = sum(_size_on_disk(file) for file in files if file.is_file())
            return [Piece(paths[0].absolute(), size)]
        paths = files
    elif str(paths[0]) == "-" or not paths[0].is_file():
        return []
    return [_piece(path.absolute(), weigh) for path in paths]


def size_of(source: str | os.PathLike[str], *, weigh: bool = True) -> float:
    return sum(piece.size for piece in pieces_of(source, weigh=weigh))


def _size_on_disk(path: Path) -> float:
    return path.stat().st_size * _EXPANSION.get(path.suffix.lower(), 1)


def _piece(path: Path, weigh: bool) -> Piece:
    with reading(path):
        if not weigh or path.suffix.lower() != ".parquet":
            return Piece(path, _size_on_disk(path))
        scan = pl.scan_parquet(path, glob=False)
        n_rows, first = scan.select(pl.len()).collect().item(), scan.head(_ROWS_WEIGHED).collect()
        size = first.estimated_size() * n_rows / max(first.height, 1)
        return Piece(path, max(size, _size_on_disk(path)), range(n_rows))
