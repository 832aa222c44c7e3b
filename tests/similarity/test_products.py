import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from docsort.similarity.products import gram_times, group_sums, sums_by_column, times
from tests.matrices import SEEDS, random_rows


@given(SEEDS, st.integers(0, 80))
def test_sparse_product(seed, width):
    rows, dense = random_rows(seed), np.random.default_rng(seed).random((20, width))
    assert np.allclose(times(rows, dense), rows.toarray() @ dense, atol=1e-5)


@given(SEEDS, st.integers(1, 80))
def test_gram_product(seed, width):
    rows, dense = random_rows(seed), np.random.default_rng(seed).random((20, width))
    assert np.allclose(gram_times(rows, dense), rows.T @ (rows @ dense), rtol=1e-4)


@given(SEEDS)
def test_sums_by_column_are_the_groups_sums(seed):
    rows, random = random_rows(seed), np.random.default_rng(seed)
    labels, weights = random.integers(-1, 4, 30), random.random(30)
    expected = group_sums(rows, labels, 5, weights).toarray().T
    assert np.allclose(sums_by_column(rows, labels, 5, weights), expected)
    assert np.allclose(sums_by_column(rows.toarray(), labels, 5, weights), expected)
