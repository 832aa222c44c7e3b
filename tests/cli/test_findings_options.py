import json

import pytest
from typer.testing import CliRunner

from docsort import DocsortError
from docsort.cli.app import app


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_findings_are_printed_and_files_written(feedback_file, tmp_path):
    files = {"--summary": "s.xlsx", "--chart": "c.svg", "--report": "r.html"}
    outputs = [f"{option}={tmp_path / name}" for option, name in files.items()]
    printed = run("cluster", feedback_file, "-k", 10, "--by=region", "--time=date", *outputs)
    assert "is over-represented where region is North" in printed
    assert "By month of date:" in printed
    assert {path.name for path in tmp_path.iterdir()} == set(files.values())
    assert "over-represented where region" in (tmp_path / "r.html").read_text("utf-8")


def test_json(feedback_file):
    options = ["--by=plan", "--time=date", "--period=quarter", "--json"]
    result = json.loads(run("cluster", feedback_file, "-k", 10, *options))
    plan, date = result["breakdowns"]
    assert sum(row["count"] for row in plan["rows"]) == result["n_documents"]
    assert {row["period"] for row in date["rows"]} == {"2025-01-01", "2025-04-01", None}
    assert result["findings"][0]["first"] == "Family"


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--by=area", "no column 'area'"),
        ("--time=region", "does not hold dates"),
        ("--chart=chart.gif", "End its name in"),
        ("--summary=summary.doc", "End its name in"),
    ],
)
def test_mistakes_are_caught_before_clustering(option, message, feedback_file, monkeypatch):
    monkeypatch.setattr("docsort.tasks.cluster.cluster", None)
    with pytest.raises(DocsortError, match=message):
        run("cluster", feedback_file, option)


def test_update_has_findings_too(feedback, feedback_file, tmp_path):
    feedback.save(tmp_path / "groups.model")
    printed = run("update", tmp_path / "groups.model", feedback_file, "--by=region")
    assert "is over-represented where region is North" in printed
