"""Lines that a program wrote: their ids, numbers and slots go, so that a template is one text."""

import re
from collections import Counter, defaultdict

import numpy as np
import polars as pl

from docsort.text.boilerplate.markup import TIMESTAMP, strip_timestamps
from docsort.text.hashes import text_hashes
from docsort.text.series import EDGE, as_series, unless_emptied, where

# People too write "error 404" and "error 500", but seldom five such texts that are otherwise equal.
_FEWEST_VARIANTS = 5
_FEWEST_WORDS = 3  # In "5 stars" and "10 minutes" the number is the answer.
_LONGEST_LINE = 400  # Bytes.
_MOST_WORDS = 50  # In a line that has slots.
_WORD = re.compile(r"(\w[\w.-]*)")

_MONTH = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_LEVEL = "TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL"
_SECONDS = "[0-9]:[0-9]{2}:[0-9]{2}"
_STAMP = rf"^(?:\S+ +){{0,4}}\S*{TIMESTAMP}"
_LOG_SIGN = rf"{EDGE}(?:{_LEVEL}){EDGE}|{_SECONDS}"
_LEVEL_FIRST = rf"^\[?(?:{_LEVEL}){EDGE}[^\n]*[0-9]"
_ID_FIRST = r"^\[?(?:[0-9]{10,13}[\]. ]|[0-9a-f]{8}-[0-9a-f]{4}-)"  # Unix time or a UUID.
_VALUE = (
    rf"{EDGE}(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +)?(?:[0-9]+[ /-])?(?:{_MONTH})[ /-]+[0-9][0-9:]*"
    r"|#?[A-Za-z_.+-]*[0-9][A-Za-z0-9_.:+%-]*(?: [AP]M)?"
    rf"|{EDGE}[a-f]{{7,}}{EDGE}"
)


def learn_templates(texts: pl.Series) -> np.ndarray:
    """Hashes of lines that recur with other numbers, and of the slots in log lines."""
    is_log = _is_log(texts)
    variants = _without_values(texts.filter(_may_be_templated(texts) & ~is_log).unique())
    lines = [
        line
        for line, count in Counter(variants.to_list()).items()
        if count >= _FEWEST_VARIANTS and _has_enough_words(line)
    ]
    logs = _without_values(texts.filter(is_log)).unique().to_list()
    return np.unique(text_hashes(lines + _find_slots(logs)))


def strip_templates(texts: pl.Series, known: np.ndarray) -> pl.Series:
    """Strip log lines and lines of a known template. Other texts lose only their timestamps."""
    is_log, hashes = _is_log(texts), set(known.tolist())

    def strip_known(some: pl.Series) -> pl.Series:
        bare = _without_values(some)
        lines = bare.unique()
        is_known = np.isin(text_hashes(lines.to_list()), known)
        return bare.zip_with(bare.is_in(lines.filter(is_known).implode()), some)

    def strip_logs(some: pl.Series) -> pl.Series:
        lines = _without_values(some).to_list()
        stripped = {line: _without_slots(line, hashes) for line in set(lines)}
        return as_series([stripped[line] for line in lines])

    stripped = where(texts, _may_be_templated(texts) & ~is_log, strip_known) if hashes else texts
    return unless_emptied(texts, strip_timestamps(where(stripped, is_log, strip_logs)))


def _is_log(texts: pl.Series) -> pl.Series:
    """True for texts that open with a time to the second, an id, or a level such as WARN."""
    starts = texts.str.head(100)
    is_stamped = starts.str.contains(_STAMP) & starts.str.contains(_LOG_SIGN)
    return is_stamped | starts.str.contains(f"{_LEVEL_FIRST}|{_ID_FIRST}")


def _may_be_templated(texts: pl.Series) -> pl.Series:
    return (texts.str.len_bytes() <= _LONGEST_LINE) & texts.str.contains("[0-9]")


def _without_values(texts: pl.Series) -> pl.Series:
    bare = " " + texts.str.replace_all(_VALUE, "").str.replace_all(r"\[[ ,]*\]|\([ ,]*\)", "") + " "
    return bare.str.replace_all(r" (?:[[:punct:]]* )+", " ").str.strip_chars()


def _has_enough_words(line: str) -> bool:
    return len(line.split()) >= _FEWEST_WORDS or (not line.isascii() and len(line) > 8)


def _places(words: list[str]) -> list[str]:
    """Each word's place: the line's length, its position, and its two neighbours."""
    if not _FEWEST_WORDS < len(words) <= _MOST_WORDS:
        return []
    around = ["", *words, ""]
    return [f"{len(words)} {at} {around[at]} {around[at + 2]}" for at in range(len(words))]


def _find_slots(lines: list[str]) -> list[str]:
    """Places that many different words fill, in lines that otherwise mostly agree."""
    by_place = defaultdict(list)
    for words in map(_WORD.findall, lines):
        for at, place in enumerate(_places(words)):
            by_place[at, place].append(words)
    slots = []
    for (at, place), rows in by_place.items():
        if len(rows) >= _FEWEST_VARIANTS and len({row[at] for row in rows}) >= _FEWEST_VARIANTS:
            n_fixed = sum(len(set(column)) == 1 for column in zip(*rows, strict=True))
            if 2 * n_fixed >= len(rows[0]):
                slots.append(place)
    return slots


def _without_slots(line: str, known: set[bytes]) -> str:
    pieces = _WORD.split(line)  # The words are the odd pieces.
    places = text_hashes(_places(pieces[1::2])).tolist() if known else []
    slots = [at for at, place in enumerate(places) if place in known]
    for at in slots:
        pieces[2 * at + 1] = ""
    return " ".join("".join(pieces).split()) if slots else line
