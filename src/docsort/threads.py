"""Run serial, GIL-free work on threads, in pieces short enough to cancel."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

from docsort.errors import check_count
from docsort.progress import check_cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


def thread_count() -> int:
    """The limit set by the enclosing `use_threads`, or else every core this process may use."""
    if limit := _limit.get():
        return limit
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def use_threads(n_jobs: int | None) -> Iterator[None]:
    """Limit the work inside the block to `n_jobs` threads. None and -1 keep the current limit."""
    if n_jobs is not None and n_jobs != -1:
        check_count("n_jobs", n_jobs)
    token = _limit.set(_limit.get() if n_jobs in (None, -1) else n_jobs)
    try:
        yield
    finally:
        _limit.reset(token)


def thread_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`function` of each item, in order. Nested calls run serially on their worker."""

    def checked(item: Item) -> Result:
        check_cancelled()
        return function(item)

    items = list(items)
    n_threads = min(len(items), thread_count()) if len(items) > 1 else 1
    if n_threads == 1:
        return [checked(item) for item in items]
    with use_threads(1):
        context = copy_context()
    # A pool per call: a lasting one would be dead in a forked child.
    pool = ThreadPoolExecutor(n_threads)
    try:
        return list(pool.map(lambda item: context.copy().run(checked, item), items))
    finally:
        pool.shutdown(cancel_futures=True)


def blocks(count: int, size: int) -> list[slice]:
    """Consecutive slices of `size` items. Fixed sizes keep sums equal on any number of threads."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
