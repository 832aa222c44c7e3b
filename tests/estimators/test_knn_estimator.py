import numpy as np
import pytest
from scipy import sparse
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from docsort import KNN, DocsortError, Vectorizer


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "hamming", "dice", "jaccard"])
def test_passes_scikit_learns_checks(metric):
    check_estimator(KNN(metric=metric), on_skip=None)


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_kneighbors_gives_scikit_learns_distances(metric):
    matrix = sparse.random(80, 200, density=0.02, format="csr", random_state=0)
    distances, rows = KNN(30, metric=metric).fit(matrix[:60], [0, 1] * 30).kneighbors(matrix[60:])
    peer = NearestNeighbors(n_neighbors=30, metric=metric).fit(matrix[:60])
    np.testing.assert_allclose(distances, peer.kneighbors(matrix[60:])[0], atol=1e-5)
    assert rows.min() >= 0


def test_partial_fit_admits_new_classes():
    model = KNN(1).partial_fit(np.eye(3)[:2], ["b", "c"]).partial_fit(np.eye(3)[2:], ["a"])
    assert model.classes_.tolist() == ["a", "b", "c"]
    assert model.predict(np.eye(3)).tolist() == ["b", "c", "a"]
    assert model.kneighbors(np.eye(3), return_distance=False).tolist() == [[0], [1], [2]]


def test_asking_for_more_neighbours_than_rows():
    model = KNN(5).fit(np.eye(2), [0, 1])
    assert model.predict(np.eye(2)).tolist() == [0, 1]
    with pytest.raises(DocsortError, match="there are 2 rows"):
        model.kneighbors(np.eye(2))


def test_in_a_grid_search_on_text():
    texts = ["refund invoice", "late parcel", "invoice wrong", "parcel lost"] * 2
    pipeline = make_pipeline(Vectorizer(language="en"), KNN())
    search = GridSearchCV(pipeline, {"knn__metric": ["cosine", "jaccard"]}, cv=2)
    assert search.fit(texts, ["billing", "shipping"] * 4).predict(["a refund"]) == ["billing"]
