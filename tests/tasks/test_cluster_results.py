import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import docsort
from docsort.errors import DocsortError

CARS = [
    "Jaguar cars: luxury sedan prices",
    "Used Jaguar cars from a local dealer",
    "Dealer offers on the Jaguar luxury sedan",
    "Jaguar cars, engine parts and prices",
    "Engine parts for classic Jaguar cars",
]
CATS = [
    "The jaguar is a big cat of the rainforest",
    "Jaguar habitat: where this big cat finds prey",
    "Rainforest habitat and prey of the jaguar",
    "A spotted big cat, the jaguar hunts at night",
]
GAMES = [
    "Atari Jaguar console games",
    "Cheats for games on the Atari Jaguar",
    "Atari Jaguar: history of a console",
]
STRAYS = ["Jaguar guitar strings", "Jaguar"]
SNIPPETS = CARS + CATS + GAMES + STRAYS


def members_by_label(found, snippets):
    return {group.label: {snippets[row] for row in group.members} for group in found.clusters}


def test_senses_are_parted_and_named():
    found = docsort.cluster_results(SNIPPETS, query="jaguar")
    assert found.assignments.tolist() == [0] * 5 + [1] * 4 + [2] * 3 + [-1] * 2
    for group, words in zip(found.clusters, ["cars", "big cat", "Atari", "Other"], strict=True):
        assert words in group.label
    assert found.clusters[-1].members.tolist() == [12, 13]
    assert (found.strengths[:12] > 0).all() and not found.strengths[12:].any()
    assert json.loads(json.dumps(found.to_dict()))


def test_no_name_or_term_just_repeats_the_query():
    for group in docsort.cluster_results(SNIPPETS, query="Jaguars").clusters:
        assert "jaguar" not in [part.lower() for part in group.label.split(", ") + group.terms]


def test_a_result_on_two_themes_is_in_both_groups():
    both = "Jaguar cars and their engine are named after a big cat of the rainforest"
    found = docsort.cluster_results([*SNIPPETS, both], query="jaguar")
    holders = [group.id for group in found.clusters if len(SNIPPETS) in group.members]
    assert holders == [0, 1] and found.assignments[-1] in holders


def test_input_order_and_threads_change_nothing():
    snippets = SNIPPETS + [text.upper() for text in GAMES]
    shuffled = random.Random(0).sample(snippets, len(snippets))
    expected = members_by_label(docsort.cluster_results(snippets, "jaguar"), snippets)
    found = docsort.cluster_results(shuffled, "jaguar", n_jobs=1)
    assert members_by_label(found, shuffled) == expected


def test_unrelated_results_all_go_to_other():
    found = docsort.cluster_results(["apples", "bridges", "clouds", "drums"])
    assert [(group.label, group.size) for group in found.clusters] == [("Other", 4)]


@pytest.mark.parametrize("n_results", [2, 3, 5])
def test_a_few_results_on_one_theme_are_one_group(n_results):
    snippets = [f"solar panels {word}" for word in ["cost", "roof", "grants", "kits", "repair"]]
    found = docsort.cluster_results(snippets[:n_results])
    assert [(group.label, group.size) for group in found.clusters] == [("solar panels", n_results)]


def test_blank_results_stay_in_place_and_are_counted():
    found = docsort.cluster_results([None, *SNIPPETS, " ", float("nan")], "jaguar")
    assert found.assignments[[0, -2, -1]].tolist() == [-1, -1, -1]
    assert "3 results had no words" in found.notices[0]


def test_copies_share_a_group_and_leave_the_themes_alone():
    found = docsort.cluster_results(["page unavailable"] * 300 + SNIPPETS, "jaguar")
    assert found.assignments.tolist() == [0] * 300 + [1] * 5 + [2] * 4 + [3] * 3 + [-1] * 2


def test_no_results_and_one_result():
    assert docsort.cluster_results([]).clusters == []
    assert docsort.cluster_results(["jaguar"], "jaguar").assignments.tolist() == [-1]


def test_chinese():
    snippets = ["苹果手机发布新款", "新款苹果手机降价", "苹果手机电池很耐用"]
    snippets += ["苹果果园今年丰收", "果园里种苹果", "山东果园苹果丰收"]
    found = docsort.cluster_results(snippets, "苹果")
    assert len({*found.assignments[:3]}) == len({*found.assignments[3:]}) == 1
    assert "手机" in found.labels[0] and "果园" in found.labels[3]


@pytest.mark.parametrize(
    ("snippets", "query", "cause"),
    [
        (["word"] * 1001, None, "limit is 1,000"),
        (["the", "of the and"], None, "stop words"),
        (SNIPPETS, 7, "query must be text"),
    ],
)
def test_bad_input_names_its_cause(snippets, query, cause):
    with pytest.raises(DocsortError, match=cause):
        docsort.cluster_results(snippets, query, language="en")


@given(st.lists(st.lists(st.sampled_from(["ant", "bee", "cow", "doe", "elk", "the"]), max_size=4)))
def test_every_result_is_a_member_of_its_group_or_of_other(documents):
    found = docsort.cluster_results(["ant", *map(" ".join, documents)], "ant", language="en")
    for row, group in enumerate(found.assignments):
        assert row in found.clusters[group].members
        assert (found.clusters[group].label == "Other") == (group == -1)
    assert np.all((found.strengths >= 0) & (found.strengths <= 1))


def test_links_and_markup_shape_no_theme_unless_kept():
    sites = ["https://zorblax.example/quux", "https://frobnitz.example/wibble"]
    linked = [f"<b>{text}</b> {sites[row % 2]}" for row, text in enumerate(SNIPPETS)]
    clean, found = (docsort.cluster_results(texts, "jaguar") for texts in (SNIPPETS, linked))
    assert found.labels == clean.labels and "boilerplate" in found.notices[0]
    assert found.documents.texts == linked
    kept = docsort.cluster_results(linked, "jaguar", keep_boilerplate=True)
    assert "zorblax" in " ".join(term for group in kept.clusters for term in group.terms)


def test_search_finds_a_link_but_does_not_name_themes_after_it():
    linked = [f"{text} https://zorblax.example/{'quux' * (text in CARS)}" for text in SNIPPETS]
    results = docsort.search(linked, "zorblax")
    assert len(results.rows) == len(linked)
    assert not any("quux" in " ".join(group.terms) for group in results.groups.clusters)


def test_results_that_are_only_links_are_still_grouped():
    links = [f"https://shop.example/{part}/{page}" for part in ("shoes", "hats") for page in "xyz"]
    assert len(docsort.cluster_results(links).assignments) == 6
