"""Refuse a JSON body of the wrong shape while it arrives, before parsing builds its objects.

Parsed, two bytes of `[]` take about 80, and the parser lets no other request run meanwhile.
"""

from starlette.exceptions import HTTPException

from docsort.server.limits import MOST_STOP_WORDS, too_many

_MOST_STRUCTURE = 1000  # Lists, objects and their keys. A right request has about ten.
_PIECE = 65_536  # Bytes at a time, so that a chunk of nothing but quotes stays cheap.


class ShapeCheck:
    """Counts the punctuation outside strings. Syntax is left to the parser."""

    def __init__(self, max_documents: int) -> None:
        self._max_documents = max_documents
        self._in_string = False
        self._open_escape = b""
        self.commas = self.structure = 0

    def feed(self, chunk: bytes) -> None:
        for start in range(0, len(chunk), _PIECE):
            outside = self._outside_strings(chunk[start : start + _PIECE])
            self.commas += outside.count(b",")
            self.structure += sum(map(outside.count, b"[{:"))
            if self.structure > _MOST_STRUCTURE:
                raise HTTPException(
                    422,
                    "The body has too many lists, objects or fields. "
                    'Send a flat list of strings: {"texts": ["first", "second"]}.',
                )
            if self.commas > self._max_documents + MOST_STOP_WORDS + _MOST_STRUCTURE:
                raise too_many(self._max_documents)

    def _outside_strings(self, piece: bytes) -> bytes:
        if b"\0" in piece:  # UTF-16 and UTF-32, which the parser would take, hide their escapes.
            raise HTTPException(422, "The body must be JSON in UTF-8.")
        piece = (self._open_escape + piece).replace(b"\\\\", b"").replace(b'\\"', b"")
        self._open_escape = b"\\" if piece.endswith(b"\\") else b""
        parts = piece.split(b'"')
        outside = b"".join(parts[self._in_string :: 2])
        self._in_string ^= len(parts) % 2 == 0
        return outside
