import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from scipy.io import mmread
from typer.testing import CliRunner

from docsort import DocsortError
from docsort.cli.app import app

TICKETS = Path(__file__).parents[2] / "examples" / "tickets.csv"
COMMAND = [sys.executable, "-m", "docsort"]


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def test_the_output_keeps_every_row_and_column(tmp_path):
    result = run("cluster", TICKETS, "-k", 5, "--label", "team", "-o", tmp_path / "out.csv")
    given, written = (pl.read_csv(path) for path in (TICKETS, tmp_path / "out.csv"))
    assert written.columns == [*given.columns, "cluster", "cluster_label", "strength"]
    assert written.select(given.columns).equals(given)
    assert written["cluster"].n_unique() == 5
    assert "150 documents in 5 groups" in result.stdout and "ami 0." in result.stdout
    assert "'text'" in result.stderr


def test_json_is_all_that_goes_to_standard_output():
    found = json.loads(run("cluster", TICKETS, "--json", "--label", "team").stdout)
    assert len(found["assignments"]) == 150
    assert found["scores"]["ami"] > 0.6


def test_standard_input_and_markup_stay_text():
    lines = "[bold]apple[/bold] pie \x1b[31m\napple tart\nred car\nblue car\n"
    done = subprocess.run(
        [*COMMAND, "cluster", "-", "-k", "2"], input=lines.encode(), capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert b"4 documents in 2 groups" in done.stdout and b"\x1b" not in done.stdout


@pytest.mark.parametrize("option", ["-o", "--report", "--save"])
def test_the_input_is_never_overwritten(tmp_path, option):
    source = Path(shutil.copy(TICKETS, tmp_path))
    with pytest.raises(DocsortError, match="is an input"):
        run("cluster", source, option, source)
    assert source.read_bytes() == TICKETS.read_bytes()


def test_two_outputs_cannot_share_a_file(tmp_path):
    with pytest.raises(DocsortError, match="its own file"):
        run("cluster", TICKETS, "-o", tmp_path / "a.csv", "--save", tmp_path / "a.csv")


def test_errors_have_no_traceback(tmp_path):
    done = subprocess.run(
        [*COMMAND, "cluster", tmp_path / "no.csv"], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert done.stderr.startswith("Error: ") and "no.csv" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_stops_cleanly(corpora, tmp_path):
    arguments = ["cluster", corpora / "20newsgroups.parquet", "-o", tmp_path / "out.csv"]
    with subprocess.Popen(
        [*COMMAND, *arguments],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stderr.readline()  # The notice of the chosen column: work has begun.
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert not list(tmp_path.iterdir())


def test_help_imports_no_numeric_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "docsort", "cluster", "--help"],
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "scipy", "numba", "polars", "sklearn"}


def test_c3m_shows_its_working(tmp_path):
    rows = ["100101", "111100", "100011", "000011", "101000"]
    texts = [" ".join(f"t{n}" for n, bit in enumerate(row) if bit == "1") for row in rows]
    (tmp_path / "a.txt").write_text("\n".join(texts))
    lines = run("cluster", tmp_path / "a.txt", "--method", "c3m", "--working").stdout.splitlines()
    first = next(line.split() for line in lines if line.startswith("d1"))
    assert first[1:4] == ["0.361", "0.250", "0.194"] and first[6] == "0.692"


def test_matrix_prints_small_and_exports_large(tmp_path):
    (tmp_path / "a.txt").write_text("pajak pajak uang\nuang catur\n")
    printed = run("matrix", tmp_path / "a.txt", "--weighting", "count", "--no-stem").stdout
    assert [line.split() for line in printed.splitlines() if "─" not in line] == [
        ["document", "catur", "pajak", "uang"],
        ["1", "0", "2", "1"],
        ["2", "1", "0", "1"],
    ]
    with pytest.raises(DocsortError, match="too large to print"):
        run("matrix", TICKETS)
    run("matrix", TICKETS, "-o", tmp_path / "m.mtx")
    terms = (tmp_path / "m.terms.txt").read_text("utf-8").splitlines()
    assert mmread(tmp_path / "m.mtx").shape == (150, len(terms))


def test_a_terminal_without_unicode_still_gets_the_table():
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*COMMAND, "cluster", TICKETS], capture_output=True, env=ascii_only)
    assert done.returncode == 0 and b"150 documents" in done.stdout
