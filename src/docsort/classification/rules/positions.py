"""Where phrases occur in a batch of texts: the inverted index, with one row for each token."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from docsort.classification.rules.syntax import Phrase
from docsort.similarity.index import InvertedIndex
from docsort.text.settings import TextSettings
from docsort.text.terms import fold, terms_of
from docsort.text.tokenizer import tokenize


class Word(NamedTuple):
    """A test of one token, in folded spelling."""

    text: str
    match: Literal["word", "stem", "prefix", "suffix", "within"]


class Spans(NamedTuple):
    """The first and last token of each match, numbered through the whole batch."""

    first: np.ndarray
    last: np.ndarray


def split_phrases(phrases: Sequence[Phrase], language: str | None) -> dict[Phrase, list[Word]]:
    """Cut each phrase into words exactly as texts are cut."""
    tokens = tokenize([phrase.text for phrase in phrases])
    folded, stems = fold(tokens.forms, language), _stems(tokens.forms, language)
    # A lone Han or Thai character is met in texts as half of a pair, on the side that faces the
    # rest of its phrase. Only such a character gives two tokens when written three times.
    tripled = tokenize([form * 3 for form in tokens.forms])
    is_half_pair = np.diff(tripled.offsets) == 2
    split = {}
    for number, phrase in enumerate(phrases):
        forms = tokens.ids[tokens.offsets[number] : tokens.offsets[number + 1]]
        words = []
        for place, form in enumerate(forms):
            is_last = place == len(forms) - 1
            if is_half_pair[form]:
                words.append(
                    Word(folded[form], "suffix" if not is_last else "prefix" if place else "within")
                )
            elif phrase.match == "stem":
                words.append(Word(stems[form], "stem"))
            else:
                words.append(Word(folded[form], phrase.match if is_last else "word"))
        split[phrase] = words
    return split


class Positions:
    """Every token has a position, stop words included; punctuation has none."""

    def __init__(self, texts: Sequence[str], language: str | None) -> None:
        tokens = tokenize(texts)
        self.n_texts = len(texts)
        self._language, self._forms, self._ids = language, tokens.forms, tokens.ids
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
        lists = [self._index.postings(form)[0] for form in self._forms_matching(words[0])]
        first = np.concatenate([np.empty(0, np.int64), *lists])
        length = len(words) - 1
        if length and len(first):
            first = first[first + length < len(self._ids)]
            first = first[self._owners[first] == self._owners[first + length]]
            for step, word in enumerate(words[1:], 1):
                first = first[np.isin(self._ids[first + step], self._forms_matching(word))]
        return Spans(first, first + length)

    def gaps(self, before: Spans, after: Spans) -> tuple[np.ndarray, np.ndarray]:
        """For each match in `before` that one in `after` follows: its text, and how soon."""
        starts = np.sort(after.first)
        following = np.searchsorted(starts, before.last, side="right")
        followed = following < len(starts)
        ends, starts = before.last[followed], starts[following[followed]]
        together = self._owners[ends] == self._owners[starts]
        return self._owners[ends[together]], (starts - ends)[together]

    def _forms_matching(self, word: Word) -> list[int]:
        text, by_word = word.text, self._by_word
        spellings: Iterable[str]
        match word.match:
            case "stem":
                return self._by_stem.get(text, [])
            case "word":
                return by_word.get(text, [])
            case "prefix":
                start, stop = (bisect_left(self._sorted, text + end) for end in ("", "\U0010ffff"))
                spellings = self._sorted[start:stop]
            case "suffix":
                spellings = (spelling for spelling in by_word if spelling.endswith(text))
            case "within":
                spellings = (spelling for spelling in by_word if text in spelling)
        return [form for spelling in spellings for form in by_word[spelling]]

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        return _places(fold(self._forms, self._language))

    @cached_property
    def _by_stem(self) -> dict[str, list[int]]:
        return _places(_stems(self._forms, self._language))

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._by_word)


def _stems(forms: list[str], language: str | None) -> list[str]:
    return terms_of(forms, TextSettings(language=language, stop_words=False))


def _places(keys: list[str]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)
    return places
