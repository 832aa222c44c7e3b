"""What the reader of every format hands on: rows, a block at a time."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import polars as pl

from docsort.files.cells import table_of_records
from docsort.files.columns import Columns

BLOCK_BYTES = 2**22
_RECORD_BYTES = 200  # what a record costs beside its text


class Block(NamedTuple):
    """Some rows, the parts that their format gives to their columns, and the file they are from."""

    table: pl.DataFrame
    columns: Columns = Columns()
    file: str = ""


def tables_of_records(records: Iterable[dict[str, Any]], text: str) -> Iterator[pl.DataFrame]:
    """Gather records into tables of about a block each, going by the length of the field `text`."""
    waiting, size = [], 0
    for record in records:
        waiting.append(record)
        size += len(record[text] or "") + _RECORD_BYTES
        if size > BLOCK_BYTES:
            yield table_of_records(waiting)
            waiting, size = [], 0
    if waiting:
        yield table_of_records(waiting)
