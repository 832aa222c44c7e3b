"""How a classifier's decisions compare with the known labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from docsort.classification.labels import Label, Labels, classes_of, targets_of
from docsort.files.documents import Documents
from docsort.metrics.classification import calibration_error, confusion_matrix, precision_recall
from docsort.tasks.classifier import Classifier, Explanation


class ClassScore(NamedTuple):
    """`support` documents are in the class, of which `unsorted` got no prediction."""

    label: Label
    precision: float
    recall: float
    f1: float
    support: int
    unsorted: int


class Mistake(NamedTuple):
    """`row` counts the input's documents from 0. `predicted` is None for an abstention."""

    row: int
    gold: Labels
    predicted: Labels
    confidence: float


@dataclass(eq=False, repr=False)
class Evaluation:
    """Scores over the documents that have a text and a label. An abstention counts as wrong.

    texts: the whole input. rows: the documents judged, in input order.
    gold, predicted, confidence, folds: one entry for each of `rows`.
    models: the one classifier, or one for each fold of a cross-validation.
    classes: the models' classes, then the `unseen` ones, which only the known labels have.
    confusion: documents by known class (row) and predicted class; abstentions are in no column.
    accuracy: the share of documents exactly right, which for several labels means all of them.
    mistakes: every wrong document, most confident first.
    documents: the whole input with its ids, titles and file name, for the report.
    """

    texts: list[str]
    rows: np.ndarray
    gold: list[Labels]
    predicted: list[Labels]
    confidence: np.ndarray
    models: Sequence[Classifier]
    folds: np.ndarray
    notices: list[str] = field(default_factory=list)
    documents: Documents | None = None

    def __post_init__(self) -> None:
        known = dict.fromkeys(label for model in self.models for label in model.classes)
        self.unseen = [label for label in classes_of(self.gold) if label not in known]
        self.classes = [*(classes_of(known) if len(self.models) > 1 else known), *self.unseen]
        gold, predicted = (targets_of(of, self.classes) for of in (self.gold, self.predicted))
        answered = np.array([entry is not None for entry in self.predicted])
        right = answered & (np.diff((gold.members != predicted.members).indptr) == 0)

        self.confusion = confusion_matrix(gold.members, predicted.members)
        counts = self.confusion.diagonal(), gold.class_sizes(), predicted.class_sizes()
        by_class = precision_recall(*counts)
        columns = *by_class, counts[1], gold.take(np.flatnonzero(~answered)).class_sizes()
        self.per_class = list(map(ClassScore, self.classes, *(c.tolist() for c in columns)))
        self.accuracy = float(right.mean())
        self.micro_f1 = float(precision_recall(*(count.sum() for count in counts)).f1)
        in_play = counts[1] + counts[2] > 0
        self.macro_f1 = float(by_class.f1[in_play].sum() / max(in_play.sum(), 1))
        self.coverage = float(answered.mean())
        self.accuracy_when_sorted = float(right.sum() / max(answered.sum(), 1))
        self.calibration_error = calibration_error(self.confidence[answered], right[answered])

        wrong = np.flatnonzero(~right)
        self.mistakes = [
            Mistake(
                int(self.rows[at]), self.gold[at], self.predicted[at], float(self.confidence[at])
            )
            for at in wrong[np.lexsort((-self.confidence[wrong], ~answered[wrong]))]
        ]

    @property
    def model(self) -> Classifier:
        """The classifier judged; after cross-validation, that of the first fold."""
        return self.models[0]

    def model_of(self, row: int) -> Classifier:
        """The classifier that judged one of `rows`."""
        return self.models[self.folds[np.searchsorted(self.rows, row)]]

    def explain(self, row: int, n_reasons: int = 10) -> Explanation:
        """The decision on one of `rows`, by the classifier that made it."""
        return self.model_of(row).explain(self.texts[row], n_reasons=n_reasons)

    def scores(self) -> dict[str, float]:
        names = "accuracy", "macro_f1", "micro_f1", "calibration_error", "coverage"
        return {name: getattr(self, name) for name in (*names, "accuracy_when_sorted")}

    def to_dict(self, n_mistakes: int = 20) -> dict[str, Any]:
        return {
            "method": self.model.method,
            "documents": len(self.rows),
            "folds": len(self.models) if len(self.models) > 1 else None,
            **self.scores(),
            "classes": self.classes,
            "unseen": self.unseen,
            "per_class": [score._asdict() for score in self.per_class],
            "confusion": self.confusion.tolist(),
            "n_mistakes": len(self.mistakes),
            "mistakes": [mistake._asdict() for mistake in self.mistakes[:n_mistakes]],
            "notices": self.notices,
        }

    def page_data(self, characters: int) -> dict[str, Any]:
        """What the report shows, with about this many characters of the mistakes' text."""
        from docsort.tasks.evaluation_page import evaluation_page

        return evaluation_page(self, characters)

    def __repr__(self) -> str:
        return (
            f"<Evaluation: {self.model.method}, {len(self.rows):,} documents, "
            f"accuracy {self.accuracy:.3f}, macro F1 {self.macro_f1:.3f}>"
        )

    def _repr_html_(self) -> str:
        from docsort.report.notebook import notebook_html

        return notebook_html(self)
