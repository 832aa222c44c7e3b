import numpy as np
import pytest
from scipy import sparse

from docsort.representation.lsa import term_axes
from tests.matrices import random_rows


@pytest.mark.parametrize("n_terms", [30, 300])
@pytest.mark.parametrize("hollow", [0, 0.9])
def test_term_axes_match_a_full_eigendecomposition(n_terms, hollow):
    themes = sparse.block_diag(
        [random_rows(s, (60 + 20 * s, n_terms // 3)) for s in range(3)], "csr"
    )
    gram = (themes.T @ themes).toarray()
    values, vectors = np.linalg.eigh(gram - hollow * np.diag(np.diag(gram)))
    axes, found = term_axes(themes, 3, hollow, seed=0)
    assert np.allclose(found, values[:-4:-1], rtol=1e-3)
    assert np.allclose(abs(axes.T @ vectors[:, :-4:-1]), np.eye(3), atol=0.01)
