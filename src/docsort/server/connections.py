"""Uvicorn's HTTP protocol, with the limits on a request's headers that it lacks."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from docsort.server.limits import HEADER_BYTES, HEADER_SECONDS, UPLOAD_SECONDS


class LimitedProtocol(HttpToolsProtocol):
    """Closes a connection whose headers come too slowly, or never end."""

    _timer: asyncio.TimerHandle | None = None
    _header_bytes: int | None = None  # None unless headers are arriving.

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._close_in(HEADER_SECONDS)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._header_bytes is not None:
            self._header_bytes += len(data)
            if self._header_bytes > HEADER_BYTES:
                self.transport.close()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._header_bytes = 0
        if self.cycle is not None and self.cycle.response_complete:
            self._close_in(HEADER_SECONDS)

    def on_headers_complete(self) -> None:
        self._header_bytes = None
        self._close_in(None)
        super().on_headers_complete()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if self.cycle.response_complete:  # Otherwise a pipelined request is under way.
            # A client that is refused early may read the refusal only once it has sent its body.
            self._close_in(UPLOAD_SECONDS if self.cycle.more_body else HEADER_SECONDS)

    def connection_lost(self, exc: Exception | None) -> None:
        self._close_in(None)
        super().connection_lost(exc)

    def _close_in(self, seconds: float | None) -> None:
        if self._timer:
            self._timer.cancel()
        if seconds is not None:
            self._timer = self.loop.call_later(seconds, self.transport.close)
