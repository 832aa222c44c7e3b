"""The default classifier on text: blended linear models over words, pairs and spelling."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from docsort.classification.features import Features, Weighted, fit_features
from docsort.classification.labels import Targets
from docsort.classification.linear import fit_linear
from docsort.classification.linear_model import LinearModel, contrast, log_probabilities
from docsort.classification.reasons import Reason, term_reasons
from docsort.classification.text_model import Estimate
from docsort.errors import DocsortError
from docsort.files.store import stored
from docsort.kernels import kernel
from docsort.progress import stage
from docsort.representation.encoder import Encoder, load_encoder
from docsort.text.counting import Entries
from docsort.text.settings import TextSettings
from docsort.text.tokenizer import tokenize

ENCODER_REASON = "(the text's meaning, by the encoder)"


@kernel
def _add_products(
    data: np.ndarray, columns: np.ndarray, indptr: np.ndarray, weights: np.ndarray, sums: np.ndarray
) -> None:
    for row in range(len(sums)):
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            value, column = data[entry], np.uint32(columns[entry])
            for lane in range(sums.shape[1]):
                sums[row, lane] += value * weights[column, lane]


def _product(blocks: Sequence[Entries], weights: np.ndarray) -> np.ndarray:
    """The blocks side by side, times as many leading rows of `weights` as they have columns."""
    sums, start = np.zeros((len(blocks[0].indptr) - 1, weights.shape[1]), np.float32), 0
    for block in blocks:
        _add_products(block.data, block.indices, block.indptr, weights[start:], sums)
        start += block.n_columns
    return sums


@stored("text-linear")
@dataclass(eq=False)
class TextLinear:
    """`weights` has a row for each column of `features`, then for each of the encoder's.

    A word's row includes its character n-grams' weights. Half precision halves the file.
    """

    features: Features
    weights: np.ndarray
    intercepts: np.ndarray
    multilabel: bool
    encoder_name: str | None = None
    encoder: Encoder | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        if self.weights.shape[1:] != self.intercepts.shape or len(self.weights) < self._ends[-1]:
            raise ValueError("the weights do not fit the vocabulary and the classes")

    @classmethod
    def fit(
        cls,
        texts: list[str],
        targets: Targets,
        settings: TextSettings,
        encoder: Encoder | None = None,
        vectors: np.ndarray | None = None,
        seed: int = 0,
    ) -> Self:
        """`vectors` are what `encoder` gives for `texts`."""
        stage("Counting words")
        features, matrix = fit_features(texts, settings)
        if vectors is not None:
            matrix = sparse.hstack([matrix, sparse.csr_matrix(vectors)], format="csr")
        return cls.of(features, fit_linear(matrix, targets, seed), encoder)

    @classmethod
    def of(cls, features: Features, linear: LinearModel, encoder: Encoder | None = None) -> Self:
        """From a model over the columns of `features.matrix`, whose weights it takes over."""
        weights, n_terms = linear.weights, features.space.n_columns
        spellings = features.spell(features.space.terms)
        weights[: features.n_words] += _product(spellings, weights[n_terms:])
        name = encoder.name if encoder else None
        model = cls(
            features, weights.astype(np.float16), linear.intercepts, linear.multilabel, name
        )
        model.encoder = encoder
        return model

    @property
    def n_classes(self) -> int:
        return len(self.intercepts)

    @property
    def needs_encoder(self) -> bool:
        return len(self.weights) > self._ends[-1]

    @property
    def _ends(self) -> list[int]:
        n_terms = self.features.space.n_columns
        return [n_terms, n_terms + len(self.features.gram_idf)]

    @cached_property
    def _parts(self) -> list[np.ndarray]:
        """The weights of words and pairs, of character n-grams, and of the encoder's columns."""
        return np.split(np.ascontiguousarray(self.weights, np.float32), self._ends)

    def _read(self, texts: list[str]) -> tuple[Weighted, np.ndarray]:
        """The texts' terms, and a row of weights for each new word, from its spelling."""
        found, by_gram = self.features.weigh(self.features.space.tokenize(texts)), self._parts[1]
        if not found.new_names:
            return found, by_gram[:0]
        return found, _product(self.features.spell(found.new_names), by_gram)

    def estimate(self, texts: list[str]) -> Estimate:
        found, by_new_word = self._read(texts)
        scores = _product([found.words, found.pairs], self._parts[0])
        scores += _product([found.new_words], by_new_word)
        scores = scores / found.lengths[:, None] + self.intercepts
        informed = _product([found.words], self.features.is_word.reshape(-1, 1))[:, 0] > 0
        if self.needs_encoder:
            scores += self._encoder_scores(texts)
            informed |= np.diff(tokenize(texts).offsets) > 0
        return Estimate(np.exp(log_probabilities(scores, self.multilabel)), informed)

    def reasons(self, text: str, column: int, most: int | None = None) -> list[Reason]:
        (words, pairs, new, new_names, lengths), by_new_word = self._read([text])
        columns = np.concatenate([words.indices, pairs.indices + words.n_columns])
        others = [new_names[word] for word in new.indices]
        weights = [self._parts[0][columns], by_new_word[new.indices]]
        amounts = np.concatenate([words.data, pairs.data, new.data]) / lengths[0]
        if self.needs_encoder:
            others.append(ENCODER_REASON)
            weights.append(self._encoder_scores([text]))
            amounts = np.append(amounts, 1)

        def names(places: np.ndarray) -> list[str]:
            known = self.features.space.names(columns[places[places < len(columns)]].tolist())
            return known + [others[place - len(columns)] for place in places[len(known) :]]

        favour = contrast(np.concatenate(weights), column, self.multilabel)
        return term_reasons(names, amounts * favour, most)

    def _encoder_scores(self, texts: list[str]) -> np.ndarray:
        if self.encoder is None:
            if self.encoder_name is None:
                raise DocsortError(
                    "This model was trained with an encoder object or with ready-made vectors. "
                    "Supply them in Python: model.with_encoder(encoder).predict(texts)."
                )
            self.encoder = load_encoder(self.encoder_name)
        vectors, weights = self.encoder.encode(texts), self._parts[-1]
        if vectors.shape[1] != len(weights):
            raise DocsortError(
                f"The model was trained on vectors of {len(weights)} numbers, "
                f"but this encoder gives {vectors.shape[1]}."
            )
        return np.einsum("dv,vc->dc", vectors, weights)
