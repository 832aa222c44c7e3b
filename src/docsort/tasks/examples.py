"""A corpus with its labels, checked and put in an order that depends on content alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from docsort.classification.labels import (
    Label,
    Labels,
    Targets,
    as_list,
    classes_of,
    clean_labels,
    is_multilabel,
    merge_spellings,
    targets_of,
)
from docsort.corpus.census import Census
from docsort.corpus.corpus import Corpus, open_corpus
from docsort.errors import DocsortError
from docsort.files.columns import listed
from docsort.memory import check_memory
from docsort.progress import counted, notice


@dataclass(frozen=True)
class Examples:
    """Only documents that have text are listed, by their positions in the corpus, shuffled.

    entries: the distinct labels, or lists of them, that `census.label_ids` point to.
    rows: the documents with a label.
    """

    corpus: Corpus
    census: Census
    entries: list[Labels]
    rows: np.ndarray
    unlabelled: np.ndarray

    def texts(self, rows: np.ndarray) -> list[str]:
        """The texts of distinct rows, in the order given, without their outer white space."""
        if self.corpus.held is not None:
            return [self.corpus.held.texts[row].strip() for row in rows.tolist()]
        return in_order(self.corpus.fetch(np.sort(rows)).texts, rows) if len(rows) else []

    def labels(self, rows: np.ndarray) -> list[Labels]:
        return [self.entries[at] for at in self.census.label_ids[rows].tolist()]

    def classes_and_targets(self) -> tuple[list[Label], Targets]:
        """The classes in use, and the targets of `rows`."""
        used, places = np.unique(self.census.label_ids[self.rows], return_inverse=True)
        entries = [self.entries[at] for at in used.tolist()]
        classes = classes_of(entries)
        return classes, targets_of(entries, classes).take(places)

    def check_memory(self, rows: np.ndarray, per_character: float, per_row: float = 0) -> None:
        check_memory(
            per_character * int(self.census.lengths[rows].sum()) + per_row * len(rows),
            f"Training on {counted(len(rows), 'document')} in one piece",
            "Use fewer, or give the path of a file and method naive-bayes: see docs/scale.md.",
        )

    def notice_unlabelled(self) -> None:
        if len(self.unlabelled):
            notice(f"Left out {counted(len(self.unlabelled), 'document')} with no label.")


def in_order(texts: list[str], rows: np.ndarray) -> list[str]:
    """Texts that were read in input order, in the order of their `rows` and trimmed."""
    return [texts[at].strip() for at in np.argsort(np.argsort(rows)).tolist()]


def examples_of(
    texts: Any, labels: Any, separator: str | None = None, known: Sequence[Label] = ()
) -> Examples:
    """Pair texts with `labels` or, if that is None, with the labels that they were read with.

    A label that reads like one of the `known` classes becomes it: a file's "7" is a model's 7.
    """
    corpus = open_corpus(texts)
    census = corpus.census
    if labels is not None:
        given, places = clean_labels(labels, separator), np.arange(len(census))
        if len(given) != len(census):
            raise DocsortError(
                f"There are {counted(len(census), 'text')} but {counted(len(given), 'label')}."
            )
    elif census.labels == [""]:
        names = corpus.held.table.columns if corpus.held is not None and corpus.held.source else []
        offer = f" The columns are {listed(names)}." if names else ""
        raise DocsortError(
            f"There are no labels. Name their column (--label), or pass a list.{offer}"
        )
    else:
        given, places = clean_labels(census.labels, separator), census.label_ids
    if is_multilabel(given):
        given = [None if entry is None else as_list(entry) for entry in given]
    entries, label_ids = _numbered(given, places)
    counts = np.bincount(label_ids[census.lengths > 0], minlength=len(entries))
    entries, label_ids = _numbered(merge_spellings(entries, counts.tolist(), known), label_ids)
    census = replace(census, label_ids=label_ids)
    is_labelled = np.array([entry is not None for entry in entries])[label_ids[census.shuffled]]
    if not is_labelled.any():
        raise DocsortError("No document has both a text and a label.")
    if n_blank := len(census) - len(is_labelled):
        notice(f"Left out {counted(n_blank, 'document')} with no text.")
    rows, unlabelled = census.shuffled[is_labelled], census.shuffled[~is_labelled]
    return Examples(corpus, census, entries, rows, unlabelled)


def _numbered(entries: list[Labels], places: np.ndarray) -> tuple[list[Labels], np.ndarray]:
    """The distinct entries in a fixed order, and `places` as places among them."""
    keys: list[Any] = entries
    if is_multilabel(entries):
        keys = [None if entry is None else tuple(as_list(entry)) for entry in entries]
    numbers = {key: number for number, key in enumerate(sorted(set(keys), key=repr))}
    ids = np.fromiter(map(numbers.__getitem__, keys), np.int32, len(keys))
    return [list(key) if isinstance(key, tuple) else key for key in numbers], ids[places]
