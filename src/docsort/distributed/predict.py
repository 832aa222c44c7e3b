"""`docsort.predict`: sort a source of any size into a table, here or on a cluster."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from docsort.corpus.output import check_table_output, write_shards
from docsort.corpus.runners import running_on
from docsort.files.documents import Documents
from docsort.files.read import read_batches
from docsort.files.shards import Shard, Shards, read_shards
from docsort.files.values import is_path
from docsort.files.write import FilePath, TableWriter, table_writer, with_results
from docsort.progress import collect_notices, counted, stage
from docsort.tasks.load import load
from docsort.tasks.predict import SortedBatch, announced, count_blank, notice_unsorted, sorter
from docsort.threads import use_threads

_BATCH_SIZE = 10_000  # A batch holds a score for every class, and there may be thousands.


@dataclass
class Sorted:
    """How many documents went to each class or group, and how many to none."""

    counts: Counter[str]
    unsorted: int
    notices: list[str] = field(default_factory=list)

    @property
    def documents(self) -> int:
        return self.counts.total() + self.unsorted

    def to_dict(self) -> dict[str, Any]:
        return {"documents": self.documents, "unsorted": self.unsorted, "counts": dict(self.counts)}


def predict(
    model: Any,
    source: Any,
    output: FilePath,
    *,
    text: str | Sequence[str] | None = None,
    title: str | None = None,
    id: str | None = None,
    header: bool | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    min_confidence: float = 0,
    rules: Any = None,
    explain: bool = False,
    n_jobs: int | None = None,
    scheduler: Any = None,
) -> Sorted:
    """Write `source` to `output` with a model's results added, in memory that does not grow.

    model: a model file, a classifier, or a clustering's `.model`.
    source: a path, a glob or `docsort.read_shards`; without a scheduler, any input of `read`.
    scheduler: a Dask scheduler's address, or a `Client`. `output` is then a folder of parts.
    """
    inputs = source.paths if isinstance(source, Shards) else [source]
    check_table_output(output, list(filter(is_path, [model, rules, *inputs])), scheduler)
    with use_threads(n_jobs), collect_notices() as notices:
        sort = sorter(load(model) if is_path(model) else model, min_confidence, rules, explain)
        if scheduler is None and not isinstance(source, Shards):
            with table_writer(output) as writer:
                batches = read_batches(
                    source,
                    text,
                    title,
                    id,
                    batch_size=_BATCH_SIZE,
                    header=header,
                    sheet=sheet,
                    encoding=encoding,
                )
                results = [_write_sorted(sort, writer, announced(batches))]
        else:
            shards = read_shards(
                source, text, title, id, header=header, sheet=sheet, encoding=encoding
            )
            with running_on(scheduler, shards) as runner:
                stage(f"Sorting {counted(len(shards), 'shard')}")
                results = write_shards(runner, partial(_sort_shard, sort), output, shards)
        counts: Counter[str] = sum((names for names, _ in results), Counter())
        unsorted = counts.pop("", 0)
        notice_unsorted(sum(n_blank for _, n_blank in results), unsorted, min_confidence)
    return Sorted(counts, unsorted, notices)


def _sort_shard(
    sort: Callable[[Documents], SortedBatch], writer: TableWriter, shard: Shard
) -> tuple[Counter[str], int]:
    tables = (part for table in shard.tables() for part in table.iter_slices(_BATCH_SIZE))
    return _write_sorted(sort, writer, map(shard.documents, tables))


def _write_sorted(
    sort: Callable[[Documents], SortedBatch], writer: TableWriter, batches: Iterable[Documents]
) -> tuple[Counter[str], int]:
    """Returns the count of each result, and of blank documents."""
    counts: Counter[str] = Counter()
    n_blank = 0
    for documents, columns, names in map(sort, batches):
        writer.write(with_results(documents.table, **columns))
        counts.update(names)
        n_blank += count_blank(documents)
    return counts, n_blank
