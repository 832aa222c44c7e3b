"""Texts as a Polars series, whose regular expressions are fast and never backtrack."""

from collections.abc import Callable

import numpy as np
import polars as pl

# Unlike \b, these keep the engine on its fast path in text that is not ASCII.
EDGE, NO_EDGE = r"(?-u:\b)", r"(?-u:\B)"
_LONGEST_SHORT_TEXT = 1_200  # Bytes.


def as_series(texts: list[str]) -> pl.Series:
    try:
        return pl.Series(texts, dtype=pl.String)
    except UnicodeEncodeError:  # Half of a surrogate pair, as JSON may hold.
        return pl.Series([text.encode(errors="replace").decode() for text in texts])


def line_ends(texts: pl.Series) -> np.ndarray:
    """Where each text ends in their UTF-8 bytes, if a line feed follows each."""
    return np.cumsum(texts.str.len_bytes().to_numpy().astype(np.int64) + 1)


def where(
    texts: pl.Series, chosen: pl.Series, change: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    """Apply a costly change to the chosen texts only."""
    rows = np.flatnonzero(chosen.to_numpy())
    if not len(rows):
        return texts
    if len(rows) == len(texts):
        return change(texts)
    return texts.clone().scatter(rows, change(texts.filter(chosen)))


def remove(texts: pl.Series, pattern: str, sign: str | None = None) -> pl.Series:
    """Remove a pattern, without copying the texts that lack it or the cheaper `sign` of it."""
    chosen = texts.str.contains(sign or pattern)
    return where(texts, chosen, lambda some: some.str.replace_all(pattern, ""))


def where_short(texts: pl.Series, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Apply a change that removes only a few words, which could not steer a long text."""
    return where(texts, texts.str.len_bytes() <= _LONGEST_SHORT_TEXT, change)


def unless_emptied(texts: pl.Series, stripped: pl.Series) -> pl.Series:
    """The stripped texts, or the whole text where only marks would be left."""
    if stripped is texts:
        return texts
    return stripped.zip_with(stripped.str.contains(r"[\p{L}\p{N}\p{So}]"), texts)
