"""The pieces of the default method, each against a slow and obvious version."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.cluster.hierarchy import is_monotonic, is_valid_linkage
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from docsort.clustering import refine as refining
from docsort.clustering.how_many import best_count, try_counts
from docsort.clustering.nesting import nest
from docsort.clustering.tree import cut_tree
from docsort.representation.centroids import Centroids
from docsort.representation.lsa import term_axes
from docsort.similarity import graph
from docsort.similarity.products import times
from docsort.similarity.rows import distinct_rows, fingerprints, unit_rows

SEEDS = st.integers(0, 999)


def random_rows(seed, shape=(30, 20), density=0.4):
    return sparse.random(*shape, density, "csr", np.float32, random_state=seed)


def blobs(n_rows, n_groups, spread=1.0):
    points, groups = make_blobs(n_rows, 30, centers=n_groups, cluster_std=spread, random_state=0)
    return unit_rows(points - points.mean(axis=0)), groups


@given(SEEDS, st.integers(1, 40))
def test_sparse_product(seed, width):
    rows, dense = random_rows(seed), np.random.default_rng(seed).random((20, width))
    assert np.allclose(times(rows, dense), rows.toarray() @ dense, atol=1e-5)


@given(st.lists(st.lists(st.integers(0, 2), min_size=3, max_size=3), min_size=1, max_size=30))
def test_distinct_rows(values):
    rows = np.array(values, np.float32)
    first, inverse, copies = distinct_rows(rows)
    assert (rows[first][inverse] == rows).all()
    assert len(first) == len(np.unique(rows, axis=0))
    assert copies.sum() == len(rows)
    assert (rows[::-1][distinct_rows(rows[::-1]).first] == rows[first]).all()


def test_fingerprints_ignore_the_order_of_entries():
    rows = sparse.csr_matrix(([1, 2, 2, 1, 0], [0, 1, 1, 0, 2], [0, 2, 5]), dtype=np.float32)
    assert len(set(fingerprints(rows))) == 1


@pytest.mark.parametrize("n_terms", [30, 300])
@pytest.mark.parametrize("hollow", [0, 0.9])
def test_term_axes_match_a_full_eigendecomposition(n_terms, hollow):
    themes = sparse.block_diag(
        [random_rows(s, (60 + 20 * s, n_terms // 3)) for s in range(3)], "csr"
    )
    gram = (themes.T @ themes).toarray()
    values, vectors = np.linalg.eigh(gram - hollow * np.diag(np.diag(gram)))
    axes, found = term_axes(themes, 3, hollow, seed=0)
    assert np.allclose(found, values[:-4:-1], rtol=1e-3)
    assert np.allclose(abs(axes.T @ vectors[:, :-4:-1]), np.eye(3), atol=0.01)


def test_neighbours_are_exact_when_few_and_nearly_so_when_many(monkeypatch):
    vectors, _ = blobs(1500, 20, spread=4)
    exact = np.argsort(-vectors @ vectors.T, axis=1)[:, :8]

    def recall():
        found = graph.nearest_rows(vectors, 8)[0]
        return (found[:, :, None] == exact[:, None]).any(axis=2).mean()

    assert recall() > 0.9995
    monkeypatch.setattr(graph, "EXACT_ROWS", 100)
    assert recall() > 0.97


@given(SEEDS)
def test_a_refining_round_is_leave_one_out_naive_bayes(seed):
    rows, labels = random_rows(seed, density=0.7), np.arange(30) % 3
    steps = graph.steps_of(random_rows(seed + 1, (30, 30)) + sparse.identity(30, format="csr"))
    shares = rows.toarray() / rows.toarray().sum(axis=1, keepdims=True)
    prior = shares.sum(axis=0) * 0.1 / 3
    vectors = unit_rows(np.random.default_rng(seed).normal(size=(30, 4)))
    centres = unit_rows(np.array([vectors[labels == group].sum(axis=0) for group in range(3)]))
    noise, wanted = np.median(rows.getnnz(axis=1)) ** -0.5, []
    for row in range(30):
        others = np.arange(30) != row
        masses = np.array([shares[others & (labels == g)].sum(axis=0) + prior for g in range(3)])
        scores = np.log(masses / masses.sum(axis=1, keepdims=True)) @ shares[row]
        others_say = np.bincount(labels, steps[row].toarray()[0]) + 6 * centres @ vectors[row]
        wanted.append(np.argmax(scores + noise * others_say))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(refining, "_ROUNDS", 1)
        found = refining.refine(rows, labels, steps, vectors)
    assert len(set(found)) == 3
    assert len(set(wanted)) < 3 or found.tolist() == wanted


@given(SEEDS, st.booleans())
def test_cosines_to_centroids(seed, left_out):
    rows, labels = unit_rows(random_rows(seed, density=0.7)), np.arange(30) % 4
    dense = rows.toarray()
    sums = np.array([dense[labels == group].sum(axis=0) for group in labels]) - left_out * dense
    found = Centroids.of(rows, labels, None).cosines(rows, labels, None, left_out=left_out)
    assert np.allclose(found, (dense * unit_rows(sums)).sum(axis=1), atol=1e-5)


@pytest.mark.parametrize("n_groups", [2, 3, 7, 11, 19])
def test_clear_groups_are_counted_exactly(n_groups):
    assert best_count(try_counts(blobs(900, n_groups)[0], seed=0)) == n_groups


def test_the_tree_holds_the_groups_whole():
    vectors, groups = blobs(500, 6, spread=8)
    linkage, leaves = nest(vectors, groups, seed=0)
    assert is_valid_linkage(linkage) and is_monotonic(linkage)
    assert adjusted_rand_score(cut_tree(linkage, 6)[leaves], groups) == 1
