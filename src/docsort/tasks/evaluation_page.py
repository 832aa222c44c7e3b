"""What the page for an evaluation needs, as JSON values.

A mistake is made of errors: the labels that the model missed, and those that it added. The page
refers to a label by its place in `names`.
"""

from collections import Counter, defaultdict
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from docsort.classification.labels import Label, as_list, label_text
from docsort.classification.reasons import Reason
from docsort.errors import DocsortError
from docsort.files.documents import Documents
from docsort.progress import counted
from docsort.report.excerpts import common_length, excerpt

if TYPE_CHECKING:
    from docsort.tasks.evaluation import Evaluation, Mistake

_CHARACTERS_PER_MISTAKE = 3500
_REASONS, _REASON_LENGTH = 5, 300
_REASONS_WEIGHED = 100  # Enough that the strongest on each side are nearly always among them.


def evaluation_page(found: "Evaluation", characters: int) -> dict[str, Any]:
    """Everything on the page, with about this many characters of the mistakes' text."""
    # Abstentions get a column of their own, after the classes.
    labels: list[Any] = [*found.classes, *([None] if found.coverage < 1 else [])]
    columns = {label: column for column, label in enumerate(labels)}
    documents = Documents(found.texts) if found.documents is None else found.documents
    mistakes = _of_every_kind(found.mistakes, characters // _CHARACTERS_PER_MISTAKE)
    lengths = np.array([len(found.texts[mistake.row]) for mistake in mistakes], int)
    length = common_length(lengths, characters)

    def shown(mistake: "Mistake") -> dict[str, Any]:
        missed, added = _errors(mistake)
        grounds = _grounds(found, mistake.row, missed, added)
        return {
            **excerpt(documents, mistake.row, length),
            "confidence": mistake.confidence,
            "right": [columns[label] for label in as_list(mistake.gold) if label not in missed],
            "missed": [{"label": columns[label], **grounds[label]} for label in missed],
            "added": [{"label": columns[label], **grounds[label]} for label in added],
        }

    errors = list(map(_errors, found.mistakes))
    times_missed = Counter(label for missed, _ in errors for label in missed)
    times_added = Counter(label for _, added in errors for label in added)
    pairs = Counter(
        (columns[gold], columns[guess]) for both in errors for gold, guess in product(*both)
    )
    sampling = []
    if len(mistakes) < len(found.mistakes):
        sampling.append(
            f"This report holds a sample: {len(mistakes):,} of the {len(found.mistakes):,} "
            "mistakes, the most confident of each kind. The figures count them all."
        )
    return {
        "page": "evaluation",
        "title": f"Evaluation on {documents.source}" if documents.source else "Evaluation",
        "facts": _facts(found),
        "figures": _figures(found),
        "multilabel": found.model.multilabel,
        "names": ["(unsorted)" if one is None else label_text(one) for one in labels],
        "classes": [
            score._asdict()
            | {"missed": times_missed[score.label], "added": times_added[score.label]}
            for score in found.per_class
        ],
        "confusions": [[*pair, count] for pair, count in sorted(pairs.items())],
        "cells": None if found.model.multilabel else _cells(found),
        "n_mistakes": len(found.mistakes),
        "mistakes": [shown(mistake) for mistake in mistakes],
        "notices": found.notices,
        "sampling": sampling,
    }


def _errors(mistake: "Mistake") -> tuple[list[Any], list[Any]]:
    """The labels missed, and those added. An abstention adds the label None."""
    gold = as_list(mistake.gold)
    if mistake.predicted is None:
        return gold, [None]
    predicted = as_list(mistake.predicted)
    return [g for g in gold if g not in predicted], [p for p in predicted if p not in gold]


def _grounds(
    found: "Evaluation", row: int, missed: list[Any], added: list[Any]
) -> dict[Label | None, dict[str, Any]]:
    """What spoke for each label and, where no one rival accounts for a miss, against it."""
    model, text = found.model_of(row), found.texts[row]
    grounds: dict[Any, Any] = {label: {"unseen": True} for label in missed} | {None: {}}
    known = [label for label in [*missed, *added] if label in model.classes]
    try:
        reasons = {label: model.explain(text, label, _REASONS_WEIGHED).reasons for label in known}
    except DocsortError:  # A model given ready-made vectors cannot take one text alone.
        return grounds | {label: {} for label in known}
    by_rule = any(reason.kind == "rule" for some in reasons.values() for reason in some)
    if len(known) == 2 and not model.multilabel and not by_rule:
        # Classes that get confused share their strongest words. Only the difference decided.
        gold, guess = known
        lead = _difference(reasons[gold], reasons[guess])
        return {gold: {"for": _strongest(lead, 1)}, guess: {"for": _strongest(lead, -1)}}
    for label in known:
        grounds[label] = {"for": _strongest(reasons[label], 1)}
        if model.multilabel and label in missed:
            grounds[label]["against"] = _strongest(reasons[label], -1)
    return grounds


def _difference(first: list[Reason], second: list[Reason]) -> list[Reason]:
    weights: defaultdict[tuple[Any, str], float] = defaultdict(float)
    for sign, reasons in ((1, first), (-1, second)):
        for reason in reasons:
            weights[reason.kind, reason.text] += sign * reason.weight
    return [Reason(kind, text, weight) for (kind, text), weight in weights.items()]


def _strongest(reasons: list[Reason], sign: int) -> list[dict[str, Any]]:
    """The strongest reasons whose weight has this sign, which the result leaves out."""
    strongest = sorted(reasons, key=lambda reason: -sign * reason.weight)[:_REASONS]
    return [
        {"kind": one.kind, "text": one.text[:_REASON_LENGTH], "weight": round(abs(one.weight), 3)}
        for one in strongest
        if sign * one.weight > 0
    ]


def _of_every_kind(mistakes: "list[Mistake]", count: int) -> "list[Mistake]":
    """`count` mistakes in their order, dealt so that rare confusions are shown too."""
    seen: Counter[str] = Counter()
    turns = []
    for mistake in mistakes:
        seen[kind := repr(_errors(mistake))] += 1
        turns.append(seen[kind])
    return [mistakes[at] for at in np.sort(np.argsort(turns, kind="stable")[:count])]


def _facts(found: "Evaluation") -> list[str]:
    facts = [counted(len(found.rows), "document"), counted(len(found.classes), "class", "classes")]
    facts.append(f"method {found.model.method}")
    if len(found.models) > 1:
        facts.append(f"{len(found.models)}-fold cross-validation")
    return facts


def _cells(found: "Evaluation") -> list[list[int]]:
    """[known class, predicted class, documents] wherever there are any."""
    counts = np.column_stack([found.confusion, [score.unsorted for score in found.per_class]])
    return np.column_stack([np.argwhere(counts), counts[counts > 0]]).tolist()


def _figures(found: "Evaluation") -> list[tuple[str, str, str]]:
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
