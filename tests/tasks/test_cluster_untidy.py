"""Groups follow what people said. The files are model-written."""

from pathlib import Path

import numpy as np
import pytest

import docsort
from benchmarks.suites.boilerplate import log_lines
from docsort.metrics import ami
from docsort.tasks.methods import METHODS

TEXTS = Path(__file__).parents[1] / "fixtures" / "texts"


@pytest.fixture(params=["words", "encoder"])
def either_way(request):
    if request.param == "encoder":
        request.getfixturevalue("default_model")


@pytest.mark.parametrize(
    ("untidy", "clean", "count"),
    [
        ("mail-signatures.csv", "plain.csv", None),
        ("html-cells.csv", "plain.csv", None),
        ("tweets-handles.csv", "tweets-plain.csv", 3),
    ],
)
def test_boilerplate_changes_no_group(either_way, untidy, clean, count):
    found, expected = (docsort.cluster(TEXTS / name, count) for name in (untidy, clean))
    assert found.labels == expected.labels
    assert any("boilerplate" in notice for notice in found.notices)
    assert found.to_frame()["text"].to_list() == docsort.read(TEXTS / untidy).column("text")


def test_boilerplate_can_be_kept():
    found = docsort.cluster(TEXTS / "mail-signatures.csv", keep_boilerplate=True)
    assert found.labels != docsort.cluster(TEXTS / "plain.csv").labels
    assert not any("boilerplate" in notice for notice in found.notices)


@pytest.mark.parametrize("method", METHODS)
def test_non_answers_are_a_group_of_their_own(method):
    texts = docsort.read(TEXTS / "non-answers.txt").texts
    found = docsort.cluster(texts, method=method)
    theirs = set(found.predict(["N/A", "No comment", "Not sure", "Nope", "dk"]))
    assert len(theirs) == 1
    assert all(len(texts[row]) < 20 for row in found.clusters[theirs.pop()].members)


@pytest.mark.parametrize("method", ["auto", "kmeans", "agglomerative"])
def test_many_non_answers_take_one_of_the_groups_asked_for(method):
    found = docsort.cluster(TEXTS / "stock-answer-tree.txt", 3, method)
    assert (found.clusters[0].label.lower(), found.clusters[0].size) == ("no comment", 200)
    assert len(found.clusters) == 3 and len(found.cut(2).clusters) == 2


def test_a_rare_non_answer_does_not(tickets):
    found = docsort.cluster([*tickets.texts, "n/a"], 5)
    assert found.assignments[-1] == -1 and ami(tickets.labels, found.assignments[:-1]) > 0.8


def test_a_text_that_shares_no_word_is_not_filed_by_words(tickets):
    assert docsort.cluster([*tickets.texts, "zzyzx qwrtp"], 5).assignments[-1] == -1


def test_a_much_repeated_answer_is_a_theme(either_way, tickets):
    found = docsort.cluster([*tickets.texts, *["all good"] * 300], 6)
    assert 300 <= found.clusters[0].size < 305
    assert ami(tickets.labels, found.assignments[:150]) > 0.8


def test_log_lines_fall_into_their_templates(either_way):
    lines, templates = log_lines(5000)
    assert ami(templates, docsort.cluster(lines).assignments) > 0.95


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("stopwords-es.csv", ["trabajo", "tiempo", "cuenta"]),
        ("korean.csv", ["배송", "환불", "가격"]),
        ("chinese.txt", ["快递", "退款"]),
    ],
)
def test_topic_words_name_their_groups(either_way, name, words):
    found = docsort.cluster(TEXTS.parent / "words" / name)
    assert len(found.clusters) == len(words)
    for word in words:
        (group,) = (group for group in found.clusters if word in group.label.lower())
        assert all(word in found.documents[row].lower() for row in group.members)


def test_random_words_have_no_clear_themes(tickets):
    words = np.random.default_rng(0).choice(" ".join(tickets.texts).split(), (1500, 14))
    found = docsort.cluster([" ".join(row) for row in words])
    assert any("no clear themes" in notice for notice in found.notices)
    real = docsort.cluster(tickets)
    assert not any("no clear themes" in notice for notice in real.notices)
    assert max(g.clarity for g in found.clusters) < min(g.clarity for g in real.clusters)
