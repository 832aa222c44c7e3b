"""What decides a text's branch: a score for each, and a list of exceptions."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from docsort.clustering.boundaries import fit_boundaries
from docsort.errors import check_choice
from docsort.files.store import check_array, stored
from docsort.representation.representation import Features
from docsort.similarity.index import InvertedIndex
from docsort.similarity.products import times
from docsort.text.hashes import text_hashes
from docsort.text.settings import WEIGHTINGS
from docsort.text.space import TermSpace
from docsort.text.weights import weigh

UNCORRECTED = -2


@stored("assignment-rule")
@dataclass(eq=False)
class Rule:
    """A row of `terms` for each branch, scored against a text's terms in `weighting`.

    The rows are a classic method's own centres, medoids or seeds, or else linear boundaries, which
    also have `biases` and, with an encoder, `vectors`.
    """

    terms: InvertedIndex
    weighting: str = "tfidf"
    vectors: np.ndarray | None = None
    biases: np.ndarray | None = None

    def __post_init__(self) -> None:
        check_choice("weighting", self.weighting, WEIGHTINGS)
        check_array(self.vectors, "f", 2)
        check_array(self.biases, "f")
        if any(part is not None and len(part) != len(self) for part in (self.vectors, self.biases)):
            raise ValueError("the rule's parts differ in size")

    def __len__(self) -> int:
        return self.terms.n_rows

    @classmethod
    def of_prototypes(cls, prototypes: Any, metric: str, weighting: str) -> Self:
        return cls(InvertedIndex.build(sparse.csr_matrix(prototypes), metric), weighting)

    @classmethod
    def fit(cls, rows: Features, branches: np.ndarray, n_branches: int) -> Self:
        """Boundaries between the `branches` of rows. Rows labelled -1 are left out."""
        known = np.flatnonzero(branches >= 0)
        rows = rows if len(known) == len(branches) else rows.take(known)
        found = fit_boundaries(rows.tfidf, rows.vectors, branches[known], n_branches)
        # A branch that had no row to learn from must never win.
        biases = np.where(np.bincount(branches[known], minlength=n_branches), found.biases, -1e9)
        vectors = None if rows.vectors is None else found.vectors
        return cls(InvertedIndex.build(found.terms, "dot"), "tfidf", vectors, biases)

    def scores(self, space: TermSpace, texts: Features) -> np.ndarray:
        rows, n_terms = texts.tfidf, self.terms.n_terms
        if self.weighting != space.settings.weighting or n_terms < space.n_columns:
            # Terms that the space gained later must not even change a row's length.
            settings = replace(space.settings, weighting=self.weighting)
            rows = weigh(texts.counts[:, :n_terms], space.idf[:n_terms], n_terms, settings)
        scores = self.terms.scores(rows)
        if self.vectors is not None and texts.vectors is not None:
            scores += times(texts.vectors, self.vectors.T)
        return scores if self.biases is None else scores + self.biases.astype(np.float32)


@stored("corrections")
@dataclass(eq=False)
class Corrections:
    """Texts that the rule would place elsewhere: their sorted `hashes`, and their `branches`.

    verbatim: whether the hashes are of the texts as given, and not of what `clean` leaves.
    """

    hashes: np.ndarray = field(default_factory=lambda: np.empty(0, "S16"))
    branches: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    verbatim: bool = False

    def __post_init__(self) -> None:
        if self.hashes.ndim != 1 or self.hashes.shape != self.branches.shape:
            raise ValueError("the corrections' parts differ in size")

    def __len__(self) -> int:
        return len(self.hashes)

    def plus(self, texts: list[str], branches: np.ndarray) -> "Corrections":
        """With more corrections, which overrule earlier ones for the same text."""
        hashes, first = np.unique(np.append(text_hashes(texts), self.hashes), return_index=True)
        return Corrections(hashes, np.append(branches, self.branches)[first], self.verbatim)

    def of(self, texts: list[str]) -> np.ndarray:
        """Each text's branch, or UNCORRECTED."""
        if not len(self):
            return np.full(len(texts), UNCORRECTED)
        hashes = text_hashes(texts)
        places = np.searchsorted(self.hashes, hashes).clip(max=len(self) - 1)
        return np.where(self.hashes[places] == hashes, self.branches[places], UNCORRECTED)
