"""Learn classes from a few seeds and many unlabelled rows, by soft self-training.

Each round judges every row afresh from the last round's soft labels, in three ways: by its cosine
to each class's centre, in vectors and in words, and by a kernel ridge regression that leaves the
row itself out. The seeds keep a vote throughout, so that a class cannot drift to another subject.
Scores are then smoothed over the neighbour graph, and class sizes are evened out a little.

The constants were chosen together, on even and on very uneven samples of seven training splits.
"""

from dataclasses import dataclass
from math import isqrt
from typing import NamedTuple

import numpy as np
from scipy import sparse

from docsort.classification.linear_model import log_probabilities
from docsort.similarity.graph import neighbour_graph, steps_of
from docsort.similarity.products import serial_blas, times
from docsort.similarity.rows import squared_norms, unit_rows

ROUNDS = 5  # More gain nothing, and let classes drift.
SHARPNESS = 18.0  # From a sum of cosines to log probabilities.
WORDS_VOTE, RIDGE_VOTE, SEEDS_VOTE = 1.3, 1.2, 0.8  # Beside 1 for the vectors' centres.
SEED_WORDS_VOTE = 0.3  # Seeds have so few words that a match is often chance.
SEED_ROWS = 2.0  # In a centre, a seed counts as this many rows.
N_NEIGHBOURS = 10  # Fewer below 400 rows, where ten would reach into other classes.
SMOOTHING = 0.4  # The share of a row's score that comes from its neighbours.
BALANCE = 0.45  # 0 leaves class sizes alone, and 1 makes them equal.
N_LANDMARKS = 1000  # Rows that span the ridge regression (Nyström's method).
RIDGE = 1.0
_KERNEL_STEEPNESS = 2.0
_BALANCING_STEPS = 10


class Views(NamedTuple):
    """The same rows twice: as dense vectors, and as sparse weighted words."""

    vectors: np.ndarray
    words: sparse.csr_matrix


@dataclass(frozen=True)
class Pool:
    """Rows of length 1, with what every run of `self_train` on them shares.

    steps: the chances of a random walk over the neighbour graph.
    basis: `basis @ basis.T` is the ridge regression's hat matrix.
    """

    rows: Views
    steps: sparse.csr_matrix
    basis: np.ndarray


def pool_of(rows: Views, seed: int = 0) -> Pool:
    """The vectors should be centred. Time and memory grow about as the number of rows does."""
    vectors, words = rows = Views(*map(unit_rows, rows))
    landmarks = np.random.default_rng(seed).permutation(len(vectors))[:N_LANDMARKS]
    kernel = times(vectors, vectors[landmarks].T)
    np.exp(_KERNEL_STEEPNESS * (kernel - 1), out=kernel)
    kernel += (words @ words[landmarks].T).toarray()
    features = times(kernel, _inverse_root(kernel[landmarks], 0.01))
    with serial_blas():
        gram = features.T @ features
    basis = times(features, _inverse_root(gram, RIDGE))
    n_neighbours = min(N_NEIGHBOURS, max(isqrt(len(vectors)) // 2, 1))
    return Pool(rows, steps_of(neighbour_graph(vectors, n_neighbours, seed)), basis)


def _inverse_root(gram: np.ndarray, ridge: float) -> np.ndarray:
    """R such that R R' is the inverse of `gram` with `ridge` added to its diagonal."""
    from scipy import linalg

    with serial_blas():
        return linalg.lapack.dtrtri(linalg.cholesky(gram + ridge * np.eye(len(gram))))[0]


def self_train(pool: Pool, seeds: Views, labels: np.ndarray | None = None) -> np.ndarray:
    """Each row's log probability of each class.

    seeds: for each class, the sum of its seeds' unit rows. They need not be rows of the pool.
    labels: the class that each row is known to be in, or -1.
    """
    vectors, words = pool.rows
    seed_words = seeds.words.T.toarray()
    by_seeds = seed_scores(pool.rows, seeds)
    leverages = squared_norms(pool.basis).astype(np.float32)[:, None]
    logs = _settle(pool, by_seeds)
    for _ in range(ROUNDS):
        shares = np.exp(logs)
        if labels is not None:
            shares[labels >= 0] = labels[labels >= 0, None] == np.arange(shares.shape[1])
        with serial_blas():
            centres, fitted = vectors.T @ shares, pool.basis.T @ shares
        scores = _cosines(vectors, centres + SEED_ROWS * seeds.vectors.T)
        scores += WORDS_VOTE * _cosines(words, words.T @ shares + SEED_ROWS * seed_words)
        scores += RIDGE_VOTE * (times(pool.basis, fitted) - leverages * shares) / (1 - leverages)
        logs = _settle(pool, (scores + SEEDS_VOTE * by_seeds) / (1 + SEEDS_VOTE))
    return logs


def seed_scores(rows: Views, seeds: Views) -> np.ndarray:
    """How like each class's seeds each unit row is."""
    by_words = _cosines(rows.words, seeds.words.T.toarray())
    return _cosines(rows.vectors, seeds.vectors.T) + SEED_WORDS_VOTE * by_words


def _cosines(rows: np.ndarray | sparse.csr_matrix, columns: np.ndarray) -> np.ndarray:
    return times(rows, unit_rows(columns.T).T)


def smoothed(pool: Pool, scores: np.ndarray, share: float, n_steps: int) -> np.ndarray:
    """Each row's scores, with `share` of them taken from the rows up to `n_steps` away."""
    near = scores
    for _ in range(n_steps):
        near = (1 - share) * scores + share * times(pool.steps, near)
    return near


def neighbourhoods(pool: Pool, share: float, n_steps: int) -> np.ndarray:
    """For each row, a unit vector for the region that it is in."""
    return unit_rows(smoothed(pool, pool.rows.vectors, share, n_steps))


def _settle(pool: Pool, scores: np.ndarray) -> np.ndarray:
    """Log probabilities, with small classes boosted by Sinkhorn's method under a soft limit."""
    scores = SHARPNESS * smoothed(pool, scores, SMOOTHING, 2)
    logs = log_probabilities(scores, multilabel=False).astype(np.float32)
    odds, boosts = np.exp(logs), np.ones(scores.shape[1], np.float32)
    with serial_blas():
        for _ in range(_BALANCING_STEPS):
            sizes = boosts * (1 / (odds @ boosts) @ odds) + 1
            boosts = (boosts * sizes.mean() / sizes) ** BALANCE
        return logs + np.log(boosts) - np.log(odds @ boosts)[:, None]
