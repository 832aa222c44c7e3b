"""A weight for each column and class: what Naive Bayes and the default both come down to."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from docsort.errors import DocsortError
from docsort.files.store import stored


@stored("linear-model")
@dataclass
class LinearModel:
    """Scores are log probabilities up to a constant, or log odds when `multilabel`."""

    weights: np.ndarray  # (columns, classes)
    intercepts: np.ndarray  # (classes,)
    multilabel: bool = False

    def __post_init__(self) -> None:
        if self.weights.ndim != 2 or self.intercepts.shape != self.weights.shape[1:]:
            raise DocsortError("The weights and the intercepts are for different classes.")
        self.weights = np.ascontiguousarray(self.weights)

    def scores(self, matrix: Any) -> np.ndarray:
        return matrix @ self.weights + self.intercepts

    def probabilities(self, matrix: Any) -> np.ndarray:
        return np.exp(log_probabilities(self.scores(matrix), self.multilabel))


def log_probabilities(scores: np.ndarray, multilabel: bool) -> np.ndarray:
    """The log of each row's softmax or, when `multilabel`, of each score's sigmoid."""
    scores = np.asarray(scores, np.float64)
    if multilabel:
        return -np.logaddexp(0, -scores)
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def contrast(weights: np.ndarray, column: int, multilabel: bool) -> np.ndarray:
    """How much each row of `weights` favours one class: over the others' mean, if they compete."""
    if multilabel or weights.shape[1] == 1:
        return weights[:, column]
    own = weights[:, column]
    return own - (weights.sum(axis=1) - own) / (weights.shape[1] - 1)
