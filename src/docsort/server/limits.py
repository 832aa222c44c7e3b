"""How much a server takes on, and the lanes that keep heavy work from delaying light work."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.responses import Response

from docsort.report.page import as_json
from docsort.threads import use_threads

Result = TypeVar("Result")

BODIES_IN_MEMORY = 8  # bodies of the largest size, across all the requests in progress
UPLOAD_SECONDS = 60
LIGHT_QUEUE, MEDIUM_QUEUE = 256, 64


@dataclass(frozen=True)
class Limits:
    """max_queue counts heavy requests, the running one included."""

    max_megabytes: int = 32
    max_documents: int = 20_000
    max_queue: int = 4


def too_busy() -> HTTPException:
    return HTTPException(429, "The server is busy. Try again shortly.", {"Retry-After": "1"})


def json_response(value: Any) -> Response:
    return Response(as_json(value), media_type="application/json")


class Lane:
    """One worker thread and a bounded queue. Call `run` from the event loop only."""

    def __init__(self, capacity: int, n_jobs: int | None = None) -> None:
        self._room = capacity
        self._n_jobs = n_jobs
        self._worker = ThreadPoolExecutor(1)

    async def run(self, work: Callable[[], Result]) -> Result:
        if not self._room:
            raise too_busy()
        self._room -= 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._worker, self._do, work)
        finally:
            self._room += 1

    async def answer(self, work: Callable[[], Any]) -> Response:
        """The work's result as JSON, which is also written off the event loop."""
        return await self.run(lambda: json_response(work()))

    def _do(self, work: Callable[[], Result]) -> Result:
        with use_threads(self._n_jobs):
            return work()


class Lanes:
    """Work waits only behind work of its own size."""

    def __init__(self, limits: Limits, n_jobs: int | None = None) -> None:
        self._max_documents = limits.max_documents
        self.light = Lane(LIGHT_QUEUE, n_jobs=1)
        self.medium = Lane(MEDIUM_QUEUE, n_jobs=1)
        self.heavy = Lane(limits.max_queue, n_jobs)

    def for_sorting(self, texts: Sequence[str | None]) -> Lane:
        """The lane in which to apply a model to these texts."""
        lane = self.for_clustering(texts)
        return self.light if len(texts) <= 8 and _length(texts) <= 20_000 else lane

    def for_clustering(self, texts: Sequence[str | None]) -> Lane:
        if len(texts) > self._max_documents:
            raise HTTPException(413, f"The limit is {self._max_documents:,} documents a request.")
        return self.medium if len(texts) <= 1000 and _length(texts) <= 300_000 else self.heavy


def _length(texts: Sequence[str | None]) -> int:
    return sum(len(text) for text in texts if text)
