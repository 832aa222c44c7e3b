"""Access and limits. The test client calls the app directly, so these tests open no socket."""

import asyncio

import pytest
from fastapi import FastAPI, Request
from fastapi.testclient import TestClient

from docsort import DocsortError
from docsort.server import guard
from docsort.server.access import Access
from docsort.server.guard import protect
from docsort.server.limits import BODIES_IN_MEMORY, Limits

TOKEN = "a-token-for-the-tests"
LOCAL = Access()


def guarded(access=LOCAL):
    app = FastAPI()
    protect(app, access, Limits(max_megabytes=1))

    @app.get("/health")
    @app.api_route("/", methods=["GET", "POST"])
    async def measure(request: Request):
        return len(await request.body())

    return app


def client_for(access=LOCAL):
    return TestClient(guarded(access), base_url="http://localhost:8000")


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:1", "127.0.0.1:8000", "[::1]:8000"])
def test_loopback_answers_to_its_own_names(host):
    assert client_for().get("/", headers={"host": host}).status_code == 200


@pytest.mark.parametrize("host", ["site.test", "localhost.site.test:80", "127.0.0.1.test", ""])
def test_loopback_refuses_other_hosts(host):
    assert client_for().get("/", headers={"host": host}).status_code == 403


@pytest.mark.parametrize(
    ("origin", "status"),
    [
        ("http://localhost:8000", 200),
        ("http://localhost:9", 403),
        ("http://a.test", 403),
        ("null", 403),
    ],
)
def test_only_its_own_pages_may_call_it(origin, status):
    assert client_for().post("/", headers={"origin": origin}).status_code == status


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "server.test"])
def test_any_other_address_needs_a_token(host):
    with pytest.raises(DocsortError, match="needs a token"):
        Access(host)


@pytest.mark.parametrize("token", ["", "short", "long enough but with spaces"])
def test_weak_tokens_are_refused(token):
    with pytest.raises(DocsortError, match="16"):
        Access(token=token)


def test_the_token_guards_everything_but_health():
    client = client_for(Access("server.test", TOKEN))
    assert client.get("/health").status_code == 200
    for path in ["/", "/docs", "/openapi.json", "/?token=wrong", "/?token=é"]:
        assert client.get(path).status_code == 401
    assert client.get("/", headers={"authorization": "Bearer wrong"}).status_code == 401
    assert client.get("/", headers={"authorization": f"Bearer {TOKEN}"}).status_code == 200


def test_a_browser_trades_the_token_for_a_cookie_that_other_sites_cannot_use():
    client = client_for(Access("server.test", TOKEN))
    signed_in = client.get("/", params={"token": TOKEN})
    assert (signed_in.status_code, signed_in.url.query) == (200, b"")
    assert client.post("/").status_code == 200
    assert client.post("/", headers={"origin": "http://site.test"}).status_code == 403


@pytest.mark.parametrize(
    "token", ["abc+def/ghi+jkl==", "abc&def=ghi+jkl;mno", "abc%41def+ghi%jklmn", 'abc"def,ghi<jkl>']
)
def test_a_token_works_pasted_or_in_the_printed_link(token):
    access = Access(token=token)
    for link in [f"/?token={token}", access.link("/")]:
        client = client_for(access)
        assert client.get(link).status_code == 200
        assert client.post("/").status_code == 200


def test_signing_in_keeps_the_rest_of_the_address_and_outlasts_the_browser():
    client = client_for(Access(token=TOKEN))
    signed_in = client.get(f"/?topic=3&token={TOKEN}", follow_redirects=False)
    assert signed_in.headers["location"] == "/?topic=3"
    assert "Max-Age" in signed_in.headers["set-cookie"]
    assert TOKEN not in signed_in.headers["set-cookie"]


def test_large_bodies_get_413_whether_or_not_they_declare_their_length():
    client = client_for()
    assert client.post("/", content=b" " * 1_000_000).json() == 1_000_000
    assert client.post("/", content=b" " * 1_000_001).status_code == 413
    assert client.post("/", content=iter([b" " * 600_000] * 2)).status_code == 413


async def upload(app, size, finish):
    """Send `size` bytes, and end the body when `finish` is set. Gives the status."""
    parts, sent = [{"type": "http.request", "body": b" " * size, "more_body": True}], []

    async def receive():
        if parts:
            return parts.pop()
        await finish.wait()
        return {"type": "http.request"}

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "method": "POST", "path": "/", "query_string": b""}
    await app({**scope, "headers": [(b"host", b"localhost")]}, receive, send)
    return sent[0]["status"]


def test_bodies_in_memory_are_bounded_yet_small_requests_pass():
    async def crowd():
        app, finish = guarded(), asyncio.Event()
        sizes = [1_000_000] * (BODIES_IN_MEMORY + 1) + [100]
        uploads = [asyncio.create_task(upload(app, size, finish)) for size in sizes]
        await asyncio.wait(uploads, return_when=asyncio.FIRST_COMPLETED)
        finish.set()
        return [*await asyncio.gather(*uploads), await upload(app, 1_000_000, finish)]

    assert asyncio.run(crowd()) == [200] * BODIES_IN_MEMORY + [429, 200, 200]


def test_a_body_that_never_ends_is_given_up(monkeypatch):
    monkeypatch.setattr(guard, "UPLOAD_SECONDS", 0.01)
    assert asyncio.run(upload(guarded(), 10, asyncio.Event())) == 408
