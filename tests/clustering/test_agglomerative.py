from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.cluster import hierarchy

from docsort.clustering.agglomerative import LINKAGES, agglomerative
from docsort.clustering.distances import MEASURES
from docsort.clustering.tree import children_of, cut_tree
from docsort.errors import DocsortError
from docsort.metrics import ami
from docsort.progress import collect_notices
from docsort.threads import use_threads

BETWEEN = {"single": np.min, "complete": np.max, "average": np.mean}


def members_of(tree):
    members = [[leaf] for leaf in range(len(tree) + 1)]
    for left, right in children_of(tree):
        members.append(members[left] + members[right])
    return members


def assert_greedy(tree, distance):
    """Every merge is of a closest pair, at its distance. Holds however ties were broken."""
    members, alive = members_of(tree), set(range(len(tree) + 1))
    for node, (left, right) in enumerate(children_of(tree), len(tree) + 1):
        least = min(distance(members[a], members[b]) for a, b in combinations(alive, 2))
        assert distance(members[left], members[right]) == pytest.approx(least, abs=1e-5)
        assert tree[node - len(tree) - 1, 2] == pytest.approx(least, abs=1e-5)
        alive = alive - {left, right} | {node}


@pytest.mark.parametrize(
    ("linkage", "last"), [("single", 2 / 3), ("complete", 1 / 3), ("average", 69 / 140)]
)
def test_worked_example(matrix_b, linkage, last):
    found = agglomerative(matrix_b, 2, linkage=linkage, metric="dice")
    expected = [[1, 2, 1 - 6 / 7, 2], [0, 3, 1 - 4 / 5, 2], [4, 5, 1 - last, 4]]
    np.testing.assert_allclose(found.linkage, expected, atol=1e-6)
    assert found.labels.tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(
    ("linkage", "metric"),
    [(linkage, "euclidean") for linkage in LINKAGES[1:]] + [(link, "cosine") for link in BETWEEN],
)
def test_equals_scipy(linkage, metric, form):
    rows = np.random.default_rng(1).normal(size=(60, 20))
    tree = agglomerative(form(rows), 3, linkage=linkage, metric=metric).linkage
    np.testing.assert_allclose(tree, hierarchy.linkage(rows, linkage, metric), atol=2e-5)


@pytest.mark.parametrize("linkage", ["single", "average", "ward"])
def test_equals_scipy_over_several_strips(linkage):
    rows = np.random.default_rng(2).normal(size=(1300, 5))
    tree = agglomerative(rows, 3, linkage=linkage, metric="euclidean").linkage
    expected = hierarchy.cophenet(hierarchy.linkage(rows, linkage))
    np.testing.assert_allclose(hierarchy.cophenet(tree), expected, rtol=1e-4)


def test_ward_by_cosine_is_ward_on_unit_rows():
    rows = np.random.default_rng(3).normal(size=(40, 6))
    expected = hierarchy.linkage(rows / np.linalg.norm(rows, axis=1)[:, None], "ward")
    np.testing.assert_allclose(agglomerative(rows, 2).linkage, expected, atol=1e-5)


@given(
    arrays(np.int8, st.tuples(st.integers(1, 10), st.just(5)), elements=st.integers(0, 2)),
    st.sampled_from(list(BETWEEN)),
    st.sampled_from(MEASURES),
)
def test_follows_the_definition_through_ties_and_repeats(square, rows, linkage, metric):
    rows[~rows.any(axis=1), 0] = 1
    distances = square(rows, metric)
    tree = agglomerative(sparse.csr_matrix(rows), 1, linkage=linkage, metric=metric).linkage
    assert_greedy(tree, lambda a, b: BETWEEN[linkage](distances[np.ix_(a, b)]))


def test_centroid_link_is_the_cosine_of_centroids(square):
    rows = np.random.default_rng(0).random((25, 12)) ** 3
    rows[20:] = rows[0]
    tree = agglomerative(rows, 2, linkage="centroid").linkage
    assert (np.diff(tree[:, 2]) < 0).any()
    assert_greedy(tree, lambda a, b: square([rows[a].mean(0), rows[b].mean(0)], "cosine")[0, 1])


def test_complete_link_orders_its_last_ties_usefully(topics):
    rows, gold = topics(600, n_topics=3)
    rows = rows.multiply(np.random.default_rng(0).random(rows.shape) < 0.5).tocsr()
    found = agglomerative(rows, 3, linkage="complete")
    assert (found.linkage[:, 2] == 1).sum() > 20
    assert ami(gold, found.labels) > 0.7


@pytest.mark.parametrize("linkage", LINKAGES)
def test_repeats_and_zero_rows_stay_together(linkage):
    rows = np.repeat(np.vstack([np.eye(3), np.zeros(3)]), 1500, axis=0)
    found = agglomerative(rows, 10, linkage=linkage)
    assert found.labels.tolist() == np.repeat(range(4), 1500).tolist()
    assert hierarchy.is_valid_linkage(found.linkage)


def test_cut_by_level(matrix_b):
    found = agglomerative(matrix_b, level=0.15, linkage="single", metric="dice")
    assert found.labels.tolist() == [0, 1, 1, 2]


@pytest.mark.parametrize(
    ("linkage", "metric"),
    [
        ("ward", "cosine"),
        ("average", "cosine"),
        ("average", "jaccard"),
        ("complete", "euclidean"),
        ("centroid", "cosine"),
    ],
)
def test_large_tree_is_whole_announced_and_as_good(topics, linkage, metric):
    rows, gold = topics(1200)
    options = {"linkage": linkage, "metric": metric}
    with collect_notices() as notices:
        large = agglomerative(rows, 4, memory_mb=1, **options)
    exact = agglomerative(rows, 4, **options)
    assert "approximate" in notices[0]
    assert (large.evidence["exact"], exact.evidence["exact"]) == (False, True)
    assert hierarchy.is_valid_linkage(large.linkage) and hierarchy.is_monotonic(large.linkage)
    assert large.linkage[-1, 3] == 1200
    assert np.array_equal(cut_tree(large.linkage, 4), large.labels)
    assert ami(gold, large.labels) > ami(gold, exact.labels) - 0.1


@pytest.mark.parametrize(
    ("linkage", "metric"), [("average", "cosine"), ("average", "dice"), ("complete", "euclidean")]
)
def test_large_tree_heights_are_true_distances(topics, square, linkage, metric):
    rows = topics(1200)[0]
    tree = agglomerative(rows, 4, linkage=linkage, metric=metric, memory_mb=1).linkage
    distances, members = square(rows, metric), members_of(tree)
    heights = np.append(np.zeros(1200), tree[:, 2])
    expected = [
        max(BETWEEN[linkage](distances[np.ix_(members[a], members[b])]), heights[a], heights[b])
        for a, b in children_of(tree)
    ]
    np.testing.assert_allclose(tree[:, 2], expected, atol=1e-4)


def test_large_tree_over_rows_with_nothing_in_common():
    tree = agglomerative(sparse.identity(1500), 2, linkage="average", memory_mb=1).linkage
    assert hierarchy.is_valid_linkage(tree) and (tree[:, 2] == 1).all()


@pytest.mark.parametrize("memory_mb", [1, 100])
def test_same_on_any_threads_and_order(topics, memory_mb):
    rows = topics(1200)[0] > 0
    order = np.random.default_rng(0).permutation(1200)
    with use_threads(1):
        one = agglomerative(rows, 30, memory_mb=memory_mb)
    with use_threads(3):
        other = agglomerative(rows[order], 30, memory_mb=memory_mb)
    assert np.array_equal(one.linkage[:, 2:], other.linkage[:, 2:])
    assert len(set(zip(one.labels[order], other.labels, strict=True))) == 30


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (np.eye(3), {"linkage": "median"}, "Unknown linkage"),
        (np.eye(3), {"linkage": "ward", "metric": "dice"}, "cosine or euclidean"),
        (np.eye(3), {"level": 0.5}, "either n_clusters or level"),
        (np.eye(3), {"memory_mb": 0}, "memory_mb"),
        (np.eye(3) * 1e20, {"metric": "euclidean"}, "too large"),
        (np.empty((0, 3)), {}, "no rows"),
        (np.array([[1, np.nan], [1, 2]]), {}, "NaN"),
    ],
)
def test_bad_input_is_refused(rows, options, message):
    with pytest.raises(DocsortError, match=message):
        agglomerative(rows, 2, **options)
