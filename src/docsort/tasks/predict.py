"""`docsort.predict`: sort a source of any size with a saved model, a batch at a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import add
from typing import Any, NamedTuple

from docsort.classification.labels import join_labels
from docsort.corpus.corpus import open_corpus
from docsort.corpus.output import check_table_output, write_shards
from docsort.errors import DocsortError
from docsort.files.documents import Documents
from docsort.files.read import read_batches
from docsort.files.shards import Shard, Shards
from docsort.files.values import is_path
from docsort.files.write import FilePath, TableWriter, table_writer, with_results
from docsort.progress import collect_notices, counted, notice, stage
from docsort.tasks.classifier import Classifier
from docsort.tasks.load import load
from docsort.themes.model import ClusterModel
from docsort.threads import use_threads

REASONS_SHOWN = 5
_DECIMALS = 4
_MANY_UNFAMILIAR = 0.1  # Three times the share that is usual.
_BATCH_SIZE = 10_000  # A batch holds a score for every class, and there may be thousands.

Columns = dict[str, Any]
Sorter = Callable[[Documents], "SortedBatch"]


class SortedBatch(NamedTuple):
    """`names` has each document's class or group as text; "" where it has none."""

    documents: Documents
    columns: Columns
    names: list[str]


@dataclass
class Sorted:
    """How many documents went to each class or group, and how many to none.

    blank: the unsorted documents that have no text.
    unfamiliar: the sorted documents that do not fit the model.
    """

    counts: Counter[str] = field(default_factory=Counter)
    unsorted: int = 0
    notices: list[str] = field(default_factory=list)
    blank: int = 0
    unfamiliar: int = 0

    @property
    def documents(self) -> int:
        return self.counts.total() + self.unsorted

    def to_dict(self) -> dict[str, Any]:
        totals = {name: getattr(self, name) for name in ("documents", "unsorted", "unfamiliar")}
        return totals | {"counts": dict(self.counts)}

    def __add__(self, other: "Sorted") -> "Sorted":
        return Sorted(*map(add, vars(self).values(), vars(other).values()))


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
    reading: dict[str, Any] = {"text": text, "title": title, "id": id}
    reading.update(header=header, sheet=sheet, encoding=encoding)
    with use_threads(n_jobs), collect_notices() as notices:
        sort = _sorter(model, min_confidence, rules, explain)
        if scheduler is None and not isinstance(source, Shards):
            # One pass is enough, which also suits sources that can be read only once.
            with table_writer(output) as writer:
                batches = read_batches(source, batch_size=_BATCH_SIZE, **reading)
                done = _write_sorted(sort, writer, _announced(batches))
        else:
            corpus = open_corpus(source, scheduler, **reading)
            with corpus.running() as runner:
                stage(f"Sorting {counted(len(corpus.parts), 'shard')}")
                step = partial(_sort_shard, sort)
                done = sum(write_shards(runner, step, output, corpus.parts), Sorted())
        _notice_totals(done, min_confidence)
    done.notices = notices
    return done


def sort_batches(
    model: Any,
    batches: Iterable[Documents],
    min_confidence: float = 0,
    *,
    rules: Any = None,
    explain: bool = False,
) -> Iterator[SortedBatch]:
    """`predict` for a caller that does its own reading and writing."""
    done = Sorted()
    for batch in map(_sorter(model, min_confidence, rules, explain), _announced(batches)):
        done += _totals(batch)
        yield batch
    _notice_totals(done, min_confidence)


def _sort_shard(sort: Sorter, writer: TableWriter, shard: Shard) -> Sorted:
    tables = (part for table in shard.tables() for part in table.iter_slices(_BATCH_SIZE))
    return _write_sorted(sort, writer, map(shard.documents, tables))


def _write_sorted(sort: Sorter, writer: TableWriter, batches: Iterable[Documents]) -> Sorted:
    done = Sorted()
    for batch in map(sort, batches):
        writer.write(with_results(batch.documents.table, **batch.columns))
        done += _totals(batch)
    return done


def _announced(batches: Iterable[Documents]) -> Iterator[Documents]:
    """The batches, with progress reported as each is finished with."""
    n_done = 0
    for documents in batches:
        yield documents
        n_done += len(documents)
        stage(f"Sorted {counted(n_done, 'document')}")


def _totals(batch: SortedBatch) -> Sorted:
    counts, pairs = Counter(batch.names), zip(batch.names, batch.columns["fits"], strict=True)
    blank = sum(not text or text.isspace() for text in batch.documents.texts)
    unfamiliar = sum(bool(name) and not fits for name, fits in pairs)
    return Sorted(counts, counts.pop("", 0), [], blank, unfamiliar)


def _notice_totals(done: Sorted, min_confidence: float) -> None:
    if done.blank:
        notice(f"Left {counted(done.blank, 'document')} with no text unsorted.")
    if done.unsorted > done.blank:
        doubt = f", or confidence under {min_confidence:g}" if min_confidence else ""
        notice(
            f"Left {counted(done.unsorted - done.blank, 'document')} unsorted: "
            f"nothing that the model goes by{doubt}."
        )
    if done.unfamiliar > _MANY_UNFAMILIAR * done.documents:
        notice(
            f"The column fits is false for {counted(done.unfamiliar, 'sorted document')}, "
            "unlike those that the model was made from."
        )


def _sorter(model: Any, min_confidence: float, rules: Any, explain: bool) -> Sorter:
    """The function that sorts a batch. It can be sent to another process."""
    model = load(model) if is_path(model) else model
    if isinstance(model, Classifier):
        model = model if rules is None else model.with_rules(rules)
        return partial(_classified, model, min_confidence=min_confidence, explain=explain)
    if not isinstance(model, ClusterModel):
        raise DocsortError(
            "model must be a model file, a classifier or a clustering's .model, "
            f"not a {type(model).__name__}."
        )
    if min_confidence or rules is not None or explain:
        raise DocsortError(
            "This model is a clustering. --min-confidence, --rules and --explain need a "
            "classifier: train one on the cluster_label column."
        )
    return partial(_assigned, model)


def _classified(
    model: Classifier, documents: Documents, min_confidence: float, explain: bool
) -> SortedBatch:
    predicted, confidence = found = model.sort(documents, min_confidence)
    names = [join_labels(entry, model.separator) for entry in predicted]
    columns: Columns = {
        "predicted": [name or None for name in names] if model.multilabel else predicted,
        "confidence": confidence.round(_DECIMALS).tolist(),
        "fits": found.fits.tolist(),
    }
    if explain:
        columns["reasons"] = [_reasons_for(model, text) for text in documents]
    return SortedBatch(documents, columns, names)


def _reasons_for(model: Classifier, text: str) -> str:
    reasons = model.explain(text, n_reasons=4 * REASONS_SHOWN).reasons
    return "; ".join([reason.text for reason in reasons if reason.weight > 0][:REASONS_SHOWN])


def _assigned(model: ClusterModel, documents: Documents) -> SortedBatch:
    columns = model.columns(documents)
    return SortedBatch(documents, columns, columns["cluster_label"].to_list())
