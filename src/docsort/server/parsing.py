"""Parse a large JSON body without holding up other requests."""

import asyncio
import json
from collections.abc import Callable, Coroutine
from json.scanner import py_make_scanner  # type: ignore[attr-defined]
from typing import Any

from fastapi.routing import APIRoute
from starlette.requests import Request
from starlette.responses import Response

_LARGE_BYTES = 1_000_000  # Less is parsed in about 3 ms.


class _InterruptibleDecoder(json.JSONDecoder):
    """The scanner in C keeps the interpreter to the end. This one can yield it after each value."""

    def __init__(self) -> None:
        super().__init__()
        self.scan_once = py_make_scanner(self)


class _Request(Request):
    async def json(self) -> Any:
        if len(body := await self.body()) < _LARGE_BYTES:
            return json.loads(body)
        return await asyncio.to_thread(json.loads, body, cls=_InterruptibleDecoder)


class LargeBodyRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handler(request: Request) -> Response:
            return await handle(_Request(request.scope, request.receive))

        return handler
