"""Turn dense vectors to the axes that matter."""

import numpy as np
from scipy import sparse

from docsort.similarity.products import serial_blas, times
from docsort.similarity.rows import unit_rows

_ESTIMATED_FROM = 8000  # Rows. In fingerprint order, the first are a fair sample.


def principal(vectors: np.ndarray, n_axes: int) -> np.ndarray:
    """Unit rows along the axes of greatest variance."""
    if vectors.shape[1] <= n_axes:
        return vectors
    sample = vectors[:_ESTIMATED_FROM]
    with serial_blas():
        axes = np.linalg.eigh(sample.T @ sample)[1][:, -n_axes:]
    return unit_rows(times(vectors, axes))


def weighted_by_agreement(
    vectors: np.ndarray, steps: sparse.csr_matrix, power: float
) -> np.ndarray:
    """Scale each axis by a `power` of its correlation between neighbours of the walk `steps`.

    That is its Laplacian score (He, Cai and Niyogi, 2005). Rows are left as short as it makes them.
    """
    own, theirs = vectors[:_ESTIMATED_FROM], times(steps[:_ESTIMATED_FROM], vectors)
    with serial_blas():
        products = own.T @ theirs
        shared, axes = np.linalg.eigh((products + products.T) / 2)
        spread = np.square(own @ axes).sum(axis=0)
    return times(vectors, axes * (shared / (spread + 1e-9)).clip(0, 1) ** power)


def coordinates(rows: sparse.csr_matrix) -> np.ndarray:
    """A few sparse rows as dense ones with the same products, in no more columns than rows."""
    with serial_blas():
        values, axes = np.linalg.eigh((rows @ rows.T).toarray())
    return (axes * np.sqrt(values.clip(0))).astype(np.float32)
