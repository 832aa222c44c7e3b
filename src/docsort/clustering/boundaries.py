"""Linear boundaries between groups, so that a rule on the text alone can stand for a partition.

The averaged passive-aggressive algorithm PA-I (Crammer et al., 2006). A step changes the weights of
a row's own group and of its strongest rival only, which leaves most term weights at zero.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from docsort.kernels import vector_kernel
from docsort.similarity.rows import Rows, rows_of, squared_norms

_PASSES = 4
_LARGEST_STEP = 0.3  # Small enough that a row which its group barely holds cannot bend the rule.
_MOST_CELLS = 25_000_000  # Terms times groups; beyond it the rarest terms go.


class Boundaries(NamedTuple):
    """A row's score for group g is its product with terms[g] and vectors[g], plus biases[g]."""

    terms: sparse.csr_matrix
    vectors: np.ndarray
    biases: np.ndarray


@vector_kernel
def _sweep(
    rows: Rows,
    vectors: np.ndarray,
    squares: np.ndarray,
    labels: np.ndarray,
    by_term: np.ndarray,
    by_axis: np.ndarray,
    done: float,
    share: float,
) -> None:
    """One pass. by_term is (2, terms, groups) and by_axis (2, groups, axes): weights, then means.

    `done` is the part of all steps made before this pass, and `share` the part of each step.
    """
    n_groups, n_axes = np.uint64(by_term.shape[2]), np.uint64(vectors.shape[1])
    scores = np.empty(n_groups, np.float32)
    for row in range(len(labels)):
        for group in range(n_groups):
            total = np.float32(0)
            for axis in range(n_axes):
                total += vectors[row, axis] * by_axis[0, group, axis]
            scores[group] = total
        for entry in range(rows.indptr[row], rows.indptr[row + 1]):
            term, value = rows.indices[entry], rows.data[entry]
            for group in range(n_groups):
                scores[group] += value * by_term[0, term, group]
        own = labels[row]
        own_score, scores[own] = scores[own], -np.inf
        rival = 0  # np.argmax would have Numba import SciPy's LAPACK in every short run.
        for group in range(len(scores)):
            rival = group if scores[group] > scores[rival] else rival
        step = min(_LARGEST_STEP, (1 - own_score + scores[rival]) / (2 * squares[row]))
        if step <= 0:
            continue
        for kind in range(2):
            size = np.float32(step * (1 - done - share * row) if kind else step)
            for entry in range(rows.indptr[row], rows.indptr[row + 1]):
                by_term[kind, rows.indices[entry], own] += size * rows.data[entry]
                by_term[kind, rows.indices[entry], rival] -= size * rows.data[entry]
            for axis in range(n_axes):
                by_axis[kind, own, axis] += size * vectors[row, axis]
                by_axis[kind, rival, axis] -= size * vectors[row, axis]


def fit_boundaries(
    words: sparse.csr_matrix, vectors: np.ndarray | None, labels: np.ndarray, n_groups: int
) -> Boundaries:
    """Learn from rows in fingerprint order, which is as good as a shuffle. O(entries * groups)."""
    n_rows, n_terms = words.shape
    masses = np.bincount(words.indices, words.data, n_terms)
    kept = np.sort(np.argsort(-masses, kind="stable")[: _MOST_CELLS // n_groups])
    words = words if len(kept) == n_terms else words[:, kept]
    constant = np.full((n_rows, 1), 0.3, np.float32)  # The bias is one more axis.
    dense = constant if vectors is None else np.hstack([vectors, constant], dtype=np.float32)
    squares = squared_norms(words) + squared_norms(dense)
    by_term = np.zeros((2, len(kept), n_groups), np.float32)
    by_axis = np.zeros((2, n_groups, dense.shape[1]), np.float32)
    rows, labels, share = rows_of(words), labels.astype(np.int64), 1 / (_PASSES * max(n_rows, 1))
    for done in range(_PASSES):
        _sweep(rows, dense, squares, labels, by_term, by_axis, done / _PASSES, share)
    found = sparse.csr_matrix(by_term[1]).T.tocsr()
    terms = sparse.csr_matrix((found.data, kept[found.indices], found.indptr), (n_groups, n_terms))
    return Boundaries(terms, by_axis[1, :, :-1].copy(), 0.3 * by_axis[1, :, -1])
