import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pytest import approx
from typer.testing import CliRunner

from docsort import DocsortError, read, validate
from docsort.cli.app import app

TICKETS = Path(__file__).parents[2] / "examples" / "tickets.csv"
PAIRS = {"id": list("uvwxyz"), "cluster": [0, 0, 1, 1, 2, 2], "gold": list("aaabbb")}


def test_true_groups_beat_arbitrary_ones():
    good = validate(TICKETS, "team", label="team")
    poor = validate(read(TICKETS, label="team"), np.arange(150) % 5)
    assert good.external["ami"] == approx(1)
    assert poor.external["ami"] == approx(0, abs=0.05)
    assert good.internal["silhouette"] > 0 > poor.internal["silhouette"]
    assert all(row.main_class == row.id and row.size == 30 for row in good.clusters)


def test_worked_example_needs_no_text(tmp_path):
    (tmp_path / "qrels").write_text("q 0 u 1\nq 0 v 2\nq 0 w 0\nq 0 gone 1\n\nr 0 x -1\n")
    result = validate(PAIRS, label="gold", qrels=tmp_path / "qrels")
    assert result.internal == {}
    assert result.pairs == {"tp": 2, "fp": 1, "fn": 4, "tn": 8}
    assert [row.purity for row in result.clusters] == [1, 0.5, 1]
    assert result.hypothesis == approx(
        {"target_clusters": 1, "random_target_clusters": 1.8, "p_value": 0.2}, abs=0.04
    )
    assert any("'gone'" in message for message in result.notices)
    assert result.hypothesis == validate(PAIRS, qrels={"q": ["u", "v"]}).hypothesis


def test_unassigned_and_unlabelled_documents_are_counted():
    texts = ["red apple", "green apple", "blue car", "fast car", "apple car", None]
    result = validate(texts, [10, 10, 2, 2, -1, None], ["a", "a", "b", "", "a", "b"])
    assert [(row.id, row.size) for row in result.clusters] == [("2", 2), ("10", 2), ("-1", 2)]
    assert result.internal["between_similarity"] == approx(0, abs=1e-6)
    assert result.external["purity"] == approx(4 / 5)
    assert "2 documents" in result.notices[0] and "1 document" in result.notices[-1]


def test_the_judged_columns_are_not_taken_for_text():
    names = ["parcels and deliveries", "bills and refunds"] * 2
    table = {"cluster": names, "cluster_label": names, "answer": ["late", "fee", "lost", "tax"]}
    assert validate(table).internal["within_similarity"] == approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (PAIRS, {"clusters": "topic"}, "no column 'topic'"),
        (PAIRS, {"clusters": [0, 1]}, "2 clusters for 6"),
        (PAIRS, {}, "nothing to judge by"),
        (PAIRS, {"qrels": {"q": ["other"]}}, "No relevant document"),
        (PAIRS, {"qrels": TICKETS}, "Line 1 is not"),
        (PAIRS | {"id": list("uuwxyz")}, {"qrels": {"q": ["u"]}}, "several documents"),
        (PAIRS | {"cluster": [-1] * 6}, {"label": "gold"}, "No document is in a cluster"),
        ({"cluster": [0], "text": ["a"]}, {"qrels": {"q": ["u"]}}, "--id"),
    ],
)
def test_bad_input_is_named(table, options, message):
    with pytest.raises(DocsortError, match=message):
        validate(table, **options)


def test_the_command_prints_the_librarys_answer(tmp_path):
    path = tmp_path / "a.csv"
    pl.DataFrame(PAIRS).write_csv(path)
    command = ["validate", str(path), "--label", "gold"]
    printed = CliRunner().invoke(app, [*command, "--json"]).stdout
    assert json.loads(printed) == validate(path, label="gold").to_dict()
    assert ["purity", "0.833"] in map(
        str.split, CliRunner().invoke(app, command).stdout.split("\n")
    )
