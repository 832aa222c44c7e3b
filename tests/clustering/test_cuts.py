import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from docsort.clustering import tuning
from docsort.clustering.cuts import best_count, best_groups, fine_cells, try_counts
from tests.matrices import blobs


@pytest.mark.parametrize(("n_rows", "n_groups"), [(900, 2), (900, 3), (900, 19), (6000, 200)])
def test_clear_groups_are_counted_exactly(n_rows, n_groups):
    vectors, groups = blobs(n_rows, n_groups, spread=0.3)
    cells = fine_cells(vectors, np.ones(n_rows), seed=0)
    assert best_count(try_counts(cells, tuning.ENCODER_PRICE)) == pytest.approx(n_groups, 0.01)
    assert adjusted_rand_score(groups, best_groups(vectors, np.ones(n_rows), n_groups, 0)) > 0.99
