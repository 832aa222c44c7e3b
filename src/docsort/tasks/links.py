"""Links between documents, such as citations, as pairs of positions in the input."""

import os
from typing import Any

import numpy as np

from docsort.errors import DocsortError
from docsort.files.documents import Documents
from docsort.files.values import is_table
from docsort.progress import counted, notice


def resolve_links(links: Any, documents: Documents) -> np.ndarray:
    """Distinct (source, target) positions, from a file, a table or pairs of ids.

    Documents without ids are known by their position, from 0.
    """
    pairs = _id_pairs(links)
    ids = documents.ids or [str(position) for position in range(len(documents))]
    positions: dict[str, int] = {}
    for position, name in enumerate(ids):
        if name.strip() and positions.setdefault(name.strip(), position) != position:
            raise DocsortError(f"Links need distinct ids, but {name!r} is used more than once.")
    found = np.array([[positions.get(end.strip(), -1) for end in pair] for pair in pairs], np.int64)
    found = found.reshape(-1, 2)
    known = (found >= 0).all(axis=1)
    if not known.any():
        raise DocsortError(
            f"No link joins two of the documents, whose ids look like {ids[0]!r}. "
            "Name their id column with --id."
        )
    if not known.all():
        notice(f"Ignored {counted(int((~known).sum()), 'link')} with an id that no document has.")
    return np.unique(found[known & (found[:, 0] != found[:, 1])], axis=0)


def _id_pairs(links: Any) -> list[tuple[str, str]]:
    if isinstance(links, str | os.PathLike) or is_table(links):
        from docsort.files.columns import column_text
        from docsort.files.read import read_table

        table = read_table(links, ("source", "target"))
        ends = (column_text(table, name, "the links") for name in ("source", "target"))
        return list(zip(*ends, strict=True))
    try:
        return [(str(source), str(target)) for source, target in links]
    except (TypeError, ValueError) as error:
        raise DocsortError("links must be a file, a table or pairs of (source, target).") from error
