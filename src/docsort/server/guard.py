"""What stands in front of both servers: access, limits on bodies, and errors as JSON."""

import asyncio
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docsort.errors import DocsortError
from docsort.server.access import Access
from docsort.server.limits import BODIES_IN_MEMORY, UPLOAD_SECONDS, Limits, too_busy
from docsort.server.shape import ShapeCheck

_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
]


def protect(app: FastAPI, access: Access, limits: Limits) -> None:
    app.add_middleware(_Guard, access=access, limits=limits)

    @app.exception_handler(DocsortError)
    async def explain_refusal(request: Request, error: DocsortError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 422)

    @app.exception_handler(MemoryError)
    async def explain_shortage(request: Request, error: MemoryError) -> JSONResponse:
        return JSONResponse({"detail": "The server has too little memory for this request."}, 413)

    @app.exception_handler(RequestValidationError)
    async def explain_mistake(request: Request, error: RequestValidationError) -> JSONResponse:
        """Name the fields at fault. FastAPI's own answer would send the whole input back."""
        is_json = "json" in request.headers.get("content-type", "").lower()
        detail = "; ".join(_described(fault, is_json) for fault in error.errors()[:5])
        return JSONResponse({"detail": detail}, 422)


def _described(fault: dict[str, Any], is_json: bool) -> str:
    if fault["type"] == "json_invalid":
        return (
            f"The body is not valid JSON, at character {fault['loc'][1]}: {fault['ctx']['error']}"
        )
    if tuple(fault["loc"]) != ("body",) or fault["type"] == "value_error":
        return f"{'.'.join(map(str, fault['loc']))[:80]!a}: {fault['msg']}"
    if is_json:
        return "The body must be a JSON object. /docs lists its fields."
    return "Send a JSON object, with the header Content-Type: application/json."


class _Guard:
    """Plain ASGI middleware, which costs a request next to nothing."""

    def __init__(self, app: ASGIApp, access: Access, limits: Limits) -> None:
        self._app = app
        self._access = access
        self._max_bytes = limits.max_megabytes * 1_000_000
        self._max_documents = limits.max_documents
        self._bytes_held = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        received, shape = 0, ShapeCheck(self._max_documents)
        upload_ends: float | None = asyncio.get_running_loop().time() + UPLOAD_SECONDS

        async def receive_within_limits() -> Message:
            nonlocal received, upload_ends
            try:
                async with asyncio.timeout_at(upload_ends):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, f"The body took over {UPLOAD_SECONDS} s.") from None
            if not message.get("more_body"):
                upload_ends = None
            if chunk := message.get("body"):
                received += len(chunk)
                self._bytes_held += len(chunk)
                self._check_size(received)
                shape.feed(chunk)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        try:
            answer = self._access.check(request)
            self._check_size(int(request.headers.get("content-length", 0)))
        except HTTPException as refusal:
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
        try:
            await (answer or self._app)(scope, receive_within_limits, send_with_headers)
        finally:
            self._bytes_held -= received

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            raise HTTPException(413, f"The body is over the limit of {self._max_bytes:,} bytes.")
        # Small requests pass even when large ones have filled the memory set aside for bodies.
        if size > 65_536 and self._bytes_held > BODIES_IN_MEMORY * self._max_bytes:
            raise too_busy()
