"""Words as sequences of characters, so that character n-grams are found once per distinct word."""

from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy import sparse

from docsort.text.counting import Entries, count_entries, renumbering, row_ranges
from docsort.text.folding import fold
from docsort.text.ngrams import Symbols
from docsort.text.tokenizer import Tokens
from docsort.threads import thread_map


class Spelling(NamedTuple):
    """Folded words, and how often each document uses them."""

    words: list[str]
    counts: Entries

    @classmethod
    def of(cls, tokens: Tokens, wanted: np.ndarray, language: str | None) -> "Spelling":
        folded = fold(list(compress(tokens.forms, wanted.tolist())), language)
        if not folded:  # The usual case when one document is checked for new words.
            nothing = np.empty(0, np.float32), np.empty(0, np.int32)
            return cls([], Entries(*nothing, np.zeros(len(tokens.offsets), np.int32), 0))
        numbers: dict[str, int] = {}
        word_of = renumbering(wanted)
        word_of[:-1][wanted] = [numbers.setdefault(word, len(numbers)) for word in folded]
        return cls(list(numbers), count_entries(tokens.ids, tokens.offsets, word_of, len(numbers)))

    def per_document(self, by_word: sparse.csr_matrix) -> sparse.csr_matrix:
        """Turn words' gram counts into documents' gram counts."""
        counts = self.counts.matrix()
        ranges = row_ranges(counts.indptr)
        if len(ranges) == 1:
            return counts @ by_word
        parts = thread_map(lambda rows: counts[rows[0] : rows[1]] @ by_word, ranges)
        return sparse.vstack(parts, format="csr")


def _code_points(words: list[str]) -> np.ndarray:
    """The words end to end, each between spaces, which let a gram mark a word's start or end."""
    padded = f" {'  '.join(words)} " if words else ""
    return np.frombuffer(padded.encode("utf-32-le"), "<u4")


def alphabet_of(words: list[str]) -> np.ndarray:
    return np.flatnonzero(np.bincount(_code_points(words))).astype(np.uint32)


def spell_out(words: list[str], alphabet: np.ndarray) -> Symbols:
    codes = _code_points(words)
    places = alphabet[:-1].searchsorted(codes)
    offsets = np.zeros(len(words) + 1, np.int64)
    (np.fromiter(map(len, words), np.int64, len(words)) + 2).cumsum(out=offsets[1:])
    return Symbols(np.where(alphabet[places] == codes, places, -1).astype(np.int32), offsets)
