"""What the clustering estimators share: input checks, tags and seeds."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from docsort.progress import counted, notice


class Clusterer(ClusterMixin, BaseEstimator):
    def _checked(self, X: Any, *, fitting: bool) -> Any:
        """`X` as float32, CSR or dense as given, with no column repeated within a row."""
        if not fitting:
            check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float32, reset=fitting)
        if sparse.issparse(X) and not X.has_canonical_format:
            X = sparse.csr_matrix(X, copy=True)
            X.sum_duplicates()
        return X

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def seed_of(random_state: Any) -> int:
    """A whole-number seed. None is 0, so that results repeat unless a caller asks otherwise."""
    if random_state is None or isinstance(random_state, Integral):
        return int(random_state or 0)
    return int(check_random_state(random_state).randint(2**31))


def notice_if_fewer(n_found: int, n_asked: int) -> None:
    if n_found < n_asked:
        notice(f"Made {counted(n_found, 'cluster')}, not {n_asked}: the other rows are repeats.")
