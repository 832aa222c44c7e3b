"""Open a port, and answer on it until interrupted."""

import socket
import sys

import uvicorn
from starlette.types import ASGIApp

from docsort.errors import DocsortError
from docsort.server.connections import LimitedProtocol


def listen(host: str, port: int) -> socket.socket:
    """Claim the port before any slow work, so that a clash shows at once. 0 takes a free one."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except OSError as error:
        raise DocsortError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port."
        ) from error
    # Connections inherit this. Without it, a small answer can wait for the client's delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    """The URL at which this machine reaches the server."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def server_for(app: ASGIApp) -> uvicorn.Server:
    # No access log: it would record the token that signs a browser in.
    config = uvicorn.Config(
        app,
        http=LimitedProtocol,
        ws="none",
        log_level="warning",
        access_log=False,
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)


def run(app: ASGIApp, listener: socket.socket) -> None:
    # A light request waits this long for the interpreter each time heavy work is holding it.
    sys.setswitchinterval(0.0005)
    server_for(app).run([listener])
