"""Where a step runs: on this process's threads, or on the workers of a Dask cluster.

A step is a plain function of one shard, and of that shard's item in any further lists. It keeps no
state, so Dask can run it again when a worker dies.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial, reduce
from itertools import chain
from typing import Any, Protocol, TypeVar

from docsort.corpus.parts import Part
from docsort.errors import DocsortError, import_extra
from docsort.memory import available_memory
from docsort.progress import collect_notices, notice, stage
from docsort.threads import blocks, thread_count, thread_map, use_threads

Result = TypeVar("Result")
Merge = Callable[[Result, Result], Result]

WAIT_SECONDS = 30  # For the scheduler to answer, and again for its first worker.
_MERGED_AT_ONCE = 4
_SHARDS_AT_ONCE = 4  # More would take memory, and only wait for the interpreter.
_LONG_SHARD_BYTES = 250e6


class Runner(Protocol):
    def map(self, step: Callable[..., Result], *lists: Sequence[Any]) -> list[Result]:
        """Each shard's result, in order."""

    def reduce(self, step: Callable[..., Result], merge: Merge, *lists: Sequence[Any]) -> Result:
        """The shards' results, merged in order."""

    def keep(self, step: Callable[..., Any], *lists: Sequence[Any]) -> list[Any]:
        """Each shard's result, left where it was made, for later steps to take as a list."""

    def memory(self) -> float:
        """The bytes that kept results may fill."""


class LocalRunner:
    """Takes up to `at_once` shards at a time, and shares the threads among them."""

    def __init__(self, at_once: int = _SHARDS_AT_ONCE) -> None:
        self._at_once = at_once

    def map(self, step: Callable[..., Result], *lists: Sequence[Any]) -> list[Result]:
        n_threads = thread_count()
        at_once = min(self._at_once, n_threads, len(lists[0]))

        def run(items: tuple[Any, ...]) -> Result:
            with use_threads(n_threads // at_once):
                return step(*items)

        with use_threads(at_once):
            return thread_map(run, zip(*lists, strict=True))

    keep = map

    def reduce(self, step: Callable[..., Result], merge: Merge, *lists: Sequence[Any]) -> Result:
        turns = blocks(len(lists[0]), min(self._at_once, thread_count()))
        results = (self.map(step, *(items[turn] for items in lists)) for turn in turns)
        return reduce(merge, chain.from_iterable(results))

    def memory(self) -> float:
        return available_memory()


class DaskRunner:
    def __init__(self, client: Any) -> None:
        self._client = client

    def map(self, step: Callable[..., Result], *lists: Sequence[Any]) -> list[Result]:
        # Not `gather`, which answers Ctrl-C with a traceback for each shard.
        answers = [future.result() for future in self._submit(_run_and_listen, step, lists)]
        for message in dict.fromkeys(message for _, said in answers for message in said):
            notice(message)
        return [result for result, _ in answers]

    def reduce(self, step: Callable[..., Result], merge: Merge, *lists: Sequence[Any]) -> Result:
        futures = self.keep(step, *lists)
        # Merges go first, or every shard's result would wait in memory for the last.
        submit = partial(self._client.submit, pure=False, priority=1)
        while len(futures) > 1:  # A tree on the workers, so that only its root comes back.
            groups = blocks(len(futures), _MERGED_AT_ONCE)
            futures = [submit(reduce, merge, futures[group]) for group in groups]
        return futures[0].result()

    def keep(self, step: Callable[..., Any], *lists: Sequence[Any]) -> list[Any]:
        return self._submit(_run, step, lists)

    def memory(self) -> float:
        workers = self._client.scheduler_info(n_workers=-1)["workers"].values()
        return sum(worker["memory_limit"] or float("inf") for worker in workers)

    def _submit(self, run: Any, step: Any, lists: Sequence[Sequence[Any]]) -> list[Any]:
        # A step may hold a model. As a task it reaches each worker once and, unlike scattered
        # data, outlives the worker that had it first.
        shared = self._client.submit(_itself, step, pure=False)
        return self._client.map(run, [shared] * len(lists[0]), *lists, pure=False)


def _itself(value: Any) -> Any:
    return value


def _run(step: Callable[..., Result], *items: Any) -> Result:
    with use_threads(1):  # Dask gives each of a worker's threads a task of its own.
        return step(*items)


def _run_and_listen(step: Callable[..., Result], *items: Any) -> tuple[Result, list[str]]:
    with collect_notices() as said:
        return _run(step, *items), said


@contextmanager
def running_on(scheduler: Any, shards: Sequence[Part]) -> Iterator[Runner]:
    """A runner for a scheduler's address, a `dask.distributed.Client`, or None for this process."""
    if scheduler is None:
        # Ctrl-C waits for the shards that are on other threads, so long ones stay on this one.
        is_long = max(shard.size for shard in shards) > _LONG_SHARD_BYTES
        yield LocalRunner(at_once=1) if is_long else LocalRunner()
        return
    distributed = import_extra("distributed", "dask")
    import dask

    with ExitStack() as stack:
        stack.enter_context(
            dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
        )
        if isinstance(scheduler, distributed.Client):
            client = scheduler
        else:
            client = stack.enter_context(_connect(distributed, scheduler))
        if not client.nthreads():
            stage("Waiting for a worker")
            try:
                client.wait_for_workers(1, timeout=WAIT_SECONDS)
            except TimeoutError:
                raise DocsortError("The scheduler has no workers: start `dask worker`.") from None
        try:
            yield DaskRunner(client)
        except distributed.KilledWorker as error:
            raise DocsortError(
                "Several workers in turn died on the same step, most likely for lack of memory. "
                "Give each worker more memory or fewer threads."
            ) from error
        except (distributed.CancelledError, distributed.comm.CommClosedError) as error:
            raise DocsortError("The scheduler went away, or cancelled the work.") from error


def _connect(distributed: Any, address: Any) -> Any:
    if not isinstance(address, str) or not address.strip():
        raise DocsortError(
            f"scheduler must be an address such as tcp://HOST:8786, or a Client, not {address!r}."
        )
    try:
        return distributed.Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DocsortError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
