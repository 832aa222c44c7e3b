"""Relevance judgments in TREC's qrels format."""

import os
from pathlib import Path

from docsort.errors import DocsortError
from docsort.files.sources import reading
from docsort.files.streams import decoded, opened


def read_qrels(path: str | os.PathLike[str]) -> dict[str, list[str]]:
    """Each query's relevant ids, from lines of `query 0 document grade` with a grade above 0."""
    relevant: dict[str, list[str]] = {}
    with reading(Path(path)), opened(Path(path)) as file:
        for number, line in enumerate(decoded(file), 1):
            if not line.strip() or line.startswith("#"):
                continue
            try:
                query, _, document, grade = line.split()
                if float(grade) > 0:
                    relevant.setdefault(query, []).append(document)
            except ValueError:
                raise DocsortError(
                    f"Line {number:,} is not `query 0 document grade`: {line.strip()[:60]!r}."
                ) from None
    return relevant
