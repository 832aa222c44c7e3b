"""A source too large to hold, as shards that any process can read on its own, again and again."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from docsort.errors import DocsortError
from docsort.files.blocks import Block
from docsort.files.cells import joined
from docsort.files.columns import Columns
from docsort.files.documents import Documents
from docsort.files.reader import Reader, asked_for, checked_tables
from docsort.files.settings import ReadSettings
from docsort.files.sizes import Piece, pieces_of, size_of
from docsort.files.sources import blocks_in
from docsort.files.streams import reading
from docsort.files.values import is_path
from docsort.memory import available_memory

LARGE_BYTES = 100e6
_LARGE_SHARE_OF_MEMORY = 1 / 40
SHARD_BYTES = 32e6  # Also a batch's, within a shard that cannot be split.
_FEWEST_SHARDS = 8


@dataclass(frozen=True, eq=False)
class Shard:
    """Consecutive pieces of a source. `header` is an empty table with the first file's columns."""

    pieces: tuple[Piece, ...]
    columns: Columns
    header: pl.DataFrame
    settings: ReadSettings
    source: str

    @property
    def size(self) -> float:
        return sum(piece.size for piece in self.pieces)

    def tables(self, n_rows: int | None = None) -> Iterator[pl.DataFrame]:
        """The rows, about SHARD_BYTES at a time. `n_rows` is how many an earlier reading found."""
        waiting, size, n_read = [], 0.0, 0
        for piece in self.pieces:
            for table in checked_tables(self._read(piece), self.columns):
                waiting.append(table)
                size, n_read = size + table.estimated_size(), n_read + table.height
                if size >= SHARD_BYTES and (n_rows is None or n_read <= n_rows):
                    yield joined([self.header, *waiting])
                    waiting, size = [], 0
        if n_rows not in (None, n_read):
            raise DocsortError(f"{self.source} changed while it was being read. Run this again.")
        if waiting:
            yield joined([self.header, *waiting])

    def batches(self, chosen: np.ndarray | None = None) -> Iterator[Documents]:
        """The documents in batches, none empty; with the mask `chosen`, only those."""
        if chosen is not None and not chosen.any():
            return
        done = 0
        for table in self.tables(None if chosen is None else len(chosen)):
            if chosen is not None:
                table = table.filter(chosen[done : (done := done + table.height)])
            if table.height:
                yield self.documents(table)

    def documents(self, table: pl.DataFrame) -> Documents:
        return Documents.of(table, self.columns, self.source)

    def _read(self, piece: Piece) -> Iterator[Block]:
        if piece.rows is None:
            yield from blocks_in(piece.path, self.settings)
            return
        with reading(piece.path):
            scan = pl.scan_parquet(piece.path, glob=False)
            table = scan.slice(piece.rows.start, len(piece.rows)).collect()
        yield Block(table, file=str(piece.path))


class Shards(Sequence[Shard]):
    """Documents that stay on disk. `docsort.cluster` and `docsort.train` stream them."""

    def __init__(self, shards: list[Shard]) -> None:
        self._shards = shards

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys(piece.path for shard in self for piece in shard.pieces))

    def __len__(self) -> int:
        return len(self._shards)

    def __getitem__(self, position: Any) -> Any:
        return self._shards[position]

    def __repr__(self) -> str:
        return f"<Shards: {len(self):,} of {self[0].source}>"


def read_shards(
    source: str | os.PathLike[str] | Shards,
    text: str | Sequence[str] | None = None,
    title: str | None = None,
    id: str | None = None,
    label: str | None = None,
    *,
    header: bool | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> Shards:
    """`read` for a file, folder or glob that is to be streamed. Only its start is read now."""
    if isinstance(source, Shards):
        return source
    if not is_path(source) or not (pieces := pieces_of(source)):
        raise DocsortError(
            "Streaming and schedulers need a file, a folder or a glob, since the documents are "
            "read more than once. Save them first, for instance as Parquet."
        )
    settings = ReadSettings((), header, sheet, encoding)
    reader = Reader(source, asked_for(text, title, id, label), settings)
    empty, columns, _ = reader.stream()
    shared = columns, empty, reader.settings, reader.name
    return Shards([Shard(group, *shared) for group in _grouped(pieces)])


def is_large(source: Any) -> bool:
    """Whether this is a path with too much text to read whole."""
    if not is_path(source):
        return False
    size = size_of(source)
    return size > LARGE_BYTES or (size > 1e6 and size > available_memory() * _LARGE_SHARE_OF_MEMORY)


def _grouped(pieces: list[Piece]) -> Iterator[tuple[Piece, ...]]:
    """Split large Parquet files and gather small files, into groups of about equal size."""
    target = min(SHARD_BYTES, sum(piece.size for piece in pieces) / _FEWEST_SHARDS)
    group: list[Piece] = []
    size = 0.0
    for whole in pieces:
        for piece in _split(whole, target):
            if group and size + piece.size / 2 > target:
                yield tuple(group)
                group, size = [], 0
            group.append(piece)
            size += piece.size
    yield tuple(group)


def _split(piece: Piece, target: float) -> list[Piece]:
    if not piece.rows:
        return [piece]
    count = min(max(round(piece.size / target), 1), len(piece.rows))
    edges = [len(piece.rows) * number // count for number in range(count + 1)]
    return [Piece(piece.path, piece.size / count, range(*ends)) for ends in pairwise(edges)]
