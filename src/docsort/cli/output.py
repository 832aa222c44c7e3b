"""Results go to standard output; progress and notices go to standard error."""

import json
import logging
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from docsort.progress import logger

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_QUIET_SECONDS = 2  # In a log file, only long work reports its stages.
_PIPED_WIDTH = 160


def plain(value: object) -> Text:
    """Users' text as text: no markup, and no terminal escape codes."""
    return Text(_CONTROL_CHARACTERS.sub(" ", str(value)))


def shorten(text: str, width: int) -> str:
    """The start of a text, on one line."""
    line = " ".join(text[: 4 * width].split())
    return line if len(line) <= width and len(text) <= 4 * width else line[: width - 1] + "…"


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Carry on in silence: a reader such as `head` leaving is no reason to write no files."""
        self.quiet = True
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), self.file.fileno())


def _console(stderr: bool = False) -> Console:
    console = _Console(stderr=stderr, highlight=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    return console


def print_line(text: str = "", *, stderr: bool = False) -> None:
    _console(stderr).print(plain(text), soft_wrap=True)


def print_json(value: Any) -> None:
    sys.stdout.write(json.dumps(value, allow_nan=False) + "\n")


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[Any]], title: str | None = None
) -> None:
    """Print rows under a header. Numbers align right, and floats show three decimals."""
    rows = list(rows)
    if title:
        print_line(title)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, name in enumerate(header):
        numeric = all(isinstance(row[column], int | float | None) for row in rows)
        table.add_column(plain(name), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(plain(_cell(value)) for value in row))
    _console().print(table)


def print_scores(scores: Mapping[str, Any]) -> None:
    print_line(", ".join(f"{name} {_cell(value)}" for name, value in scores.items()))


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else str(value)


class _Reporter(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.console = _console(stderr=True)
        self.spinner = self.console.status("") if self.console.is_terminal else None
        self.started = time.monotonic()
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        is_stage = record.levelno < logging.WARNING
        if is_stage and self.spinner:
            self.spinner.update(plain(message))
            self.spinner.start()
            return
        is_late = time.monotonic() - self.started > _QUIET_SECONDS
        if message not in self.said and (not is_stage or is_late or "first use" in message):
            self.said.add(message)
            self.console.print(plain(message), style="dim", soft_wrap=True)


@contextmanager
def working() -> Iterator[None]:
    """Show stages and notices while the block runs. Print results after it, not inside."""
    reporter, level = _Reporter(), logger.level
    logger.addHandler(reporter)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(reporter)
        logger.setLevel(level)
        if reporter.spinner:
            reporter.spinner.stop()
