import io
import json
from functools import partial
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

import docsort
from docsort import DocsortError
from docsort.cli.app import app
from docsort.files import read

EXAMPLES = Path(__file__).parents[2] / "examples"
TICKETS = EXAMPLES / "tickets.csv"


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "tickets.model"
    assert "5 classes: accounts" in run("train", TICKETS, "--label", "team", "-o", path).stdout
    return path


@pytest.fixture
def new(tmp_path, monkeypatch):
    """A file that takes three batches, the second with nothing to sort."""
    monkeypatch.setattr(read, "read_batches", partial(read.read_batches, batch_size=2))
    path = tmp_path / "new.csv"
    path.write_text("id,text\n007,refund my invoice\n1e3,=parcel late\nNA,\n4,zzqx\n5,the\n")
    return path


def test_predict_keeps_every_row_and_counts_the_unsorted(model, new, tmp_path):
    output = tmp_path / "sorted.csv"
    result = run("predict", model, new, "-o", output, "--min-confidence", 0.9, "--explain")
    table = pl.read_csv(output, infer_schema=False)
    assert table.columns == ["id", "text", "predicted", "confidence", "fits", "reasons"]
    assert table["id"].to_list() == ["007", "1e3", "NA", "4", "5"]
    assert table["predicted"].to_list() == ["billing", "shipping", None, None, None]
    assert table["text"][1] == "'=parcel late"
    assert "refund" in table["reasons"][0]
    assert "1 document with no text" in result.stderr
    assert "2 documents unsorted" in result.stderr


def test_predict_streams_the_librarys_answers_to_standard_output(model, new):
    expected = docsort.load(model).predict(docsort.read(new))
    table = pl.read_csv(io.StringIO(run("predict", model, new).stdout), infer_schema=False)
    assert table["predicted"].to_list() == expected
    records = json.loads(run("predict", model, new, "--json").stdout)
    assert [record["predicted"] for record in records] == expected
    assert records[0]["id"] == "007"


def test_predict_takes_a_saved_clustering(new, tmp_path):
    found, path = docsort.cluster(docsort.read(TICKETS), n_clusters=5), tmp_path / "groups.model"
    found.save(path)
    records = json.loads(run("predict", path, new, "--json").stdout)
    assert [record["cluster"] for record in records] == list(found.predict(docsort.read(new)))
    assert [record["fits"] for record in records[2:4]] == [False, False]
    with pytest.raises(DocsortError, match="is a clustering"):
        run("predict", path, new, "--explain")


def test_several_labels_in_a_cell(tmp_path):
    source, path = tmp_path / "tagged.csv", tmp_path / "tags.model"
    rows = "wheat corn,grain/corn\n", "wheat rye,grain\n", "crude oil,oil\n"
    source.write_text("text,tags\n" + "".join(rows) * 3)
    run("train", source, "--label", "tags", "--separator", "/", "-o", path)
    assert json.loads(run("predict", path, source, "--json").stdout)[0]["predicted"] == "corn/grain"
    scores = json.loads(run("evaluate", path, source, "--label", "tags", "--json").stdout)
    assert scores["micro_f1"] == 1


def test_rules_alone_and_over_a_model(model, new, tmp_path):
    rules, path = tmp_path / "urgent.rules", tmp_path / "rules.model"
    rules.write_text("class urgent = late\n")
    run("train", "--rules", rules, "-o", path)
    for arguments, first in (([path, new], None), ([model, new, "--rules", rules], "billing")):
        records = json.loads(run("predict", *arguments, "--json").stdout)
        assert [record["predicted"] for record in records[:2]] == [first, "urgent"]


def test_evaluate_prints_scores_and_writes_a_report(model, tmp_path):
    report = tmp_path / "report.html"
    shown = run("evaluate", model, TICKETS, "--label", "team", "--report", report).stdout
    assert "auto on 150 documents\naccuracy 1.000" in shown
    assert "billing" in report.read_text(encoding="utf-8")


def test_evaluate_compares_methods():
    shown = run("evaluate", TICKETS, "--label", "team", "--compare", "--folds", 2).stdout
    assert "complement-nb" in shown
    assert "2-fold cross-validation" in shown
    assert "The most confident of" in shown


def test_inputs_are_never_overwritten(model, new):
    with pytest.raises(DocsortError, match="is an input"):
        run("predict", model, new, "-o", new)
    with pytest.raises(DocsortError, match="is an input"):
        run("train", new, "--label", "id", "-o", new)
    with pytest.raises(DocsortError, match="is an input"):
        run("evaluate", model, new, "--report", model)


def test_training_options_are_refused_with_a_model(model):
    with pytest.raises(DocsortError, match="folds does not apply"):
        run("evaluate", model, TICKETS, "--label", "team", "--folds", 3)
