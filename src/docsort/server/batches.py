"""Answer the light requests that arrive together with one call to the model.

Most of the cost of sorting one short text is paid once a call. No request waits for company: a
batch is whatever came in while the last was being answered.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from docsort.server.limits import LIGHT_QUEUE, too_busy
from docsort.threads import use_threads

Columns = dict[str, list[Any]]  # Each has one entry a text.
_Request = tuple[list[Any], asyncio.Future[Columns]]


class Batches:
    """Runs `work(texts, *options)` on the event loop: it is quicker to do than to hand over."""

    def __init__(self, work: Callable[..., Columns]) -> None:
        self._work = work
        self._waiting: defaultdict[tuple[Any, ...], list[_Request]] = defaultdict(list)
        self._count = 0

    async def run(self, texts: list[Any], *options: Any) -> Columns:
        if self._count == LIGHT_QUEUE:
            raise too_busy()
        loop = asyncio.get_running_loop()
        if not self._count:
            loop.call_soon(self._answer_all)
        self._count += 1
        self._waiting[options].append((texts, answer := loop.create_future()))
        return await answer

    def _answer_all(self) -> None:
        self._count = 0
        while self._waiting:
            options, requests = self._waiting.popitem()
            self._answer([request for request in requests if not request[1].cancelled()], options)

    def _answer(self, requests: list[_Request], options: tuple[Any, ...]) -> None:
        try:
            with use_threads(1):
                columns = self._work([text for texts, _ in requests for text in texts], *options)
        except Exception as error:
            for _, answer in requests:
                answer.set_exception(error)
            return
        stop = 0
        for texts, answer in requests:
            start, stop = stop, stop + len(texts)
            answer.set_result({name: column[start:stop] for name, column in columns.items()})
