"""One interface to a collection of documents, whether in memory, in shards or on a Dask cluster."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from docsort.corpus.census import Census, take_census
from docsort.corpus.parts import HeldPart, Part
from docsort.corpus.runners import Runner, running_on
from docsort.errors import DocsortError
from docsort.files.documents import Documents, as_documents

if TYPE_CHECKING:
    import polars as pl

    from docsort.files.shards import Shards

Result = TypeVar("Result")


class Corpus:
    """Documents that can be sampled, walked in batches and asked for a column.

    parts: what a step is run on, one at a time. Documents in memory are one part.
    held: the documents, if they are all in memory.
    """

    def __init__(self, source: "Documents | Shards", scheduler: Any = None) -> None:
        self.held = source if isinstance(source, Documents) else None
        self.parts: Sequence[Part] = [HeldPart(source)] if isinstance(source, Documents) else source
        self.paths = [] if isinstance(source, Documents) else source.paths
        self.scheduler = scheduler
        self._runner: Runner | None = None

    @contextmanager
    def running(self) -> Iterator[Runner]:
        """Where steps run. Nested blocks share one connection to the scheduler."""
        if self._runner is not None:
            yield self._runner
            return
        with running_on(self.scheduler, self.parts) as self._runner:
            try:
                yield self._runner
            finally:
                self._runner = None

    @cached_property
    def census(self) -> Census:
        """A hash, a length and a label for each document. It takes one pass."""
        with self.running() as runner:
            return take_census(runner, self.parts)

    def __len__(self) -> int:
        return len(self.census if self.held is None else self.held)

    def fetch(self, positions: np.ndarray) -> Documents:
        """The documents at sorted, distinct positions."""
        if self.held is not None:
            return self.held if len(positions) == len(self) else self.held.take(positions)
        with self.running() as runner:
            return self.census.fetch(runner, positions)

    def map(self, step: Callable[[Documents], Result]) -> list[Result]:
        """`step` of each batch, in order. It runs where the batch is read."""
        with self.running() as runner:
            return list(chain.from_iterable(runner.map(partial(_each_batch, step), self.parts)))

    def table(self, *names: str) -> "pl.DataFrame":
        """Whole columns, found regardless of case and stray spaces. With no names, all of them."""
        from docsort.files.cells import joined

        with self.running() as runner:
            tables = runner.map(partial(_select, names), self.parts)
        return joined(chain.from_iterable(tables))

    def write(self, path: str | os.PathLike[str], results: "pl.DataFrame") -> None:
        """Write the input again, with a row of `results` beside each document."""
        from docsort.corpus.output import check_table_output, write_shards
        from docsort.files.write import write_table

        check_table_output(path, self.paths, self.scheduler)
        if self.held is not None:
            write_table(beside(self.held.table, results), path)
            return
        starts = self.census.starts.tolist()
        by_part = [results[start:end] for start, end in pairwise(starts)]
        with self.running() as runner:
            write_shards(runner, _write_beside, path, self.parts, by_part)


def open_corpus(
    source: Any, scheduler: Any = None, obstacle: str | None = None, **columns: Any
) -> Corpus:
    """Shards and schedulers always stream. A large path does unless there is an `obstacle`.

    obstacle: what, among the things asked for, needs every document in memory.
    columns: the other arguments of `read`.
    """
    columns = {name: value for name, value in columns.items() if value is not None}
    if isinstance(source, Corpus):
        return source
    if scheduler is None and not columns and isinstance(source, Documents | list):
        return Corpus(as_documents(source))  # Without importing Polars.
    from docsort.files.read import read
    from docsort.files.shards import Shards, is_large, read_shards

    if scheduler is None and not isinstance(source, Shards):
        if obstacle or not is_large(source):
            return Corpus(read(source, **columns) if columns else as_documents(source))
    elif obstacle:
        raise DocsortError(
            f"{obstacle} needs every document in one machine's memory, so it cannot run on shards "
            "or with a scheduler."
        )
    return Corpus(read_shards(source, **columns), scheduler)


def beside(table: "pl.DataFrame", results: "pl.DataFrame") -> "pl.DataFrame":
    from docsort.files.write import with_results

    return with_results(table, **{column.name: column for column in results})


def _each_batch(step: Callable[[Documents], Result], part: Part) -> list[Result]:
    return list(map(step, part.batches()))


def _select(names: tuple[str, ...], part: Part) -> list["pl.DataFrame"]:
    from docsort.files.columns import find_column

    return [
        table.select(find_column(table, name, "the input") for name in names) if names else table
        for table in part.tables()
    ]


def _write_beside(writer: Any, part: Part, results: "pl.DataFrame") -> None:
    done = 0
    for table in part.tables(results.height):
        writer.write(beside(table, results[done : (done := done + table.height)]))
