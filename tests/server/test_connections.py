"""Each test talks to a server of its own. A connection left open fails on the socket's timeout."""

import socket
import time
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from fastapi import FastAPI, Request

from docsort.server import connections

HEAD = b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n"


@pytest.fixture
def connect(serving, monkeypatch):
    app = FastAPI()

    @app.post("/")
    async def measure(request: Request):
        return len(await request.body())

    def connect(header_seconds):
        monkeypatch.setattr(connections, "HEADER_SECONDS", header_seconds)
        return socket.create_connection(("127.0.0.1", urlsplit(serving(app)).port), timeout=30)

    return connect


def until_closed(connection):
    return connection.makefile("rb").read()


@pytest.mark.parametrize("sent", [b"", HEAD[:20], b"\r\n"])
def test_stalled_headers_close_the_connection(connect, sent):
    with connect(0.3) as connection:
        connection.sendall(sent)
        assert until_closed(connection) == b""


def test_the_deadline_spares_a_slow_body_and_returns_for_the_next_request(connect):
    with connect(0.5) as connection:
        connection.sendall(HEAD + b"a")
        time.sleep(0.8)
        connection.sendall(b"b" + HEAD + b"cd" + HEAD[:20])
        assert until_closed(connection).count(b"200 OK") == 2


def test_endless_headers_close_the_connection(connect):
    with connect(600) as connection, suppress(ConnectionError):
        connection.sendall(HEAD[:-2] + b"Long: " + b"a" * 2 * connections.HEADER_BYTES)
        assert until_closed(connection) == b""
