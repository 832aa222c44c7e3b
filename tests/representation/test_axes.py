import numpy as np
from hypothesis import given
from scipy import sparse

from docsort.representation.axes import coordinates, weighted_by_agreement
from tests.matrices import SEEDS, random_rows


def test_an_axis_on_which_neighbours_disagree_is_silenced():
    pairs = np.repeat(np.random.default_rng(0).normal(size=200), 2)
    vectors = np.column_stack([pairs, np.tile([1, -1], 200)]).astype(np.float32)
    steps = sparse.csr_matrix((np.ones(400, np.float32), (range(400), np.arange(400) ^ 1)))
    found = weighted_by_agreement(vectors, steps, 0.5)
    assert np.allclose(found @ found.T, np.outer(pairs, pairs), atol=1e-3)


@given(SEEDS)
def test_coordinates_keep_every_product(seed):
    rows = random_rows(seed)
    assert np.allclose(
        coordinates(rows) @ coordinates(rows).T, (rows @ rows.T).toarray(), atol=1e-3
    )
