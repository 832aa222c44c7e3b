"""The one rule by which words and an encoder's vectors count together.

A similarity is a weighted mean of two cosines: that of the words, and that of the vectors.
"""

import numpy as np

from docsort.similarity.rows import directions_from, normalised


def blended(by_words: np.ndarray, by_vectors: np.ndarray, share: float) -> np.ndarray:
    """`share` is the vectors' part of the whole."""
    return (1 - share) * by_words + share * by_vectors


def joined(words: np.ndarray, vectors: np.ndarray | None, share: float) -> np.ndarray:
    """Unit rows whose cosine is the blend of the cosines of two sets of unit rows."""
    if vectors is None:
        return words
    both = np.hstack([words, vectors], dtype=np.float32)
    both *= np.repeat(np.sqrt([1 - share, share]), [words.shape[1], vectors.shape[1]])
    return normalised(both)


def centred(vectors: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Unit rows without what they all have in common."""
    weights = np.ones(len(vectors)) if weights is None else weights
    shares = (weights / weights.sum()).astype(np.float32)
    return directions_from(np.einsum("i,ij->j", shares, vectors), vectors)
