import numpy as np
from hypothesis import given

from docsort.similarity.term_neighbours import telling_terms, term_neighbours
from tests.matrices import SEEDS, random_rows


@given(SEEDS)
def test_short_rows_get_their_exact_neighbours(seed):
    rows = random_rows(seed, (40, 15))
    shared = rows.toarray() * (rows.getnnz(axis=0) > 1)
    expected = -np.sort(-shared @ shared.T, axis=1)[:, :4]
    assert np.allclose(term_neighbours(rows, 4)[1], expected, atol=1e-5)


@given(SEEDS)
def test_long_rows_keep_their_twenty_heaviest_terms(seed):
    rows = random_rows(seed, (30, 50), 0.45)
    shared = rows.toarray() * (rows.getnnz(axis=0) > 1)
    expected = shared * (shared >= np.sort(shared, axis=1)[:, -20, None])
    assert np.array_equal(telling_terms(rows).toarray(), expected)
