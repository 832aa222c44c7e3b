"""A part of a corpus: a shard on disk, documents in memory, or either with its texts rewritten."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from docsort.files.documents import Documents

if TYPE_CHECKING:
    import polars as pl


class Part(Protocol):
    @property
    def size(self) -> float:
        """The bytes to be read from disk."""

    def batches(self, chosen: np.ndarray | None = None) -> Iterator[Documents]:
        """The documents in batches, none empty; with the mask `chosen`, only those."""

    def tables(self, n_rows: int | None = None) -> Iterator["pl.DataFrame"]:
        """The rows with all their columns. `n_rows` is how many an earlier reading found."""


@dataclass(frozen=True, eq=False)
class HeldPart:
    held: Documents
    size: float = 0

    def batches(self, chosen: np.ndarray | None = None) -> Iterator[Documents]:
        batch = self.held
        if chosen is not None and not chosen.all():
            batch = batch.take(np.flatnonzero(chosen))
        if len(batch):
            yield batch

    def tables(self, n_rows: int | None = None) -> Iterator["pl.DataFrame"]:
        yield self.held.table


@dataclass(frozen=True, eq=False)
class RewrittenPart:
    part: Part
    rewrite: Callable[[list[str]], list[str]]

    @property
    def size(self) -> float:
        return self.part.size

    def batches(self, chosen: np.ndarray | None = None) -> Iterator[Documents]:
        return (Documents(self.rewrite(batch.texts)) for batch in self.part.batches(chosen))

    def tables(self, n_rows: int | None = None) -> Iterator["pl.DataFrame"]:
        return self.part.tables(n_rows)
