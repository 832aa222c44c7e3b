"""Function words and negations by language. The lists themselves are in languages.ini."""

from collections import Counter
from collections.abc import Mapping
from functools import cache

from docsort.text.folding import fold
from docsort.text.korean import ENDINGS
from docsort.text.language import language_table
from docsort.text.tokenizer import tokenize


def _listed(language: str | None, key: str) -> frozenset[str]:
    return frozenset(fold(language_table().get(language or "", key, fallback="").split(), language))


@cache
def stop_list(language: str | None) -> frozenset[str]:
    """The folded function words of a language; none if docsort does not know it."""
    return _listed(language, "stop") | (ENDINGS if language == "ko" else frozenset())


@cache
def negations(language: str | None) -> frozenset[str]:
    """The folded words that negate in a language. Each is one token, "don't" and "没有" too."""
    return _listed(language, "negations")


def mixed_stop_list(language: str, others: Mapping[str, list[str]], own: list[str]) -> set[str]:
    """The stop words of `language` and of `others`, given sample texts in each.

    Another language's word stays if the main language's `own` texts use it more than that
    language's do, so a few German answers do not cost an English survey the word "war".
    """
    words = set(stop_list(language))
    own_uses = _uses(own, language) if others else Counter()
    for other, texts in others.items():
        uses = _uses(texts, other)
        words.update(word for word in stop_list(other) if uses[word] >= own_uses[word])
    return words - negations(language)


def _uses(texts: list[str], language: str) -> Counter[str]:
    tokens = tokenize(texts)
    return Counter(map(fold(tokens.forms, language).__getitem__, tokens.ids.tolist()))
