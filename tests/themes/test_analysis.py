import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from python_calamine import CalamineWorkbook

import docsort
from docsort.themes.page_data import places_data


def sheets_of(path):
    book = CalamineWorkbook.from_path(path)
    tables = {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    }
    return {
        name: [dict(zip(header, row, strict=True)) for row in rows]
        for name, (header, *rows) in tables.items()
    }


def test_the_sample_shows_the_patterns_that_were_put_in(feedback):
    findings = feedback.analyse(["region", "plan"], "date").findings
    found = {(finding.kind, finding.first): finding.cluster_label for finding in findings}
    assert "deliver" in found["over-represented", "North"]
    assert "portion" in found["over-represented", "Family"]
    assert "app" in found["new", "May 2025"]


def test_the_summary(feedback):
    summary = feedback.summary()
    assert summary.columns == ["cluster", "cluster_label", "count", "share", "terms", "quotes"]
    assert summary["share"].sum() == pytest.approx(1)
    largest = feedback.clusters[0]
    assert summary.row(0)[:3] == (largest.id, largest.label, largest.size)
    assert summary["terms"][0].to_list() == largest.terms
    assert summary["quotes"][0][0] == " ".join(feedback.documents[largest.members[0]].split())
    assert summary.row(-1)[:2] == (-1, "No group")


def test_quotes_are_distinct_and_short(tickets):
    texts = ["Late parcel"] * 5 + ["late parcel!", "late parcel " * 100, *tickets.texts[:3]]
    [quotes] = docsort.cluster(texts, 1).summary().filter(cluster=0)["quotes"]
    assert sum(len(quote) < 15 for quote in quotes) == 1
    assert max(map(len, quotes)) <= 300


@pytest.mark.parametrize("is_streamed", [False, True])
def test_table_page_and_workbook_count_every_document(
    is_streamed, feedback, feedback_file, tmp_path, monkeypatch
):
    found = feedback
    if is_streamed:
        monkeypatch.setattr("docsort.tasks.cluster.sample_size", lambda n_clusters: 150)
        found = docsort.cluster(docsort.read_shards(feedback_file), 10, encoder=None)
        assert len(found.sampled) < 200
    analysis = found.analyse(["plan", "rating"], "date")
    table = found.to_frame()
    sizes = dict(table["cluster"].value_counts().rows())
    family = {id: len(table.filter(cluster=id, plan="Family")) for id in sizes}

    analysis.write_summary(tmp_path / "summary.xlsx")
    sheets = sheets_of(tmp_path / "summary.xlsx")
    assert list(sheets) == [
        *["Themes", "Findings", "Crosstab", "By plan", "By rating", "Over time", "About"]
    ]
    assert {row["cluster"]: row["count"] for row in sheets["Themes"]} == sizes
    assert {r["cluster"]: r["count"] for r in sheets["By plan"] if r["plan"] == "Family"} == family
    assert sum(row["count"] for row in sheets["Over time"]) == len(table)
    assert [row["finding"] for row in sheets["Findings"]] == list(map(str, analysis.findings))

    analysis.write_summary(tmp_path / "summary.csv")
    flat = pl.read_csv(tmp_path / "summary.csv")
    assert dict(flat.select("cluster", "plan: Family").rows()) == family

    page = analysis.page_data(1_000_000)
    topics = [topic for topic in page["topics"] if topic["kind"] in ("group", "rest")]
    assert {topic["id"]: topic["size"] for topic in topics} == sizes
    counts, at = page["breakdowns"][0]["counts"], page["columns"][0]["labels"].index("Family")
    assert {id: counts[id][at] for id in sizes} == family
    assert all(sum(counts[topic["id"]]) == topic["size"] for topic in page["topics"])
    assert page["dendrogram"][-1]["size"] == len(table) - sizes[-1]
    for shown, code in zip(page["documents"], page["columns"][0]["codes"], strict=True):
        row = table.row(shown["number"] - 1, named=True)
        assert (row["id"], row["plan"] == "Family") == (shown["id"], code == at)
    assert is_streamed != ("documents" in vars(found) or found.corpus.held is not None)
    json.dumps([page, analysis.to_dict()], allow_nan=False)


def test_users_text_stays_text(tickets, tmp_path):
    name, formula = "'a/b[1]:*?' and a name that is far too long", '=HYPERLINK("x")'
    columns = {name: [formula, "+b"] * 75, f"{name}!": ["x", "y", "z"] * 50}
    found = docsort.cluster({"text": tickets.texts, **columns}, 2, text="text")
    found.clusters[0].label = formula
    analysis = found.analyse(list(columns))
    analysis.write_summary(tmp_path / "summary.xlsx")
    sheets = sheets_of(tmp_path / "summary.xlsx")
    assert sheets["Themes"][0]["cluster_label"] == formula
    assert {row[name] for row in sheets["By a b 1 and a name that is"]} == {formula, "+b"}
    analysis.write_summary(tmp_path / "summary.csv")
    assert pl.read_csv(tmp_path / "summary.csv")["cluster_label"][0] == f"'{formula}"


def test_no_groups_at_all(feedback, tmp_path):
    analysis = replace(feedback, clusters=[]).analyse(["plan", "rating"], "date")
    analysis.write_summary(tmp_path / "summary.xlsx")
    analysis.write_chart(tmp_path / "chart.svg")
    assert analysis.findings == []
    assert analysis.summary()["count"].to_list() == [analysis.size]


@pytest.mark.parametrize("is_streamed", [False, True])
def test_several_themes_count_mentions_and_quote_passages(is_streamed, feedback, tmp_path):
    table = feedback.documents.table
    twice = pl.col("comment") + ". " + pl.col("comment").shuffle(seed=0)
    table.select("plan", text=twice).write_parquet(path := tmp_path / "twice.parquet")
    source = docsort.read_shards(path) if is_streamed else path
    found = docsort.cluster(source, 10, encoder=None, multi=True)
    mentions, analysis = found.mentions(), found.analyse("plan")
    assert len(mentions) > len(table)
    counts = analysis.page_data(1_000_000)["breakdowns"][0]["counts"]
    for row in analysis.summary().filter(pl.col("cluster") >= 0).iter_rows(named=True):
        own = mentions.filter(cluster=row["cluster"])
        assert row["count"] == len(own) == sum(counts[row["cluster"]])
        assert set(row["quotes"]) <= {" ".join(passage.split()) for passage in own["passage"]}


def test_non_answers_do_not_head_the_list_of_all_documents():
    found = docsort.cluster(["", *["n/a"] * 8, *["slow wifi", "cold food"] * 5])
    order = places_data(found, np.arange(19))["order"]
    assert min(order[:10]) == 9 and order[-1] == 0
