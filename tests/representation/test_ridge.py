import numpy as np
from hypothesis import given

from docsort.representation.ridge import predicted_vectors
from tests.matrices import SEEDS, random_rows


@given(SEEDS)
def test_it_is_ridge_regression_on_both_kinds_of_column(seed):
    from sklearn.linear_model import Ridge

    random = np.random.default_rng(seed)
    means, words = random.random((30, 5), np.float32), random_rows(seed)
    read, known = np.arange(0, 30, 2), random.random((15, 3), np.float32)
    columns = np.hstack([means, words.toarray()])
    peer = Ridge(0.3, fit_intercept=False).fit(columns[read], known - known.mean(axis=0))
    found = predicted_vectors(means, words, read, known)
    assert np.allclose(found[1::2], peer.predict(columns[1::2]) + known.mean(axis=0), atol=1e-3)
    assert (found[read] == known).all()
