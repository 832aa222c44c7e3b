import numpy as np
import pytest
from scipy.cluster import hierarchy

from docsort.clustering.top_down import top_down
from docsort.clustering.tree import cut_tree
from docsort.metrics import ami


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_finds_topics_and_can_be_cut_finer(topics, metric):
    rows, gold = topics(400)
    found = top_down(rows, 4, metric=metric)
    assert ami(gold, found.labels) > 0.95
    assert hierarchy.is_valid_linkage(found.linkage) and hierarchy.is_monotonic(found.linkage)
    assert np.array_equal(cut_tree(found.linkage, 4)[found.leaves], found.labels)
    assert len(set(found.leaves)) == len(found.linkage) + 1 == 16


def test_heights_are_shares_of_the_loss():
    rows = np.array([[0.0], [2], [10], [14]])
    found = top_down(rows, level=0.05, metric="euclidean")
    np.testing.assert_allclose(found.linkage[:, 2], [2 / 131, 8 / 131, 1])
    assert np.bincount(found.labels)[found.labels].tolist() == [2, 2, 1, 1]


@pytest.mark.parametrize("count", [1, 2, 4])
def test_equal_rows_stay_together(count):
    rows = np.array([[1, 0], [0, 0], [2, 0], [0, 1]])[:count].repeat(3, axis=0)
    labels = top_down(rows, 10).labels
    assert sorted(labels[::3]) == list(range(count))
    assert np.array_equal(labels, labels[::3].repeat(3))


def test_same_in_any_order(topics):
    rows, order = topics(300)[0], np.random.default_rng(0).permutation(300)
    assert np.array_equal(top_down(rows, 7).labels[order], top_down(rows[order], 7).labels)
