"""Each document's neighbours by the telling terms that they share, in time close to linear."""

import numpy as np
from scipy import sparse

from docsort.similarity.index import InvertedIndex
from docsort.similarity.top_k import top_k

# A commoner term costs the square of its frequency, and says little about any one pair.
_MOST_DOCUMENTS = 600
_TERMS_PER_ROW = 20


def telling_terms(tfidf: sparse.csr_matrix) -> sparse.csr_matrix:
    """Each row's heaviest terms, among those that other rows have but not very many."""
    frequencies = np.bincount(tfidf.indices, minlength=tfidf.shape[1])
    rows = tfidf.copy()
    rows.data *= ((frequencies > 1) & (frequencies <= _MOST_DOCUMENTS))[rows.indices]
    rows.eliminate_zeros()
    lengths = np.diff(rows.indptr)
    for row in np.flatnonzero(lengths > _TERMS_PER_ROW).tolist():
        weights = rows.data[rows.indptr[row] : rows.indptr[row + 1]]
        weights[weights < np.partition(weights, -_TERMS_PER_ROW)[-_TERMS_PER_ROW]] = 0
    rows.eliminate_zeros()
    return rows


def term_neighbours(tfidf: sparse.csr_matrix, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `count` best rows, itself normally among them, and their scores: see `top_k`."""
    rows = telling_terms(tfidf)
    return top_k(InvertedIndex.build(rows, "dot"), rows, count)
