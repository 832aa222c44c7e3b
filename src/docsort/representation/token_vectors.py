"""A text as the weighted mean of its tokens' rows in an encoder's input table.

It needs no pass through the transformer, and keeps much of what the transformer knows of topics.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from docsort.files.store import check_array, stored
from docsort.representation.encoder import Encoder
from docsort.similarity.products import times
from docsort.similarity.rows import normalised
from docsort.text.counting import count_matrix, document_frequencies
from docsort.text.weights import inverse_frequencies


def token_counts(encoder: Encoder, texts: list[str], max_tokens: int | None) -> sparse.csr_matrix:
    """How often each text has each token. A column's number is the token's id."""
    ids, offsets = encoder.token_ids(texts, max_tokens)
    width = int(ids.max(initial=0)) + 1
    return count_matrix(ids, offsets, np.arange(width, dtype=np.int32), width)


@stored("token-weights")
@dataclass(eq=False)
class TokenWeights:
    """The root of the IDF of each of the sorted token `ids`, and then that of any other token."""

    ids: np.ndarray
    weights: np.ndarray

    def __post_init__(self) -> None:
        check_array(self.weights, "f")
        if self.ids.ndim != 1 or self.weights.shape != (len(self.ids) + 1,):
            raise ValueError("the tokens and their weights differ in number")

    @classmethod
    def fit(cls, counts: sparse.csr_matrix) -> Self:
        frequencies = document_frequencies(counts)
        ids = np.flatnonzero(frequencies > 1)
        idf = inverse_frequencies(np.append(frequencies[ids], 1), counts.shape[0])
        return cls(ids.astype(np.int32), np.sqrt(idf))

    def means(self, encoder: Encoder, counts: sparse.csr_matrix) -> np.ndarray:
        """A unit row for each row of `token_counts`."""
        used = np.flatnonzero(document_frequencies(counts))
        places = np.where(np.isin(used, self.ids), np.searchsorted(self.ids, used), -1)
        table = encoder.token_vectors(used) * self.weights[places, None]
        return normalised(times(counts[:, used], table))
