"""Compounds and their parts: Handyrechnung also counts as Rechnung, and 科学家 as 科学.

The parts are looked for among the corpus's own terms (as Koehn and Knight did, 2003), so no
dictionary is loaded, and a saved model holds all that is needed.
"""

import re
from collections.abc import Iterable

import Stemmer

from docsort.text.settings import TextSettings

_SHORTEST_PART = 4  # Shorter words turn up inside too many others by chance.
_LONGEST_COMPOUND = 70
_LONGEST_AFFIXES = 12  # It keeps the patterns below from trying every reading of a long word.
_TWO_SYLLABLES = re.compile("[㐀-鿿가-힣]{2}")
_WITHOUT_UMLAUTS = str.maketrans("äöü", "aou")
# Affixes that are as long as a word. Un- and its like may stand before a prefix.
_PREFIX = re.compile(
    "(?:un|an|ab|auf|aus|ein|vor|mit|zu|über|unter|durch|nach|wieder|wider|gegen|zurück|hinter|"
    "zusammen|voll|fort|inter|trans|her|hin|be|ge|ver|er|ent|zer)+"
)
_SUFFIX = re.compile(
    "[a-z]?(?:e[nr]|ung|lich|isch|keit|heit|schaft|ier|is|at|ion|end|inn|bar|ig|ität|ist|ism|los|"
    "sam|haft|chen|lein|e?st|e?t|nis|al|ell|iv|or|e[ms]?)+s?"
)


class GermanCompounds:
    """Finds which of `terms`, which are stems, a word is made of."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = {term for term in terms if len(term) >= _SHORTEST_PART and term.isalpha()}
        self._openings = {term[:_SHORTEST_PART] for term in self._terms}

    def parts(self, words: list[str]) -> list[list[str]]:
        """The terms inside each folded word."""
        stemmer = Stemmer.Stemmer("german", 0)
        return [self._parts(word, stemmer) for word in words]

    def _parts(self, word: str, stemmer: Stemmer.Stemmer) -> list[str]:
        if not 2 * _SHORTEST_PART <= len(word) <= _LONGEST_COMPOUND:
            return []
        plain = word.translate(_WITHOUT_UMLAUTS)
        cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
        for cut in cuts:  # The longest last part first.
            if plain[cut : cut + _SHORTEST_PART] in self._openings:
                last = self._term(word[cut:], stemmer)
                if last and _is_seam(word, cut):
                    first = self._first_term(word[:cut], stemmer)
                    inner = self._parts(word[:cut], stemmer) + self._parts(word[cut:], stemmer)
                    return [*filter(None, [first, last]), *inner]
        if plain[:_SHORTEST_PART] in self._openings:
            for cut in reversed(cuts):
                if (first := self._first_term(word[:cut], stemmer)) and _is_seam(word, cut):
                    return [first, *self._parts(word[:cut], stemmer)]
        return []

    def _term(self, part: str, stemmer: Stemmer.Stemmer) -> str:
        stem = stemmer.stemWord(part)
        return stem if stem in self._terms else ""

    def _first_term(self, part: str, stemmer: Stemmer.Stemmer) -> str:
        """A first part may be a bare stem, or end in a linking s: Liefer-zeit, Arbeit-s-zeit."""
        if (plain := part.translate(_WITHOUT_UMLAUTS)) in self._terms:
            return plain
        return self._term(part.removesuffix("s"), stemmer) or self._term(part, stemmer)


def _is_seam(word: str, cut: int) -> bool:
    is_prefix = cut <= _LONGEST_AFFIXES and _PREFIX.fullmatch(word, 0, cut)
    return not (is_prefix or (len(word) - cut <= _LONGEST_AFFIXES and _SUFFIX.fullmatch(word, cut)))


class SyllableCompounds:
    """Chinese, Japanese and Korean build their long words from words of two syllables."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = set(filter(_TWO_SYLLABLES.fullmatch, terms))

    def parts(self, words: list[str]) -> list[list[str]]:
        """The terms inside each folded word."""
        return [self._parts(word) if len(word) > 2 and not word.isascii() else [] for word in words]

    def _parts(self, word: str) -> list[str]:
        return [part for at in range(len(word) - 1) if (part := word[at : at + 2]) in self._terms]


Compounds = GermanCompounds | SyllableCompounds


def compounds_of(terms: Iterable[str], settings: TextSettings) -> Compounds | None:
    """A finder of `terms` in compounds, if the settings are for single stems that have them."""
    if not settings.stem or settings.version == 1 or settings.ngram_range != (1, 1):
        return None
    if settings.language == "de":
        return GermanCompounds(terms)
    return SyllableCompounds(terms) if {"ja", "ko", "zh"} & set(settings.languages) else None
