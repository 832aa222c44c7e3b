"""A result as one HTML file that works offline."""

import os
from typing import Any, Protocol

from docsort.errors import DocsortError
from docsort.files.atomic import atomic_path
from docsort.progress import notice, stage
from docsort.report.page import page_html

MAX_BYTES = 14_900_000
_FEWEST_CHARACTERS = 50_000


class Reportable(Protocol):
    def page_data(self, characters: int) -> dict[str, Any]:
        """The page's contents as JSON values, with about this many characters of text."""


def write_report(result: Reportable, path: str | os.PathLike[str]) -> None:
    """Write a clustering or an evaluation as a page of under 15 MB, sampling if it must."""
    stage("Writing the report")
    page, data = fitted_page(result, MAX_BYTES)
    with atomic_path(path) as temporary:
        temporary.write_bytes(page)
    for note in data["sampling"]:
        notice(note)


def fitted_page(result: Reportable, max_bytes: int) -> tuple[bytes, dict[str, Any]]:
    """The page in UTF-8 and its data, with as much of the documents' text as fits."""
    # A character takes one to six bytes, so the first try may not fit.
    characters = int(0.7 * max_bytes)
    while characters >= _FEWEST_CHARACTERS:
        data = result.page_data(characters)
        page = page_html(data["title"], data)
        if len(page) <= max_bytes:
            return page, data
        characters = int(0.9 * characters * max_bytes / len(page))
    raise DocsortError(
        f"There are too many groups for a report of {max_bytes / 1e6:.0f} MB. Ask for fewer."
    )
