"""What the user said about how to read a file."""

import codecs
from dataclasses import dataclass

from docsort.errors import DocsortError


@dataclass(frozen=True)
class ReadSettings:
    """`wanted` holds the column names that the user gave, which help to find a header or a sheet.

    `header`, `sheet` and `encoding` are the arguments of `read`; None lets the file decide.
    `whole` says that all the rows will be held at once, so that small blocks would save nothing.
    """

    wanted: tuple[str, ...] = ()
    header: bool | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    whole: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.header, bool | None):
            raise DocsortError(f"header must be True, False or None, not {self.header!r}.")
        if self.encoding is not None:
            try:
                "".encode(codecs.lookup(self.encoding).name)
            except (LookupError, TypeError, ValueError):
                raise DocsortError(
                    f"Unknown encoding {self.encoding!r}. "
                    "Give a name such as utf-8, utf-16, windows-1252 or shift_jis."
                ) from None
