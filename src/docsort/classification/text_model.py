"""What every method that learns from text offers to the classifier that holds it."""

from typing import NamedTuple, Protocol

import numpy as np

from docsort.classification.reasons import Reason


class Estimate(NamedTuple):
    probabilities: np.ndarray  # (documents, classes)
    informed: np.ndarray  # False where the model knows no word of the document.


class TextModel(Protocol):
    @property
    def n_classes(self) -> int: ...

    def estimate(self, texts: list[str]) -> Estimate: ...

    def reasons(self, text: str, column: int, most: int | None = None) -> list[Reason]:
        """What bears on one class, in any order. All but the `most` strongest may be left out."""
        ...
