import numpy as np
import pytest
from pytest import approx
from scipy import sparse
from sklearn.metrics import silhouette_score
from sklearn.metrics.pairwise import cosine_similarity

from docsort import DocsortError, metrics
from docsort.metrics import internal


def example(seed, count=60):
    random = np.random.default_rng(seed)
    labels = random.integers(0, 4, count)
    labels[0] = 9  # a singleton
    matrix = random.random((count, 12)) * (random.random((count, 12)) < 0.4)
    matrix[np.arange(count), labels] += 1
    return matrix, labels


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize("seed", range(3))
def test_scores_equal_those_from_all_pairs(form, seed):
    matrix, labels = example(seed)
    pairs = np.triu_indices(len(labels), 1)
    similarities = cosine_similarity(matrix)[pairs]
    together = np.equal.outer(labels, labels)[pairs]
    expected = {
        "silhouette": silhouette_score(matrix, labels, metric="cosine"),
        "within_similarity": similarities[together].mean(),
        "between_similarity": similarities[~together].mean(),
    }
    assert metrics.internal_scores(form(matrix), labels) == approx(expected, abs=1e-5)
    for name, score in expected.items():
        assert getattr(metrics, name)(form(matrix), labels) == approx(score, abs=1e-5)


def test_unassigned_documents_and_empty_rows_are_left_out():
    matrix, labels = example(0)
    padded = np.vstack([matrix, np.ones(12), np.zeros(12)])
    scores = metrics.internal_scores(padded, [*labels.tolist(), -1, 2])
    assert scores == approx(metrics.internal_scores(matrix, labels))


def test_undefined_scores_are_left_out():
    assert list(metrics.internal_scores(np.eye(3), [0, 0, 0])) == ["within_similarity"]
    assert list(metrics.internal_scores(np.eye(3), [0, 1, 2])) == ["between_similarity"]
    assert metrics.internal_scores(sparse.eye(3), [-1, -1, -1]) == {}
    assert metrics.silhouette(np.ones((4, 3)), [0, 0, 1, 1]) == 0


def test_the_sampled_silhouette_is_close_and_ignores_input_order(monkeypatch):
    matrix, labels = example(0, 6000)
    exact = metrics.silhouette(matrix, labels)
    monkeypatch.setattr(internal, "MAX_SILHOUETTE_CELLS", 1)
    monkeypatch.setattr(internal, "_MAX_DENSE_CELLS", 1)
    sampled = metrics.silhouette(sparse.csr_matrix(matrix), labels)
    assert sampled != exact
    assert sampled == approx(exact, abs=0.01)
    assert metrics.silhouette(sparse.csr_matrix(matrix[::-1]), labels[::-1]) == approx(sampled)


def test_bad_matrices_are_named():
    with pytest.raises(DocsortError, match="2 rows"):
        metrics.silhouette(np.eye(3), [0, 1])
    with pytest.raises(DocsortError, match="NaN"):
        metrics.silhouette([[np.nan], [1.0]], [0, 1])
