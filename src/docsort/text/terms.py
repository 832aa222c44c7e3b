"""From word forms to terms: folding, stop words and stems, done once per distinct form."""

import re
import unicodedata
from functools import lru_cache, partial
from itertools import filterfalse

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
    if language == "tr":
        return _fold_together(forms, dotless=True)
    others = iter(_fold_together(list(filterfalse(str.isascii, forms)), dotless=False))
    return [form.lower() if form.isascii() else next(others) for form in forms]


def _fold_together(forms: list[str], dotless: bool) -> list[str]:
    # Normalised form by form, since those that are normal already pass a quick check.
    joined = "\0".join(map(partial(unicodedata.normalize, "NFKC"), forms))
    joined = _UNSPELLED.sub("", joined).replace("İ", "i")
    return (joined.replace("I", "ı") if dotless else joined).casefold().split("\0")[: len(forms)]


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
    stem = Stemmer.Stemmer(algorithm, 0).stemWords
    extra = set(stem(_dropped(settings.language, False, settings.extra_stop_words)))
    stems = stem([word if len(word) < _LONGEST_STEMMED else "" for word in words])
    stems = [term or word for term, word in zip(stems, words, strict=True)]
    return ["" if term in extra else term for term in stems] if extra else stems
