"""Okapi BM25, as term weights whose dot product with a query's counts is the score."""

import numpy as np
from scipy import sparse

from docsort.similarity.rows import as_csr
from docsort.text.counting import document_frequencies


def bm25_weights(counts: sparse.csr_matrix, k1: float = 1.2, b: float = 0.75) -> sparse.csr_matrix:
    """idf * count * (k1 + 1) / (count + k1 * (1 - b + b * length / mean length))

    idf = log(1 + (documents - frequency + 0.5) / (frequency + 0.5)), which is never negative.
    """
    counts = as_csr(counts)
    frequencies = document_frequencies(counts)
    idf = np.log1p((counts.shape[0] - frequencies + 0.5) / (frequencies + 0.5))
    lengths = np.asarray(counts.sum(axis=1, dtype=np.float64)).ravel()
    damping = k1 * (1 - b + b * lengths / (lengths.mean() or 1))
    weights = np.repeat(damping.astype(np.float32), np.diff(counts.indptr))
    weights += counts.data
    np.divide(counts.data, weights, out=weights)
    weights *= ((k1 + 1) * idf).astype(np.float32)[counts.indices]
    return sparse.csr_matrix((weights, counts.indices.copy(), counts.indptr.copy()), counts.shape)
