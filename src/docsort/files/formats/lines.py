"""Text with one document a line, and fastText's form of it, in which lines carry labels."""

import re
from collections.abc import Iterator
from typing import TextIO

import polars as pl

from docsort.files import blocks
from docsort.files.blocks import Block
from docsort.files.columns import Columns

_LABEL = r"(?:^|\s+)__label__(\S+)"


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
    lines = [line.strip() for line in start.splitlines()[:20] if line.strip()]
    n_labelled = sum(bool(re.search(r"^__label__\S|\s__label__\S+$", line)) for line in lines)
    return 2 * n_labelled > len(lines)


def read_fasttext(text: TextIO) -> Iterator[Block]:
    """Columns `label` and `text`. If any line has several labels, `label` holds lists."""
    line = pl.col("text")
    found = line.str.extract_all(r"\b__label__\S+")
    several = any(
        table.select((line.str.count_matches("__label__", literal=True) > 1).any()).item()
        for table in read_lines(text)
    )
    text.seek(0)
    labels = (
        found.list.eval(pl.element().str.strip_prefix("__label__"))
        if several
        else line.str.extract(_LABEL)
    )
    # fastText's own data sets put a comma between the label and the text.
    words = line.str.replace_all(_LABEL, "").str.strip_chars().str.strip_prefix(", ")
    for table in read_lines(text):
        yield Block(table.select(label=labels, text=words), Columns(("text",), label="label"))
