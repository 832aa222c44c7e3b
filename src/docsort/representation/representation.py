"""How a saved clustering sees a text: what it sets aside, which terms it counts, which vector."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from docsort.files.store import check_array, check_type, stored
from docsort.representation.encoder import load_encoder
from docsort.representation.meaning import Meaning, TextVectors
from docsort.representation.misspellings import Misspellings
from docsort.text.boilerplate import Boilerplate
from docsort.text.non_answers import is_non_answer
from docsort.text.space import UNKNOWN, TermSpace
from docsort.text.terms import without_added_stop_words
from docsort.text.weights import weigh


class Features(NamedTuple):
    """A row for each text. `n_unknown` counts its words that are neither terms nor stop words."""

    texts: list[str]
    counts: sparse.csr_matrix
    tfidf: sparse.csr_matrix
    vectors: np.ndarray | None
    n_unknown: np.ndarray
    is_non_answer: np.ndarray

    def take(self, rows: np.ndarray) -> "Features":
        texts = [self.texts[row] for row in rows.tolist()]
        vectors = None if self.vectors is None else self.vectors[rows]
        counted = self.n_unknown[rows], self.is_non_answer[rows]
        return Features(texts, self.counts[rows], self.tfidf[rows], vectors, *counted)


@stored("representation")
@dataclass(eq=False)
class Representation:
    """
    boilerplate: None if it is kept.
    finds_non_answers: whether "N/A" and its like are told from other texts.
    """

    space: TermSpace
    boilerplate: Boilerplate | None = None
    finds_non_answers: bool = False
    text_vectors: TextVectors | None = None
    misspellings: Misspellings | None = None

    def __post_init__(self) -> None:
        check_type(self.space, TermSpace)
        check_array(self.space.idf, "f")
        check_type(self.boilerplate, Boilerplate, None)
        check_type(self.text_vectors, TextVectors, None)
        check_type(self.misspellings, *([Misspellings] if self.text_vectors else []), None)

    def clean(self, texts: list[str]) -> list[str]:
        """What the writers meant."""
        texts = self.without_boilerplate(texts)
        if self.misspellings is None or self.text_vectors is None:
            return texts
        return self.misspellings.mend(texts, load_encoder(self.text_vectors.record))

    def without_boilerplate(self, texts: list[str]) -> list[str]:
        if self.boilerplate is not None:
            texts = self.boilerplate.strip(texts)
        return list(map(str.strip, texts))

    def meaning(self, cleaned: list[str]) -> Meaning:
        if self.text_vectors is None:
            return Meaning()
        return self.text_vectors.read(without_added_stop_words(cleaned, self.space.settings))

    def features(self, cleaned: list[str], vectors: np.ndarray | None = None) -> Features:
        """Pass the texts' `vectors` if they are at hand."""
        vectors = self.meaning(cleaned).vectors if vectors is None else vectors
        tokens = self.space.tokenize(cleaned)
        term_ids = self.space.term_ids(tokens.forms)
        counts = self.space.count(tokens, term_ids)
        unknown = np.flatnonzero((term_ids == UNKNOWN)[tokens.ids])
        return Features(
            cleaned,
            counts,
            self.space.weigh(counts),
            vectors,
            np.diff(np.searchsorted(unknown, tokens.offsets)),
            says_nothing(cleaned) if self.finds_non_answers else np.zeros(len(cleaned), bool),
        )


def says_nothing(texts: list[str]) -> np.ndarray:
    """The non-answers among texts. A text without a letter is merely empty."""
    found = is_non_answer(texts)
    found[found] = [any(map(str.isalnum, texts[row])) for row in np.flatnonzero(found).tolist()]
    return found


def reweigh(space: TermSpace, counts: sparse.csr_matrix, weighting: str) -> sparse.csr_matrix:
    settings = replace(space.settings, weighting=weighting)
    return weigh(counts, space.idf, space.n_word_columns, settings)
