import numpy as np
import pytest
from scipy import sparse

from docsort.classification.coverage import covered_log_odds, fit_coverage


@pytest.mark.parametrize("seed", range(10))
def test_labels_drawn_from_everywhere_cover_everything(seed):
    random = np.random.default_rng(seed)
    log_odds = covered_log_odds(random.normal(size=100), random.normal(size=1000))
    assert log_odds is None or np.mean(log_odds < 0) < 0.05


def test_a_region_without_labels_is_found():
    random = np.random.default_rng(0)
    unlabelled = np.append(random.normal(size=700), random.normal(-5, size=300))
    covered = covered_log_odds(random.normal(size=100), unlabelled) >= 0
    assert covered[:700].mean() > 0.9
    assert covered[700:].mean() < 0.05


def test_each_class_gives_back_its_own_rows_log_odds():
    rows, best = sparse.identity(6, np.float32, "csr"), np.array([0, 0, 0, 2, 2, 2])
    log_odds = np.array([5, 5, -5, 1, -3, 4.0])
    found = fit_coverage(rows, best, 3, log_odds)
    scores = found.weights[np.arange(6), best] + found.intercepts[best]
    np.testing.assert_allclose(scores, log_odds, atol=0.4)
