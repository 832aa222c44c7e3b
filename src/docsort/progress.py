"""Notices and progress, which each interface shows from the `docsort` logger, and cancellation."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

logger = logging.getLogger("docsort")
logger.addHandler(logging.NullHandler())

_collectors: ContextVar[tuple[list[str], ...]] = ContextVar("notice_collectors", default=())
_reasons_to_stop: ContextVar[tuple[Callable[[], bool], ...]] = ContextVar("stops", default=())


class Cancelled(BaseException):
    """The caller has given the work up. As with Ctrl-C, `except Exception` does not catch it."""


@contextmanager
def cancel_when(given_up: Callable[[], bool]) -> Iterator[None]:
    """Raise `Cancelled` from the work inside the block, at its first check after `given_up()`."""
    token = _reasons_to_stop.set((*_reasons_to_stop.get(), given_up))
    try:
        yield
    finally:
        _reasons_to_stop.reset(token)


def check_cancelled() -> None:
    """Call this in any long loop that passes through neither `stage` nor `thread_map`."""
    for given_up in _reasons_to_stop.get():
        if given_up():
            raise Cancelled


def stage(description: str) -> None:
    """Say which step of a long job starts now."""
    check_cancelled()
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
