"""The documents that every task takes, whatever they were read from."""

import os
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from numbers import Number
from typing import TYPE_CHECKING, Any

from docsort.errors import DocsortError
from docsort.files.values import is_missing, is_path, is_table

if TYPE_CHECKING:
    import polars as pl

    from docsort.files.columns import Columns


class Documents(Sequence[str]):
    """A sequence of texts, with what else is known about each.

    texts: the title and text columns joined by line breaks; "" where all are missing.
    titles, ids, labels: one string a document ("" where missing), or None without such a column.
    label_sets: each document's labels, when the label column holds lists. `labels` then has them
        joined by "|".
    source: the name of the file or folder, for messages; "" for data passed in Python.
    aliases: other names that `column` knows, such as the wording of a survey's questions.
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
        aliases: dict[str, str] | None = None,
    ) -> None:
        self.texts = texts
        self.titles = titles
        self.ids = ids
        self.labels = labels
        self.label_sets = label_sets
        self.source = source
        self.aliases = aliases or {}
        self._table = table

    @classmethod
    def of(cls, table: "pl.DataFrame", columns: "Columns", source: str = "") -> "Documents":
        """The documents that these columns of the table hold."""
        labels, label_sets = columns.labels(table, source)
        return cls(
            columns.texts(table, source),
            columns.titles(table, source),
            columns.ids(table, source),
            labels,
            label_sets=label_sets,
            table=table,
            source=source,
            aliases=columns.aliases,
        )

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
        from docsort.files.columns import column_text, resolved

        return column_text(self.table, resolved(name, self.table, self.aliases), self.source)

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
            aliases=self.aliases,
        )

    def without(self, columns: Iterable[str]) -> "Documents":
        """The same documents, with these columns gone from their table."""
        others = copy(self)
        others._table = self.table.drop(columns)
        return others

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
    if is_path(source) or is_table(source):
        from docsort.files.reader import Reader

        return Documents.of(*Reader(source).whole())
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


def _as_text(value: Any, position: int) -> str:
    if is_missing(value):
        return ""
    if isinstance(value, str | Number):
        return str(value)
    raise DocsortError(f"Item {position} is of type {type(value).__name__}, not text.")
