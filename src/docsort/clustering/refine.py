"""Sharpen groups found in dense vectors with the words themselves.

Each document is put to a Naive Bayes model of the groups, trained on all the other documents,
and to the vote of its neighbours. This recovers the rare, telling words that LSA blurs.
"""

import numpy as np
from scipy import sparse

from docsort.similarity.products import BLOCK_ROWS, block_times, group_sums, operand, serial_blas
from docsort.similarity.rows import unit_rows
from docsort.threads import blocks, thread_map

_BACKGROUND = 0.1  # The corpus's share in each group's word distribution.
_ROUNDS = 6
_MOST_CELLS = 50_000_000  # Terms times groups; beyond it the rarest terms go.
_ENCODER_NATS = 3.0  # What a cosine of 1 to a group's centre is worth.


def refine(
    rows: sparse.csr_matrix,
    labels: np.ndarray,
    steps: sparse.csr_matrix,
    vote: float,
    encoded: np.ndarray | None,
) -> np.ndarray:
    """New labels for weighted `rows`. `vote` is what a row's neighbours are worth, in nats."""
    n_groups = int(labels.max()) + 1
    masses = np.bincount(rows.indices, rows.data, rows.shape[1])
    heaviest = np.argsort(-masses, kind="stable")[: _MOST_CELLS // n_groups]
    shares = rows[:, heaviest[masses[heaviest] > 0]]
    owners = np.repeat(np.arange(len(labels)), np.diff(shares.indptr))
    shares.data /= np.bincount(owners, shares.data)[owners].astype(np.float32)
    prior = np.bincount(shares.indices, shares.data, shares.shape[1]).astype(np.float32)
    prior *= _BACKGROUND / n_groups
    for _ in range(_ROUNDS):
        moved = _reassign(shares, owners, prior, labels, steps * vote, encoded)
        # A group that would lose every member keeps them all.
        while len(emptied := np.flatnonzero(np.bincount(moved, minlength=n_groups) == 0)):
            moved = np.where(np.isin(labels, emptied), labels, moved)
        n_moved, labels = (moved != labels).sum(), moved
        if n_moved <= 0.002 * len(labels):
            break
    return labels


def _reassign(
    shares: sparse.csr_matrix,
    owners: np.ndarray,
    prior: np.ndarray,
    labels: np.ndarray,
    votes: sparse.csr_matrix,
    encoded: np.ndarray | None,
) -> np.ndarray:
    n_groups = int(labels.max()) + 1
    masses = group_sums(shares, labels, n_groups).toarray(order="F").T + prior[:, None]
    totals = masses.sum(axis=0, dtype=np.float64)
    logs, left = np.log(masses / totals.astype(np.float32)), operand(shares)
    centres = None if encoded is None else unit_rows(group_sums(encoded, labels, n_groups))

    def choose(block: slice) -> np.ndarray:
        scores, own = block_times(left, block, logs), labels[block]
        entries = slice(shares.indptr[block.start], shares.indptr[block.stop])
        terms, values, rows = shares.indices[entries], shares.data[entries], owners[entries]
        others = np.maximum(masses[terms, labels[rows]] - values, prior[terms])
        left_out = values * np.log(others / np.maximum(totals - 1, prior.sum())[labels[rows]])
        scores[np.arange(len(own)), own] = np.bincount(rows - block.start, left_out, len(own))
        near = votes[block]
        scores += sparse.csr_matrix(
            (near.data, labels[near.indices], near.indptr), scores.shape
        ).toarray()
        if encoded is not None and centres is not None:
            scores += _ENCODER_NATS * (encoded[block] @ centres.T)
        return scores.argmax(axis=1)

    with serial_blas():
        return np.concatenate(thread_map(choose, blocks(len(labels), BLOCK_ROWS)))
