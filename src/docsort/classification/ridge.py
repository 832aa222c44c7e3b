"""The linear model that best reproduces given scores: ridge regression by conjugate gradients."""

import numpy as np
from scipy import sparse

from docsort.classification.linear_model import LinearModel
from docsort.similarity.products import times

N_STEPS = 20


def fit_ridge(
    words: sparse.csr_matrix,
    vectors: np.ndarray,
    scores: np.ndarray,
    penalties: np.ndarray,
    n_steps: int = N_STEPS,
) -> LinearModel:
    """A model over the columns of `words`, then of `vectors`, which may have none.

    It minimises sum(weights²) + sum(errors² / penalties), with one penalty a row.
    """
    transposed, intercepts = words.T.tocsr(), scores.mean(axis=0)
    penalties = penalties.astype(np.float32)[:, None]

    def weights_of(duals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return times(transposed, duals), times(vectors.T, duals)

    def column_dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.maximum(np.einsum("dc,dc->c", left, right), 1e-20)

    residuals = (scores - intercepts).astype(np.float32)
    duals, direction = np.zeros_like(residuals), residuals.copy()
    error = column_dots(residuals, residuals)
    for _ in range(n_steps):
        by_word, by_vector = weights_of(direction)
        image = times(words, by_word) + times(vectors, by_vector) + penalties * direction
        step = error / column_dots(direction, image)
        duals += step * direction
        residuals -= step * image
        error, previous = column_dots(residuals, residuals), error
        direction = residuals + error / previous * direction
    return LinearModel(np.vstack(weights_of(duals)), intercepts)
