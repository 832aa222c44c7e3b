import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from docsort.similarity.products import times
from tests.matrices import SEEDS, random_rows


@given(SEEDS, st.integers(1, 40))
def test_sparse_product(seed, width):
    rows, dense = random_rows(seed), np.random.default_rng(seed).random((20, width))
    assert np.allclose(times(rows, dense), rows.toarray() @ dense, atol=1e-5)
