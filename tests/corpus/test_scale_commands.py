import json

import pytest
from typer.testing import CliRunner

import docsort
from docsort import DocsortError
from docsort.cli.app import app
from docsort.files import shards
from docsort.files.read import read_table


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def at_scale(scheduler, small_samples, monkeypatch):
    """The options that make a command stream: none, once the input counts as large."""
    if scheduler is not None:
        return ["--scheduler", scheduler.scheduler.address]
    monkeypatch.setattr(shards, "LARGE_BYTES", 1000)
    return []


def test_cluster(folder, table, tmp_path, at_scale):
    out, model, report = (tmp_path / name for name in ("out.csv", "model", "report.html"))
    options = ["-o", out, "--save", model, "--report", report, "--label", "team", *at_scale]
    result = json.loads(run("cluster", folder, "-k", 5, "--json", *options))
    assert result["n_sampled"] < result["n_documents"] == table.height
    assert result["scores"]["ami"] > 0.7
    assert read_table(out)["cluster"].cast(int).to_list() == result["assignments"]
    assert docsort.load(model).names == [group["label"] for group in result["clusters"]]
    assert f"a sample: {result['n_sampled']} of the 969" in report.read_text("utf-8")
    assert "969 documents in 5 groups" in run("cluster", folder, "-k", 5, *at_scale)


def test_train_and_predict(folder, table, tmp_path, at_scale):
    model, out = tmp_path / "model", tmp_path / "out.jsonl"
    run("train", folder, "--label", "team", "--method", "naive-bayes", "-o", model, *at_scale)
    result = json.loads(run("predict", model, folder / "*", "-o", out, "--json", *at_scale))
    assert result["documents"] == table.height
    assert (read_table(out)["predicted"] == table["team"]).mean() > 0.95


def test_options_that_cannot_work_with_a_scheduler(folder, client, tmp_path):
    there = "--scheduler", client.scheduler.address
    with pytest.raises(DocsortError, match=r"Method kmedoids .* needs every document"):
        run("cluster", folder, "--method", "kmedoids", *there)
    with pytest.raises(DocsortError, match="name a table with -o"):
        run("predict", tmp_path / "model", folder, *there)
    with pytest.raises(DocsortError, match="read more than once"):
        run("cluster", "-", *there)


def test_predictions_on_standard_output_are_utf8_whatever_the_terminal(tmp_path):
    docsort.train(["rain today", "goal scored"], ["天気", "खेल"]).save(tmp_path / "model")
    (tmp_path / "new.csv").write_text("text\nrain\ngoal\n")
    arguments = ["predict", str(tmp_path / "model"), str(tmp_path / "new.csv")]
    result = CliRunner(charset="cp1252").invoke(app, arguments, catch_exceptions=False)
    rows = result.stdout_bytes.decode().splitlines()[1:]
    assert [row.split(",")[1] for row in rows] == ["天気", "खेल"]
