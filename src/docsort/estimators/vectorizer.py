"""Text to a sparse matrix, as a scikit-learn transformer."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from docsort.files.documents import as_texts
from docsort.text.settings import TextSettings
from docsort.text.space import fit_space
from docsort.threads import use_threads


class Vectorizer(TransformerMixin, BaseEstimator):
    """Turn texts into float32 CSR rows: sorted words, then word n-grams, then character n-grams.

    weighting: "tfidf" (rows of length 1), "count" or "presence".
    language: a code or English name; None detects it, and "none" turns off stems and stop words.
    stop_words: True for the language's list, False or None for none, or words to drop as well as
        the language's list.

    The other parameters are as in `docsort.text.settings.TextSettings`. After `fit`: `language_`,
    `vocabulary_` and `idf_`.
    """

    def __init__(
        self,
        *,
        weighting: str = "tfidf",
        language: str | None = None,
        stem: bool = True,
        stop_words: bool | Iterable[str] | None = True,
        ngram_range: tuple[int, int] = (1, 1),
        char_ngram_range: tuple[int, int] | None = None,
        min_df: int | float = 1,
        max_df: int | float = 1.0,
        max_features: int | None = None,
        sublinear_tf: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.weighting = weighting
        self.language = language
        self.stem = stem
        self.stop_words = stop_words
        self.ngram_range = ngram_range
        self.char_ngram_range = char_ngram_range
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.sublinear_tf = sublinear_tf
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        with use_threads(self.n_jobs):
            self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> sparse.csr_matrix:
        with use_threads(self.n_jobs):
            counts = self._fit(X)
            return self.space_.weigh(counts, in_place=True)

    def transform(self, X: Any) -> sparse.csr_matrix:
        check_is_fitted(self)
        with use_threads(self.n_jobs):
            return self.space_.transform(as_texts(X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Each column's term: its stem when stemming. `display_names` gives real words."""
        check_is_fitted(self)
        return np.array(self.space_.names(stems=True), dtype=object)

    def display_names(self) -> list[str]:
        """Each column in its commonest written form."""
        check_is_fitted(self)
        return self.space_.names()

    @property
    def vocabulary_(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.get_feature_names_out())}

    def _fit(self, X: Any) -> sparse.csr_matrix:
        parameters = self.get_params()
        del parameters["n_jobs"]
        words = parameters.pop("stop_words")
        if isinstance(words, str):  # scikit-learn's way of naming a language's list.
            parameters["language"] = self.language or words
        listed = () if isinstance(words, bool | str | None) else tuple(words)
        settings = TextSettings(stop_words=bool(words), extra_stop_words=listed, **parameters)
        self.space_, counts = fit_space(as_texts(X), settings)
        self.language_ = self.space_.settings.language
        self.idf_ = self.space_.idf
        return counts

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags
