"""k nearest neighbours on text. The model keeps the start of each training document."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from docsort.classification.knn import NearestNeighbours
from docsort.classification.labels import Targets
from docsort.classification.reasons import Reason
from docsort.classification.text_model import Estimate
from docsort.files.store import check_type, stored
from docsort.progress import counted, notice
from docsort.similarity.rows import distinct_rows
from docsort.text.settings import TextSettings
from docsort.text.space import TermSpace, fit_space

SETTINGS = TextSettings(stop_words=False)
EXCERPT_CHARACTERS = 200


def _excerpts(texts: list[str]) -> list[str]:
    return [" ".join(text[:EXCERPT_CHARACTERS].split()) for text in texts]


@stored("text-neighbours")
@dataclass(eq=False)
class TextNeighbours:
    """Neighbours vote for a row of `label_sets`, so several labels a document need nothing more."""

    space: TermSpace
    neighbours: NearestNeighbours
    label_sets: sparse.csr_matrix
    excerpts: list[str]

    def __post_init__(self) -> None:
        check_type(self.space, TermSpace)
        fits = self.label_sets.shape[0] == self.neighbours.n_classes
        if not fits or len(self.excerpts) != len(self.neighbours.labels):
            raise ValueError("the neighbours do not fit their labels and texts")

    @classmethod
    def fit(cls, texts: list[str], targets: Targets, settings: TextSettings, **search: Any) -> Self:
        space, counts = fit_space(texts, settings)
        first, set_of_row, _ = distinct_rows(targets.members)
        neighbours = NearestNeighbours.fit(space.weigh(counts), set_of_row, len(first), **search)
        return cls(space, neighbours, targets.members[first], _excerpts(texts))

    def extended(self, texts: list[str], targets: Targets) -> Self:
        """A copy that also holds `texts`. The first columns of `targets` are the model's."""
        matrix = self.space.transform(texts)
        if n_unknown := int((np.diff(matrix.indptr) == 0).sum()):
            notice(
                f"The model knows no word of {counted(n_unknown, 'added document')}. "
                "Train again to learn new words."
            )
        known = self.label_sets.copy()
        n_known = known.shape[0]
        known.resize(n_known, targets.members.shape[1])
        label_sets = sparse.vstack([known, targets.members], format="csr")
        first, set_of_row, _ = distinct_rows(label_sets)
        neighbours = deepcopy(self.neighbours)
        neighbours.labels = set_of_row[neighbours.labels]
        neighbours.add(matrix, set_of_row[n_known:], len(first))
        excerpts = self.excerpts + _excerpts(texts)
        return type(self)(self.space, neighbours, label_sets[first], excerpts)

    @property
    def n_classes(self) -> int:
        return self.label_sets.shape[1]

    def estimate(self, texts: list[str]) -> Estimate:
        matrix = self.space.transform(texts)
        probabilities = np.minimum(self.neighbours.probabilities(matrix) @ self.label_sets, 1)
        return Estimate(probabilities, np.diff(matrix.indptr) > 0)

    def reasons(self, text: str, column: int, most: int | None = None) -> list[Reason]:
        (rows,), (votes,) = self.neighbours.votes(self.space.transform([text]))
        agree = self.label_sets[self.neighbours.labels[rows], column].toarray().ravel()
        return [
            Reason("neighbour", self.excerpts[row], float(vote if agrees else -vote))
            for row, vote, agrees in zip(rows, votes, agree, strict=True)
            if vote
        ]
