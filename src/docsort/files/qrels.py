"""Relevance judgments in TREC's qrels format."""

import os
from pathlib import Path

from docsort.errors import DocsortError
from docsort.files.decoding import as_utf8, lines_of
from docsort.files.streams import opened, reading


def read_qrels(path: str | os.PathLike[str]) -> dict[str, list[str]]:
    """Each query's relevant ids, from lines of `query 0 document grade` with a grade above 0."""
    relevant: dict[str, list[str]] = {}
    with reading(Path(path)), opened(Path(path)) as file, as_utf8(file) as utf8:
        for number, line in enumerate(lines_of(utf8), 1):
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
