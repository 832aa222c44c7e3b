"""Whether there is anything to find, and how clearly each group stands apart.

Any method finds groups in anything. So the texts' likeness to their nearest neighbours is set
against what it becomes when the corpus's words are shuffled among the texts.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from docsort.representation.centroids import Centroids
from docsort.representation.representation import Features
from docsort.representation.topics import weighted_rows
from docsort.similarity.rows import rows_by_group
from docsort.similarity.term_neighbours import term_neighbours
from docsort.threads import blocks

_COMPARED_ROWS = 4000
_NEIGHBOURS = 3
# Real corpora are at least 15% more alike than their shuffles, and random words within 3%.
_CHANCE_GAIN, _CLEAR_GAIN = 0.06, 0.15
_STANDARD_ERRORS = 2
_FEWEST_TERMS = 3  # In the usual text. Shuffling changes nothing in texts of one word.
_JUDGED_ROWS = 100  # Of each group.
_BLOCK_SCORES = 2**22


class Signal(NamedTuple):
    """`strength` runs from 0, for texts no more alike than chance makes them, to 1."""

    strength: float = 1.0
    is_like_chance: bool = False


def signal_of(counts: sparse.csr_matrix) -> Signal:
    """Rows come in fingerprint order, so the first are a fair sample."""
    counts = counts[:_COMPARED_ROWS].sorted_indices()
    if not counts.nnz or np.median(np.diff(counts.indptr)) < _FEWEST_TERMS:
        return Signal()
    order = np.random.default_rng(0).permutation(counts.nnz)
    entries = counts.data[order], counts.indices[order], counts.indptr.copy()
    shuffled = sparse.csr_matrix(entries, counts.shape)
    shuffled.sum_duplicates()
    real, chance = _likeness(counts), _likeness(shuffled)
    if not chance.any():
        return Signal()
    gains = (real - chance) / chance.mean()
    most = float(gains.mean() + _STANDARD_ERRORS * gains.std() / len(gains) ** 0.5)
    return Signal(min(max(most / _CLEAR_GAIN, 0), 1), most < _CHANCE_GAIN)


def _likeness(counts: sparse.csr_matrix) -> np.ndarray:
    ids, scores = term_neighbours(weighted_rows(counts), _NEIGHBOURS + 1)
    is_other = ids != np.arange(len(ids))[:, None]
    # Squared, a pair with several terms in common outweighs many pairs with one.
    return (np.square(scores) * (is_other & (is_other.cumsum(axis=1) <= _NEIGHBOURS))).sum(axis=1)


def clarities(
    rows: Features, labels: np.ndarray, centroids: Centroids, signal: Signal
) -> list[float | None]:
    """By what part each group's texts are closer to it than to the next group, times the signal.

    A group with no rows has None.
    """
    if (labels < 0).all():
        return [None] * len(centroids)
    judged = [members[:_JUDGED_ROWS] for members in rows_by_group(labels, len(centroids))]
    chosen = np.concatenate(judged)
    texts, own = rows.take(chosen), labels[chosen]
    is_alone = np.bincount(own)[own] == 1
    near = centroids.cosines(texts.tfidf, texts.vectors, own, left_out=True)
    near[is_alone] = 1
    to_others = np.bincount(own, _to_next_group(texts, own, centroids), len(centroids))
    to_own = np.bincount(own, near, len(centroids)).clip(1e-9)
    margins = (1 - to_others / to_own).clip(0, 1) * signal.strength
    return [
        round(margin, 2) if len(members) else None
        for margin, members in zip(margins.tolist(), judged, strict=True)
    ]


def _to_next_group(texts: Features, own: np.ndarray, centroids: Centroids) -> np.ndarray:
    """Each text's similarity to the nearest group but its own."""
    best = np.empty(len(own), np.float32)
    for block in blocks(len(own), _BLOCK_SCORES // len(centroids) + 1):
        vectors = None if texts.vectors is None else texts.vectors[block]
        scores = centroids.similarities(texts.tfidf[block], vectors)
        scores[np.arange(len(scores)), own[block]] = 0
        best[block] = scores.max(axis=1)
    return best
