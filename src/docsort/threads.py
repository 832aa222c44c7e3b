"""Run serial, GIL-free work on threads, in pieces short enough to cancel."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, TypeVar

from docsort.errors import check_count
from docsort.progress import cancel_when, check_cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)
_THREADED_ENTRIES = 50_000
_THREADS_PER_CORE = 8  # For all callers together. One who finds them busy works alone.
_INTERRUPT = -1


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


def threads_for(n_entries: int) -> AbstractContextManager[None]:
    """One thread for work on a small matrix, where more would only wait for the GIL."""
    return use_threads(1 if n_entries < _THREADED_ENTRIES else None)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_THREADS_PER_CORE * (os.cpu_count() or 1), "docsort")


if hasattr(os, "register_at_fork"):  # A forked child has none of its parent's threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def thread_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`function` of each item, in order. Nested calls run serially on their worker.

    The calling thread works too, so short work is done before a helper has even woken. If several
    items fail, the error is that of the first.
    """
    items = list(items)
    results: list[Any] = [None] * len(items)
    errors: dict[int, BaseException] = {}
    waiting = deque(range(len(items)))

    def work() -> None:
        while not errors:
            try:
                at = waiting.popleft()
            except IndexError:
                return
            try:
                check_cancelled()
                results[at] = function(items[at])
            except BaseException as error:
                errors.setdefault(at if isinstance(error, Exception) else _INTERRUPT, error)

    n_helpers = min(len(items), thread_count()) - 1 if len(items) > 1 else 0
    with use_threads(1 if n_helpers else None), cancel_when(lambda: _INTERRUPT in errors):
        helpers: list[Future[None]] = []
        try:
            helpers += (_pool().submit(copy_context().run, work) for _ in range(n_helpers))
            work()
            _finish(helpers)
        except BaseException as interrupt:  # Ctrl-C, between items or while waiting.
            errors.setdefault(_INTERRUPT, interrupt)
            _finish(helpers)
    if errors:
        raise errors[min(errors)]
    return results


def _finish(helpers: list[Future[None]]) -> None:
    if started := [helper for helper in helpers if not helper.cancel()]:
        wait(started)


def together(*jobs: Callable[[], Any], n_entries: int = _THREADED_ENTRIES) -> list[Any]:
    """The results of jobs that do not depend on each other. Each may use threads of its own.

    One job's serial steps then overlap with another's compiled ones. If the jobs are on a matrix
    of few entries, they take turns.
    """
    limit = thread_count()

    def run(job: Callable[[], Any]) -> Any:
        with use_threads(limit):
            return job()

    with threads_for(n_entries):
        return thread_map(run, jobs)


def blocks(count: int, size: int) -> list[slice]:
    """Consecutive slices of `size` items. Fixed sizes keep sums equal on any number of threads."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
