"""Notices and progress, sent through the `docsort` logger so that each interface can show them."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

logger = logging.getLogger("docsort")
logger.addHandler(logging.NullHandler())

_collectors: ContextVar[tuple[list[str], ...]] = ContextVar("notice_collectors", default=())


def stage(description: str) -> None:
    """Say which step of a long job starts now."""
    logger.info(description)


def notice(message: str) -> None:
    """Tell the user something that affects how to read the result."""
    logger.warning(message)
    for collected in _collectors.get():
        if message not in collected:
            collected.append(message)


@contextmanager
def collect_notices() -> Iterator[list[str]]:
    """Gather the notices given inside the block, for a result to carry."""
    collected: list[str] = []
    token = _collectors.set((*_collectors.get(), collected))
    try:
        yield collected
    finally:
        _collectors.reset(token)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun: "1 document", "1,200 documents"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
