"""Dense vectors in which documents on one topic lie close, learned from the corpus alone."""

import numpy as np
from scipy import sparse

from docsort.representation.blend import centred, joined
from docsort.representation.lsa import term_axes
from docsort.similarity.products import times
from docsort.similarity.rows import unit_rows
from docsort.text.counting import document_frequencies
from docsort.text.settings import TextSettings
from docsort.text.weights import inverse_frequencies, weigh

LARGE_CORPUS = 5000  # Rows at which the settings that grow with the corpus reach their full value.
_SHORT_TEXT_TERMS = 12
LONG_TEXT_TERMS = 45  # An article or a letter, which says enough by itself.
_MOST_TERMS = 25_000
_MOST_AXES = 100


def is_short(counts: sparse.csr_matrix) -> bool:
    """Whether the typical document is a line or two, as titles, queries and survey answers are."""
    return bool(np.median(np.diff(counts.indptr)) <= _SHORT_TEXT_TERMS)


def weighted_rows(
    counts: sparse.csr_matrix, weights: np.ndarray | None = None
) -> sparse.csr_matrix:
    """Unit rows of (1 + log count) times each term's weight, by default its IDF."""
    if weights is None:
        weights = inverse_frequencies(document_frequencies(counts), counts.shape[0])
    return weigh(counts, weights.astype(np.float32), counts.shape[1], TextSettings())


def latent_vectors(
    rows: sparse.csr_matrix, short: bool, seed: int, most_axes: int = _MOST_AXES
) -> np.ndarray:
    """Unit LSA vectors of weighted `rows`, without the direction that all documents share."""
    n_rows, frequencies = rows.shape[0], document_frequencies(rows)
    commonest = np.argsort(-frequencies, kind="stable")[:_MOST_TERMS]
    shared = commonest[frequencies[commonest] > 1]
    rows = rows[:, shared if len(shared) else commonest]
    if not short:
        # As in correspondence analysis: the themes of long texts lie in their mid-frequency words.
        masses = np.bincount(rows.indices, rows.data, rows.shape[1])
        damping = 0.15 + 0.2 * min(1, n_rows / LARGE_CORPUS)
        rows.data *= ((masses + masses.mean()) ** -damping).astype(np.float32)[rows.indices]
    n_axes = min(most_axes, 2 + int(2 * n_rows**0.5))
    axes, values = term_axes(rows, n_axes, 0.9 if short else 0.0, seed)
    if not len(values):
        return np.zeros((n_rows, 1), np.float32)
    axes = axes if short else axes * values**0.4
    if len(values) > 1:
        some = unit_rows(times(rows[:LARGE_CORPUS], axes))
        common = unit_rows(some.mean(axis=0, keepdims=True))
        axes = axes - times(axes, common.T) * common
    return unit_rows(times(rows, axes))


def encoder_share(counts: sparse.csr_matrix) -> float:
    """The fewer the words, the more the encoder knows."""
    return 0.8 if is_short(counts) else 0.45


def topic_vectors(counts: sparse.csr_matrix, encoded: np.ndarray | None, seed: int) -> np.ndarray:
    latent = latent_vectors(weighted_rows(counts), is_short(counts), seed)
    return joined(latent, None if encoded is None else centred(encoded), encoder_share(counts))
