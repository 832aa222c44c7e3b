import os
import signal
import subprocess
import sys

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from docsort.cli.app import app

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, pipes and resource limits")

# The real `main`, around a command that only writes a table.
WRITER = """
import os, resource, signal, sys
import numpy as np, polars as pl
from docsort.cli.app import app, main
from docsort.cli.output import print_line, working
from docsort.files.write import table_writer
from docsort.progress import notice

@app.command()
def write(path: str, trouble: str) -> None:
    with working(), table_writer(path) as writer:
        notice("Writing.")
        writer.write(pl.DataFrame({"text": np.random.default_rng(0).random(2000)}))
        if trouble == "signal":
            os.kill(os.getpid(), signal.SIGTERM)
        elif trouble.isdigit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (int(trouble),) * 2)
    print_line("Done.")

main()
"""


def write(path, trouble, **streams):
    return subprocess.run([sys.executable, "-B", "-c", WRITER, "write", path, trouble], **streams)


@posix
def test_being_terminated_leaves_no_partial_file(tmp_path):
    assert write(tmp_path / "a.csv", "signal").returncode == 128 + signal.SIGTERM
    assert not list(tmp_path.iterdir())


@posix
def test_a_closed_pipe_does_not_stop_the_writing(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = write(tmp_path / "a.csv", "none", stdout=writer, stderr=writer)
    os.close(writer)
    assert (done.returncode, len((tmp_path / "a.csv").read_text().splitlines())) == (0, 2001)


@posix
def test_a_full_disk_under_a_workbook_is_one_line(tmp_path):
    done = write(tmp_path / "a.xlsx", "20000", capture_output=True, text=True)
    assert done.stderr.splitlines() == [
        "Writing.",
        f"Error: Cannot write {tmp_path / 'a.xlsx'}: File too large.",
    ]
    assert not list(tmp_path.iterdir())


def test_every_command_that_reads_documents_has_the_reading_options():
    for name, command in get_command(app).commands.items():
        options = {option.name for option in command.params}
        assert "text" not in options or {"header", "sheet", "encoding"} <= options, name


def test_the_reading_options_reach_the_reader(tmp_path):
    (tmp_path / "a.csv").write_bytes("text\nnaïve\n".encode("cp1252"))
    options = ["--no-header", "--encoding", "cp1252", "--no-stem", "--json"]
    done = CliRunner().invoke(app, ["matrix", str(tmp_path / "a.csv"), *options])
    assert '"documents": ["1", "2"]' in done.stdout
