"""Read a mistyped English word as the corpus's common word that it nearly spells.

An encoder cuts "ecomony" into pieces that mean nothing, and such texts then form a group of their
own. Its vocabulary also serves as the dictionary that keeps "ecology" from being taken for a slip.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress, groupby

import numpy as np

from docsort.files.store import check_type, stored
from docsort.progress import counted, notice
from docsort.representation.encoder import Encoder
from docsort.text.tokenizer import Tokens, tokenize

_WORD = re.compile(r"\b[A-Za-z]{5,30}\b")
# Only a word that could make a theme is worth the risk of mistaking a rare word for it, and only
# the very commonest are worth it at two edits. These are uses for each document.
_FEWEST_USES, _ONE_EDIT_SHARE, _TWO_EDITS_SHARE, _MOST_COMMON_WORDS = 8, 0.002, 0.04, 300
_TIMES_COMMONER = 5  # Than the slip. Otherwise it may be a name, or the writers' own term.
_SHORTEST_FOR_EDITS = np.array([6, 7])  # Shorter words are near too many others.
_LONGEST_TEXT = 12  # Words. In a longer text the others tell the topic, and a rare one may be real.
_MISTYPED_SHARE = 0.005  # Of the documents. With fewer, most near misses are real words.
_ENDINGS = ("", "s", "es", "d", "ed", "ing", "ly", "er", "ers")
_BLOCK = 4096


@stored("misspellings")
@dataclass(eq=False)
class Misspellings:
    """
    common: the words that a slip may stand for, the commonest first, with the edits allowed.
    own: words near those, which the corpus uses too often for a slip.
    """

    common: dict[str, int]
    own: list[str]

    def __post_init__(self) -> None:
        check_type(self.common, dict)
        are_words = all(map(_WORD.fullmatch, [*self.common, *self.own]))
        if not are_words or not set(self.common.values()) <= {1, 2}:
            raise ValueError("its list of common words is damaged")

    @classmethod
    def learn(
        cls, texts: list[str], copies: np.ndarray, encoder: Encoder
    ) -> tuple["Misspellings | None", list[str]]:
        """Learn from distinct texts that occur `copies` times each, and mend them if need be."""
        tokens, uses = tokenize(texts), Counter[str]()
        by_form = np.bincount(tokens.ids, copies.repeat(np.diff(tokens.offsets))).astype(int)
        for form, count in zip(tokens.forms, by_form.tolist(), strict=True):
            if _WORD.fullmatch(form):
                uses[form.lower()] += count
        shares = np.array([_ONE_EDIT_SHARE, _TWO_EDITS_SHARE])
        least = np.maximum(shares * copies.sum(), _FEWEST_USES)
        frequent = {}
        for word in sorted(uses, key=lambda word: (-uses[word], word))[:_MOST_COMMON_WORDS]:
            if edits := int(((uses[word] >= least) & (len(word) >= _SHORTEST_FOR_EDITS)).sum()):
                frequent[word] = edits
        near = _nearest(uses, frequent, encoder)
        slips = {word for word in near if _TIMES_COMMONER * uses[word] <= uses[near[word]]}
        common = {word: edits for word, edits in frequent.items() if word not in slips}
        learned = cls(common, sorted(near.keys() - slips))
        mended, meant = learned._mended(texts, tokens, encoder)
        n_mended = int(copies[list(map(str.__ne__, texts, mended))].sum())
        if n_mended < max(_MISTYPED_SHARE * copies.sum(), 2):
            return None, texts
        example = min(meant, key=lambda word: (-uses[word], word))
        notice(
            f"Read likely misspellings as commoner words in {counted(n_mended, 'document')}, such "
            f"as {example!r} as {meant[example]!r}. The output keeps the texts as they were typed."
        )
        return learned, mended

    def mend(self, texts: list[str], encoder: Encoder) -> list[str]:
        return self._mended(texts, tokenize(texts), encoder)[0]

    def _mended(
        self, texts: list[str], tokens: Tokens, encoder: Encoder
    ) -> tuple[list[str], dict[str, str]]:
        """The texts, and the word that each slip in them stands for."""
        lengths = np.diff(tokens.offsets)
        owners = np.arange(len(texts)).repeat(lengths)
        in_short = lengths[owners] <= _LONGEST_TEXT
        forms = [tokens.forms[at] for at in np.unique(tokens.ids[in_short]).tolist()]
        words = set(map(str.lower, filter(_WORD.fullmatch, forms)))
        meant = _nearest(words.difference(self.common, self.own), self.common, encoder)

        def mended(match: re.Match[str]) -> str:
            typed = match[0]
            if (word := meant.get(typed.lower())) is None:
                return typed
            return word.upper() if typed.isupper() else typed[0] + word[1:]

        is_slip = np.array([form.lower() in meant for form in tokens.forms], bool)
        texts = list(texts)
        for row in set(owners[in_short & is_slip[tokens.ids]].tolist()):
            texts[row] = _WORD.sub(mended, texts[row])
        return texts, meant


def _nearest(words: Iterable[str], common: dict[str, int], encoder: Encoder) -> dict[str, str]:
    """For each word that is in no dictionary, the first of `common` that it may be a slip for."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import cdist

    found: dict[str, str] = {}
    # People seldom get the first letter wrong.
    for initial, alike in groupby(sorted(words), key=lambda word: word[0]):
        typed, meant = list(alike), [word for word in common if word[0] == initial]
        most = np.array([common[word] for word in meant])
        for start in range(0, len(typed) if meant else 0, _BLOCK):
            edits = cdist(typed[start : start + _BLOCK], meant, scorer=OSA.distance, score_cutoff=2)
            for row, column in zip(*np.nonzero((edits > 0) & (edits <= most)), strict=True):
                found.setdefault(typed[start + row], meant[column])
    return dict(compress(found.items(), ~_are_known(list(found), encoder)))


def _are_known(words: list[str], encoder: Encoder) -> np.ndarray:
    """Whether the encoder has one token for each word, or for the word without its ending."""
    stems = [word.removesuffix(ending) for word in words for ending in _ENDINGS]
    is_whole = np.diff(encoder.token_ids(stems)[1]) == 1
    return is_whole.reshape(len(words), len(_ENDINGS)).any(axis=1)
