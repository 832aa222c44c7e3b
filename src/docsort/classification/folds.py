"""Split labelled documents into folds for validation."""

import numpy as np


def assign_folds(groups: np.ndarray, strata: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
    """A fold for each row. A group (copies of one document) stays whole; strata spread evenly."""
    _, first, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    shuffled = np.random.default_rng(seed).permutation(len(first))
    dealt = shuffled[np.argsort(strata[first][shuffled], kind="stable")]
    fold_of_group = np.empty(len(first), np.int64)
    fold_of_group[dealt] = np.arange(len(first)) % n_folds
    return fold_of_group[group_of_row]
