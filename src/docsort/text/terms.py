"""From word forms to terms: folding, stop words and stems, done once per distinct form."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

from docsort.text.characters import INVISIBLE, KATAKANA, LETTER, kind_of
from docsort.text.language import STEMMERS
from docsort.text.settings import TextSettings
from docsort.text.stop_words import stop_list
from docsort.text.tokenizer import tokenize

# Arabic and Hebrew vowel signs are optional in writing.
_UNSPELLED = re.compile(f"[{INVISIBLE}\u064b-\u0652\u0591-\u05bd]")
# A pair that holds one of these particles nearly always straddles two words.
_CHINESE_PARTICLES = frozenset("的了是吗呢吧嗎")
_LONGEST_STEMMED = 100  # Some stemmers take quadratic time, and nothing longer is a word.


def fold(forms: list[str], language: str | None = None) -> list[str]:
    """Forms in one spelling: NFKC, case-folded, without invisible characters."""
    if not forms:
        return []
    joined = "\0".join(forms)
    if not joined.isascii():
        # Form by form, since those that are normal already pass a quick check.
        normalized = [unicodedata.normalize("NFKC", form) for form in forms]
        joined = _UNSPELLED.sub("", "\0".join(normalized)).replace("İ", "i")
    if language == "tr":
        joined = joined.replace("I", "ı")
    return joined.casefold().split("\0")


@lru_cache(maxsize=64)
def _dropped(language: str | None, use_list: bool, extra: tuple[str, ...]) -> frozenset[str]:
    listed = stop_list(language) if use_list and language else []
    # A listed word in a script without spaces is met as its pairs.
    unspaced = [word for word in listed if word and kind_of(word[0]) not in (LETTER, KATAKANA)]
    return frozenset(fold([*listed, *tokenize([*unspaced, *extra]).forms], language))


def stop_set(settings: TextSettings) -> frozenset[str]:
    """The folded words that `settings` drops."""
    dropped = _dropped(settings.language, settings.stop_words, settings.extra_stop_words)
    return dropped.difference(settings.kept_words) if settings.kept_words else dropped


def terms_of(forms: list[str], settings: TextSettings) -> list[str]:
    """Each form's term, or "" for a stop word. A user's stop word takes its other forms along."""
    words = fold(forms, settings.language)
    if dropped := stop_set(settings):
        words = ["" if word in dropped else word for word in words]
    if settings.stop_words and settings.language == "zh":
        words = [word if _CHINESE_PARTICLES.isdisjoint(word) else "" for word in words]
    algorithm = STEMMERS.get(settings.language or "") if settings.stem else None
    if algorithm is None:
        return words
    # A stemmer serves one thread, and its cache only slows down words that are all distinct.
    stem = Stemmer.Stemmer(algorithm, 0).stemWord
    extra = set(map(stem, _dropped(settings.language, False, settings.extra_stop_words)))
    stems = [(stem(word) or word) if len(word) < _LONGEST_STEMMED else word for word in words]
    return ["" if term in extra else term for term in stems] if extra else stems
