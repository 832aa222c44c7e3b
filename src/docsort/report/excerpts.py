"""Documents as a page shows them, shortened to fit."""

from typing import Any

import numpy as np

from docsort.files.documents import Documents

_CAPTION_LENGTH = 300  # of titles, ids and labels


def excerpt(documents: Documents, row: int, length: int) -> dict[str, Any]:
    """`length` characters of a document's body, and how many more are omitted."""
    text = documents.texts[row]
    shown: dict[str, Any] = {"number": row + 1}
    captions = {"title": documents.titles, "id": documents.ids, "label": documents.labels}
    for name, values in captions.items():
        if values and values[row]:
            shown[name] = values[row][:_CAPTION_LENGTH]
    title = shown.get("title", "")
    start = len(title) if text.startswith(title) else 0
    shown["text"] = text[start : start + length].strip()
    if len(text) > start + length:
        shown["omitted"] = len(text) - start - length
    return shown


def common_length(lengths: np.ndarray, total: int) -> int:
    """The greatest length to which texts can be cut for all of them to fit in `total`."""
    ordered = np.sort(lengths)
    shorter = np.cumsum(ordered) - ordered
    shares = (total - shorter) // np.arange(len(ordered), 0, -1)
    too_long = np.flatnonzero(ordered > shares)
    return int(shares[too_long[0]] if len(too_long) else ordered.max(initial=0))
