"""`explore` and `serve`, each in a process of its own."""

import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue
from urllib.parse import urlsplit
from urllib.request import url2pathname

import httpx
import pytest

from docsort.server import browser as opener


@contextmanager
def running(*arguments):
    """Gives the link that the command prints, and kills the command on leaving."""
    command = [sys.executable, "-m", "docsort", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\S+", process.stdout.readline())[0]
        finally:
            process.kill()


def client_at(link):
    address = link.partition("?")[0]
    return httpx.Client(base_url=address, trust_env=False, timeout=120, follow_redirects=True)


@pytest.fixture
def exploring(tickets_file, tmp_path):
    source = tmp_path / "tickets.csv"
    source.write_bytes(tickets_file.read_bytes())
    yield lambda: running("explore", source, "--no-browser")
    assert source.read_bytes() == tickets_file.read_bytes()


def test_the_explorer_is_private_and_carries_on_after_being_killed(exploring):
    with exploring() as link:
        tab = client_at(link)
        assert [tab.get(path).status_code for path in ["/", "/api/corpus"]] == [401, 401]
        assert tab.get(link).status_code == 200
        revision = tab.get("/api/corpus").json()["revision"]
        saved = tab.post("/api/rename", json={"revision": revision, "topic": 0, "name": "Kept"})
    with exploring() as again:
        assert again == link
        assert tab.get("/api/corpus").json()["topics"] == saved.json()["topics"]
    tab.close()


def test_the_browser_is_signed_in_without_a_token_in_its_arguments(exploring, page, monkeypatch):
    opened, done = SimpleQueue(), threading.Event()
    monkeypatch.setattr(opener.webbrowser, "open", lambda url: (opened.put(url), done.wait(120)))
    monkeypatch.setattr(opener, "_SECONDS_TO_START", 0)
    with exploring() as link:
        address, _, token = link.partition("?token=")
        opener.open_privately(link)
        argument = opened.get(timeout=30)
        assert token not in argument
        assert Path(url2pathname(urlsplit(argument).path)).parent.stat().st_mode & 0o077 == 0
        page.goto(argument, wait_until="commit")
        page.wait_for_selector(".card")
        done.set()
        assert page.url.partition("#")[0] == address


def test_serve_prints_a_link_that_works(classifier, tmp_path, monkeypatch):
    classifier.save(tmp_path / "model")
    monkeypatch.setenv("DOCSORT_TOKEN", "abc+def/ghi+jkl#mno==")
    with running("serve", tmp_path / "model", "--port", 0) as link, client_at(link) as client:
        assert client.get("/docs").status_code == 401
        assert "swagger" in client.get(link).text
        answer = client.post("/classify", json={"texts": ["late parcel"]}).json()
    assert answer["predicted"] == classifier.predict(["late parcel"])
