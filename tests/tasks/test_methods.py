"""What every clustering method must do, awkward input included."""

import json
from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import docsort
from docsort import DocsortError
from docsort.tasks.methods import METHODS
from docsort.themes.tree_files import write_tree

FRUIT = ["apple", "banana", "cherry", "damson", "elder", "fig", "grape", "lemon", "mango", "olive"]
VARIANTS = {method: {"method": method} for method in METHODS} | {
    f"{linkage}-link": {"method": "agglomerative", "linkage": linkage}
    for linkage in ("single", "complete", "average", "centroid")
}
# Single, complete, average and centroid link, as defined, chain or split off outliers on text.
BALANCED = ["auto", "kmeans", "agglomerative", "top-down"]


@pytest.fixture(params=VARIANTS)
def cluster(request):
    return partial(docsort.cluster, **VARIANTS[request.param])


def asked_for(found):
    """C3M may add its ragbag to the groups asked for."""
    return len(found.clusters) - (found.evidence.get("ragbag") is not None)


def check_whole(found, texts):
    assert len(found.assignments) == len(found.strengths) == len(texts)
    assert [group.id for group in found.clusters] == list(range(len(found.clusters)))
    sizes = [group.size for group in found.clusters]
    assert sizes == sorted(sizes, reverse=True) and min(sizes) > 0
    for group in found.clusters:
        assert sorted(group.members) == np.flatnonzero(found.assignments == group.id).tolist()
    assert len({group.label for group in found.clusters if group.label}) == len(found.clusters)
    assert ((found.strengths >= 0) & (found.strengths <= 1)).all()
    json.dumps(found.to_dict() | found.scores(), allow_nan=False)


def test_groups_are_whole_and_named(cluster, tickets):
    found = cluster(tickets, 5)
    check_whole(found, tickets)
    assert asked_for(found) == 5
    assert (found.assignments >= 0).all()
    assert all(group.terms for group in found.clusters)


def test_the_count_can_be_left_out(cluster, tickets):
    found = cluster(tickets)
    check_whole(found, tickets)
    assert len(found.clusters) > 1


def test_order_and_threads_change_nothing(cluster, tickets):
    order = np.random.default_rng(0).permutation(len(tickets))
    one, other = cluster(tickets, 5, n_jobs=1), cluster(tickets.take(order), 5, n_jobs=3)
    assert (one.assignments[order] == other.assignments).all()
    assert np.array(one.labels)[order].tolist() == other.labels


def test_blank_cells_stay_in_place(cluster, tickets):
    found = cluster([None, *tickets.texts[:40], "", "  ", float("nan")], 3)
    assert np.flatnonzero(found.assignments < 0).tolist() == [0, 41, 42, 43]
    assert any("4 documents" in notice for notice in found.notices)
    assert "nan" not in {term.lower() for group in found.clusters for term in group.terms}


def test_a_text_of_stop_words_is_in_no_group(cluster, tickets):
    found = cluster([*tickets.texts[:40], "what is it"], 3)
    assert np.flatnonzero(found.assignments < 0).tolist() == [40]
    assert found.strengths[40] == 0


@pytest.mark.parametrize("size", [1, 2, 3, 10])
@pytest.mark.parametrize("n_clusters", [None, 1, 2])
def test_tiny_corpora(cluster, size, n_clusters):
    found = cluster(FRUIT[:size], n_clusters)
    check_whole(found, FRUIT[:size])
    assert (found.assignments >= 0).all()
    assert n_clusters is None or asked_for(found) == min(size, n_clusters)
    assert found in found.levels()


@pytest.mark.parametrize(
    ("texts", "cause"),
    [(["the and", "of it"], "stop words"), (["?!", "--"], "punctuation"), ([], "no documents")],
)
def test_no_text_left_names_the_cause(cluster, texts, cause):
    with pytest.raises(DocsortError, match=cause):
        cluster(texts, 2)


def test_more_clusters_than_distinct_texts(cluster, tickets):
    found = cluster([tickets[row % 9] for row in range(17)], 10)
    assert len(found.clusters) == 9
    assert (found.assignments[:8] == found.assignments[9:]).all()
    assert any("9 groups, not 10" in notice for notice in found.notices)


@pytest.mark.parametrize("method", BALANCED)
@pytest.mark.parametrize("stock", ["tidak ada", "None"])
def test_a_stock_answer_does_not_swamp_the_themes(method, stock, tickets):
    found = docsort.cluster([*tickets.texts, *[stock] * 300], 6, method)
    assert len(set(found.assignments[150:])) == 1
    assert docsort.metrics.ami(tickets.labels, found.assignments[:150]) > 0.4
    if method == "auto":
        assert found.clusters[0].size == 300
        assert found.clusters[0].label.lower() in stock.lower()


@pytest.mark.parametrize(
    "themes",
    [
        ["今天天气下雨很冷", "明天天气下雨降温", "足球比赛球队获胜", "足球比赛球队失利"],
        [
            "今日は東京で雨が降りました",
            "明日も東京は雨です",
            "サッカーの試合に勝った",
            "サッカーの試合を見た",
        ],
        ["ข่าวกีฬาวันนี้", "ข่าวกีฬาฟุตบอล", "ราคาน้ำมันเพิ่มขึ้น", "ราคาน้ำมันลดลง"],
        ["हिन्दी समाचार पत्र", "हिन्दी समाचार चैनल", "क्रिकेट मैच जीता", "क्रिकेट मैच हारा"],
    ],
)
def test_other_scripts(cluster, themes):
    found = cluster(themes, 2)
    first, second, third, fourth = found.assignments
    # C3M, as defined, may take both its seeds from one theme.
    assert first == second != third == fourth or found.method == "c3m"
    assert all(len(group.label) <= 30 for group in found.clusters)


def test_a_saved_clustering_repeats_itself(cluster, tickets, tmp_path):
    texts = [*tickets.texts, "", "what is it"]
    found = cluster(texts, 5)
    found.save(tmp_path / "groups.model")
    model = docsort.load(tmp_path / "groups.model")
    assigned = model.assign(texts)
    assert (assigned.clusters == found.assignments).all()
    assert assigned.labels == found.labels
    assert assigned.fits.tolist() == (found.assignments >= 0).tolist()
    new = ["my parcel never arrived", "reset my password", "qwrtp zxcvb"]
    assert [model.predict([text])[0] for text in new] == found.predict(new).tolist()
    assert model.predict(new)[2] == -1


def test_levels_nest_and_trees_export(cluster, tickets, tmp_path):
    found = cluster(tickets, 8)
    for above, below in pairwise(found.levels()):
        for group in below.clusters:
            assert set(above.assignments[group.members]) == {group.parent}
            assert group.label != above.clusters[group.parent].label
    assert len(found.cut(3).clusters) == 3
    for extension in ("json", "nwk", "svg"):
        write_tree(found, tmp_path / f"tree.{extension}")
    nodes = json.loads((tmp_path / "tree.json").read_text())["nodes"]
    assert sorted(row for node in nodes for row in node.get("documents", [])) == list(range(150))
    assert {group.label for group in found.clusters} <= {node["name"] for node in nodes}


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=25)
@given(
    texts=st.lists(
        st.lists(st.sampled_from([*FRUIT, "the", "?", "東京"])).map(" ".join), max_size=14
    ),
    n_clusters=st.none() | st.integers(1, 6),
)
def test_any_small_corpus(method, texts, n_clusters):
    texts = [*texts, "apple"]
    found = docsort.cluster(texts, n_clusters, method, language="en")
    check_whole(found, texts)
    assert len(set(zip(texts, found.assignments, strict=True))) == len(set(texts))
    assert (found.predict(texts) == found.assignments).all()
