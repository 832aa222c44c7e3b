"""Documents in, from a file, a folder, standard input or Python data."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from docsort.errors import check_count
from docsort.files.cells import joined, table_of
from docsort.files.columns import Columns
from docsort.files.documents import Documents, as_texts
from docsort.files.reader import Reader, asked_for
from docsort.files.settings import ReadSettings
from docsort.files.values import is_path, is_table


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
    label: a column of known classes. Left out, there are labels only where the format itself has
        them: subfolders, fastText's lines, and a label beside each text with no header.
    header: whether a table has a row of column names. Left out, the first rows decide.
    sheet: a workbook's sheet, by its name or its number, counted from 1.
    encoding: the encoding of a text file. Left out, it is detected.
    """
    if isinstance(source, Documents) and not (text or title or id or label):
        return source
    settings = ReadSettings((), header, sheet, encoding)
    return Documents.of(*_reader(source, asked_for(text, title, id, label), settings).whole())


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
    """`read`, a batch at a time. Memory stays flat, except for workbooks, BibTeX and plain JSON."""
    check_count("batch_size", batch_size)
    settings = ReadSettings((), header, sheet, encoding)
    reader = _reader(source, asked_for(text, title, id, label), settings)
    # Chosen on the first block, not the first batch, so that `batch_size` cannot sway it.
    waiting, columns, tables = reader.stream()
    for table in tables:
        waiting = joined([waiting, table])
        while waiting.height >= batch_size:
            yield Documents.of(waiting.head(batch_size), columns, reader.name)
            waiting = waiting.slice(batch_size)
    if waiting.height:
        yield Documents.of(waiting, columns, reader.name)


def read_table(
    source: Any,
    wanted: Collection[str] = (),
    *,
    header: bool | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> pl.DataFrame:
    """Every row and column, with or without text. `wanted` column names help find the header."""
    settings = ReadSettings((), header, sheet, encoding)
    return _reader(source, Columns(tuple(wanted)), settings).table()


def _reader(source: Any, asked: Columns, settings: ReadSettings) -> Reader:
    if isinstance(source, Documents):
        return Reader(source.table, replace(asked, aliases=source.aliases), name=source.source)
    if isinstance(source, Iterator):
        source = list(source)
    if not is_path(source) and not is_table(source):
        source = table_of({getattr(source, "name", None) or "text": as_texts(source)})
    return Reader(source, asked, settings)
