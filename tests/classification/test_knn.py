from dataclasses import replace

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from docsort.classification.knn import NearestNeighbours
from docsort.errors import DocsortError
from docsort.files.store import load_model, save_model

MEASURES = ["cosine", "euclidean", "hamming", "dice", "jaccard"]


@pytest.fixture
def tied():
    """Few distinct rows under conflicting labels, so that most neighbours tie."""
    rng = np.random.default_rng(0)
    return rng.integers(2, size=(90, 5)), rng.integers(3, size=90)


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_agrees_with_scikit_learn(metric):
    rng = np.random.default_rng(0)
    matrix, labels, queries = (
        rng.normal(size=(200, 6)),
        rng.integers(3, size=200),
        rng.random((30, 6)),
    )
    ours = NearestNeighbours.fit(matrix, labels, 3, n_neighbors=7, weights="uniform", metric=metric)
    peer = KNeighborsClassifier(7, metric=metric).fit(matrix, labels)
    np.testing.assert_array_equal(ours.neighbours(queries)[0], peer.kneighbors(queries)[1])
    np.testing.assert_allclose(ours.probabilities(queries), peer.predict_proba(queries))


@pytest.mark.parametrize(
    ("metric", "weights", "share"),
    [
        ("jaccard", "uniform", 1 / 3),
        ("jaccard", "similarity", 1 / (1 + 1 / 3 + 1 / 4)),
        ("hamming", "similarity", 1 / (1 + 1 / 3 + 1 / 4)),
        ("dice", "similarity", 1 / (1 + 1 / 2 + 2 / 5)),
    ],
)
def test_votes(metric, weights, share):
    matrix = [[1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 1, 1]]
    model = NearestNeighbours.fit(matrix, [0, 1, 1], 2, weights=weights, metric=metric)
    assert model.probabilities([[1, 1, 0, 0]])[0] == pytest.approx([share, 1 - share])


def test_unrelated_rows_do_not_vote():
    model = NearestNeighbours.fit(np.eye(5)[:4], [0, 1, 1, 1], 2, weights="uniform")
    assert model.probabilities(np.eye(5)[[0, 4]]).tolist() == [[1, 0], [0.25, 0.75]]
    assert model.neighbours(np.eye(5)[:1])[0].tolist() == [[0, -1, -1, -1]]


@pytest.mark.parametrize("metric", MEASURES)
def test_ties_do_not_depend_on_training_order(tied, metric):
    matrix, labels = tied
    forwards = NearestNeighbours.fit(matrix, labels, 3, metric=metric)
    backwards = NearestNeighbours.fit(matrix[::-1], labels[::-1], 3, metric=metric)
    np.testing.assert_array_equal(forwards.probabilities(matrix), backwards.probabilities(matrix))


@pytest.mark.parametrize("metric", MEASURES)
def test_adding_to_a_loaded_model_equals_fitting_at_once(tied, metric, tmp_path):
    matrix, labels = tied
    labels[-1] = 3
    save_model(NearestNeighbours.fit(matrix[:40], labels[:40], 3, metric=metric), tmp_path / "m")
    grown = load_model(tmp_path / "m").add(matrix[40:], labels[40:], 4)
    whole = NearestNeighbours.fit(matrix, labels, 4, metric=metric)
    np.testing.assert_array_equal(grown.neighbours(matrix), whole.neighbours(matrix))
    np.testing.assert_array_equal(grown.probabilities(matrix), whole.probabilities(matrix))


def test_a_refused_addition_changes_nothing(tied):
    matrix, labels = tied
    model = NearestNeighbours.fit(matrix, labels, 3)
    with pytest.raises(DocsortError, match="2 documents but 1 labels"):
        model.add(matrix[:2], [0])
    assert model.index.n_rows == len(model.labels) == 90


@pytest.mark.parametrize(
    "damage",
    [{"n_classes": 2}, {"rows": np.zeros(90, int)}, {"n_neighbors": 0}, {"weights": "heavy"}],
)
def test_inconsistent_fields_are_refused(tied, damage):
    with pytest.raises(DocsortError):
        replace(NearestNeighbours.fit(*tied, 3), **damage)
