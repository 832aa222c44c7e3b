"""Labelled documents, checked and put in an order that depends on their content alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from docsort.classification.labels import (
    Label,
    Labels,
    as_list,
    clean_labels,
    is_multilabel,
    label_text,
)
from docsort.errors import DocsortError
from docsort.files.documents import as_documents
from docsort.progress import counted, notice

NO_LABELS = "There are no labels. Name their column (--label), or pass a list."


@dataclass(frozen=True)
class Examples:
    """`texts` and `labels` are the whole input; `rows` lists the usable ones, sorted by content."""

    texts: list[str]
    labels: list[Labels]
    rows: np.ndarray

    def pick(self, rows: np.ndarray) -> tuple[list[str], list[Labels]]:
        chosen = rows.tolist()
        return [self.texts[row] for row in chosen], [self.labels[row] for row in chosen]


def examples_of(texts: Any, labels: Any, separator: str | None = None) -> Examples:
    """Pair texts with `labels` or, if that is None, with the labels that they were read with."""
    documents = as_documents(texts)
    if labels is None:
        labels = documents.label_sets or documents.labels
    if labels is None:
        raise DocsortError(NO_LABELS)
    cleaned = clean_labels(labels, separator)
    if len(cleaned) != len(documents):
        raise DocsortError(
            f"There are {counted(len(documents), 'text')} but {counted(len(cleaned), 'label')}."
        )
    if is_multilabel(cleaned):
        cleaned = [None if entry is None else as_list(entry) for entry in cleaned]
    texts = documents.texts
    with_text = [row for row, text in enumerate(texts) if text and not text.isspace()]
    rows = [row for row in with_text if cleaned[row] is not None]
    notice_left_out(len(texts), len(with_text), len(rows))
    # Two stable sorts of strings are much faster than one of pairs.
    rows.sort(key=list(map(str, cleaned)).__getitem__)
    rows.sort(key=texts.__getitem__)
    return Examples(texts, cleaned, np.array(rows))


def notice_left_out(n_documents: int, n_with_text: int, n_usable: int) -> None:
    if not n_usable:
        raise DocsortError("No document has both a text and a label.")
    for count, lacking in ((n_documents - n_with_text, "text"), (n_with_text - n_usable, "label")):
        if count:
            notice(f"Left out {counted(count, 'document')} with no {lacking}.")


def as_classes(labels: list[Labels], classes: list[Label]) -> list[Labels]:
    """Labels as the model's classes where they read the same: a file's "7" is the model's 7."""
    by_text = {label_text(label): label for label in classes}

    def matched(entry: Labels) -> Labels:
        found = list(dict.fromkeys(by_text.get(label_text(one), one) for one in as_list(entry)))
        return found if isinstance(entry, list) else found[0]

    return list(map(matched, labels))
