import numpy as np
import pytest
from scipy import sparse
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from docsort import KMeans, Vectorizer


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_the_kmeans_score_is_minus_the_inertia(metric, form):
    matrix = form(np.random.default_rng(0).random((40, 5)))
    model = KMeans(3, metric=metric).fit(matrix)
    assert model.score(matrix) == pytest.approx(-model.inertia_, rel=1e-4)


def test_kmeans_is_searched_without_a_scorer():
    texts = ["late parcel", "wrong invoice", "lost parcel", "double invoice"] * 3
    pipeline = make_pipeline(Vectorizer(), KMeans())
    search = GridSearchCV(pipeline, {"kmeans__n_clusters": [1, 2]}, cv=3, error_score="raise")
    assert search.fit(texts).best_params_ == {"kmeans__n_clusters": 2}
