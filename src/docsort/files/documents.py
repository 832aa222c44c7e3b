"""The documents that every task takes, whatever they were read from."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Number
from typing import TYPE_CHECKING, Any

from docsort.errors import DocsortError

if TYPE_CHECKING:
    import polars as pl


class Documents(Sequence[str]):
    """A sequence of texts, with what else is known about each.

    texts: the title and text columns joined by line breaks; "" where all are missing.
    titles, ids, labels: one string a document ("" where missing), or None without such a column.
    label_sets: each document's labels, when the label column holds lists. `labels` then has them
        joined by "|".
    source: the name of the file or folder, for messages; "" for data passed in Python.
    """

    def __init__(
        self,
        texts: list[str],
        titles: list[str] | None = None,
        ids: list[str] | None = None,
        labels: list[str] | None = None,
        *,
        label_sets: list[list[str]] | None = None,
        table: "pl.DataFrame | None" = None,
        source: str = "",
    ) -> None:
        self.texts = texts
        self.titles = titles
        self.ids = ids
        self.labels = labels
        self.label_sets = label_sets
        self.source = source
        self._table = table

    @property
    def table(self) -> "pl.DataFrame":
        """Every row and column of the input."""
        if self._table is None:
            from docsort.files.cells import table_of

            known = {"id": self.ids, "title": self.titles, "text": self.texts, "label": self.labels}
            self._table = table_of({name: got for name, got in known.items() if got is not None})
        return self._table

    def column(self, name: str) -> list[str]:
        """A column as text, found regardless of case and stray spaces; "" where missing."""
        from docsort.files.columns import column_text

        return column_text(self.table, name, self.source)

    def take(self, rows: Iterable[int]) -> "Documents":
        """The documents at these positions."""
        chosen = [int(row) for row in rows]

        def pick(values: list[Any] | None) -> Any:
            return None if values is None else [values[row] for row in chosen]

        return Documents(
            *map(pick, (self.texts, self.titles, self.ids, self.labels)),
            label_sets=pick(self.label_sets),
            table=None if self._table is None else self._table.gather(chosen),
            source=self.source,
        )

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, position: Any) -> Any:
        return self.texts[position]

    def __iter__(self) -> Iterator[str]:
        return iter(self.texts)

    def __repr__(self) -> str:
        return f"<Documents: {len(self):,}{' from ' + self.source if self.source else ''}>"


def as_documents(source: Any) -> Documents:
    """Documents from a path, a table, a column or any sequence of texts."""
    if isinstance(source, Documents):
        return source
    if isinstance(source, Iterator):
        source = list(source)
    if isinstance(source, str | os.PathLike) or is_table(source):
        from docsort.files.read import read

        return read(source)
    return Documents(as_texts(source))


def as_texts(source: Any) -> list[str]:
    """A list of strings, with "" for each missing value. A list of strings is not copied."""
    if isinstance(source, Documents):
        return source.texts
    if isinstance(source, str | bytes):
        raise DocsortError(
            "Expected several texts, not one string. "
            "Put a single text in a list, or open a file with docsort.read(path)."
        )
    if isinstance(source, Iterator):
        source = list(source)
    if isinstance(source, os.PathLike) or is_table(source):
        return as_documents(source).texts
    if not isinstance(source, Iterable) or getattr(source, "ndim", 1) != 1:
        raise DocsortError(f"Expected a list or one column of texts, not {type(source).__name__}.")
    values = source if isinstance(source, list) else list(source)
    if set(map(type, values)) <= {str}:
        return values
    return [_as_text(value, position) for position, value in enumerate(values)]


def is_table(source: Any) -> bool:
    """Whether this is a data frame, a mapping of columns or a list of records."""
    if isinstance(source, list | tuple):
        return bool(source) and isinstance(source[0], Mapping)
    return isinstance(source, Mapping) or hasattr(type(source), "columns")


def is_missing(value: Any) -> bool:
    """None, NaN, or one of pandas' markers, recognised without importing pandas."""
    if isinstance(value, Number):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _as_text(value: Any, position: int) -> str:
    if is_missing(value):
        return ""
    if isinstance(value, str | Number):
        return str(value)
    raise DocsortError(f"Item {position} is of type {type(value).__name__}, not text.")
