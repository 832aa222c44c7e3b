"""Text with one document a line, and fastText's form of it, in which lines carry labels."""

import re
from collections.abc import Iterator
from typing import TextIO

import polars as pl

from docsort.files import blocks
from docsort.files.blocks import Block
from docsort.files.columns import Columns

_PREFIX = "__label__"
_TWO_LABELS = re.compile(rf"{_PREFIX}[^_\r\n]*+(?:_(?!_label__)[^_\r\n]*+)*+{_PREFIX}")


def read_lines(text: TextIO) -> Iterator[pl.DataFrame]:
    """A row a line. Blank lines keep their place, but for those that end the file."""
    blank: list[str] = []
    while block := text.readlines(blocks.BLOCK_BYTES):
        end = next((n for n in range(len(block), 0, -1) if block[n - 1].strip()), 0)
        if end:
            yield pl.Series("text", blank + block[:end]).str.strip_chars_end("\r\n").to_frame()
            blank = []
        blank += block[end:]


def is_fasttext(start: str) -> bool:
    """Whether most of the first lines start or end with a label."""
    lines = [line.split() for line in start.splitlines()[:20] if line.strip()]
    n_labelled = sum(
        words[0].startswith(_PREFIX) or words[-1].startswith(_PREFIX) for words in lines
    )
    return 2 * n_labelled > len(lines)


def read_fasttext(text: TextIO) -> Iterator[Block]:
    """Columns `label` and `text`. If any line has several labels, `label` holds lists."""
    chunks = iter(lambda: text.read(blocks.BLOCK_BYTES) + text.readline(), "")
    several = any(map(_TWO_LABELS.search, chunks))
    text.seek(0)
    for table in read_lines(text):
        lines = table["text"]
        if (
            not several and lines.str.contains(rf"^{_PREFIX}\S+ ").all()
        ):  # the usual case, and a quick one
            parts = lines.str.splitn(" ", 2).struct.unnest()
            labels, words = parts[:, 0].str.strip_prefix(_PREFIX), parts[:, 1]
        else:
            found = lines.str.extract_all(_PREFIX + r"\S+")
            found = found.list.eval(pl.element().str.strip_prefix(_PREFIX))
            labels = found if several else found.list.first()
            words = lines.str.replace_all(rf"\s*{_PREFIX}\S+", "")
        # fastText's own data sets put a comma between the label and the text.
        words = words.str.strip_chars().str.strip_prefix(", ")
        yield Block(
            pl.DataFrame({"label": labels, "text": words}), Columns(("text",), label="label")
        )
