import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from docsort.similarity.rows import distinct_rows, fingerprints


@given(st.lists(st.lists(st.integers(0, 2), min_size=3, max_size=3), min_size=1, max_size=30))
def test_distinct_rows(values):
    rows = np.array(values, np.float32)
    first, inverse, copies = distinct_rows(rows)
    assert (rows[first][inverse] == rows).all()
    assert len(first) == len(np.unique(rows, axis=0))
    assert copies.sum() == len(rows)
    assert (rows[::-1][distinct_rows(rows[::-1]).first] == rows[first]).all()


def test_fingerprints_ignore_the_order_of_entries():
    rows = sparse.csr_matrix(([1, 2, 2, 1, 0], [0, 1, 1, 0, 2], [0, 2, 5]), dtype=np.float32)
    assert len(set(fingerprints(rows))) == 1
