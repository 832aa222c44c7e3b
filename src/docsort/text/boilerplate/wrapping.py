"""Join the lines that a mail program wrapped, so that a passage is the same at every width."""

from itertools import pairwise

import numpy as np
import polars as pl

from docsort.kernels import kernel
from docsort.text.series import line_ends, where

# Programs wrap between these columns, at the word that would pass their limit.
_NARROWEST, _WIDEST = 60, 82
_FEWEST_PROSE = 40  # A shorter line that starts with a capital may be a sign-off or a name.


def unwrap(texts: pl.Series) -> pl.Series:
    """Each such line break, and the quotation marks (>) that follow it, becomes spaces."""
    return where(texts, texts.str.contains(r"\n[^\n]+\n[^\r\n]"), _unwrap)


def _unwrap(texts: pl.Series) -> pl.Series:
    joined = bytearray(b"\n".join([*texts.cast(pl.Binary).to_list(), b""]))
    ends = line_ends(texts)
    _blank_wraps(np.frombuffer(joined, np.uint8), ends)
    edges, content = [0, *ends.tolist()], bytes(joined)
    parts = [content[start : end - 1] for start, end in pairwise(edges)]
    return pl.Series(parts, dtype=pl.Binary).cast(pl.String)


@kernel
def _blank_wraps(text: np.ndarray, ends: np.ndarray) -> None:
    """Each text ends a line. Its first line, which may be a title, is never joined to the next."""
    at = 0
    for end in ends:
        is_first, is_open = True, False
        last_stop = last_width = last_depth = 0
        while at < end:
            line, depth = at, 0
            while text[at] == 62 or text[at] == 32:
                depth += text[at] == 62
                at += 1
            start, width, first_word = at, at - line, 0
            while text[at] != 10:
                if text[at] == 32 and not first_word:
                    first_word = width - (start - line)
                width += text[at] & 0xC0 != 0x80
                at += 1
            stop = at
            while stop > start and text[stop - 1] <= 32:
                stop -= 1
            is_stopped = stop == start or text[stop - 1] in (33, 46, 58, 63)  # ! . : ?
            if is_open and stop > start and depth == last_depth:
                was_full = last_width + 1 + (first_word or stop - start) > _NARROWEST
                is_prose = is_stopped or width >= _FEWEST_PROSE
                # A word with a colon opens a field, as "Subject:" does.
                is_field = first_word > 0 and text[start + first_word - 1] == 58
                if was_full and not is_field and (is_prose or 97 <= text[start] <= 122):
                    text[last_stop:start] = 32
            is_open = not (is_first or is_stopped) and width <= _WIDEST
            is_first, last_stop, last_width, last_depth = False, stop, width, depth
            at += 1
