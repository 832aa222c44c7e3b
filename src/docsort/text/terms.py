"""From word forms to terms: folding, stop words and stems, done once per distinct form."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import numpy as np

from docsort.text.acronyms import acronyms_among, lower_shouted
from docsort.text.folding import fold, fold_joined
from docsort.text.lexicon import zero_ended
from docsort.text.settings import TextSettings
from docsort.text.stemming import stems_of
from docsort.text.stop_words import stop_list
from docsort.text.tokenizer import Tokens, tokenize, utf8

# Version 1 read Chinese as pairs, and a pair with one of these nearly always straddles two words.
_CHINESE_PARTICLES = frozenset("的了是吗呢吧嗎")


@lru_cache(maxsize=64)
def _listed(settings: TextSettings) -> frozenset[str]:
    """The stop words that come from the languages."""
    if not settings.stop_words:
        return frozenset()
    words = stop_list(settings.language) if settings.stop_list is None else settings.stop_list
    return frozenset(words).difference(settings.kept_words)


@lru_cache(maxsize=64)
def _added(settings: TextSettings) -> frozenset[str]:
    """The user's stop words."""
    forms = tokenize(settings.extra_stop_words, version=settings.version).forms
    return frozenset(fold(forms, settings.language))


def _acronyms(settings: TextSettings) -> frozenset[str]:
    return acronyms_among(_listed(settings) if settings.version > 1 else frozenset())


def tokens_of(
    texts: Sequence[str] | Tokens,
    settings: TextSettings,
    punctuation: bool | None = None,
    spans: bool = False,
) -> Tokens:
    """Tokens that are ready for `terms_of`. `punctuation` defaults to the settings'."""
    if not isinstance(texts, Tokens):
        marks = settings.punctuation if punctuation is None else punctuation
        texts = tokenize(texts, punctuation=marks, spans=spans, version=settings.version)
    return lower_shouted(texts, acronyms) if (acronyms := _acronyms(settings)) else texts


def without_added_stop_words(texts: list[str], settings: TextSettings) -> list[str]:
    """Texts for an encoder, which would otherwise group by the words that the user ruled out."""
    if not settings.extra_stop_words or settings.version == 1:
        return texts
    tokens = tokenize(texts, spans=True)
    assert tokens.spans is not None
    terms = terms_of(tokens.forms, replace(settings, stop_words=False))
    places = np.flatnonzero(np.array([not term for term in terms], bool)[tokens.ids])
    rows, texts = tokens.offsets.searchsorted(places, "right") - 1, list(texts)
    for row, own in groupby(
        zip(rows.tolist(), tokens.spans[places].tolist(), strict=True), itemgetter(0)
    ):
        text, edges = utf8(texts[row]), [0, *(edge for _, span in own for edge in span), None]
        kept = (text[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True))
        texts[row] = " ".join(b" ".join(kept).decode(errors="replace").split())
    return texts


def joined_terms(forms: list[str], settings: TextSettings) -> bytes:
    """`terms_of`, as `zero_ended` bytes."""
    if settings.stem or settings.stop_words or settings.extra_stop_words:
        return zero_ended(terms_of(forms, settings))
    return fold_joined(forms, settings.language)


def terms_of(forms: list[str], settings: TextSettings) -> list[str]:
    """Each form's term, or "" for a stop word. A user's stop word takes its other forms along."""
    words = fold(forms, settings.language)
    if listed := _listed(settings):
        acronyms = _acronyms(settings)
        pairs = zip(forms, words, strict=True)
        words = ["" if word in listed and form not in acronyms else word for form, word in pairs]
    if settings.version == 1 and settings.stop_words and settings.language == "zh":
        words = [word if _CHINESE_PARTICLES.isdisjoint(word) else "" for word in words]
    terms = stems_of(words, settings)
    if settings.extra_stop_words:
        added = set(stems_of(list(_added(settings)), settings))
        return ["" if term in added else term for term in terms]
    return terms
