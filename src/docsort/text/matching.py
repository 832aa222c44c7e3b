"""Which texts hold the words that someone typed into a page's search box.

A report has no server to ask, so report/scripts/common/matching.js follows the same rule, and a
test holds the two together.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from docsort.text.settings import TextSettings
from docsort.text.terms import terms_of
from docsort.text.tokenizer import tokenize

# Patterns are in the syntax of Polars. Korean has spaces, but joins its particles to the word.
_UNSPACED = (
    r"[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}"
    r"\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]"
)
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]"
# Accents, Hebrew and Arabic vowel marks, and invisible characters. Indic vowel signs are spelling.
_OPTIONAL = (
    r"[\u0300-\u036f[[\u0591-\u05c7]&&\p{M}]\u064b-\u065f\u0670\u0640"
    r"\u00ad\u200c-\u200f\u2060\ufe00-\ufe0f]"
)
_VARIANTS = dict(zip("ıςøłđ’‘ʼ`ىیکة", "iσold''''ييكه", strict=True))
_VARIANTS |= {"ß": "ss", "æ": "ae", "œ": "oe"}
_HEBREW_PREFIXES = "[ובלמהשכ]{0,2}"
# A phrase in quotes, or a word without the punctuation round it.
_TYPED = re.compile(r'["“„«]([^"“”»]+)["“”»]|(\S+)')
_AROUND = "\"'“”„«»()[]{}<>,.;:!?¿¡…-–—、。،؟"


def fold(texts: Sequence[str]) -> pl.Series:
    """Texts without the differences that a search ignores: case, accents, width, apostrophes."""
    valid = pl.Series([text.encode(errors="replace").decode() for text in texts], dtype=pl.String)
    plain = valid.str.replace_all("´", "'").str.normalize("NFKD").str.to_lowercase()
    plain = plain.str.replace_all("и\u0306", "й").str.replace_all(_OPTIONAL, "")
    return plain.str.replace_many(_VARIANTS).str.replace_all("n't", "nt").str.normalize("NFC")


class Vocabulary:
    """The folded words of some texts: which share a stem, and which are stop words."""

    def __init__(self, texts: Sequence[str], language: str | None) -> None:
        settings = TextSettings(language)
        self._stemming = replace(settings, stop_words=False)
        forms = tokenize(texts).forms
        words = fold(forms).to_list()
        self._by_stem: defaultdict[str, set[str]] = defaultdict(set)
        self._stems: defaultdict[str, set[str]] = defaultdict(set)
        for word, stem in zip(words, self._stems_of(forms), strict=True):
            if word and stem:
                self._by_stem[stem].add(word)
                self._stems[word].add(stem)
        terms = terms_of(forms, settings)
        self.stop_words = {word for word, term in zip(words, terms, strict=True) if not term}

    def _stems_of(self, forms: list[str]) -> list[str]:
        # English negations share the term "not", but whoever types "can't" does not mean "isn't".
        pairs = zip(forms, terms_of(forms, self._stemming), strict=True)
        return fold([form if stem == "not" else stem for form, stem in pairs]).to_list()

    def forms_of(self, word: str) -> list[str]:
        stems = self._stems.get(word) or {word}
        if word.isalpha() and word not in self._stems and word not in self._by_stem:
            stems = set(self._stems_of([word]))
        return sorted({word}.union(*(self._by_stem.get(stem, ()) for stem in stems)))

    def to_dict(self) -> dict[str, list]:
        """For a page, which has no stemmer. A family is a stem, then its words."""
        families = sorted(
            [stem, *sorted(words)] for stem, words in self._by_stem.items() if words != {stem}
        )
        return {"families": families, "stop_words": sorted(self.stop_words)}


@dataclass(frozen=True)
class Matches:
    """rows: the texts that match, in order. counts: each text's uses of each word typed.

    forms: the folded forms that were looked for. partial: the words found only in part.
    has_all: false if no text has every word, so that `rows` are those with any.
    """

    rows: np.ndarray
    counts: np.ndarray
    forms: list[str]
    partial: list[str]
    has_all: bool


class Matcher:
    """Texts, folded once for many searches."""

    def __init__(self, texts: Sequence[str], language: str | None) -> None:
        self._texts = fold(texts)
        self._vocabulary = Vocabulary(texts, language)
        self.lengths = self._texts.str.len_bytes().to_numpy()

    def match(self, query: str) -> Matches:
        """The texts with every word of the query in some form, or failing that with any."""
        forms, counts, partial = {}, {}, []
        for phrase, typed in _TYPED.findall(fold([query])[0]):
            if not (word := phrase.strip() or typed.strip(_AROUND) or typed):
                continue
            forms[word] = [word] if phrase else self._vocabulary.forms_of(word)
            counts[word] = self._count(forms[word])
            if not phrase and not counts[word].any():
                forms[word] = _parts_of(word)
                counts[word] = self._count(forms[word])
                partial += [word] if counts[word].any() else []
        if not counts:
            return Matches(np.zeros(0, int), np.zeros((len(self._texts), 0)), [], [], True)
        table = np.column_stack(list(counts.values()))
        holds = table.all(axis=1)
        if not (has_all := bool(holds.any())):
            words = [word for word in counts if word not in self._vocabulary.stop_words] or counts
            forms = {word: forms[word] for word in words}
            table = np.column_stack([counts[word] for word in words])
            holds = table.any(axis=1)
        sought = sorted(set().union(*forms.values()))
        return Matches(np.flatnonzero(holds), table, sought, partial, has_all)

    def _count(self, forms: list[str]) -> np.ndarray:
        return self._texts.str.count_matches("|".join(map(_pattern, forms))).to_numpy()


def _parts_of(word: str) -> list[str]:
    """What stands in for a word that no text has: its pairs if unspaced, else longer words."""
    if len(word) > 2 and _is(f"^{_UNSPACED}+$", word):
        return [first + second for first, second in pairwise(word)]
    return [f"{word}*"]


def _pattern(form: str) -> str:
    """A form as a whole word, but for an end that has a star. Hyphens and spaces are optional."""
    word = form.strip("*") or form
    body = r"[\s\p{P}]*".join(map(pl.escape_regex, re.findall(r"[^\s-]+", word) or [word]))
    if "א" <= word[0] <= "ת":
        body = _HEBREW_PREFIXES + body
    # Polars has no look-around, so two uses one space apart count once. Only ranks feel it.
    before = f"(?:^|[^{_LETTER}])" if _is(f"^{_LETTER}", form) else ""
    symbols = "+#" if len(form) == 1 else ""  # C is not C++ or C#.
    after = f"(?:$|[^{_LETTER}{symbols}])" if _is(f"{_LETTER}$", form) else ""
    return before + body + after


def _is(pattern: str, text: str) -> bool:
    return pl.Series([text]).str.contains(pattern)[0]
