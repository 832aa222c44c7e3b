import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from docsort.errors import DocsortError
from docsort.files.store import load_model, save_model
from docsort.similarity.index import InvertedIndex
from docsort.similarity.measures import METRICS, as_distances, as_weights
from docsort.similarity.top_k import top_k

MATRIX_B = np.array([[0, 1, 0, 0, 1], [1, 1, 0, 1, 0], [1, 1, 1, 1, 0], [0, 1, 0, 1, 1]])


@pytest.fixture
def weighted():
    rng = np.random.default_rng(0)
    return rng.normal(size=(40, 60)) * (rng.random((40, 60)) < 0.4)


def scores_of(matrix, metric):
    return InvertedIndex.build(matrix, metric).scores(matrix)


def test_dice_on_matrix_b():
    pairs = scores_of(MATRIX_B, "dice")[np.triu_indices(4, 1)]
    assert pairs == pytest.approx([2 / 5, 1 / 3, 4 / 5, 6 / 7, 2 / 3, 4 / 7])


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "hamming", "dice", "jaccard"])
def test_distances_agree_with_scipy(weighted, metric):
    rows = weighted if metric in ("cosine", "euclidean") else weighted != 0
    expected = cdist(rows, rows, metric) * (rows.shape[1] if metric == "hamming" else 1)
    np.testing.assert_allclose(as_distances(scores_of(rows, metric), metric), expected, atol=1e-5)


def test_weighted_rows(weighted):
    dots = weighted @ weighted.T
    sizes = np.add.outer(dots.diagonal(), dots.diagonal())
    expected = {
        "dot": dots,
        "dice": 2 * dots / sizes,
        "jaccard": dots / (sizes - dots),
        "hamming": scores_of(weighted != 0, "hamming"),
    }
    for metric, scores in expected.items():
        np.testing.assert_allclose(scores_of(weighted, metric), scores, atol=1e-5)


@pytest.mark.parametrize("metric", METRICS)
def test_scores_are_exactly_symmetric(weighted, metric):
    scores = scores_of(weighted, metric)
    np.testing.assert_array_equal(scores, scores.T)


def test_a_row_is_at_distance_zero_from_itself(weighted):
    assert not scores_of(weighted, "euclidean").diagonal().any()


@pytest.mark.parametrize("metric", METRICS)
def test_empty_rows_score_zero(metric):
    assert not scores_of(np.zeros((2, 3)), metric).any()


def test_vote_weights():
    assert as_weights(np.array([0, -1, -3]), "hamming").tolist() == [1, 0.5, 0.25]
    assert as_weights(np.array([0.5, -0.5]), "cosine").tolist() == [0.5, 0]


@pytest.mark.parametrize("metric", METRICS)
def test_unsorted_repeated_and_zero_entries_are_read_and_left_alone(metric):
    messy = sparse.csr_matrix(([1, 2, 3, 0, 5], [2, 0, 2, 1, 0], [0, 3, 5]), dtype="f4")
    expected = scores_of(np.array([[2, 0, 4], [5, 0, 0]]), metric)
    np.testing.assert_array_equal(scores_of(messy, metric), expected)
    assert messy.indices.tolist() == [2, 0, 2, 1, 0]
    assert messy.data.tolist() == [1, 2, 3, 0, 5]


def test_postings():
    rows, weights = InvertedIndex.build(MATRIX_B * 2, "dot").postings(3)
    assert (rows.tolist(), weights.tolist()) == ([1, 2, 3], [2, 2, 2])


@pytest.mark.parametrize("metric", METRICS)
def test_adding_rows_equals_building_at_once(weighted, metric):
    grown = InvertedIndex.build(weighted[:10], metric)
    top_k(grown, weighted, 3)
    grown.add(weighted[10:])
    whole = InvertedIndex.build(weighted, metric)
    np.testing.assert_array_equal(top_k(grown, weighted, 3), top_k(whole, weighted, 3))


def test_save_and_load(weighted, tmp_path):
    index = InvertedIndex.build(weighted, "jaccard")
    save_model(index, tmp_path / "index.model")
    loaded = load_model(tmp_path / "index.model")
    np.testing.assert_array_equal(loaded.scores(weighted), index.scores(weighted))


@pytest.mark.parametrize("rows", [[1, 0], [0, 0], [0, 7], [-1, 0]])
def test_damaged_posting_lists_are_refused(rows):
    with pytest.raises(DocsortError, match="damaged"):
        InvertedIndex(sparse.csr_matrix(([1.0, 1.0], rows, [0, 2]), shape=(1, 2)))


def test_unknown_metric():
    with pytest.raises(DocsortError, match="Unknown metric 'manhattan'"):
        InvertedIndex.build(MATRIX_B, "manhattan")
