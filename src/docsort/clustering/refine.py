"""Sharpen groups found in dense vectors with the words themselves.

Each document is put to a Naive Bayes model of the groups, trained on all the other documents,
to the vote of its neighbours, and to its vector. The words bring back the rare, telling ones that
LSA blurs; the vector keeps a clique of rare words from outweighing a group's one common keyword.
"""

import numpy as np
from scipy import sparse

from docsort.clustering import tuning
from docsort.kernels import kernel
from docsort.similarity.products import (
    BLOCK_ROWS,
    block_times,
    group_sums,
    right_operand,
    serial_blas,
    sums_by_column,
)
from docsort.similarity.rows import Rows, rows_of, unit_rows
from docsort.threads import blocks, thread_map

_BACKGROUND = 0.1  # The corpus's share in each group's word distribution.
_MOST_CELLS = 50_000_000  # Terms times groups; beyond it the rarest terms go.
# What unanimous neighbours, and a cosine of 1 to a centre, are worth beside a text of one term.
_VOTE_NATS, _COSINE_NATS = 1.0, 6.0


def refine(
    rows: sparse.csr_matrix,
    labels: np.ndarray,
    steps: sparse.csr_matrix,
    vectors: np.ndarray,
) -> np.ndarray:
    """New labels for weighted `rows`, given the neighbour graph's `steps` and unit `vectors`."""
    # The words' score is a mean, whose noise falls with the root of their number.
    noise = max(float(np.median(np.diff(rows.indptr))), 1) ** -0.5
    votes, pull = steps * (_VOTE_NATS * noise), _COSINE_NATS * noise
    n_groups = int(labels.max()) + 1
    masses = np.bincount(rows.indices, rows.data, rows.shape[1])
    heaviest = np.argsort(-masses, kind="stable")[: _MOST_CELLS // n_groups]
    shares = rows[:, heaviest[masses[heaviest] > 0]]
    owners = np.repeat(np.arange(len(labels)), np.diff(shares.indptr))
    shares.data /= np.bincount(owners, shares.data)[owners].astype(np.float32)
    prior = np.bincount(shares.indices, shares.data, shares.shape[1]).astype(np.float32)
    prior *= _BACKGROUND / n_groups
    for _ in range(tuning.REFINING_ROUNDS):
        moved = _reassign(shares, prior, labels, votes, vectors, pull)
        # A group that would lose every member keeps them all.
        while len(emptied := np.flatnonzero(np.bincount(moved, minlength=n_groups) == 0)):
            moved = np.where(np.isin(labels, emptied), labels, moved)
        n_moved, labels = (moved != labels).sum(), moved
        if n_moved <= 0.002 * len(labels):
            break
    return labels


@kernel
def _add_words_and_votes(
    shares: Rows,
    votes: Rows,
    first: int,
    labels: np.ndarray,
    masses: np.ndarray,
    prior: np.ndarray,
    rests: np.ndarray,
    by_words: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Add to a block's `scores`. A row's own group is scored with that row left out."""
    for place in range(len(scores)):
        row, left_out = first + place, np.float32(0)
        own = labels[row]
        for entry in range(shares.indptr[row], shares.indptr[row + 1]):
            term, share = shares.indices[entry], shares.data[entry]
            left_out += share * np.log(max(masses[term, own] - share, prior[term]) / rests[own])
        by_words[place, own] = left_out
        for group in range(np.uint64(len(rests))):
            scores[place, group] += by_words[place, group]
        for entry in range(votes.indptr[row], votes.indptr[row + 1]):
            scores[place, np.uint64(labels[votes.indices[entry]])] += votes.data[entry]


def _reassign(
    shares: sparse.csr_matrix,
    prior: np.ndarray,
    labels: np.ndarray,
    votes: sparse.csr_matrix,
    vectors: np.ndarray,
    pull: float,
) -> np.ndarray:
    n_groups = int(labels.max()) + 1
    masses = sums_by_column(shares, labels, n_groups) + prior[:, None]
    totals = masses.sum(axis=0, dtype=np.float64)
    logs = right_operand(np.log(masses / totals.astype(np.float32)))
    rests = np.maximum(totals - 1, prior.sum()).astype(np.float32)
    pulls = np.float32(pull) * unit_rows(group_sums(vectors, labels, n_groups)).T
    words, voters = rows_of(shares), rows_of(votes)

    def choose(block: slice) -> np.ndarray:
        by_words, scores = block_times(words, block, logs), vectors[block] @ pulls
        _add_words_and_votes(
            words, voters, block.start, labels, masses, prior, rests, by_words, scores
        )
        return scores.argmax(axis=1)

    with serial_blas():
        return np.concatenate(thread_map(choose, blocks(len(labels), BLOCK_ROWS)))
