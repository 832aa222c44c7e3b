"""The default classifier on text: blended linear models over words, pairs and spelling."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from docsort.classification.features import Features, fit_features
from docsort.classification.labels import Targets
from docsort.classification.linear import fit_linear
from docsort.classification.linear_model import LinearModel, contrast, log_probabilities
from docsort.classification.reasons import Reason, term_reasons
from docsort.classification.text_model import Estimate
from docsort.embedding.encoder import Encoder, load_encoder
from docsort.errors import DocsortError
from docsort.files.store import stored
from docsort.progress import stage
from docsort.text.settings import TextSettings
from docsort.text.tokenizer import tokenize

ENCODER_REASON = "(the text's meaning, by the encoder)"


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
        gram_weights = weights[n_terms : n_terms + len(features.gram_idf)]
        weights[: features.n_words] += features.spell(features.space.terms) @ gram_weights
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
        return [self.features.n_words, n_terms, n_terms + len(self.features.gram_idf)]

    @cached_property
    def _parts(self) -> list[np.ndarray]:
        """The weights of words, pairs, character n-grams and the encoder's columns."""
        return np.split(self.weights.astype(np.float32), self._ends)

    def estimate(self, texts: list[str]) -> Estimate:
        by_word, by_pair, by_gram, _ = self._parts
        found = self.features.weigh(tokenize(texts, punctuation=True))
        scores = found.words @ by_word + found.pairs @ by_pair
        if found.new_names:
            scores += found.new_words @ (self.features.spell(found.new_names) @ by_gram)
        scores = scores / found.lengths[:, None] + self.intercepts
        informed = found.words @ self.features.is_word > 0
        if self.needs_encoder:
            scores += self._encoder_scores(texts)
            informed |= np.diff(tokenize(texts).offsets) > 0
        return Estimate(np.exp(log_probabilities(scores, self.multilabel)), informed)

    def reasons(self, text: str, column: int) -> list[Reason]:
        by_word, by_pair, by_gram, _ = self._parts
        words, pairs, new, new_names, lengths = self.features.weigh(
            tokenize([text], punctuation=True)
        )
        names = self.features.space.names([*words.indices, *pairs.indices + len(by_word)])
        names += [new_names[word] for word in new.indices]
        by_new_word = self.features.spell(new_names) @ by_gram
        weights = [by_word[words.indices], by_pair[pairs.indices], by_new_word[new.indices]]
        amounts = np.concatenate([words.data, pairs.data, new.data]) / lengths[0]
        if self.needs_encoder:
            names.append(ENCODER_REASON)
            weights.append(self._encoder_scores([text]))
            amounts = np.append(amounts, 1)
        return term_reasons(names, amounts * contrast(np.vstack(weights), column, self.multilabel))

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
