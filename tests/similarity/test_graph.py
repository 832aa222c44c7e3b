import numpy as np

from docsort.similarity import graph
from tests.matrices import blobs


def test_neighbours_are_exact_when_few_and_nearly_so_when_many(monkeypatch):
    vectors, _ = blobs(1500, 20, spread=4)
    exact = np.argsort(-vectors @ vectors.T, axis=1)[:, :8]

    def recall():
        found = graph.nearest_rows(vectors, 8)[0]
        return (found[:, :, None] == exact[:, None]).any(axis=2).mean()

    assert recall() > 0.9995
    monkeypatch.setattr(graph, "EXACT_ROWS", 100)
    assert recall() > 0.97


def test_edges_are_weighted_by_rank_and_need_some_likeness():
    ids = np.array([[0, 1, 2], [1, 0, 2], [0, 2, -1]])
    scores = np.array([[1, 0.9, 0.1], [1, 0.9, 0], [0.1, 0.1, 0]])
    expected = [[0, 2, 1.5], [2, 0, 0], [1.5, 0, 0]]
    assert graph.ranked_graph(ids, scores, 2).toarray().tolist() == expected
