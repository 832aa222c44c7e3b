"""Who may talk to a server: this machine's own programs, or holders of the token."""

import re
import secrets
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import ip_address

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response

from docsort.errors import DocsortError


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

        # Browsers share cookies between ports, so each server's has a name of its own.
        cookie = f"docsort-{request.scope['server'][1]}"
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and self._is_token(bearer):
            return None
        path = request.scope["path"]
        if path in ("/", "/docs") and self._is_token(request.query_params.get("token", "")):
            signed_in = RedirectResponse(path, 303)
            signed_in.set_cookie(cookie, self.token, httponly=True, samesite="lax")
            return signed_in
        if self._is_token(request.cookies.get(cookie, "")):
            return None
        raise HTTPException(
            401,
            "Send the header 'Authorization: Bearer TOKEN', or open /?token=TOKEN in a browser.",
            {"WWW-Authenticate": "Bearer"},
        )

    def _is_token(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(errors="replace"), str(self.token).encode())
