import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from docsort.errors import DocsortError
from docsort.representation.centroids import Centroids
from docsort.similarity.products import group_sums
from docsort.similarity.rows import unit_rows
from tests.matrices import SEEDS, random_rows


@given(SEEDS, st.booleans())
def test_cosines_to_centroids(seed, left_out):
    rows, labels = unit_rows(random_rows(seed, density=0.7)), np.arange(30) % 4
    dense = rows.toarray()
    sums = np.array([dense[labels == group].sum(axis=0) for group in labels]) - left_out * dense
    found = Centroids(group_sums(rows, labels, 4), None).cosines(
        rows, None, labels, left_out=left_out
    )
    assert np.allclose(found, (dense * unit_rows(sums)).sum(axis=1), atol=1e-5)


def test_a_tree_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setenv("DOCSORT_MEMORY_MB", "100")
    with pytest.raises(DocsortError, match="fewer groups"):
        Centroids(sparse.identity(5000, np.float32, "csr"), None).places()
