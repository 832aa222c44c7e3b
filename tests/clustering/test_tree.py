import json
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.cluster import hierarchy

from docsort.clustering.tree import cut_tree, leaf_order, linkage_from_pairs, top_of_tree
from docsort.clustering.tree_export import newick, tree_json
from docsort.errors import DocsortError
from docsort.report.dendrogram import dendrogram_svg

SMALL = np.array([[0, 2, 0.25, 2], [1, 3, 1.0, 3]])
LONE_LEAF = np.empty((0, 4))


def random_tree(method):
    return hierarchy.linkage(np.random.default_rng(0).normal(size=(80, 6)), method)


def same_groups(one, other):
    return len(set(zip(one, other, strict=True))) == len(set(one)) == len(set(other))


def texts_of(svg):
    return ["".join(text.itertext()) for text in ElementTree.fromstring(svg).findall("{*}text")]


@pytest.mark.parametrize("method", ["average", "centroid"])
def test_level_cuts_and_leaf_order_equal_scipy(method):
    tree = random_tree(method)
    for level in [-1, *tree[:, 2]]:
        assert same_groups(cut_tree(tree, level=level), hierarchy.fcluster(tree, level, "distance"))
    assert np.array_equal(leaf_order(tree), hierarchy.leaves_list(tree))


def test_count_cuts_are_exact_and_nested_despite_inversions():
    tree = random_tree("centroid")
    for count in range(1, 80):
        pairs = set(zip(cut_tree(tree, count), cut_tree(tree, count + 1), strict=True))
        assert len(pairs) == count + 1 == len({broad for broad, _ in pairs}) + 1
    assert cut_tree(tree, 500).tolist() == list(range(80))


def test_top_of_tree_continues_from_the_cut():
    tree = random_tree("ward")
    top = top_of_tree(tree, 10)
    assert np.array_equal(cut_tree(top, 3)[cut_tree(tree, 10)], cut_tree(tree, 3))


def test_a_long_chain_of_zero_merges_needs_no_recursion():
    count = 20_000
    pairs = np.column_stack([np.zeros(count - 1, int), np.arange(1, count)])
    tree, names = linkage_from_pairs(pairs, np.zeros(count - 1)), ["x"] * count
    assert np.bincount(cut_tree(tree, 3)).tolist() == [count - 2, 1, 1]
    assert sorted(leaf_order(tree)) == list(range(count))
    assert newick(tree, names).count("x") == count
    assert len(json.loads(json.dumps(tree_json(tree, names)))["nodes"]) == 2 * count - 1
    assert "19,941" in texts_of(dendrogram_svg(tree, names))


def test_one_leaf():
    assert cut_tree(LONE_LEAF, 2).tolist() == leaf_order(LONE_LEAF).tolist() == [0]
    assert newick(LONE_LEAF, ["all"]) == "all;"
    assert "all" in texts_of(dendrogram_svg(LONE_LEAF, ["all"], [7]))


def test_newick_quotes_names():
    expected = "('it''s (a:b);':1,(plain:0.25,'a_b c':0.25)inner:0.75)root;"
    assert newick(SMALL, ["plain", "it's (a:b);", "a_b\nc", "inner", "root"]) == expected


def test_newick_has_no_negative_length_after_an_inversion():
    assert ":-" not in newick(random_tree("centroid"), ["x"] * 80)


def test_json_links_parents_and_children():
    exported = tree_json(SMALL, ["a", "b", "c"])
    assert exported["root"] == 4
    assert [node["parent"] for node in exported["nodes"]] == [3, 4, 3, 4, None]
    inner = {"id": 3, "name": "", "parent": 4, "children": [0, 2], "height": 0.25, "size": 2}
    assert exported["nodes"][3] == inner


def test_dendrogram_keeps_markup_as_text():
    names = ["</text><script>x</script>", "a & b\x00", "long " * 40, "inner", "root"]
    svg = dendrogram_svg(SMALL, names, [1, 2, 1200])
    assert "<script" not in svg
    assert {names[0], "a & b ", "inner", "1,200"} <= set(texts_of(svg))
    assert f"<title>{names[2]}</title>" in svg


def test_dendrogram_folds_branches_and_names_them():
    texts = texts_of(dendrogram_svg(SMALL, ["a", "b", "c"], [1, 2, 30], max_rows=2))
    assert texts[-4:] == ["2", "b", "31", "c and others"]


@pytest.mark.parametrize(
    "call",
    [
        lambda: cut_tree(SMALL),
        lambda: cut_tree(SMALL, 2, 0.5),
        lambda: cut_tree(SMALL, 0),
        lambda: cut_tree(SMALL, level=float("nan")),
        lambda: newick(SMALL, ["a"]),
        lambda: dendrogram_svg(SMALL, ["a", "b", "c"], [1]),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(DocsortError):
        call()
