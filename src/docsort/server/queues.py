"""Worker threads with bounded queues, which keep heavy work from delaying light work."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any, TypeVar

from starlette.responses import Response

from docsort.progress import cancel_when
from docsort.report.page import as_json
from docsort.server.limits import LIGHT_QUEUE, MEDIUM_QUEUE, Limits, too_busy
from docsort.threads import use_threads

Result = TypeVar("Result")


def json_response(value: Any) -> Response:
    return Response(as_json(value), media_type="application/json")


class Queue:
    """One worker thread and a bounded queue. Call `run` from the event loop only."""

    def __init__(self, capacity: int, n_jobs: int | None = None) -> None:
        self._room = capacity
        self._n_jobs = n_jobs
        self._worker = ThreadPoolExecutor(1)

    async def run(self, work: Callable[[], Result]) -> Result:
        """The work's result. Cancelling the caller drops the work, or stops it if it has begun."""
        if not self._room:
            raise too_busy()
        # The executor keeps a cancelled job until its turn, so the job must let go of the texts.
        waiting, abandoned = [work], Event()

        def job() -> Result:
            with use_threads(self._n_jobs), cancel_when(abandoned.is_set):
                return waiting.pop()()

        self._room -= 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._worker, job)
        finally:
            self._room += 1
            abandoned.set()
            waiting.clear()

    async def answer(self, work: Callable[[], Any]) -> Response:
        """The work's result as JSON, which is also written off the event loop."""
        return await self.run(lambda: json_response(work()))


class Queues:
    """Work waits only behind work of its own size."""

    def __init__(self, limits: Limits, n_jobs: int | None = None) -> None:
        self.light = Queue(LIGHT_QUEUE, n_jobs=1)
        self.medium = Queue(MEDIUM_QUEUE, n_jobs=1)
        self.heavy = Queue(limits.max_queue, n_jobs)
