"""Find and cut passages. A passage runs from some word to the end of its sentence or line.

Its hash ignores ASCII case, punctuation and words with digits. Stored models hold these hashes,
so any change to them is a change of the model format.
"""

import string
from typing import NamedTuple

import numpy as np
import polars as pl

from docsort.kernels import kernel
from docsort.text.series import as_series, line_ends, unless_emptied, where

# What stands before a word or after a sentence, weakest first.
SPACE, PAUSE, SENTENCE, LINE, TEXT = range(5)
# A passage that starts in mid-sentence, with no capital or comma to show it, must be this long.
_FEWEST_RUN_ON_WORDS = 8
_LONGEST_SENTENCE = 200  # Words. A longer one is cut into pieces.
_MARKS = (string.punctuation + string.whitespace).encode()
_MARKS_AND_DIGITS = _MARKS + string.digits.encode()
_FILTER_SIZE = 1 << 16
_FNV_PRIME = 0x100000001B3
_MIXER = 0x2545F4914F6CDD1D


class Passages(NamedTuple):
    """Arrays with one entry a passage. Those of a sentence come together, longest first.

    hash, word: of the passage, and of its first word.
    text: the row of its text.
    start, stop: its bytes in the joined texts.
    length: in words. A Han or kana character counts as a word.
    before, after: what bounds it, from SPACE to TEXT.
    may_start: boilerplate could begin here.
    is_capital: its first letter is.
    """

    hash: np.ndarray
    word: np.ndarray
    text: np.ndarray
    start: np.ndarray
    stop: np.ndarray
    length: np.ndarray
    before: np.ndarray
    after: np.ndarray
    may_start: np.ndarray
    is_capital: np.ndarray


def find_passages(texts: pl.Series, hashes: np.ndarray | None = None) -> tuple[bytes, Passages]:
    """The joined texts, with all of their passages or those that have one of `hashes`."""
    joined = b"\n".join([*texts.cast(pl.Binary).to_list(), b"\n\n"])
    ends = line_ends(texts)
    wanted = np.full(_FILTER_SIZE, hashes is None)
    if hashes is not None:
        wanted[hashes % _FILTER_SIZE] = True
    room = len(joined) // (4 if hashes is None else 64) + 2
    while True:
        rows = np.empty((len(Passages._fields), room), np.int64).T  # Each field in one piece.
        count = _scan(np.frombuffer(joined, np.uint8), ends, _LETTERS, wanted, rows)
        if count <= room:
            break
        room = count
    fields = rows[:count].T
    return joined, Passages(*(fields if hashes is None else fields[:, np.isin(fields[0], hashes)]))


def strip_passages(texts: pl.Series, hashes: np.ndarray) -> pl.Series:
    if not len(hashes):
        return texts
    joined, found = find_passages(texts, hashes)
    is_cut = found.may_start > 0
    rows, starts, stops = (part[is_cut].tolist() for part in (found.text, found.start, found.stop))
    edges = [0, *line_ends(texts).tolist()]
    kept: dict[int, list[bytes]] = {}
    resume: dict[int, int] = {}
    for row, start, stop in zip(rows, starts, stops, strict=True):
        kept.setdefault(row, []).append(joined[resume.get(row, edges[row]) : start])
        resume[row] = stop
    stripped = as_series(
        [_rejoin([*parts, joined[resume[row] : edges[row + 1]]]) for row, parts in kept.items()]
    )
    is_changed = np.zeros(len(texts), bool)
    is_changed[rows] = True
    return where(texts, pl.Series(is_changed), lambda some: unless_emptied(some, stripped))


def _rejoin(parts: list[bytes]) -> str:
    """What lay around the cuts, less their quotation marks and phone numbers."""
    kept = [parts[0]] if parts[0].strip(_MARKS) else []
    for part in parts[1:]:
        if part.strip(_MARKS_AND_DIGITS):
            kept.append(part)
        elif b"\n" in part:
            kept.append(b"\n")
    # A dash or a bar that led into a closing passage goes with it.
    return b"".join(kept).decode().rstrip(" \t\r\n-–—|>*_=~")


def _letters() -> np.ndarray:
    """For each byte: an ASCII letter in lower case, 1 for a digit, and otherwise 0."""
    table = np.zeros(256, np.uint8)
    table[ord("a") : ord("z") + 1] = table[ord("A") : ord("Z") + 1] = range(ord("a"), ord("z") + 1)
    table[ord("0") : ord("9") + 1] = 1
    return table


_LETTERS = _letters()


@kernel
def _scan(
    text: np.ndarray, ends: np.ndarray, letters: np.ndarray, wanted: np.ndarray, rows: np.ndarray
) -> int:
    """Fill `rows` as far as they reach, and count the wanted passages. Each text ends a line."""
    words = np.empty(_LONGEST_SENTENCE, np.int64)
    hashes, starts, befores = np.empty_like(words), np.empty_like(words), np.empty_like(words)
    count = at = 0
    for row in range(len(ends)):
        end, before, n_words, size = ends[row], TEXT, 0, 0
        while at < end:
            start, word, has_digit = at, 0, False
            while True:
                letter = letters[text[np.uint64(at)]]
                if letter == 0:
                    byte = text[np.uint64(at)]
                    # Beyond ASCII all is a letter but marks, symbols, Han and kana.
                    if byte < 0x80 or byte == 0xC2 or 0xE2 <= byte <= 0xE9 or byte >= 0xEF:
                        break
                    if byte == 0xE0 and text[at + 1] == 0xA5 and text[at + 2] == 0xA4:
                        break
                    letter = byte
                has_digit |= letter == 1
                word = (word ^ letter) * _FNV_PRIME
                at += 1
            bound = SPACE
            if at > start:
                size = 3 if has_digit else at - start
            elif byte >= 0x80:
                width = 2 if byte < 0xE0 else 3 if byte < 0xF0 else 4
                code = 0
                for _ in range(width):
                    code = code << 8 | text[at]
                    at += 1
                if code in (
                    0xE38082,
                    0xEFBC81,
                    0xEFBC9F,
                    0xEFBC9A,
                    0xE0A5A4,
                ):  # 。！？： and danda.
                    bound = SENTENCE
                elif width != 3 or byte == 0xE2 or code in (0xE38081, 0xEFBC8C):  # Symbols, 、，
                    bound = SPACE if code == 0xE28099 else PAUSE  # The apostrophe is no pause.
                else:
                    word, size = code * _FNV_PRIME, 3
            else:
                at += 1
                following = text[at]
                if byte == 10:
                    bound = TEXT if at == end else LINE
                elif byte == 46:  # A full stop, unless it shortens a word such as "Mr" or "U.S".
                    is_short = size < 2 or (size < 3 and text[start - size] < 97)
                    bound = SENTENCE if following <= 32 and not is_short else PAUSE
                elif byte in (33, 58, 63, 93, 124):  # ! : ? ] |
                    bound = SENTENCE if following <= 32 else PAUSE
                elif byte in (44, 59, 62, 40) or (byte == 45 and following <= 32):  # , ; > ( -
                    bound = PAUSE
            if word and not has_digit:
                words[n_words], starts[n_words], befores[n_words] = word, start, before
                n_words += 1
                before = SPACE
                if n_words == _LONGEST_SENTENCE:
                    bound = SENTENCE
            if at < end and text[np.uint64(at)] == 32 and bound == SPACE:
                at += 1
                continue
            if bound >= SENTENCE and n_words:
                after = at
                while after < end and (text[after] == 32 or text[after] == 13):
                    after += 1
                stop = at - 1 if bound >= LINE else after
                if bound == SENTENCE and text[after] == 10:
                    bound = TEXT if after + 1 == end else LINE
                passage = 0
                for index in range(n_words - 1, -1, -1):
                    passage = (passage ^ words[index]) * _MIXER
                    passage ^= passage >> 32 & 0xFFFFFFFF
                    hashes[index] = passage
                for index in range(n_words):
                    if not wanted[hashes[index] & (_FILTER_SIZE - 1)]:
                        continue
                    if count < len(rows):
                        first, length = starts[index], n_words - index
                        lead, second = text[first], text[first + 1]
                        is_han = 0xE3 <= lead <= 0xE9
                        is_capital = (
                            lead < 97
                            or (lead == 0xC3 and second < 0x9F)  # Accented.
                            or (lead == 0xD0 and second < 0xB0)  # Cyrillic.
                        )
                        is_marked = (
                            befores[index] == PAUSE
                            or (is_capital and second >= 65)  # But not "I".
                            or (is_han and text[first - 1] == 32)
                        )
                        out = rows[count]
                        out[0], out[1], out[2] = hashes[index], words[index], row
                        out[3], out[4], out[5] = first, stop, length
                        out[6], out[7], out[9] = befores[index], bound, is_capital
                        out[8] = (
                            index == 0
                            or (length >= _FEWEST_RUN_ON_WORDS and not is_han)
                            or (length > 1 and is_marked)
                        )
                    count += 1
                n_words = 0
            before = max(before, bound)
    return count
