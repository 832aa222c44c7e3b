"""An explorer's port and token, which are the same at every start and known only to its user.

Both are derived from the edits file's path and one secret, kept in the user's state folder.
"""

import hmac
import os
import secrets
import socket
from contextlib import suppress
from pathlib import Path
from tempfile import mkstemp

from platformdirs import user_state_path

from docsort.errors import DocsortError
from docsort.progress import notice
from docsort.server.run import listen

# Above the ports that browsers block, and below those that systems give to outgoing connections.
_PORTS = range(20_000, 32_000)
_PORTS_TRIED = 20
_SECRET_BYTES = 32


class UsualAddress:
    def __init__(self, edits: Path) -> None:
        self._key = hmac.digest(_user_secret(), os.fsencode(edits.resolve()), "sha256")

    def listen(self, host: str) -> socket.socket:
        """Claim the first free port of this explorer's own sequence."""
        ports = [
            _PORTS[int(self._derived(f"port {attempt}"), 16) % len(_PORTS)]
            for attempt in range(_PORTS_TRIED)
        ]
        for port in ports:
            with suppress(DocsortError):
                listener = listen(host, port)
                if port != ports[0]:
                    notice(f"Port {ports[0]} is in use, so the address is not the usual one.")
                return listener
        return listen(host, 0)

    def token(self, port: int) -> str:
        """Each port has its own, since an old tab signs in to whatever now holds the old port."""
        return self._derived(f"token {port}")

    def _derived(self, purpose: str) -> str:
        return hmac.digest(self._key, purpose.encode(), "sha256")[:16].hex()


def _user_secret() -> bytes:
    path = user_state_path("docsort", appauthor=False) / "explorer-secret"
    with suppress(OSError):
        if len(kept := path.read_bytes()) == _SECRET_BYTES:
            return kept
    secret = secrets.token_bytes(_SECRET_BYTES)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        handle, temporary = mkstemp(dir=path.parent)  # Only its owner can read it.
        with os.fdopen(handle, "wb") as file:
            file.write(secret)
        Path(temporary).replace(path)
    except OSError as error:
        notice(f"Cannot write {path}: {error.strerror}. The address will change at each start.")
    return secret
