"""A saved model's results as table columns, for input that comes a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from docsort.classification.labels import join_labels
from docsort.errors import DocsortError
from docsort.files.documents import Documents
from docsort.progress import counted, notice, stage
from docsort.tasks.classifier import Classifier

if TYPE_CHECKING:
    from docsort.themes.model import ClusterModel

REASONS_SHOWN = 5
_DECIMALS = 4


class SortedBatch(NamedTuple):
    """`names` has each document's class or group as text; "" where it has none."""

    documents: Documents
    columns: dict[str, list[Any]]
    names: list[str]


def sort_batches(
    model: "Classifier | ClusterModel",
    batches: Iterable[Documents],
    min_confidence: float = 0,
    *,
    rules: Any = None,
    explain: bool = False,
) -> Iterator[SortedBatch]:
    """Sort each batch. One notice at the end counts the documents that were left unsorted."""
    sort = sorter(model, min_confidence, rules, explain)
    n_blank = n_unsorted = 0
    for batch in map(sort, announced(batches)):
        n_blank += count_blank(batch.documents)
        n_unsorted += batch.names.count("")
        yield batch
    notice_unsorted(n_blank, n_unsorted, min_confidence)


def sorter(
    model: "Classifier | ClusterModel", min_confidence: float, rules: Any, explain: bool
) -> Callable[[Documents], SortedBatch]:
    """The function that sorts a batch. It can be sent to another process."""
    if isinstance(model, Classifier):
        model = model if rules is None else model.with_rules(rules)
        return partial(_classified, model, min_confidence=min_confidence, explain=explain)
    if min_confidence or rules is not None or explain:
        raise DocsortError(
            "This model is a clustering. --min-confidence, --rules and --explain need a "
            "classifier: train one on the cluster_label column."
        )
    return partial(_assigned, model)


def announced(batches: Iterable[Documents]) -> Iterator[Documents]:
    """The batches, with progress reported as each is finished with."""
    n_done = 0
    for documents in batches:
        yield documents
        n_done += len(documents)
        stage(f"Sorted {counted(n_done, 'document')}")


def count_blank(documents: Documents) -> int:
    return sum(not text or text.isspace() for text in documents.texts)


def notice_unsorted(n_blank: int, n_unsorted: int, min_confidence: float) -> None:
    if n_blank:
        notice(f"Left {counted(n_blank, 'document')} with no text unsorted.")
    if n_unsorted > n_blank:
        doubt = f", or confidence under {min_confidence:g}" if min_confidence else ""
        notice(
            f"Left {counted(n_unsorted - n_blank, 'document')} unsorted: "
            f"nothing that the model goes by{doubt}."
        )


def _classified(
    model: Classifier, documents: Documents, min_confidence: float, explain: bool
) -> SortedBatch:
    predicted, confidence = model.sort(documents, min_confidence)
    names = [join_labels(entry, model.separator) for entry in predicted]
    columns: dict[str, list[Any]] = {
        "predicted": [name or None for name in names] if model.multilabel else predicted,
        "confidence": confidence.round(_DECIMALS).tolist(),
    }
    if explain:
        columns["reasons"] = [_reasons_for(model, text) for text in documents]
    return SortedBatch(documents, columns, names)


def _reasons_for(model: Classifier, text: str) -> str:
    reasons = model.explain(text, n_reasons=4 * REASONS_SHOWN).reasons
    return "; ".join([reason.text for reason in reasons if reason.weight > 0][:REASONS_SHOWN])


def _assigned(model: "ClusterModel", documents: Documents) -> SortedBatch:
    columns = model.columns(documents)
    return SortedBatch(documents, columns, columns["cluster_label"].to_list())
