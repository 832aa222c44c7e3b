import numpy as np
import pytest
from scipy import sparse

from docsort.clustering.distances import MEASURES
from docsort.clustering.kmedoids import kmedoids
from docsort.errors import DocsortError
from docsort.progress import collect_notices
from docsort.threads import use_threads


@pytest.mark.parametrize("metric", MEASURES)
@pytest.mark.parametrize(("count", "dense"), [(1, False), (2, True), (7, False)])
def test_no_single_swap_lowers_the_loss(topics, square, metric, count, dense):
    rows = topics(70)[0][[*range(70), *[3] * 10]]
    found = kmedoids(rows.toarray() if dense else rows, count, metric=metric)
    distances, medoids = square(rows, metric), found.representatives
    loss = distances[medoids].min(axis=0).sum()
    assert found.evidence["converged"]
    assert found.evidence["loss"] == pytest.approx(loss, rel=1e-4)
    assert distances[medoids[found.labels], range(80)].sum() == pytest.approx(loss)
    for slot in range(count):
        others = distances[np.delete(medoids, slot)].min(axis=0, initial=np.inf)
        assert np.minimum(distances, others).sum(axis=1).min() > loss - 1e-3


def test_medoids_are_distinct_and_no_group_is_empty():
    rows = np.array([[1, 0], [1, 0], [2, 0], [0, 1], [0, 0], [0, 0]])
    found = kmedoids(rows, 6)
    assert sorted(found.representatives) == [0, 2, 3, 4]
    assert found.representatives[found.labels].tolist() == [0, 0, 2, 3, 4, 4]


def test_a_sample_comes_close_and_is_announced(topics):
    rows = topics(2000)[0]
    with collect_notices() as notices:
        sampled = kmedoids(rows, 4, sample_size=500)
    assert "500 of 2,000" in notices[0]
    assert sampled.evidence["loss"] < 1.01 * kmedoids(rows, 4).evidence["loss"]


def test_same_on_any_threads_and_order(topics):
    rows, order = topics(1500)[0], np.random.default_rng(0).permutation(1500)
    with use_threads(1):
        one = kmedoids(rows, 9)
    with use_threads(3):
        other = kmedoids(rows[order], 9)
    assert np.array_equal(one.labels[order], other.labels)


def test_too_many_medoids_are_refused():
    with pytest.raises(DocsortError, match="the limit is 2 GB"):
        kmedoids(sparse.identity(40_000), 20_000)
