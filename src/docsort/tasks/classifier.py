"""The trained classifier that users hold, whatever its method."""

from dataclasses import asdict, dataclass, field, replace
from numbers import Real
from os import PathLike
from typing import Any, NamedTuple, Self

import numpy as np

from docsort.classification.familiarity import most_confidence
from docsort.classification.labels import (
    Label,
    Labels,
    class_finder,
    classes_of,
    is_multilabel,
    label_text,
    targets_of,
)
from docsort.classification.reasons import Reason
from docsort.classification.rules.ruleset import RuleSet, as_rules
from docsort.classification.text_bayes import TextBayes
from docsort.classification.text_linear import TextLinear
from docsort.classification.text_model import Estimate
from docsort.classification.text_neighbours import TextNeighbours
from docsort.errors import DocsortError, check_count
from docsort.files.documents import as_texts
from docsort.files.store import save_model, stored
from docsort.progress import collect_notices
from docsort.representation.encoder import load_encoder
from docsort.tasks.examples import examples_of
from docsort.threads import use_threads

DEFAULT_SEPARATOR = "|"


class _Answers(NamedTuple):
    predicted: list[Labels]
    confidence: np.ndarray


class Predictions(_Answers):
    """One entry a document. It unpacks as `predicted, confidence`.

    predicted: None where the classifier abstained.
    confidence: the best class's probability or, with several labels a document, the chance that
        the whole list is right. It is lower for unfamiliar text, and 0 with nothing to go on.
    fits: False where the text is unlike those that the classifier was trained on.
    """

    fits: np.ndarray

    def to_dict(self) -> dict[str, Any]:
        confidence, fits = self.confidence.tolist(), self.fits.tolist()
        return {"predicted": self.predicted, "confidence": confidence, "fits": fits}


@dataclass(frozen=True)
class Explanation:
    """A decision and its reasons, strongest first."""

    predicted: Labels
    confidence: float
    reasons: list[Reason]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@stored("classifier")
@dataclass(eq=False, repr=False)
class Classifier:
    """A learnt `model`, `rules`, or both, in which case a rule that fires has the last word.

    classes: the model's, then any that only the rules name.
    separator: what joins a document's labels in a table cell; None unless multi-label.
    always_labelled: every training document had a label, so every prediction gets one too.
    """

    method: str
    classes: list[Label]
    model: TextLinear | TextBayes | TextNeighbours | None
    rules: RuleSet | None = None
    separator: str | None = None
    always_labelled: bool = False
    notices: list[str] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        if not all(isinstance(label, Label) for label in self.classes):
            raise ValueError("a class is neither text nor a number")
        self._find_class = class_finder(self.classes)
        rule_classes = self.rules.classes if self.rules else ()
        self._rule_columns = np.array(list(map(self.column_of, rule_classes)), int)
        n_learnt = self.model.n_classes if self.model else 0
        covered = {*range(n_learnt), *self._rule_columns.tolist()}
        if not covered or covered != set(range(len(self.classes))):
            raise ValueError("the classes do not match the model's")

    @property
    def multilabel(self) -> bool:
        return self.separator is not None

    @property
    def needs_encoder(self) -> bool:
        return isinstance(self.model, TextLinear) and self.model.needs_encoder

    def predict(
        self, texts: Any, min_confidence: float = 0, n_jobs: int | None = None
    ) -> list[Labels]:
        """Each text's class, or list of classes; None if nothing is known or confidence is low."""
        return self.sort(texts, min_confidence, n_jobs).predicted

    def predict_proba(self, texts: Any, n_jobs: int | None = None) -> np.ndarray:
        """Probabilities (texts, classes). Rules alone give scores, which need not sum to 1."""
        with use_threads(n_jobs):
            return self._weigh(as_texts(texts))[0].probabilities

    def fits(self, texts: Any, n_jobs: int | None = None) -> np.ndarray:
        """False where a text is unlike anything that the classifier was trained on."""
        return self.sort(texts, n_jobs=n_jobs).fits

    def sort(self, texts: Any, min_confidence: float = 0, n_jobs: int | None = None) -> Predictions:
        """`predict`, with the confidence of each decision and whether the text `fits`."""
        if not isinstance(min_confidence, Real) or not 0 <= min_confidence <= 1:
            raise DocsortError(f"min_confidence must be from 0 to 1, not {min_confidence!r}.")
        with use_threads(n_jobs):
            return self._decide(*self._weigh(as_texts(texts)), min_confidence)

    def explain(self, text: str, label: Label | None = None, n_reasons: int = 10) -> Explanation:
        """The decision on one text, with the grounds for and against `label` or the best class."""
        if not isinstance(text, str):
            raise DocsortError(f"explain takes one text, not {type(text).__name__}.")
        check_count("n_reasons", n_reasons)
        estimate, fired = self._weigh([text])
        (predicted,), (confidence,) = self._decide(estimate, fired, 0)
        column = self._best(estimate, fired)[0] if label is None else self.column_of(label)
        reasons = []
        if self.rules and column in self._rule_columns and (fired[0, column] or not self.model):
            name = self.rules.classes[self._rule_columns.tolist().index(column)]
            reasons = self.rules.explain(text, name)
        elif self.model and column < self.model.n_classes and estimate.informed[0]:
            reasons = self.model.reasons(text, column, n_reasons)
            reasons.sort(key=lambda reason: (-abs(reason.weight), reason.text))
        return Explanation(predicted, float(confidence), reasons[:n_reasons])

    def column_of(self, label: Label) -> int:
        """A class's place in `classes` and in `predict_proba`'s columns."""
        if (column := self._find_class(label)) is None:
            raise DocsortError(f"The model has no class {label!r}.")
        return column

    def with_rules(self, rules: Any, language: str | None = None) -> Self:
        """A copy in which `rules` (text or a file) override the model, replacing earlier ones."""
        rules = as_rules(rules, language)
        learnt = self.classes[: self.model.n_classes if self.model else 0]
        columns = list(map(class_finder(learnt), rules.classes))
        # Two rules whose names differ only in case cannot both stand for one learnt class.
        added = [
            name
            for name, column in zip(rules.classes, columns, strict=True)
            if column is None or (columns.count(column) > 1 and name != label_text(learnt[column]))
        ]
        return replace(self, classes=[*learnt, *added], rules=rules)

    def with_encoder(self, encoder: Any) -> Self:
        """A copy that takes its vectors from `encoder`: an object, or the next texts' vectors."""
        if not isinstance(self.model, TextLinear) or not self.model.needs_encoder:
            raise DocsortError("This model was trained without an encoder.")
        model = replace(self.model)
        model.encoder = load_encoder(encoder)
        return replace(self, model=model)

    def with_examples(self, texts: Any, labels: Any = None) -> Self:
        """A copy of a kNN model that also holds these documents, which may bring new classes.

        The vocabulary and its weights stay as they were trained, so new words count for nothing.
        """
        if not isinstance(self.model, TextNeighbours):
            raise DocsortError("Only a knn model takes more examples. Train this one again.")
        with collect_notices() as notices:
            learnt = self.classes[: self.model.n_classes]
            examples = examples_of(texts, labels, self.separator, learnt)
            examples.notice_unlabelled()
            texts, labels = examples.texts(examples.rows), examples.labels(examples.rows)
            if is_multilabel(labels) and not self.multilabel:
                raise DocsortError("This model was trained on one label a document, not on lists.")
            classes = list(dict.fromkeys([*learnt, *classes_of(labels)]))
            model = self.model.extended(texts, targets_of(labels, classes))
        always_labelled = self.always_labelled and [] not in labels
        grown = replace(
            self, classes=classes, model=model, rules=None, always_labelled=always_labelled
        )
        grown = grown.with_rules(self.rules) if self.rules else grown
        grown.notices = notices
        return grown

    def save(self, path: str | PathLike[str]) -> None:
        save_model(self, path)

    def to_dict(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "classes": self.classes,
            "multilabel": self.multilabel,
            "rules": self.rules.classes if self.rules else [],
            "notices": self.notices,
        }

    def __repr__(self) -> str:
        return f"<Classifier: {self.method}, {len(self.classes):,} classes>"

    def _weigh(self, texts: list[str]) -> tuple[Estimate, np.ndarray]:
        """The estimate, and a mask (texts, classes) of the classes that rules decided on."""
        probabilities = np.zeros((len(texts), len(self.classes)))
        informed, fired = np.zeros(len(texts), bool), np.zeros(probabilities.shape, bool)
        familiarity = coverage = None
        if self.model and texts:
            learnt, informed, familiarity, coverage = self.model.estimate(texts)
            probabilities[:, : self.model.n_classes] = learnt
        if self.rules and texts:
            scores = self.rules.scores(texts)
            reached = scores >= self.rules.thresholds
            if not self.multilabel:
                reached &= np.arange(scores.shape[1]) == self.rules.winners(scores)[:, None]
            fired[:, self._rule_columns] = reached
            informed = informed | reached.any(axis=1)
            if familiarity is not None:
                familiarity[reached.any(axis=1)] = np.inf
            if coverage is not None:
                coverage[reached.any(axis=1)] = 1
            if not self.model:
                probabilities[:, self._rule_columns] = scores
            elif self.multilabel:
                probabilities[fired] = 1
            else:
                probabilities = np.where(reached.any(axis=1, keepdims=True), fired, probabilities)
        return Estimate(probabilities, informed, familiarity, coverage), fired

    @staticmethod
    def _best(estimate: Estimate, fired: np.ndarray) -> list[int]:
        return (estimate.probabilities + fired).argmax(axis=1).tolist()

    def _decide(self, estimate: Estimate, fired: np.ndarray, min_confidence: float) -> Predictions:
        probabilities, best = estimate.probabilities, self._best(estimate, fired)
        rows = np.arange(len(best))
        answers: list[Labels]
        if self.multilabel:
            chosen = probabilities >= 0.5 if self.model else fired
            chosen[rows, best] |= self.always_labelled
            confidence = np.where(chosen, probabilities, 1 - probabilities).prod(axis=1)
            if self.always_labelled:  # "No label" is ruled out, so its chance is shared out.
                some_label = 1 - (1 - probabilities).prod(axis=1)
                confidence = np.minimum(confidence / np.maximum(some_label, 1e-12), 1)
            answers = [[self.classes[column] for column in np.flatnonzero(row)] for row in chosen]
        else:
            confidence = probabilities[rows, best]
            answers = [self.classes[column] for column in best]
        confidence, fits = confidence * estimate.informed, estimate.informed
        if estimate.familiarity is not None:
            confidence = np.minimum(confidence, most_confidence(estimate.familiarity))
            fits = fits & (estimate.familiarity >= 0)
        if estimate.coverage is not None:
            confidence, fits = confidence * estimate.coverage, fits & (estimate.coverage >= 0.5)
        for row in np.flatnonzero(~estimate.informed | (confidence < min_confidence)):
            answers[row] = None
        predictions = Predictions(answers, confidence)
        predictions.fits = fits
        return predictions
