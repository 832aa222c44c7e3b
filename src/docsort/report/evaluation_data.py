"""What the page for an evaluation needs, as JSON values."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np

from docsort.classification.labels import as_list, label_text
from docsort.errors import DocsortError
from docsort.files.documents import Documents
from docsort.progress import counted
from docsort.report.excerpts import common_length, excerpt
from docsort.tasks.evaluation import Evaluation, Mistake

_CHARACTERS_PER_MISTAKE = 3500
_REASONS = 6


def evaluation_data(found: Evaluation, characters: int) -> dict[str, Any]:
    """Everything on the page, with about this many characters of the mistakes' text."""
    # Abstentions get a column of their own, after the classes.
    labels: list[Any] = [*found.classes, *([None] if found.coverage < 1 else [])]
    columns = {label: column for column, label in enumerate(labels)}
    mistakes = _from_every_cell(found.mistakes, characters // _CHARACTERS_PER_MISTAKE)
    lengths = np.array([len(found.texts[mistake.row]) for mistake in mistakes], int)
    length = common_length(lengths, characters)
    documents = Documents(found.texts)

    def shown(mistake: Mistake) -> dict[str, Any]:
        abstained = mistake.predicted is None
        return {
            **excerpt(documents, mistake.row, length),
            "gold": [columns[label] for label in as_list(mistake.gold)],
            "predicted": [columns[None]]
            if abstained
            else [columns[label] for label in as_list(mistake.predicted)],
            "confidence": mistake.confidence,
            "reasons": [] if abstained else _reasons(found, mistake.row),
        }

    facts = [counted(len(found.rows), "document"), counted(len(found.classes), "class", "classes")]
    facts.append(f"method {found.model.method}")
    if len(found.models) > 1:
        facts.append(f"{len(found.models)}-fold cross-validation")
    sampling = []
    if len(mistakes) < len(found.mistakes):
        sampling.append(
            f"This report holds a sample: {len(mistakes):,} of the {len(found.mistakes):,} "
            "mistakes, the most confident of each kind. The figures count them all."
        )
    return {
        "page": "evaluation",
        "title": "Evaluation",
        "facts": facts,
        "figures": _figures(found),
        "names": ["(unsorted)" if one is None else label_text(one) for one in labels],
        "classes": [score._asdict() for score in found.per_class],
        "cells": None if found.model.multilabel else _cells(found),
        "mistakes": [shown(mistake) for mistake in mistakes],
        "notices": found.notices,
        "sampling": sampling,
    }


def _reasons(found: Evaluation, row: int) -> list[dict[str, Any]]:
    """What spoke most for the wrong answer."""
    try:
        reasons = found.explain(row, n_reasons=5 * _REASONS).reasons
    except DocsortError:  # A model given ready-made vectors cannot take one text alone.
        return []
    deciding = [reason for reason in reasons if reason.weight > 0][:_REASONS]
    return [{**asdict(reason), "text": reason.text[:300]} for reason in deciding]


def _from_every_cell(mistakes: list[Mistake], count: int) -> list[Mistake]:
    """`count` mistakes in their order, dealt so that rare confusions are shown too."""
    seen: Counter[str] = Counter()
    turns = []
    for mistake in mistakes:
        seen[cell := repr((mistake.gold, mistake.predicted))] += 1
        turns.append(seen[cell])
    return [mistakes[at] for at in np.sort(np.argsort(turns, kind="stable")[:count])]


def _cells(found: Evaluation) -> list[list[int]]:
    """[known class, predicted class, documents] wherever there are any."""
    counts = np.column_stack([found.confusion, [score.unsorted for score in found.per_class]])
    return np.column_stack([np.argwhere(counts), counts[counts > 0]]).tolist()


def _figures(found: Evaluation) -> list[tuple[str, str, str]]:
    """Each a name, a value and a remark."""
    figures = [
        ("Accuracy", f"{found.accuracy:.1%}", counted(len(found.mistakes), "mistake")),
        ("Macro F1", f"{found.macro_f1:.1%}", "Every class counts alike"),
        ("Calibration error", f"{found.calibration_error:.3f}", "0 is honest confidence"),
    ]
    if found.model.multilabel:
        figures.insert(1, ("Micro F1", f"{found.micro_f1:.1%}", "Every label counts alike"))
    if found.coverage < 1:
        right = f"{found.accuracy_when_sorted:.1%} of those are right"
        figures.append(("Sorted", f"{found.coverage:.1%}", right))
    return figures
