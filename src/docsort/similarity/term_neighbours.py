"""Each document's neighbours by the telling terms that they share, in time close to linear."""

import numpy as np
from scipy import sparse

from docsort.kernels import kernel
from docsort.similarity.index import InvertedIndex
from docsort.similarity.rows import Rows, as_csr, rows_of
from docsort.similarity.top_k import top_k

# A commoner term costs the square of its frequency, and says little about any one pair.
_MOST_DOCUMENTS = 600
_TERMS_PER_ROW = 20


@kernel
def _keep_heaviest(rows: Rows, heaviest: np.ndarray) -> None:
    """Zero the weights that are below a row's `len(heaviest)` largest."""
    for row in range(len(rows.indptr) - 1):
        weights = rows.data[rows.indptr[row] : rows.indptr[row + 1]]
        if len(weights) <= len(heaviest):
            continue
        heaviest[:] = 0
        for weight in weights:
            place = 0
            while place < len(heaviest) and heaviest[place] < weight:
                heaviest[max(place - 1, 0)] = heaviest[place]
                place += 1
            if place:
                heaviest[place - 1] = weight
        for entry in range(len(weights)):
            weights[entry] *= weights[entry] >= heaviest[0]


def telling_terms(tfidf: sparse.csr_matrix) -> sparse.csr_matrix:
    """Each row's heaviest terms, among those that other rows have but not very many."""
    frequencies = np.bincount(tfidf.indices, minlength=tfidf.shape[1])
    rows = as_csr(tfidf).copy()
    rows.data *= ((frequencies > 1) & (frequencies <= _MOST_DOCUMENTS))[rows.indices]
    rows.eliminate_zeros()
    _keep_heaviest(rows_of(rows), np.empty(_TERMS_PER_ROW, np.float32))
    rows.eliminate_zeros()
    return rows


def term_neighbours(tfidf: sparse.csr_matrix, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `count` best rows, itself normally among them, and their scores: see `top_k`."""
    rows = telling_terms(tfidf)
    return top_k(InvertedIndex.build(rows, "dot"), rows, count)
