from collections import Counter
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics as peer

from docsort import DocsortError, metrics

labelled = st.lists(st.tuples(st.sampled_from("abcd"), st.integers(-1, 3)), min_size=1, max_size=25)


def spelled(clusters):
    groups = clusters.split()
    return list("".join(groups)), [number for number, group in enumerate(groups) for _ in group]


@pytest.mark.parametrize(
    ("clusters", "purity", "counts", "rand", "precision", "recall", "f_measure"),
    [
        ("xxxxxo xooood xxddd", 12 / 17, (20, 20, 24, 72), 92 / 136, 1 / 2, 5 / 11, 10 / 21),
        ("aa ab bb", 5 / 6, (2, 1, 4, 8), 10 / 15, 2 / 3, 1 / 3, 4 / 9),
    ],
)
def test_worked_examples(clusters, purity, counts, rand, precision, recall, f_measure):
    pair = spelled(clusters)
    assert metrics.purity(*pair) == approx(purity)
    assert metrics.pair_counts(*pair) == counts
    assert metrics.rand_index(*pair) == approx(rand)
    assert metrics.pair_precision(*pair) == approx(precision)
    assert metrics.pair_recall(*pair) == approx(recall)
    assert metrics.pair_f_measure(*pair) == approx(f_measure)


def test_purity_per_cluster_and_weighted_f_measure():
    pair = spelled("xxxxxo xooood xxddd")
    assert metrics.cluster_purities(*pair) == approx({0: 5 / 6, 1: 4 / 6, 2: 3 / 5})
    assert metrics.pair_f_measure(*pair, beta=5) == approx(26 * 20 / (26 * 20 + 25 * 24 + 20))


@given(labelled)
def test_pair_counts_equal_a_listing_of_pairs(rows):
    seen = Counter((a[1] == b[1], a[0] == b[0]) for a, b in combinations(rows, 2))
    expected = seen[True, True], seen[True, False], seen[False, True], seen[False, False]
    assert metrics.pair_counts(*zip(*rows, strict=True)) == expected


@given(labelled)
def test_b_cubed_equals_its_definition(rows):
    gold, clusters = zip(*rows, strict=True)
    scores = metrics.b_cubed(gold, clusters)
    assert scores.precision == approx(np.mean([rows.count(r) / clusters.count(r[1]) for r in rows]))
    assert scores.recall == approx(np.mean([rows.count(r) / gold.count(r[0]) for r in rows]))


@given(labelled)
def test_scores_agree_with_scikit_learn(rows):
    pair = tuple(zip(*rows, strict=True))
    scores = metrics.external_scores(*pair)
    assert scores["rand_index"] == approx(peer.rand_score(*pair))
    assert scores["ari"] == approx(peer.adjusted_rand_score(*pair))
    assert scores["ami"] == approx(peer.adjusted_mutual_info_score(*pair))
    assert scores["nmi"] == approx(peer.normalized_mutual_info_score(*pair))


def test_documents_without_a_class_are_left_out():
    gold = ["a", "", "a", None, "b", float("nan")]
    assert set(metrics.external_scores(gold, [0, 0, 0, 1, 1, 1]).values()) == {1.0}
    assert metrics.external_scores(["", None], [0, 1]) == {}


def test_any_column_and_mixed_labels_work():
    assert metrics.purity(pl.Series(["7", "007", None]), np.zeros(3, int)) == approx(1 / 3)
    assert metrics.purity([7, "7"], ["x", "x"]) == 0.5


def test_a_million_singletons_need_no_dense_table():
    each = np.arange(1_000_000)
    assert metrics.pair_counts(each, each // 2) == (0, 500_000, 0, 499_999_000_000)


@pytest.mark.parametrize(
    ("gold", "clusters", "message"),
    [("ab", [0], "2 labels for 1"), ([], [], "no documents"), ([["a"]], [0], "one label")],
)
def test_bad_input_is_named(gold, clusters, message):
    with pytest.raises(DocsortError, match=message):
        metrics.purity(gold, clusters)
