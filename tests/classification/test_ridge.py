import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from docsort.classification.ridge import fit_ridge


@pytest.mark.parametrize("n_dense", [0, 4])
def test_equals_scikit_learns_weighted_ridge(n_dense):
    random = np.random.default_rng(0)
    words = sparse.random(40, 25, 0.2, "csr", np.float32, random_state=0)
    vectors = random.normal(size=(40, n_dense)).astype(np.float32)
    scores, penalties = random.normal(size=(40, 3)), random.uniform(0.2, 1, 40)
    found = fit_ridge(words, vectors, scores, penalties, n_steps=80)
    peer = Ridge(1, fit_intercept=False).fit(
        np.hstack([words.toarray(), vectors]), scores - found.intercepts, 1 / penalties
    )
    np.testing.assert_allclose(found.weights, peer.coef_.T, atol=1e-3)
