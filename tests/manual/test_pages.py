"""The manual's examples run, its links lead somewhere, and it covers every option."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

import docsort
from docsort.cli.app import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks_of(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("page", list(filter(blocks_of, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    namespace = {"__name__": "manual"}
    for language, code in blocks_of(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        else:
            done = subprocess.run(["bash", "-ec", code], capture_output=True, text=True)
            assert done.returncode == 0, f"{code}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_reference_has_every_command_and_option():
    sections = (ROOT / "docs" / "commands.md").read_text("utf-8").split("\n## `docsort ")[1:]
    by_name = {section.partition("`")[0]: section for section in sections}
    for name, command in get_command(app).commands.items():
        options = {flag for each in command.params for flag in each.opts if flag.startswith("--")}
        documented = set(re.findall(r"^\* `(?:-\w, )?(--[\w-]+)", by_name[name], re.M))
        assert documented - {"--help"} == options


def test_the_api_page_has_every_public_name():
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    for name in docsort.__all__:
        assert getattr(docsort, name) and name in page
