import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from docsort.similarity.rows import directions_from, distinct_keys, distinct_rows, fingerprints


@given(st.lists(st.lists(st.integers(0, 2), min_size=3, max_size=3), min_size=1, max_size=30))
def test_distinct_rows(values):
    rows = np.array(values, np.float32)
    first, inverse, copies = distinct_rows(rows)
    assert (rows[first][inverse] == rows).all()
    assert len(first) == len(np.unique(rows, axis=0))
    assert copies.sum() == len(rows)
    assert (rows[::-1][distinct_rows(rows[::-1]).first] == rows[first]).all()


@given(st.lists(st.tuples(st.sampled_from([0, 1, 256, 2**63]), st.integers(0, 2)), max_size=12))
def test_distinct_keys_agree_with_numpy_even_when_first_halves_collide(halves):
    keys = np.array(halves, "<u8").reshape(-1, 2).view("S16").ravel()
    expected = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)[1:]
    assert all(map(np.array_equal, distinct_keys(keys), expected))


def test_directions_have_length_one_or_none():
    found = directions_from(np.ones(2), np.array([[4, 5], [1, 1]]))
    assert np.allclose(found, [[0.6, 0.8], [0, 0]])


def test_fingerprints_ignore_the_order_of_entries():
    rows = sparse.csr_matrix(([1, 2, 2, 1, 0], [0, 1, 1, 0, 2], [0, 2, 5]), dtype=np.float32)
    assert len(set(fingerprints(rows))) == 1
