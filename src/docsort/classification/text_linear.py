"""The default classifier on text: blended linear models over words, pairs and spelling."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from docsort.classification.familiarity import Familiarity
from docsort.classification.features import Features
from docsort.classification.linear_model import LinearModel, contrast, log_probabilities
from docsort.classification.reasons import Reason, term_reasons
from docsort.classification.text_model import Estimate
from docsort.errors import DocsortError
from docsort.files.store import from_version_1, stored
from docsort.kernels import kernel
from docsort.representation.encoder import Encoder, EncoderRecord, load_encoder
from docsort.text.counting import Entries

ENCODER_REASON = "(the text's meaning, by the encoder)"
# A new word is taken for a form of a known one if this share of its character n-grams is known.
KNOWN_SPELLING = 0.45


@kernel
def _add_products(
    data: np.ndarray, columns: np.ndarray, indptr: np.ndarray, weights: np.ndarray, sums: np.ndarray
) -> None:
    for row in range(len(sums)):
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            value, column = data[entry], np.uint32(columns[entry])
            for label in range(sums.shape[1]):
                sums[row, label] += value * weights[column, label]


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

    familiarity: None in a model from release 0.1.0, which keeps its way of reading: outer white
        space counts, and only a word as it was seen in training is something to go on.
    max_tokens: how much of a text the encoder reads; None for all of it.
    """

    features: Features
    weights: np.ndarray
    intercepts: np.ndarray
    multilabel: bool
    familiarity: Familiarity | None
    encoder_record: EncoderRecord | None = None
    max_tokens: int | None = None
    encoder: Encoder | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        if self.weights.shape[1:] != self.intercepts.shape or len(self.weights) < self._ends[-1]:
            raise ValueError("the weights do not fit the vocabulary and the classes")
        width = len(self.weights) - self._ends[-1] or self.features.n_words
        if self.familiarity and self.familiarity.centres.shape != (width, self.n_classes):
            raise ValueError("the classes' centres do not fit the weights")

    @classmethod
    def of(
        cls,
        features: Features,
        linear: LinearModel,
        familiarity: Familiarity,
        encoder: Encoder | None = None,
        max_tokens: int | None = None,
    ) -> Self:
        """From a model over the columns of `features.matrix`, whose weights it takes over."""
        weights, n_terms = linear.weights, features.space.n_columns
        spellings = features.spell(features.space.terms)
        weights[: features.n_words] += _product(spellings, weights[n_terms:])
        scoring = weights.astype(np.float16), linear.intercepts, linear.multilabel
        record = encoder.record if encoder else None
        model = cls(features, *scoring, familiarity, record, max_tokens)
        model.encoder = None if encoder and encoder.precomputed else encoder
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

    def _trimmed(self, texts: list[str]) -> list[str]:
        return list(map(str.strip, texts)) if self.familiarity else texts

    def estimate(self, texts: list[str]) -> Estimate:
        texts, features = self._trimmed(texts), self.features
        found = features.weigh(features.space.tokenize(texts))
        scores = _product([found.words, found.pairs], self._parts[0])
        informed = _product([found.words], features.is_word.reshape(-1, 1))[:, 0] > 0
        if found.new_names:
            spellings = features.spell(found.new_names)
            scores += _product([found.new_words], _product(spellings, self._parts[1]))
            if self.familiarity and not informed.all():
                is_form = features.known_shares(found.new_names, spellings) >= KNOWN_SPELLING
                informed |= _product([found.new_words], is_form.astype("f4")[:, None])[:, 0] > 0
        scores = scores / found.lengths[:, None] + self.intercepts
        vectors = self._encode(texts) if self.needs_encoder else None
        if vectors is not None:
            scores += np.einsum("dv,vc->dc", vectors, self._parts[2])
        familiarity = coverage = None
        if self.familiarity:
            seen = found.words if vectors is None else vectors, found.lengths
            familiarity, coverage = self.familiarity.judge(*seen, scores, self.multilabel)
        if vectors is not None:
            # An encoder gives a vector even to gibberish, which must be familiar to count.
            has_words = np.diff(features.space.tokenize(texts, punctuation=False).offsets) > 0
            informed |= has_words if familiarity is None else has_words & (familiarity >= 0)
        probabilities = np.exp(log_probabilities(scores, self.multilabel))
        return Estimate(probabilities, informed, familiarity, coverage)

    def reasons(self, text: str, column: int, most: int | None = None) -> list[Reason]:
        texts, features = self._trimmed([text]), self.features
        words, pairs, new, new_names, lengths = features.weigh(features.space.tokenize(texts))
        columns = np.concatenate([words.indices, pairs.indices + words.n_columns])
        others = [new_names[word] for word in new.indices]
        weights = [self._parts[0][columns]]
        if others:
            weights.append(_product(features.spell(others), self._parts[1]))
        amounts = np.concatenate([words.data, pairs.data, new.data]) / lengths[0]
        if self.needs_encoder:
            others.append(ENCODER_REASON)
            weights.append(np.einsum("dv,vc->dc", self._encode(texts), self._parts[2]))
            amounts = np.append(amounts, 1)

        def names(places: np.ndarray) -> list[str]:
            known = features.space.names(columns[places[places < len(columns)]].tolist())
            return known + [others[place - len(columns)] for place in places[len(known) :]]

        favour = contrast(np.concatenate(weights), column, self.multilabel)
        return term_reasons(names, amounts * favour, most)

    def _encode(self, texts: list[str]) -> np.ndarray:
        if self.encoder is None:
            if self.encoder_record is None:
                raise DocsortError(
                    "This model was trained with an encoder object or with ready-made vectors. "
                    "Supply them in Python: model.with_encoder(encoder).predict(texts)."
                )
            self.encoder = load_encoder(self.encoder_record)
        vectors = self.encoder.encode(texts, self.max_tokens)
        if vectors.shape[1] != len(self._parts[2]):
            raise DocsortError(
                f"The model was trained on vectors of {len(self._parts[2])} numbers, "
                f"but this encoder gives {vectors.shape[1]}."
            )
        return vectors


@from_version_1("text-linear")
def _from_version_1(encoder_name: str | None = None, **fields: Any) -> TextLinear:
    record = None if encoder_name is None else EncoderRecord(encoder_name)
    return TextLinear(**fields, familiarity=None, encoder_record=record)
