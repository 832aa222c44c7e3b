import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from docsort.errors import DocsortError
from docsort.similarity import top_k as module
from docsort.similarity.index import InvertedIndex
from docsort.similarity.measures import DISTANCES, METRICS
from docsort.similarity.top_k import top_k
from docsort.threads import use_threads


def zipf_rows(rng, n_rows, n_terms, values):
    """Rows with a few common terms and many rare ones; some are empty and some are copies."""
    present = rng.random((n_rows, n_terms)) < 0.7 / np.arange(1, n_terms + 1)
    weights = {
        "binary": np.ones(present.shape),
        "counts": rng.integers(1, 4, present.shape),
        "idf": rng.random(present.shape) * np.log(np.arange(1.2, n_terms + 1)),
        "signed": rng.normal(size=present.shape),
        "signs": rng.choice([-1, 1], present.shape),
    }[values]
    return sparse.csr_matrix((present * weights)[rng.integers(n_rows, size=n_rows)], dtype="f4")


def sort_everything(index, queries, k, unrelated):
    scores = index.scores(queries)
    ids = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    scores = np.take_along_axis(scores, ids, axis=1)
    if not unrelated and index.metric not in DISTANCES:
        return np.where(scores > 0, ids, -1), np.maximum(scores, 0)
    return ids, scores


@pytest.mark.parametrize("metric", METRICS)
@given(
    seed=st.integers(0, 10_000),
    values=st.sampled_from(["binary", "counts", "idf", "signed", "signs"]),
    k=st.sampled_from([1, 2, 7, 150, 400]),
    window=st.sampled_from([64, 256, 1024]),
    unrelated=st.booleans(),
)
def test_equals_sorting_every_score(metric, seed, values, k, window, unrelated):
    matrix = zipf_rows(np.random.default_rng(seed), 420, 60, values)
    index, queries = InvertedIndex.build(matrix[:400], metric), matrix[400:]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "WINDOW", window)
        ids, scores = top_k(index, queries, k, unrelated=unrelated)
    expected_ids, expected_scores = sort_everything(index, queries, k, unrelated)
    np.testing.assert_array_equal(scores, expected_scores)
    if metric == "euclidean":  # Taking the root can round two different squares to one score.
        np.testing.assert_array_equal(np.take_along_axis(index.scores(queries), ids, 1), scores)
        assert all(len(set(row)) == k for row in ids)
    if metric != "euclidean" or values not in ("idf", "signed"):
        np.testing.assert_array_equal(ids, expected_ids)


@pytest.mark.parametrize("metric", ["cosine", "jaccard", "hamming"])
def test_pruning_is_exact_over_full_size_windows(metric):
    matrix = zipf_rows(np.random.default_rng(0), 2 * module.WINDOW + 77, 40, "idf")
    index = InvertedIndex.build(matrix, metric)
    found = top_k(index, matrix[:20], 10)
    np.testing.assert_array_equal(found, sort_everything(index, matrix[:20], 10, False))


@pytest.mark.parametrize("metric", DISTANCES)
def test_the_nearest_row_may_share_no_term(metric):
    index = InvertedIndex.build([[1, 1, 1, 1, 0], [0, 0, 0, 0, 1], [0, 0, 0, 0, 0]], metric)
    ids, scores = top_k(index, [[1, 0, 0, 0, 0]], 4)
    assert ids.tolist() == [[2, 1, 0, -1]]
    power = 0.5 if metric == "euclidean" else 1
    assert -scores[0] == pytest.approx(np.array([1, 2, 3, np.inf]) ** power)


def test_unrelated_rows_are_left_out_unless_asked_for():
    index = InvertedIndex.build([[-1, 0], [0, 1], [1, 0], [1, 0]])
    assert top_k(index, [[2, 0]], 4)[0].tolist() == [[2, 3, -1, -1]]
    assert top_k(index, [[2, 0]], 4, unrelated=True)[0].tolist() == [[2, 3, 1, 0]]


def test_same_answer_alone_in_a_batch_and_on_any_thread_count():
    matrix = zipf_rows(np.random.default_rng(1), 1200, 200, "idf")
    index = InvertedIndex.build(matrix)
    with use_threads(1):
        serial = top_k(index, matrix, 5)
    with use_threads(3):
        np.testing.assert_array_equal(top_k(index, matrix, 5), serial)
    np.testing.assert_array_equal(top_k(index, matrix[700], 5), np.array(serial)[:, 700:701])


def test_no_rows_no_queries_and_no_terms():
    assert top_k(InvertedIndex.build(np.zeros((0, 2))), [[1, 1]], 2)[0].tolist() == [[-1, -1]]
    assert top_k(InvertedIndex.build(np.eye(2)), np.zeros((0, 2)), 2)[0].shape == (0, 2)
    assert top_k(InvertedIndex.build(np.zeros((2, 0))), np.zeros((1, 0)), 1)[0].tolist() == [[-1]]


@pytest.mark.parametrize(
    ("queries", "k", "message"),
    [([[1, 0]], 0, "k must be"), ([[1, 0, 0]], 1, "3 columns"), ([[np.nan, 0]], 1, "NaN")],
)
def test_bad_queries_are_refused(queries, k, message):
    with pytest.raises(DocsortError, match=message):
        top_k(InvertedIndex.build(np.eye(2)), queries, k)
