"""Where phrases occur in a batch of texts: the inverted index, with one row for each token."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from docsort.classification.rules.syntax import Phrase
from docsort.similarity.index import InvertedIndex
from docsort.text.characters import HAN, kind_of
from docsort.text.compounds import compounds_of
from docsort.text.folding import fold
from docsort.text.settings import TextSettings
from docsort.text.terms import terms_of
from docsort.text.tokenizer import Tokens, tokenize


class Word(NamedTuple):
    """A test of one token, in folded spelling. "half" is either half of a pair of characters."""

    text: str
    match: Literal["word", "stem", "prefix", "suffix", "half"]


class Spans(NamedTuple):
    """The first and last token of each match, numbered through the whole batch."""

    first: np.ndarray
    last: np.ndarray


def split_phrases(phrases: Sequence[Phrase], settings: TextSettings) -> dict[Phrase, list[Word]]:
    """Cut each phrase into words exactly as texts are cut."""
    tokens = _tokenize([phrase.text for phrase in phrases], settings)
    folded, stems = fold(tokens.forms, settings.language), terms_of(tokens.forms, settings)
    # A lone Han or Thai character is met in texts as half of a pair, on the side that faces the
    # rest of its phrase. Only such a character gives two tokens when written three times.
    tripled = tokenize([form * 3 for form in tokens.forms], version=1)
    unspaced = np.array([kind_of(form[0]) >= HAN for form in tokens.forms], bool)
    is_half_pair = (np.diff(tripled.offsets) == 2) & unspaced
    split = {}
    for number, phrase in enumerate(phrases):
        forms = tokens.ids[tokens.offsets[number] : tokens.offsets[number + 1]]
        words = []
        for place, form in enumerate(forms):
            is_last = place == len(forms) - 1
            if is_half_pair[form]:
                words.append(
                    Word(folded[form], "suffix" if not is_last else "prefix" if place else "half")
                )
            elif phrase.match == "stem":
                words.append(Word(stems[form], "stem"))
            else:
                words.append(Word(folded[form], phrase.match if is_last else "word"))
        split[phrase] = words
    return split


class Positions:
    """Every token has a position, stop words included; punctuation has none."""

    def __init__(self, texts: Sequence[str], words: Iterable[Word], settings: TextSettings) -> None:
        tokens = _tokenize(texts, settings)
        self.n_texts = len(texts)
        self._ids, self._forms_of = tokens.ids, _match_forms(tokens.forms, words, settings)
        self._owners = np.repeat(np.arange(len(texts), dtype=np.int32), np.diff(tokens.offsets))
        count = len(tokens.ids)
        by_token = sparse.csr_matrix(
            (np.ones(count, np.float32), tokens.ids, np.arange(count + 1)),
            shape=(count, len(tokens.forms)),
        )
        self._index = InvertedIndex.build(by_token, "dot")

    def texts_at(self, positions: np.ndarray) -> np.ndarray:
        return self._owners[positions]

    def find(self, words: Sequence[Word]) -> Spans:
        """The places where these words follow one another within a text."""
        lists = [self._index.postings(form)[0] for form in self._forms_of[words[0]]]
        first = np.concatenate([np.empty(0, np.int64), *lists])
        length = len(words) - 1
        if length and len(first):
            first = first[first + length < len(self._ids)]
            first = first[self._owners[first] == self._owners[first + length]]
            for step, word in enumerate(words[1:], 1):
                first = first[np.isin(self._ids[first + step], self._forms_of[word])]
        return Spans(first, first + length)

    def gaps(self, before: Spans, after: Spans) -> tuple[np.ndarray, np.ndarray]:
        """For each match in `before` that one in `after` follows: its text, and how soon."""
        starts = np.sort(after.first)
        following = np.searchsorted(starts, before.last, side="right")
        followed = following < len(starts)
        ends, starts = before.last[followed], starts[following[followed]]
        together = self._owners[ends] == self._owners[starts]
        return self._owners[ends[together]], (starts - ends)[together]


def _match_forms(
    forms: list[str], words: Iterable[Word], settings: TextSettings
) -> dict[Word, list[int]]:
    """The forms that each word matches, in one pass over the forms for each kind of test."""
    found: dict[Word, list[int]] = {word: [] for word in words}
    # Keyed by whether to stem, and the part of the spelling to compare.
    tests: dict[tuple[bool, int, int | None], dict[str, list[Word]]] = defaultdict(dict)
    for word in found:
        head, tail = (0, len(word.text)), (-len(word.text), None)
        parts: dict[str, list[tuple[int, int | None]]] = {
            "prefix": [head],
            "suffix": [tail],
            "half": [head, tail],
        }
        for start, stop in parts.get(word.match, [(0, None)]):
            tests[word.match == "stem", start, stop].setdefault(word.text, []).append(word)
    folded = fold(forms, settings.language)
    for (by_stem, start, stop), wanted in tests.items():
        for form, spelling in enumerate(terms_of(forms, settings) if by_stem else folded):
            if spelling[start:stop] in wanted:
                for word in wanted[spelling[start:stop]]:
                    found[word].append(form)
    if compounds := compounds_of([word.text for word in found if word.match == "stem"], settings):
        for form, inside in enumerate(compounds.parts(folded)):
            for part in set(inside):
                found[Word(part, "stem")].append(form)
    return found


def _tokenize(texts: Sequence[str], settings: TextSettings) -> Tokens:
    return tokenize(texts, pairs=True, version=settings.version)
