"""Who may talk to a server: this machine's own programs, or holders of the token."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import unquote, urlencode

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response

from docsort.errors import DocsortError

_COOKIE_SECONDS = 90 * 24 * 3600  # So that a bookmark works after the browser is closed.


@lru_cache
def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class Access:
    """The address to listen on, and the token that every request must carry, if any."""

    host: str = "127.0.0.1"
    token: str | None = None

    def __post_init__(self) -> None:
        if self.token is None and not is_loopback(self.host):
            raise DocsortError(
                f"Other machines can reach {self.host!r}, so it needs a token. "
                "Set DOCSORT_TOKEN to a long random string, or pass --token."
            )
        if self.token is not None and not re.fullmatch(r"[!-~]{16,}", self.token):
            raise DocsortError("The token must be at least 16 ASCII characters, with no spaces.")

    def check(self, request: HTTPConnection) -> Response | None:
        """Raise a refusal, return the response that signs a browser in, or None to go ahead."""
        host = request.headers.get("host", "").lower()
        # A web page can point its own name at 127.0.0.1, but cannot change the Host it sends.
        if is_loopback(self.host) and not is_loopback(re.sub(r":\d+$", "", host)):
            raise HTTPException(403, "This server answers only to localhost.")
        origin = request.headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "This server refuses requests from other sites' pages.")
        if self.token is None or request.scope["path"] == "/health":
            return None

        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and _same(bearer, self.token):
            return None
        # Browsers share cookies between ports, so each server's has a name of its own.
        cookie = f"docsort-{request.scope['server'][1]}"
        signature = hashlib.sha256(self.token.encode()).hexdigest()
        if onward := _after_signing_in(request, self.token):
            signed_in = RedirectResponse(onward, 303)
            signed_in.set_cookie(cookie, signature, _COOKIE_SECONDS, httponly=True, samesite="lax")
            return signed_in
        if _same(request.cookies.get(cookie, ""), signature):
            return None
        raise HTTPException(
            401,
            "Not signed in. Open the link that the command printed, "
            "or send the header 'Authorization: Bearer TOKEN'.",
            {"WWW-Authenticate": "Bearer"},
        )

    def link(self, address: str) -> str:
        """The address, as a link that signs a browser in."""
        return f"{address}?{urlencode({'token': self.token})}" if self.token else address


def _after_signing_in(request: HTTPConnection, token: str) -> str | None:
    """If the request is a link with the token, where it leads: the same page without the token."""
    path, query = request.scope["path"], request.scope["query_string"].decode("latin-1")
    if path not in ("/", "/docs"):
        return None
    # A token may be pasted as it is, although "+", "&" and "%" mean other things in an address.
    pasted = query.removeprefix("token=")
    if _same(pasted, token) or _same(unquote(pasted), token):
        return path
    if _same(request.query_params.get("token", "").replace(" ", "+"), token):
        rest = [pair for pair in request.query_params.multi_items() if pair[0] != "token"]
        return f"{path}?{urlencode(rest)}" if rest else path
    return None


def _same(offered: str, secret: str) -> bool:
    return secrets.compare_digest(offered.encode(errors="replace"), secret.encode())
