"""A result as one HTML file that works offline."""

import os
from typing import Any

from docsort.errors import DocsortError
from docsort.files.atomic import atomic_path
from docsort.progress import notice, stage
from docsort.report.page import page_html

MAX_BYTES = 14_900_000
_FEWEST_CHARACTERS = 50_000


def write_report(result: Any, path: str | os.PathLike[str]) -> None:
    """Write a clustering or an evaluation as a page of under 15 MB, sampling if it must."""
    stage("Writing the report")
    page, data = fitted_page(result, MAX_BYTES)
    with atomic_path(path) as temporary:
        temporary.write_bytes(page)
    for note in data["sampling"]:
        notice(note)


def fitted_page(result: Any, max_bytes: int) -> tuple[bytes, dict[str, Any]]:
    """The page in UTF-8 and its data, with as much of the documents' text as fits."""
    # A character takes one to six bytes, so the first try may not fit.
    characters = int(0.7 * max_bytes)
    while characters >= _FEWEST_CHARACTERS:
        data = _data(result, characters)
        page = page_html(data["title"], data)
        if len(page) <= max_bytes:
            return page, data
        characters = int(0.9 * characters * max_bytes / len(page))
    raise DocsortError(
        f"There are too many groups for a report of {max_bytes / 1e6:.0f} MB. Ask for fewer."
    )


def _data(result: Any, characters: int) -> dict[str, Any]:
    # Imported here, so that neither kind of report loads the other's algorithms.
    if hasattr(result, "sample"):  # A streamed clustering holds only these documents' text.
        data = _data(result.sample, characters)
        note = (
            f"The {len(result.assignments):,} documents were streamed. This report's sizes, "
            f"numbering and figures are those of a sample of {len(result.sampled):,}."
        )
        data["sampling"].insert(0, note)
        return data
    if hasattr(result, "clusters"):
        from docsort.report.groups_data import groups_data

        return groups_data(result, characters)
    return result.page_data(characters)
