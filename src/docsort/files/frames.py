"""Tables that are already in memory: data frames, mappings of columns and lists of records."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from docsort.errors import DocsortError
from docsort.files.cells import table_of, table_of_records


def as_frame(source: Any) -> pl.DataFrame:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return source.lazy().collect()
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
