"""Dense vectors in which documents on one topic lie close, learned from the corpus alone."""

import numpy as np
from scipy import sparse

from docsort.embedding.lsa import term_axes
from docsort.similarity.products import times
from docsort.similarity.rows import unit_rows
from docsort.text.counting import document_frequencies
from docsort.text.settings import TextSettings
from docsort.text.weights import inverse_frequencies, weigh

SHORT_TEXT_TERMS = 12
_MOST_TERMS = 25_000
_MOST_AXES = 100
P = dict(damp=0.45, hollow=0.9, axes=1.0, enc=0.6, power=0.5)


def is_short(counts: sparse.csr_matrix) -> bool:
    """Whether the typical document is a line or two, as titles, queries and survey answers are."""
    return bool(np.median(np.diff(counts.indptr)) <= SHORT_TEXT_TERMS)


def weighted_rows(
    counts: sparse.csr_matrix, weights: np.ndarray | None = None
) -> sparse.csr_matrix:
    """Unit rows of (1 + log count) times each term's weight, by default its IDF."""
    if weights is None:
        weights = inverse_frequencies(document_frequencies(counts), counts.shape[0])
    return weigh(counts, weights.astype(np.float32), counts.shape[1], TextSettings())


def latent_vectors(rows: sparse.csr_matrix, short: bool, seed: int) -> np.ndarray:
    """Unit LSA vectors of weighted `rows`, without the direction that all documents share."""
    frequencies = document_frequencies(rows)
    commonest = np.argsort(-frequencies, kind="stable")[:_MOST_TERMS]
    if not len(shared := commonest[frequencies[commonest] > 1]):
        shared = commonest
    rows = rows[:, shared]
    if not short:
        # As in correspondence analysis: the themes of long texts lie in their mid-frequency words.
        masses = np.bincount(rows.indices, rows.data, rows.shape[1])
        rows.data *= (
            (masses + masses.mean()) ** -(0.25 + 0.2 * min(1, rows.shape[0] / 5000))
        ).astype(np.float32)[rows.indices]
    n_axes = min(_MOST_AXES, 2 + int(P["axes"] * 2 * rows.shape[0] ** 0.5))
    axes, values = term_axes(rows, n_axes, P["hollow"], seed)
    if not len(values):
        return np.zeros((rows.shape[0], 1), np.float32)
    return _off_centre(times(rows, axes if short else axes * values ** P["power"]))


def _off_centre(vectors: np.ndarray) -> np.ndarray:
    if vectors.shape[1] < 2:
        return unit_rows(vectors)
    common = unit_rows(unit_rows(vectors).mean(axis=0, keepdims=True))
    return unit_rows(vectors - times(vectors, common.T) * common)


def centred(vectors: np.ndarray) -> np.ndarray:
    return unit_rows(vectors - vectors.mean(axis=0))


def joined(latent: np.ndarray, encoded: np.ndarray | None) -> np.ndarray:
    """Unit rows whose cosine blends the lexical and the encoder's."""
    if encoded is None:
        return latent
    return unit_rows(np.hstack([(1 - P["enc"]) ** 0.5 * latent, P["enc"] ** 0.5 * encoded]))


def topic_vectors(counts: sparse.csr_matrix, encoded: np.ndarray | None, seed: int) -> np.ndarray:
    latent = latent_vectors(weighted_rows(counts), is_short(counts), seed)
    return joined(latent, None if encoded is None else centred(encoded))
