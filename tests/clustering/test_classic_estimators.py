import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from docsort import C3M, Agglomerative, KMedoids
from docsort.estimators.top_down import TopDown
from docsort.progress import collect_notices

ESTIMATORS = [Agglomerative, KMedoids, TopDown, C3M]


def expected_failures(estimator):
    if isinstance(estimator, C3M):
        return {"check_clustering": "It ignores the positive_only tag; C3M needs weights >= 0."}
    return {}


@parametrize_with_checks(
    [estimator(2) for estimator in ESTIMATORS], expected_failed_checks=expected_failures
)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_predict_repeats_the_fitted_labels(topics, estimator):
    rows = topics(120)[0]
    model = estimator(4).fit(rows)
    assert np.array_equal(model.predict(rows), model.labels_)
    assert np.array_equal(model.predict(rows[:5].toarray()), model.labels_[:5])


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_fewer_distinct_rows_than_clusters(topics, estimator):
    rows = topics(9)[0][np.arange(17) % 9]
    with collect_notices() as notices:
        labels = estimator(10).fit_predict(rows)
    assert sorted(labels[:9]) == list(range(9))
    assert np.array_equal(labels[9:], labels[:8])
    assert "9 clusters" in notices[0]


@pytest.mark.parametrize("estimator", [Agglomerative, TopDown])
def test_cut_equals_a_refit(topics, estimator):
    rows = topics(120)[0]
    model = estimator(6).fit(rows)
    assert np.array_equal(model.cut(3), estimator(3).fit_predict(rows))
    level = model.linkage_matrix_[-4, 2]
    assert np.array_equal(model.cut(level=level), estimator(level=level).fit_predict(rows))
