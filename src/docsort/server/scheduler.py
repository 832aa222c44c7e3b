"""Send each of the service's requests to the queue for its cost, and stop abandoned work."""

import asyncio
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import thread_time
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from docsort.progress import Cancelled, cancel_when
from docsort.representation.encoder import no_downloads
from docsort.server.limits import MEDIUM_QUEUE, Limits, too_many
from docsort.server.queues import Queue, Queues

Texts = Sequence[str | None]

# All in seconds of one laptop core. Estimates need only pick the likely queue, since medium work
# that runs past its allowance is moved.
LIGHT_SECONDS, MEDIUM_SECONDS = 0.02, 0.5
MEDIUM_ALLOWANCE = 1.0
_SORT_TEXT, _SORT_CHARACTER = 2e-4, 5e-7
_CLUSTER_TEXT, _CLUSTER_CHARACTER, _CLUSTER_GROUP = 2e-4, 1e-6, 3e-3
_ENCODE_TEXT, _ENCODE_CHARACTER = 1e-3, 5e-5
_CLIENT_LEFT = 499  # The status that proxies log for it. Nobody is there to read it.


class Scheduler:
    """Clustering has a medium queue of its own, so that it delays no model's quick answer."""

    def __init__(self, limits: Limits, n_jobs: int | None = None) -> None:
        self._max_documents = limits.max_documents
        self._queues = Queues(limits, n_jobs)
        self._medium_clustering = Queue(MEDIUM_QUEUE, n_jobs=1)

    def sorting_cost(self, texts: Texts, encodes: bool) -> float:
        """The estimated seconds to apply a model to these texts."""
        return self._cost(texts, encodes, _SORT_TEXT, _SORT_CHARACTER)

    def clustering_cost(self, texts: Texts, encodes: bool, n_clusters: int | None = None) -> float:
        groups = _CLUSTER_GROUP * min(n_clusters or 0, len(texts))
        return groups + self._cost(texts, encodes, _CLUSTER_TEXT, _CLUSTER_CHARACTER)

    async def sort(self, request: Request, cost: float, work: Callable[[], Any]) -> Response:
        queue = self._queues.light if cost <= LIGHT_SECONDS else self._queues.medium
        return await self._while_connected(request, queue, cost, work)

    async def cluster(self, request: Request, cost: float, work: Callable[[], Any]) -> Response:
        return await self._while_connected(request, self._medium_clustering, cost, work)

    def _cost(self, texts: Texts, encodes: bool, a_text: float, a_character: float) -> float:
        if len(texts) > self._max_documents:
            raise too_many(self._max_documents)
        if encodes:
            a_text, a_character = a_text + _ENCODE_TEXT, a_character + _ENCODE_CHARACTER
        return a_text * len(texts) + a_character * sum(len(text) for text in texts if text)

    async def _while_connected(
        self, request: Request, queue: Queue, cost: float, work: Callable[[], Any]
    ) -> Response:
        answer = asyncio.create_task(self._answer(queue, cost, work))
        # The body has been read, so the only message left to receive is that the client has gone.
        gone = asyncio.ensure_future(request.receive())
        try:
            await asyncio.wait([answer, gone], return_when=asyncio.FIRST_COMPLETED)
            return answer.result() if answer.done() else Response(status_code=_CLIENT_LEFT)
        finally:
            answer.cancel()
            gone.cancel()

    async def _answer(self, queue: Queue, cost: float, work: Callable[[], Any]) -> Response:
        """Work that costs more than it seemed to starts again in the heavy queue."""

        def work_for(seconds: float) -> Any:
            spent = thread_time() + seconds
            with no_downloads(), cancel_when(lambda: thread_time() > spent):
                return work()

        if cost <= MEDIUM_SECONDS:
            with suppress(Cancelled):
                return await queue.answer(lambda: work_for(MEDIUM_ALLOWANCE))
        return await self._queues.heavy.answer(lambda: work_for(math.inf))
