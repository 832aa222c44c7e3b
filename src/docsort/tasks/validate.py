"""Judge a clustering, docsort's or another tool's."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from docsort.errors import DocsortError
from docsort.files.cells import name_key
from docsort.files.columns import choose_columns, find_column
from docsort.files.documents import Documents, as_texts
from docsort.files.qrels import read_qrels
from docsort.files.read import read, read_table
from docsort.metrics.external import (
    cluster_purities,
    contingency,
    encode,
    external_scores,
    has_class,
    pair_counts,
)
from docsort.metrics.hypothesis import cluster_hypothesis
from docsort.metrics.internal import ClusterSums
from docsort.progress import collect_notices, counted, notice, stage
from docsort.text.settings import TextSettings
from docsort.text.space import fit_space
from docsort.threads import use_threads

Qrels = str | os.PathLike[str] | Mapping[Any, Iterable[Any]]

_UNASSIGNED = "-1"


@dataclass
class ClusterScores:
    """One cluster: its members' mean similarity, and its largest class with that class's share."""

    id: str
    size: int
    within_similarity: float | None = None
    main_class: str | None = None
    purity: float | None = None


@dataclass
class Validation:
    """The measures of a clustering. Those that the input did not allow are empty.

    internal: from the texts. external, pairs: from the gold classes.
    hypothesis: from relevance judgments; means over the queries, and `queries` has each one's.
    """

    n_documents: int
    clusters: list[ClusterScores]
    internal: dict[str, float]
    external: dict[str, float]
    pairs: dict[str, int]
    hypothesis: dict[str, float]
    queries: list[dict[str, Any]]
    notices: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def validate(
    docs: Any,
    clusters: str | Iterable[Any] = "cluster",
    label: str | Iterable[Any] | None = None,
    qrels: Qrels | None = None,
    *,
    text: str | Sequence[str] | None = None,
    title: str | None = None,
    id: str | None = None,
    header: bool | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    language: str | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Validation:
    """Judge the clusters of `docs`: a path, a table, a list of texts or `Documents`.

    clusters: a column's name, or each document's cluster. Empty and -1 mean unassigned.
    label: a column's name, or each document's gold class.
    qrels: a TREC qrels file, or a mapping from each query to the ids of its relevant documents.
    text, title, id, header, sheet, encoding: how to read a path or table, as in `read`.
    """
    with use_threads(n_jobs), collect_notices() as notices:
        judged = [name for name in (clusters, label) if isinstance(name, str)]
        texts = [text] if isinstance(text, str) else text
        documents = _documents(
            docs, judged, texts, title, id, header=header, sheet=sheet, encoding=encoding
        )
        assigned = [name or _UNASSIGNED for name in _values(documents, clusters, "clusters")]
        gold = documents.labels if label is None else _values(documents, label, "labels")
        relevant = None if qrels is None else _relevant_rows(documents, qrels)
        sizes = Counter(assigned)
        if sizes[_UNASSIGNED] == len(assigned):
            raise DocsortError("No document is in a cluster: every id is empty or -1.")
        if sizes[_UNASSIGNED]:
            notice(
                f"No cluster is given for {counted(sizes[_UNASSIGNED], 'document')}. Internal "
                "measures leave them out; the others count them as one cluster, -1."
            )
        rows = {name: ClusterScores(name, sizes[name]) for name in sorted(sizes, key=_natural)}
        result = Validation(len(assigned), list(rows.values()), {}, {}, {}, {}, [], notices)

        if any(documents.texts):
            stage("Comparing the texts")
            space, counts = fit_space(documents.texts, TextSettings(language=language))
            known = [None if name == _UNASSIGNED else name for name in assigned]
            sums = ClusterSums(space.weigh(counts), known)
            result.internal = sums.scores()
            for name, cohesion in sums.cohesions().items():
                rows[name].within_similarity = cohesion
        elif gold or relevant:
            notice("There is no text, so there are no internal measures.")
        else:
            raise DocsortError("There is nothing to judge by. Give --text, --label or --qrels.")
        if gold:
            _add_external(result, rows, gold, assigned)
        if relevant:
            _add_hypothesis(result, relevant, assigned, seed)
    return result


def _documents(
    docs: Any,
    judged: list[str],
    text: Sequence[str] | None,
    title: str | None,
    id: str | None,
    **reading: Any,
) -> Documents:
    """The documents, whose text is never taken from the columns being judged."""
    is_folder = isinstance(docs, str | os.PathLike) and Path(docs).is_dir()
    if isinstance(docs, Documents) or (is_folder and not judged):
        return read(docs, text, title, id, **reading)
    table = read_table(docs, [*judged, *(text or ())], **reading)
    results = {find_column(table, name).name for name in judged}
    results |= {name for name in table.columns if name_key(name) == "cluster_label"}
    columns = choose_columns(table, "", text or (), title, id, ignored=results, needs_text=False)
    return Documents.of(table, columns)


def _values(documents: Documents, given: str | Iterable[Any], what: str) -> list[str]:
    if not isinstance(given, str):
        documents = Documents(documents.texts, table=read_table({what: list(given)}))
    values = documents.column(given if isinstance(given, str) else what)
    if len(values) != len(documents):
        raise DocsortError(f"There are {len(values):,} {what} for {len(documents):,} documents.")
    return [value.strip() for value in values]


def _natural(name: str) -> tuple[bool, int, str]:
    """Numbers in order, then names, and the unassigned last."""
    return name == _UNASSIGNED, len(name) if name.isdigit() else 2**31, name


def _relevant_rows(documents: Documents, qrels: Qrels) -> dict[str, list[int]]:
    if documents.ids is None:
        raise DocsortError("Relevance judgments name documents by id. Give the column with --id.")
    judgments: Mapping[Any, Any] = qrels if isinstance(qrels, Mapping) else read_qrels(qrels)
    places = {name: row for row, name in enumerate(documents.ids)}
    repeated = {name for name, count in Counter(documents.ids).items() if count > 1}
    relevant, unknown = {}, set()
    for query, ids in judgments.items():
        names = set(as_texts(ids))
        if clashes := names & repeated:
            raise DocsortError(f"The judged id {min(clashes)!r} belongs to several documents.")
        unknown |= {name for name in names if name not in places}
        if rows := [places[name] for name in names if name in places]:
            relevant[str(query)] = rows
    if not relevant:
        raise DocsortError("No relevant document in the judgments has an id from the documents.")
    if unknown:
        notice(
            f"Ignored {counted(len(unknown), 'judged id')} that no document has, "
            f"such as {min(unknown)!r}."
        )
    return relevant


def _add_external(
    result: Validation, rows: dict[str, ClusterScores], gold: list[str], assigned: list[str]
) -> None:
    known = np.flatnonzero(has_class(gold)).tolist()
    if not known:
        raise DocsortError("The gold labels are all empty.")
    if n_unknown := len(gold) - len(known):
        notice(f"External measures leave out {counted(n_unknown, 'document')} with no label.")
    class_names, classes = encode([gold[row] for row in known])
    cluster_names, clusters = encode([assigned[row] for row in known])
    result.external = external_scores(classes, clusters)
    result.pairs = pair_counts(classes, clusters)._asdict()
    table = contingency(classes, clusters)
    purities = cluster_purities(classes, clusters).values()
    for name, main, purity in zip(cluster_names, table.argmax(axis=1), purities, strict=True):
        rows[name].main_class, rows[name].purity = class_names[main], purity


def _add_hypothesis(
    result: Validation, relevant: dict[str, list[int]], assigned: list[str], seed: int
) -> None:
    stage("Comparing with random clusterings")
    queries = sorted(relevant, key=_natural)
    test = cluster_hypothesis(assigned, [relevant[query] for query in queries], seed=seed)
    result.hypothesis = {
        "target_clusters": float(test.observed.mean()),
        "random_target_clusters": float(test.expected.mean()),
        "p_value": test.p_value,
    }
    result.queries = [
        {
            "query": query,
            "relevant": len(relevant[query]),
            "target_clusters": int(observed),
            "random_target_clusters": float(expected),
        }
        for query, observed, expected in zip(queries, test.observed, test.expected, strict=True)
    ]
