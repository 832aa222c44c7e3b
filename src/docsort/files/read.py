"""Documents in, from a file, a folder, standard input or Python data."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from docsort.errors import DocsortError, check_count
from docsort.files.cells import aligned, table_of, table_of_records
from docsort.files.columns import Columns, choose_columns
from docsort.files.documents import Documents, as_texts, is_table
from docsort.files.settings import ReadSettings
from docsort.files.sizes import is_path, paths_of, size_of
from docsort.files.sources import name_of, tables_in
from docsort.memory import check_memory

_BYTES_PER_BYTE = 3  # The table, the texts as Python strings, and a copy on the way.


def read(
    source: Any,
    text: str | Sequence[str] | None = None,
    title: str | None = None,
    id: str | None = None,
    label: str | None = None,
    *,
    header: bool | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> Documents:
    """Read documents from a path, a glob, "-" (standard input), a data frame, a column or a list.

    text: the column or columns to read. Left out, the evident one is taken, with its title.
    title: a column of titles, which also count as text.
    id: a column of identifiers. Left out, a column called `id` is taken.
    label: a column of known classes. It is never guessed, but subfolders are a folder's labels.
    """
    if isinstance(source, Documents) and not (text or title or id or label):
        return source
    if is_path(source):
        check_memory(
            _BYTES_PER_BYTE * size_of(source),
            f"Reading {source} whole",
            "Cluster, train and predict can stream it instead: see docs/scale.md.",
        )
    reader = Reader(source, text, title, id, label, ReadSettings((), header, sheet, encoding))
    table = joined(reader.tables)
    return reader.choose(table).documents(table, reader.name)


def read_batches(
    source: Any,
    text: str | Sequence[str] | None = None,
    title: str | None = None,
    id: str | None = None,
    label: str | None = None,
    batch_size: int = 10_000,
    *,
    header: bool | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> Iterator[Documents]:
    """`read`, a batch at a time. Memory stays flat, except for xlsx and plain JSON files."""
    check_count("batch_size", batch_size)
    reader = Reader(source, text, title, id, label, ReadSettings((), header, sheet, encoding))
    # Chosen on the first block, not the first batch, so that `batch_size` cannot sway it.
    first = next(reader.tables)
    columns = reader.choose(first)
    waiting = first.clear()
    for table in chain([first], reader.tables):
        waiting = joined([waiting, table])
        while waiting.height >= batch_size:
            yield columns.documents(waiting.head(batch_size), reader.name)
            waiting = waiting.slice(batch_size)
    if waiting.height:
        yield columns.documents(waiting, reader.name)


def read_table(
    source: Any,
    wanted: Collection[str] = (),
    *,
    header: bool | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> pl.DataFrame:
    """Every row and column, with or without text. `wanted` column names help find the header."""
    return joined(
        Reader(
            source, list(wanted), None, None, None, ReadSettings((), header, sheet, encoding)
        ).tables
    )


class Reader:
    """A source's blocks of rows (at least one, none empty), and the columns asked of it."""

    def __init__(
        self,
        source: Any,
        text: str | Sequence[str] | None,
        title: str | None,
        id: str | None,
        label: str | None,
        settings: ReadSettings,
    ) -> None:
        self.text = [str(text)] if isinstance(text, str | int) else list(text or ())
        self.title, self.id, self.label = title, id, label
        self.name = source.source if isinstance(source, Documents) else ""
        self.of_files = False
        self.wanted = [name for name in (*self.text, title, id, label) if name is not None]
        self.settings = replace(settings, wanted=tuple(self.wanted))
        if is_path(source):
            first, *others = paths_of(source)
            self.name = name_of(Path(source) if others else first)
            tables, self.of_files = tables_in(first, self.wanted)
            tables = chain(tables, (t for path in others for t in tables_in(path, self.wanted)[0]))
        else:
            tables = iter([_table_in_memory(source)])
        self.tables = self._filled(tables)

    def choose(self, table: pl.DataFrame) -> Columns:
        text, title, id, label = self.text, self.title, self.id, self.label
        if self.of_files:
            title = title or (None if text else "title")
            text, id = text or ["text"], id or "id"
            label = label or ("label" if "label" in table.columns else None)
        return choose_columns(table, self.name, text, title, id, label)

    def _filled(self, tables: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        found = False
        for table in tables:
            if table.height:
                found = True
                yield table
        if not found:
            raise DocsortError(f"There are no rows in {self.name or 'the input'}.")


def joined(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(aligned([table.lazy() for table in tables])).collect()


def _table_in_memory(source: Any) -> pl.DataFrame:
    if isinstance(source, Documents):
        return source.table
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return source.lazy().collect()
    if isinstance(source, Iterator):
        source = list(source)
    if not is_table(source):
        return table_of({getattr(source, "name", None) or "text": as_texts(source)})
    if isinstance(source, list | tuple):
        if not all(isinstance(record, Mapping) for record in source):
            raise DocsortError("The list mixes records with other values.")
        return table_of_records(source)
    if not hasattr(source, "items"):
        return pl.DataFrame(source)  # Arrow and whatever else Polars knows
    # Column by column: `from_pandas` needs pyarrow, and fails on mixed values.
    columns = {}
    for name, values in source.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise DocsortError(f"Expected a column of values for {name!r}, not a single value.")
        if str(name) in columns:
            raise DocsortError(f"Two columns are called {name!r}.")
        columns[str(name)] = values.tolist() if hasattr(values, "tolist") else list(values)
    return table_of(columns)
