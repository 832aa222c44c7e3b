"""A result as one HTML file that works offline."""

import os
from typing import TYPE_CHECKING, Any

from docsort.errors import DocsortError
from docsort.files.atomic import atomic_path
from docsort.progress import notice, stage
from docsort.report.page import page_html

if TYPE_CHECKING:
    from docsort.tasks.evaluate import Evaluation
    from docsort.tasks.groups import Groups

MAX_BYTES = 14_900_000
_FEWEST_CHARACTERS = 50_000


def write_report(result: "Groups | Evaluation", path: str | os.PathLike[str]) -> None:
    """Write a clustering or an evaluation as a page of under 15 MB, sampling if it must."""
    stage("Writing the report")
    page, data = fitted_page(result, MAX_BYTES)
    with atomic_path(path) as temporary:
        temporary.write_bytes(page)
    for note in data["sampling"]:
        notice(note)


def fitted_page(result: "Groups | Evaluation", max_bytes: int) -> tuple[bytes, dict[str, Any]]:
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
    if hasattr(result, "clusters"):
        from docsort.report.groups_data import groups_data

        return groups_data(result, characters)
    from docsort.report.evaluation_data import evaluation_data

    return evaluation_data(result, characters)
