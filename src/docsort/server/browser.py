"""Open a signed-in link in the user's browser, without showing it to other users."""

import time
import webbrowser
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

_PAGE = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0; url={link}">
<title>docsort</title>
<a href="{link}">Open the explorer</a>
"""
_SECONDS_TO_START = 60


def open_privately(link: str) -> None:
    """Anyone can list a browser's arguments, so it is given a private file that leads on."""
    # A browser that runs in the terminal would not return, so nothing waits for it.
    Thread(target=_open, args=[link], daemon=True).start()


def _open(link: str) -> None:
    # Ubuntu's browsers are snaps, which can read neither /tmp nor hidden folders.
    parent = Path.home() if (Path.home() / "snap").is_dir() else None
    with TemporaryDirectory(prefix="docsort-", dir=parent) as folder:
        page = Path(folder) / "open.html"
        page.write_text(_PAGE.format(link=escape(link)), encoding="utf-8")
        webbrowser.open(page.as_uri())
        time.sleep(_SECONDS_TO_START)
