"""Predict the vectors of the texts that the transformer did not read from those that it did."""

import numpy as np
from scipy import sparse

from docsort.similarity.products import serial_blas, times

_PENALTY = 0.3


def predicted_vectors(
    token_means: np.ndarray, words: sparse.csr_matrix, read: np.ndarray, vectors: np.ndarray
) -> np.ndarray:
    """A vector for every row, by kernel ridge regression on the rows `read`, which keep their own.

    The kernel is the sum of the cosines of the centred `token_means` and of the `words`.
    """
    from scipy import linalg

    mean = vectors.mean(axis=0)
    known_means, known_words = token_means[read], words[read]
    with serial_blas():
        kernel = times(known_means, known_means.T) + (known_words @ known_words.T).toarray()
        kernel[np.diag_indices_from(kernel)] += _PENALTY
        factor = linalg.cho_factor(kernel, overwrite_a=True, check_finite=False)
        duals = linalg.cho_solve(factor, vectors - mean, check_finite=False)
    predicted = times(token_means, times(known_means.T, duals))
    predicted += times(words, times(known_words.T.tocsr(), duals)) + mean
    predicted[read] = vectors
    return predicted
