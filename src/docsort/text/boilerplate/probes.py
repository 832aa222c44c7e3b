"""Interviewers' probe marks, and the empty replies to them: "taxes// anything else// no"."""

import numpy as np
import polars as pl

from docsort.text.non_answers import is_non_answer
from docsort.text.series import where, where_short

# Doubled slashes, or the usual abbreviations: any other, what else, tell me more, probe.
_PROBE = r"/{2,}|\\{2,}|\((?:AO|ao|AE|WE|TM|P)\)"


def strip_probes(texts: pl.Series) -> pl.Series:
    def strip_lines(some: pl.Series) -> pl.Series:
        # Over several lines, slashes are more likely to be comments in code.
        is_transcript = some.str.contains(_PROBE) & ~some.str.contains("\n", literal=True)
        return where(some, is_transcript, _keep_answers)

    return where_short(texts, strip_lines)


def _keep_answers(texts: pl.Series) -> pl.Series:
    turns = texts.str.replace_all(rf"[ .,;]*(?:{_PROBE})[ .,;]*", "\n").str.split("\n").to_list()
    flat = [turn for parts in turns for turn in parts]
    says_nothing = set(np.array(flat, object)[is_non_answer(flat)])
    kept = [[turn for turn in parts if turn not in says_nothing] for parts in turns]
    joined = [
        "; ".join(filter(None, some or parts)) for some, parts in zip(kept, turns, strict=True)
    ]
    return pl.Series(joined, dtype=pl.String)
