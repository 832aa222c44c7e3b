"""Term weights: counts, presence and TF-IDF."""

import numpy as np
from scipy import sparse

from docsort.kernels import kernel
from docsort.text.counting import row_ranges
from docsort.text.settings import TextSettings
from docsort.threads import thread_map

_SUBLINEAR = (1 + np.log(np.maximum(np.arange(256), 1))).astype(np.float32)


def inverse_frequencies(frequencies: np.ndarray, n_documents: int) -> np.ndarray:
    """Smoothed IDF, as in scikit-learn: 1 + log((1 + documents) / (1 + frequency))."""
    return (1 + np.log((1 + n_documents) / (1 + frequencies))).astype(np.float32)


@kernel
def _tfidf(
    indptr: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    idf: np.ndarray,
    sublinear: bool,
    n_word_columns: int,
) -> None:
    """From counts to rows of length 1, shared equally by word and character columns."""
    for row in range(len(indptr) - 1):
        words = characters = 0.0
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            count, column = weights[entry], np.uint32(columns[entry])
            if sublinear:
                count = _SUBLINEAR[np.uint8(count)] if count < 256 else np.log(count * np.e)
            weight = np.float64(count * idf[column])
            weights[entry] = weight
            if column < n_word_columns:
                words += weight * weight
            else:
                characters += weight * weight
        n_kinds = 2 if words > 0 and characters > 0 else 1
        word_scale, character_scale = (n_kinds * words) ** -0.5, (n_kinds * characters) ** -0.5
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            weights[entry] *= word_scale if columns[entry] < n_word_columns else character_scale


def weigh(
    counts: sparse.csr_matrix,
    idf: np.ndarray,
    n_word_columns: int,
    settings: TextSettings,
    in_place: bool = False,
) -> sparse.csr_matrix:
    """Whole-number float32 `counts` under the settings' weighting."""
    if counts.shape[1] != len(idf):
        raise ValueError(f"Expected {len(idf)} columns of counts, not {counts.shape[1]}.")
    if not in_place:
        arrays = counts.data.copy(), counts.indices.copy(), counts.indptr.copy()
        counts = sparse.csr_matrix(arrays, shape=counts.shape)
    if settings.weighting == "presence":
        counts.data.fill(1)
    elif settings.weighting == "tfidf":
        rest = counts.indices, counts.data, idf, settings.sublinear_tf, n_word_columns
        thread_map(
            lambda rows: _tfidf(counts.indptr[rows[0] : rows[1] + 1], *rest),
            row_ranges(counts.indptr),
        )
    return counts
