"""A source's rows, together with the columns that hold its documents."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import polars as pl

from docsort.errors import DocsortError
from docsort.files.blocks import Block
from docsort.files.cells import joined, name_key
from docsort.files.columns import Columns, choose_columns, field_names, listed
from docsort.files.frames import as_frame
from docsort.files.settings import ReadSettings
from docsort.files.sizes import paths_of, size_of
from docsort.files.sources import blocks_in
from docsort.files.values import is_path
from docsort.memory import check_memory
from docsort.progress import notice

_BYTES_PER_BYTE = 3  # The table, the texts as Python strings, and a copy on the way.


def asked_for(
    text: str | Sequence[str] | None, title: str | None, id: str | None, label: str | None
) -> Columns:
    texts = (str(text),) if isinstance(text, str | int) else tuple(text or ())
    return Columns(texts, title, id, label)


class Reader:
    """A path or a table, and the columns that the user asked of it."""

    def __init__(
        self,
        source: Any,
        asked: Columns | None = None,
        settings: ReadSettings | None = None,
        name: str = "",
    ) -> None:
        self.source, self.name = source, name
        self.asked = asked = asked or Columns()
        names = (*asked.text, asked.title, asked.id, asked.label)
        wanted = tuple(str(name) for name in names if name is not None)
        self.settings = replace(settings or ReadSettings(), wanted=wanted)
        self.paths = paths_of(source) if is_path(source) else []
        if self.paths:
            path = Path(source) if len(self.paths) > 1 else self.paths[0]
            self.name = "standard input" if str(path) == "-" else path.absolute().name

    def table(self) -> pl.DataFrame:
        return joined(block.table for block in self._blocks(whole=True))

    def whole(self) -> tuple[pl.DataFrame, Columns, str]:
        """Every row, the columns chosen, and the source's name."""
        if self.paths:
            self._check_fits(_BYTES_PER_BYTE * size_of(self.source, weigh=False))
        blocks = list(self._blocks(whole=True))
        table = joined(block.table for block in blocks)
        if self.paths:  # a compressed file may have grown far more than usual
            self._check_fits((_BYTES_PER_BYTE - 1) * table.estimated_size())
        columns = self._choose(table, blocks[0].columns)
        for _ in checked_tables(blocks, columns):
            pass
        return table, columns, self.name

    def stream(self) -> tuple[pl.DataFrame, Columns, Iterator[pl.DataFrame]]:
        """An empty table like the first block, the columns chosen on that block, and all rows."""
        blocks = self._blocks(whole=False)
        first = next(blocks)
        columns = self._choose(first.table, first.columns)
        return first.table.clear(), columns, checked_tables(chain([first], blocks), columns)

    def _check_fits(self, n_bytes: float) -> None:
        way_out = "Cluster, train and predict can stream it instead: see docs/scale.md."
        check_memory(n_bytes, f"Reading {self.source} whole", way_out)

    def _blocks(self, *, whole: bool) -> Iterator[Block]:
        """At least one block, and none empty."""
        settings = replace(self.settings, whole=whole)
        blocks: Iterable[Block] = (
            (block for path in self.paths for block in blocks_in(path, settings))
            if self.paths
            else [Block(as_frame(self.source))]
        )
        found = False
        for block in blocks:
            if block.table.height:
                found = True
                yield block
        if not found:
            raise DocsortError(f"There are no rows in {self.name or 'the input'}.")

    def _choose(self, table: pl.DataFrame, usual: Columns) -> Columns:
        asked = self.asked
        return choose_columns(
            table,
            self.name,
            asked.text or usual.text,
            asked.title or (None if asked.text else usual.title),
            asked.id or usual.id,
            asked.label or usual.label,
            aliases=asked.aliases or usual.aliases,
        )


def checked_tables(blocks: Iterable[Block], columns: Columns) -> Iterator[pl.DataFrame]:
    """The tables that have rows. A file without the text column would give only blank texts."""
    for file, of_file in groupby(blocks, lambda block: block.file):
        names: dict[str, str] = {}
        for block in of_file:
            if block.table.height:
                names |= {name_key(name): name for name in field_names(block.table)}
                yield block.table
        if names and names.keys().isdisjoint(map(name_key, columns.text)):
            raise DocsortError(
                f"{file} has no column {listed(columns.text)}, as the other files do. Its columns "
                f"are {listed(names.values())}. Rename one, or give both names with --text."
            )
        if names and columns.label and name_key(columns.label) not in names:
            notice(f"{file} has no column {columns.label!r}, so its rows have no label.")
