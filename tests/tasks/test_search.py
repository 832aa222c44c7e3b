import json
import math

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import docsort
from docsort.cli.app import app
from docsort.errors import DocsortError
from docsort.tasks.search import SearchIndex

TEXTS = [
    "Refund for a broken kettle",
    "The broken kettle was never refunded",
    "",
    "Refund my cancelled flight",
    "Flight cancelled, refund please, a full refund",
    "Change my password",
]
words = st.lists(st.sampled_from(["ant", "bee", "cow", "doe"]), min_size=1, max_size=8)


def slow_bm25(documents, query):
    mean_length = sum(map(len, documents)) / len(documents)

    def weight(word, document):
        frequency = sum(word in other for other in documents)
        idf = math.log(1 + (len(documents) - frequency + 0.5) / (frequency + 0.5))
        count = document.count(word)
        return idf * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * len(document) / mean_length))

    return [sum(weight(word, document) for word in query) for document in documents]


@given(st.lists(words, min_size=1, max_size=12), words)
def test_scores_follow_the_formula(documents, query):
    results = docsort.search(list(map(" ".join, documents)), " ".join(query), language="en")
    expected = {row: score for row, score in enumerate(slow_bm25(documents, query)) if score}
    found = dict(zip(results.rows.tolist(), results.scores.tolist(), strict=True))
    assert found == pytest.approx(expected, rel=1e-5)
    assert list(found.values()) == sorted(found.values(), reverse=True)


def test_hits_match_by_stem_and_are_grouped():
    results = docsort.search(TEXTS, "refunds")
    groups = [sorted(results.rows[group.members]) for group in results.groups.clusters]
    assert sorted(groups) == [[0, 1], [3, 4]]
    assert list(results.groups.documents) == [TEXTS[row] for row in results.rows]
    assert "broken kettle" in results.groups.labels


def test_an_index_answers_the_same_every_time():
    index = SearchIndex(TEXTS)
    first = index.search("refund").to_dict()
    assert index.search("kettle", limit=1).rows.tolist() == [0]
    assert index.search("refund").to_dict() == first


def test_no_hits():
    results = docsort.search(TEXTS, "zeppelin")
    assert results.to_dict()["rows"] == results.groups.clusters == results.notices == []
    assert "only stop words" in docsort.search(TEXTS, "the").notices[0]


def test_a_word_of_one_han_character_is_found():
    texts = ["北京今天下雨", "上海阳光很好", "雨天路滑"]
    assert sorted(docsort.search(texts, "雨").rows) == [0, 2]


@pytest.mark.parametrize(
    ("query", "limit", "cause"),
    [(" ", 5, "query is empty"), ("refund", 0, "at least 1"), ("refund", 1001, "at most 1,000")],
)
def test_bad_input_names_its_cause(query, limit, cause):
    with pytest.raises(DocsortError, match=cause):
        docsort.search(TEXTS, query, limit)


@pytest.fixture
def run(tmp_path):
    source = tmp_path / "tickets.csv"
    pl.DataFrame({"id": [f"00{n}" for n in range(6)], "text": TEXTS}).write_csv(source)

    def invoke(*arguments):
        command = ["search", str(source), *map(str, arguments)]
        return CliRunner().invoke(app, command, catch_exceptions=False).stdout

    return invoke


def test_command_prints_groups_and_writes_hits(run, tmp_path):
    printed = run("refund", "--id", "id", "-o", tmp_path / "hits.csv")
    assert "4 hits" in printed and "broken kettle (2)" in printed and "[004]" in printed
    hits = pl.read_csv(tmp_path / "hits.csv", infer_schema=False)
    assert hits.columns == ["id", "text", "score", "cluster", "cluster_label"]
    assert hits["id"].to_list() == json.loads(run("refund", "--id", "id", "--json"))["ids"]


def test_command_with_no_hits(run, tmp_path):
    assert "0 hits" in run("zeppelin", "-o", tmp_path / "hits.csv")
    assert pl.read_csv(tmp_path / "hits.csv").is_empty()
