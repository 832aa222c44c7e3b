"""Texts as one stream of tokens, each with the part that it may play in a name."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import repeat

import numpy as np
import stopwordsiso
from scipy import sparse

from docsort.similarity.rows import distinct_rows
from docsort.text.characters import HAN, HIRAGANA, PUNCTUATION, SOUTHEAST_ASIAN, character_kinds
from docsort.text.folding import fold
from docsort.text.space import DROPPED, TermSpace
from docsort.text.tokenizer import utf8

BARRIER = 0  # No phrase holds it.
STOP_WORD = 1  # Only inside a phrase: "Bank of England".
JOINER = 2  # A mark with no space on either side: "e-mail", "ASP.NET".
NEGATION = 3  # May open a phrase, but not close it: "not working".
PARTICLE = 4  # May close a phrase, but not open it: "top up", "Windows 95".
WORD = 5

_JOINERS = "-‐.'’/&_・"
_SUFFIX = re.compile(rb"(\+\+|#)(?!\w)")  # As in "C++" and "F#".
_NEGATIONS = {
    "de": "nicht kein keine keinen",
    "en": "not no never non",
    "es": "no sin",
    "fr": "pas non sans",
    "id": "tidak tak belum bukan kurang gak nggak ga tdk",
    "it": "non senza",
    "nl": "niet geen",
    "pt": "não sem",
}
_PARTICLES = {"en": "up down out off back away"}
# What a token adds to the length of a phrase, in words, when it overlaps the pair before it.
_HAN_WIDTH, _SYLLABIC_WIDTH = 0.6, 0.35
_COMMON_WORD_WORTH = 0.5
_NUMBER_WORTH = 0.2
_ASIDE_VOICE = 0.05
_REPEAT_COST = 0.75  # At 1, all the copies of a line together would count as one.
_LONGEST_HEADER = 40  # Tokens.


@dataclass
class Stream:
    """Arrays with one entry a token. A line break stands before and after every document.

    symbols: equal for tokens with the same term, or else the same folded spelling.
    terms: the column in the term space; negative where there is none.
    starts, stops: the token's bytes in `text`.
    initials, kinds: the code point and kind (see text.characters) of its first character.
    overlaps: it shares a character with the token before.
    widths: its length in words.
    worth: from 0 to 1, how much a word of its kind tells a reader.
    voices: from 0 to 1, how far its line is the author's own prose.
    """

    text: bytes
    symbols: np.ndarray
    terms: np.ndarray
    roles: np.ndarray
    documents: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    initials: np.ndarray
    kinds: np.ndarray
    overlaps: np.ndarray
    widths: np.ndarray
    worth: np.ndarray
    voices: np.ndarray

    @cached_property
    def paired(self) -> np.ndarray:
        """Tokens of scripts without spaces, which come as overlapping pairs of characters."""
        return self.kinds >= HAN

    def spell(self, first: int, length: int) -> str:
        """A run of tokens as the document wrote it."""
        stop = self.stops.item(first + length - 1)
        if suffix := _SUFFIX.match(self.text, stop):
            stop = suffix.end()
        written = self.text[self.starts.item(first) : stop].decode("utf-8", "ignore")
        return written if length == 1 else " ".join(written.split())


def read_stream(texts: list[str], space: TermSpace) -> Stream:
    # One string, so that spans need no shifting and every token has two neighbours.
    lines = [f"{text.strip()}\n" for text in texts]
    joined = "\n" + "".join(lines)
    tokens = space.tokenize([joined], punctuation=True, spans=True)
    assert tokens.spans is not None
    ids, starts, stops = tokens.ids.astype(np.intp), tokens.spans[:, 0], tokens.spans[:, 1]
    ends: np.ndarray = np.cumsum([len(utf8(line)) for line in lines])

    folded = fold(tokens.forms, space.settings.language)
    initials = np.array([ord(form.lstrip(".")[:1] or ".") for form in tokens.forms])
    kinds = character_kinds()[initials]
    terms = space.term_ids(tokens.forms)
    roles, worth = _roles_of_forms(folded, terms, initials, kinds, space)
    numbers: dict[int | str, int] = {}
    keys = zip(terms.tolist(), folded, strict=True)
    symbol_of = [
        numbers.setdefault(word if term < 0 else term, len(numbers)) for term, word in keys
    ]

    gaps = np.concatenate([[1], starts[1:] - stops[:-1]])
    roles, paired, overlaps = roles[ids], (kinds >= HAN)[ids], gaps < 0
    widths = np.where(overlaps, np.where(kinds == HAN, _HAN_WIDTH, _SYLLABIC_WIDTH)[ids], 1.0)
    widths[roles == JOINER] = 0
    glued = gaps[1:] == 0
    roles[1:-1][(roles[1:-1] == JOINER) & ~(glued[:-1] & glued[1:])] = BARRIER
    symbols, initials = np.array(symbol_of)[ids], initials[ids]
    in_address = _in_address(initials, (gaps == 0) & ~paired)
    roles[in_address] = BARRIER
    return Stream(
        text=utf8(joined),
        symbols=symbols,
        terms=terms[ids],
        roles=roles,
        documents=ends.searchsorted(starts),
        starts=starts,
        stops=stops,
        initials=initials,
        kinds=kinds[ids],
        overlaps=overlaps,
        widths=widths,
        worth=worth[ids],
        voices=_voices(symbols, initials, in_address),
    )


@cache
def _special_words(language: str | None) -> tuple[dict[str, int], frozenset[str]]:
    """The roles of negations and particles; and a long list of words too common to say much."""
    roles = dict.fromkeys(_NEGATIONS.get(language or "", "").split(), NEGATION)
    roles |= dict.fromkeys(_PARTICLES.get(language or "", "").split(), PARTICLE)
    return roles, frozenset(stopwordsiso.stopwords(language or ""))


def _roles_of_forms(
    folded: list[str], terms: np.ndarray, initials: np.ndarray, kinds: np.ndarray, space: TermSpace
) -> tuple[np.ndarray, np.ndarray]:
    """Each distinct form's role and worth."""
    language = space.settings.language
    special, common = _special_words(language)
    special = special | dict.fromkeys(
        fold(list(space.settings.extra_stop_words), language), BARRIER
    )
    is_number = np.fromiter(map(str.isdigit, folded), bool)
    is_letter = np.fromiter(map(len, folded), int) < 2
    is_common = is_letter | np.fromiter(map(common.__contains__, folded), bool)
    is_kana = kinds == HIRAGANA  # Mostly endings and particles.

    roles = np.where(is_number | is_kana, PARTICLE, WORD)
    # The pairs that spell Thai stop words also start and end a great many other words.
    roles[(terms == DROPPED) & (kinds < SOUTHEAST_ASIAN)] = STOP_WORD
    roles[is_letter & (initials >= ord("a")) & (initials <= ord("z"))] = STOP_WORD
    listed = np.fromiter(map(special.get, folded, repeat(-1)), int)
    roles = np.where(listed >= 0, listed, roles).astype(np.uint8)
    roles[kinds == PUNCTUATION] = BARRIER
    roles[np.isin(initials, [ord(mark) for mark in _JOINERS])] = JOINER
    worth = np.where(is_number | is_kana, _NUMBER_WORTH, np.where(is_common, _COMMON_WORD_WORTH, 1))
    return roles, worth


def _in_address(initials: np.ndarray, glued: np.ndarray) -> np.ndarray:
    """Tokens of a space-free run that holds "@" or ":/": e-mail addresses, handles and links."""
    signs = initials == ord("@")
    signs[1:] |= (initials[:-1] == ord(":")) & (initials[1:] == ord("/"))
    breaks = initials == ord("\n")
    runs = np.cumsum(~glued | breaks | np.roll(breaks, 1))
    return np.bincount(runs, signs)[runs] > 0


def _voices(symbols: np.ndarray, initials: np.ndarray, in_address: np.ndarray) -> np.ndarray:
    """Discount repeated lines, quotations, the lines that introduce them, and address lines."""
    breaks = initials == ord("\n")
    starts, lines = np.flatnonzero(breaks), np.cumsum(breaks) - 1
    stops = np.append(starts[1:], len(lines))
    is_quoted = np.append(initials[1:], 0)[starts] == ord(">")
    introduces = (initials[stops - 1] == ord(":")) & np.roll(is_quoted, -1)
    has_address = np.bincount(lines, in_address & (initials == ord("@"))) > 0
    is_aside = is_quoted | ((introduces | has_address) & (stops - starts <= _LONGEST_HEADER))

    words = np.ones(len(lines), np.float32), symbols, np.append(starts, len(lines))
    _, same_line, copies = distinct_rows(sparse.csr_matrix(words))
    return (np.where(is_aside, _ASIDE_VOICE, 1) / copies[same_line] ** _REPEAT_COST)[lines]
