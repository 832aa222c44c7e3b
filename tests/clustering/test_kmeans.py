import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.cluster import KMeans as TheirKMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize
from sklearn.utils.estimator_checks import parametrize_with_checks

from docsort import DocsortError, KMeans
from docsort.clustering import kmeans as module
from docsort.clustering.seeds import spaced_seeds

METRICS = ["cosine", "euclidean"]


def random_rows(seed, n_rows=40):
    return sparse.random(n_rows, 12, 0.5, "csr", np.float32, random_state=seed)


def loss(rows, labels, metric):
    groups = [rows[labels == group] for group in np.unique(labels)]
    if metric == "cosine":
        return sum(len(group) - np.linalg.norm(normalize(group).sum(axis=0)) for group in groups)
    return sum(((group - group.mean(axis=0)) ** 2).sum() for group in groups)


@parametrize_with_checks([KMeans(), KMeans(metric="euclidean")])
def test_estimator_checks(estimator, check):
    check(estimator)


@given(st.integers(0, 999), st.integers(1, 5), st.sampled_from(METRICS), st.booleans())
def test_no_single_move_helps(seed, n_clusters, metric, dense):
    rows = random_rows(seed, 20).toarray().astype(float)
    fitted = KMeans(n_clusters, metric=metric).fit(rows if dense else sparse.csr_matrix(rows))
    found = loss(rows, fitted.labels_, metric)
    assert fitted.inertia_ == pytest.approx(found, abs=1e-3)
    assert len(set(fitted.labels_)) == n_clusters
    assert (fitted.predict(rows) == fitted.labels_)[rows.any(axis=1)].all()
    for row in range(len(rows)):
        for target in range(n_clusters):
            moved = fitted.labels_.copy()
            moved[row] = target
            assert loss(rows, moved, metric) > found - 1e-4


@pytest.mark.parametrize("offset", [0, 10_000])
def test_blobs_match_scikit_learn_even_far_from_the_origin(offset):
    points = make_blobs(600, centers=5, cluster_std=0.4, random_state=3)[0] + offset
    ours, theirs = KMeans(5, metric="euclidean").fit(points), TheirKMeans(5, n_init=5).fit(points)
    assert adjusted_rand_score(ours.labels_, theirs.labels_) == 1
    assert (ours.predict(points) == ours.labels_).all()
    assert ours.inertia_ == pytest.approx(theirs.inertia_, rel=0.02)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("dense", [False, True])
def test_order_and_threads_change_nothing(metric, dense):
    rows = random_rows(0, 9000).toarray() if dense else random_rows(0, 9000)
    order = np.random.default_rng(0).permutation(9000)
    one = KMeans(7, metric=metric, n_init=1, n_jobs=1).fit(rows)
    other = KMeans(7, metric=metric, n_init=1, n_jobs=3).fit(rows[order])
    assert (one.labels_[order] == other.labels_).all()


def test_repeats_share_a_cluster_and_none_is_empty():
    rows = random_rows(1, 9)[np.arange(17) % 9]
    labels = KMeans(10).fit_predict(rows)
    assert sorted(set(labels)) == list(range(9))
    assert (labels[:8] == labels[9:]).all()


@pytest.mark.parametrize("metric", METRICS)
def test_rows_beyond_the_sample_end_at_their_nearest_centre(monkeypatch, metric):
    monkeypatch.setattr(module, "SEARCH_ROWS", 50)
    rows = random_rows(2, 400)
    fitted = KMeans(4, metric=metric).fit(rows)
    assert (fitted.predict(rows) == fitted.labels_).all()


def test_d_min_keeps_seeds_apart():
    points = np.random.default_rng(0).random((200, 2), np.float32)
    squares = (points.astype(float) ** 2).sum(axis=1)
    seeds = points[spaced_seeds(points, squares, 5, 0.3, False, np.random.default_rng(1))]
    assert (np.linalg.norm(seeds[:, None] - seeds, axis=2) + np.eye(5) > 0.3).all()
    with pytest.raises(DocsortError, match="Lower d_min"):
        KMeans(5, metric="euclidean", d_min=2).fit(points)


def test_the_input_is_left_alone():
    rows = random_rows(0)
    before = rows.copy()
    KMeans(3).fit(rows)
    assert (rows != before).nnz == 0


def test_extreme_values_are_refused_or_count_as_zero():
    rows = np.random.default_rng(0).random((12, 9))
    with pytest.raises(DocsortError, match="beyond"):
        KMeans(3, metric="euclidean").fit(rows * 1e25)
    for tiny in (rows * 1e-41, sparse.csr_matrix(rows * 1e-41)):
        assert set(KMeans(3).fit_predict(tiny)) == {0, 1, 2}
