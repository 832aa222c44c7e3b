"""Latent semantic analysis that looks for words which occur together, not for frequent words."""

import numpy as np
from scipy import sparse

from docsort.similarity.products import BLOCK_ROWS, gram_times, serial_blas, times
from docsort.threads import blocks, thread_map

_POWER_STEPS = 4


def term_axes(
    matrix: sparse.csr_matrix, n_axes: int, hollow: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `n_axes` leading eigenvectors (columns) and positive eigenvalues of X'X - hollow * D.

    D is the diagonal of X'X. Plain LSA (hollow = 0) spends an axis on each frequent word, merely
    because it occurs with itself. Found by randomised subspace iteration (Halko et al., 2011).
    """
    squares = np.bincount(matrix.indices, np.square(matrix.data), matrix.shape[1])
    diagonal = (hollow * squares).astype(np.float32)[:, None]

    def apply(basis: np.ndarray) -> np.ndarray:
        product = gram_times(matrix, basis)
        product -= diagonal * basis
        return product

    # Spare columns absorb the negative eigenvalues that hollowing makes.
    width = -(-(n_axes + n_axes // 5 + 8) // 32) * 32
    random = np.random.default_rng(seed)
    with serial_blas():
        if matrix.shape[1] <= 2 * width:
            basis = np.eye(matrix.shape[1], dtype=np.float32)
        else:
            basis = random.random((matrix.shape[1], width), np.float32) - np.float32(0.5)
            for _ in range(_POWER_STEPS):
                basis = _orthonormal(apply(basis))
        values, turns = np.linalg.eigh(_inner_products(basis, apply(basis)))
    kept = np.flatnonzero(values > 1e-5)[::-1][:n_axes]
    return times(basis, turns[:, kept]), values[kept]


def _inner_products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """left' right, in float64."""
    parts = thread_map(lambda block: left[block].T @ right[block], blocks(len(left), BLOCK_ROWS))
    return sum(parts, np.zeros((left.shape[1], right.shape[1])))


def _orthonormal(basis: np.ndarray) -> np.ndarray:
    """Through the small Gram matrix, which is several times quicker than QR and enough here."""
    values, turns = np.linalg.eigh(_inner_products(basis, basis))
    kept = values > 1e-7 * values.max(initial=1e-20)
    return times(basis, turns[:, kept] / np.sqrt(values[kept]))
