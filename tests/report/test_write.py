import json
import re
from html import unescape

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import docsort
from docsort.files.shards import read_shards
from docsort.report.excerpts import common_length
from docsort.report.notebook import notebook_html
from docsort.report.write import fitted_page, write_report
from docsort.tasks.methods import METHODS


def data_in(page):
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', page, re.DOTALL)[1])


def report_data(result, tmp_path):
    write_report(result, tmp_path / "report.html")
    return data_in((tmp_path / "report.html").read_text(encoding="utf-8"))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_has_a_whole_report(tickets, method, tmp_path):
    found = docsort.cluster([*tickets, None, " "], n_clusters=8, method=method)
    data = report_data(found, tmp_path)
    assert [document["text"] for document in data["documents"]] == [*tickets, "", ""]
    assert data["sampling"] == []
    groups = {t["id"]: (t["name"], t["size"]) for t in data["topics"] if t["kind"] == "group"}
    assert groups == {cluster.id: (cluster.label, cluster.size) for cluster in found.clusters}
    assert data["homes"][-2:] == [-1, -1]
    branches = data["dendrogram"]
    assert branches[-1]["size"] == len(tickets)
    assert {branch["topic"] for branch in branches if branch.get("closed")} == set(groups)
    assert all(branch["name"] for branch in branches)


@pytest.mark.parametrize(
    "texts",
    [
        ["alone"],
        ["one pear", "two cars"],
        ["same words"] * 40,
        ["half \ud83d emoji", "whole thing"],
    ],
    ids=["one", "two", "copies", "surrogate"],
)
def test_tiny_and_odd_corpora(texts, tmp_path):
    data = report_data(docsort.cluster(texts), tmp_path)
    assert [document["text"] for document in data["documents"]] == texts


@pytest.mark.parametrize("filler", ["word ", "語", "<"])
def test_a_large_report_samples_says_so_and_fits(tickets, filler):
    texts = [f"{text} {filler * 400}" for text in tickets.texts * 10]
    found = docsort.cluster(texts, n_clusters=5)
    page, data = fitted_page(found, 600_000)
    assert len(page) <= 600_000
    assert f"{len(data['documents']):,} of the 1,500 documents" in data["sampling"][0]
    assert sum(topic["size"] for topic in data["topics"] if topic["kind"] == "group") == 1500
    for topic in data["topics"]:
        if topic["kind"] == "group":
            numbers = [data["documents"][at]["number"] - 1 for at in topic["typical"]]
            assert numbers == found.clusters[topic["id"]].typical


def test_a_streamed_report_holds_a_sample_and_counts_everything(
    tickets_file, tmp_path, monkeypatch
):
    monkeypatch.setattr("docsort.tasks.cluster.sample_size", lambda n_clusters: 60)
    data = report_data(docsort.cluster(read_shards(tickets_file), n_clusters=5), tmp_path)
    assert "a sample: 60 of the 150 documents" in data["sampling"][0]
    assert sum(topic["size"] for topic in data["topics"] if topic["parent"] is None) == 150


@pytest.mark.parametrize("count", [0, 1, 60])
def test_search_results_that_fit_nowhere_are_shown_once(tickets, count, tmp_path):
    found = docsort.cluster_results([*tickets.texts[:count], *[""] * min(count, 2)])
    topics = report_data(found, tmp_path)["topics"]
    assert [(topic["name"], topic["members"]) for topic in topics] == [
        (cluster.label, cluster.members.tolist()) for cluster in found.clusters
    ]


def test_one_huge_document_is_shortened_and_the_rest_are_not(tickets):
    data = fitted_page(docsort.cluster([*tickets, "parcel " * 200_000]), 500_000)[1]
    assert ["omitted" in document for document in data["documents"]] == [False] * 150 + [True]
    assert "1 long document" in data["sampling"][0]


def test_an_evaluation_accounts_for_every_document(classifier, tmp_path):
    texts = ["refund my invoice", "where is my parcel", "ŋŋŋ", "refund the charge"]
    labels = ["billing", "billing", "shipping", "legal"]
    data = report_data(docsort.evaluate(classifier, texts, labels), tmp_path)
    names = data["names"]
    assert {(names[gold], names[guess]): count for gold, guess, count in data["cells"]} == {
        ("billing", "billing"): 1,
        ("billing", "shipping"): 1,
        ("shipping", "(unsorted)"): 1,
        ("legal", "billing"): 1,
    }
    added = {mistake["number"]: mistake["added"][0] for mistake in data["mistakes"]}
    assert any("parcel" in reason["text"] for reason in added[2]["for"])
    assert not added[3].get("for")


def test_a_sample_of_mistakes_keeps_the_rare_kinds(classifier):
    texts = ["refund my invoice and the charge"] * 500 + ["parcel"]
    evaluation = docsort.evaluate(classifier, texts, ["shipping"] * 500 + ["billing"])
    data = fitted_page(evaluation, 300_000)[1]
    assert "of the 501 mistakes" in data["sampling"][0]
    assert 501 in [mistake["number"] for mistake in data["mistakes"]]


def test_a_notebook_gets_the_report_in_a_sandbox(found):
    html = notebook_html(found)
    assert 'sandbox="allow-scripts"' in html
    assert data_in(unescape(re.search("srcdoc='([^']*)'", html)[1]))["size"] == 150


@given(st.lists(st.integers(0, 50), max_size=9), st.integers(0, 200))
def test_common_length_is_the_longest_that_fits(lengths, total):
    cuts = range(max(lengths, default=0) + 1)
    expected = max(cut for cut in cuts if sum(min(n, cut) for n in lengths) <= total)
    assert common_length(np.array(lengths, int), total) == expected
