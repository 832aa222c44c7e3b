"""Naive Bayes on text."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from docsort.classification.labels import Targets
from docsort.classification.linear_model import LinearModel, contrast
from docsort.classification.naive_bayes import count_classes, smooth
from docsort.classification.reasons import Reason, term_reasons
from docsort.classification.text_model import Estimate
from docsort.files.store import stored
from docsort.text.settings import TextSettings
from docsort.text.space import TermSpace, fit_space

# Words as written, as in the textbook. Complement takes TF-IDF, as its authors advise.
SETTINGS = {
    "multinomial": TextSettings(stem=False, stop_words=False, weighting="count"),
    "bernoulli": TextSettings(stem=False, stop_words=False, weighting="presence"),
    "complement": TextSettings(stem=False, stop_words=False, weighting="tfidf"),
}


@stored("text-bayes")
@dataclass(eq=False)
class TextBayes:
    space: TermSpace
    model: LinearModel

    def __post_init__(self) -> None:
        if len(self.model.weights) != self.space.n_columns:
            raise ValueError("the weights do not fit the vocabulary")

    @classmethod
    def fit(
        cls,
        texts: list[str],
        targets: Targets,
        settings: TextSettings,
        variant: str,
        alpha: float = 1.0,
    ) -> Self:
        space, counts = fit_space(texts, settings)
        return cls(space, smooth(count_classes(space.weigh(counts), targets), variant, alpha))

    @property
    def n_classes(self) -> int:
        return len(self.model.intercepts)

    def estimate(self, texts: list[str]) -> Estimate:
        matrix = self.space.transform(texts)
        return Estimate(self.model.probabilities(matrix), np.diff(matrix.indptr) > 0)

    def reasons(self, text: str, column: int, most: int | None = None) -> list[Reason]:
        row = self.space.transform([text])
        favour = contrast(self.model.weights[row.indices], column, self.model.multilabel)
        return term_reasons(lambda at: self.space.names(row.indices[at]), row.data * favour, most)
