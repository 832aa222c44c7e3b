"""An acronym that spells a stop word (IT, US, WHO) is a term, unless the writer is shouting."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from docsort.text.characters import PUNCTUATION, kind_of
from docsort.text.tokenizer import Tokens

_LENGTHS = (2, 3)  # Longer stop words in capitals are nearly always stressed: VERY, THIS.
# Short words that are far more often stressed, or part of a time, than an acronym.
_STRESSED = frozenset(
    """
    AGO ALL AM AN AND ANY ARE AS AT BE BUT BY DID DO ETC FEW FOR GET GO GOT HAD HAS HE HER HI HIM
    HIS HOW IF IM IN IS ITS IVE LET LL ME MR MRS MY NOW OF OH OK ON ONE OUR OWN RE SAY SHE SO THE TO
    TOO VE WAS WE WHY YES YET YOU MUY
    """.split()  # noqa: SIM905
)
_REACH = 3  # Words on each side that show whether a word is shouted.
_NEUTRAL, _LOUD, _QUIET, _MARK, _LINE_BREAK = range(5)


@lru_cache(maxsize=64)
def acronyms_among(stop_words: frozenset[str]) -> frozenset[str]:
    capitals = {word.upper() for word in stop_words if len(word) in _LENGTHS}
    return frozenset(filter(str.isupper, capitals)) - _STRESSED


def lower_shouted(tokens: Tokens, acronyms: frozenset[str]) -> Tokens:
    """The tokens, with each of `acronyms` in lower case where it stands among shouted words."""
    if acronyms.isdisjoint(tokens.forms):
        return tokens
    is_acronym = np.fromiter(map(acronyms.__contains__, tokens.forms), bool, len(tokens.forms))
    places = np.flatnonzero(is_acronym[tokens.ids])
    is_shouted = _is_shouted(tokens, places)
    if not is_shouted.any():
        return tokens
    forms, ids = list(tokens.forms), tokens.ids.copy()
    shouted, meant = places[is_shouted], set(ids[places[~is_shouted]].tolist())
    numbers = np.arange(len(forms), dtype=np.int32)
    for form in np.unique(ids[shouted]).tolist():
        if form in meant:
            numbers[form] = len(forms)
            forms.append("")
        forms[numbers[form]] = tokens.forms[form].lower()
    ids[shouted] = numbers[ids[shouted]]
    return replace(tokens, forms=forms, ids=ids)


def _volume(form: str) -> int:
    if len(form) == 1 and kind_of(form) == PUNCTUATION:
        return _LINE_BREAK if form == "\n" else _MARK
    if form.isupper():
        return _LOUD if len(form) > 2 or form in _STRESSED else _NEUTRAL
    return _QUIET if form[-1].isalpha() else _NEUTRAL


def _is_shouted(tokens: Tokens, places: np.ndarray) -> np.ndarray:
    """True among capitals with no lower case near, or in a run with two more words in capitals."""
    documents = np.searchsorted(tokens.offsets, places, "right") - 1
    first, last = tokens.offsets[documents, None], tokens.offsets[documents + 1, None] - 1
    steps = np.arange(1, 2 * _REACH + 1)  # Twice as far, since punctuation may be tokens too.
    n_loud = n_quiet = run = np.zeros(len(places), np.int64)
    for around in (places[:, None] - steps, places[:, None] + steps):
        forms, inverse = np.unique(tokens.ids[around.clip(first, last)], return_inverse=True)
        volumes = np.array([_volume(tokens.forms[form]) for form in forms.tolist()], np.int8)
        volumes = volumes[inverse].reshape(around.shape)
        counts = (first <= around) & (around <= last) & ((volumes == _LINE_BREAK).cumsum(1) == 0)
        counts &= (volumes != _MARK).cumsum(1) <= _REACH
        loud, quiet = counts & (volumes == _LOUD), counts & (volumes == _QUIET)
        n_loud, n_quiet = n_loud + loud.sum(1), n_quiet + quiet.sum(1)
        run = run + (loud & (quiet.cumsum(1) == 0)).sum(1)
    return (run >= 2) | ((n_loud > 0) & (n_quiet == 0))
