"""Find the stop words of a group that is written in another language than its corpus.

A few dozen Spanish answers among thousands are too few for the corpus to get a Spanish stop list,
but they make a group of their own, which must not be named "la, que".
"""

from functools import cache
from itertools import chain

import numpy as np

from docsort.text.language import language_table
from docsort.text.stop_words import stop_list

# The share of a group's content words that one language must list, and how many distinct ones. The
# commonest is left out, or German would be found in every English group on "war".
_LEAST_SHARE, _FEWEST_WORDS = 0.12, 4


@cache
def _languages_by_word() -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for number, language in enumerate(language_table().sections()):
        for word in stop_list(language):
            found.setdefault(word, []).append(number)
    return found


def foreign_stop_words(spellings: list[str], folded: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Whether each content word, `spellings[folded[i]]` in `groups[i]`, is such a stop word."""
    listed = [_languages_by_word().get(word, ()) for word in spellings]
    is_listed = np.zeros((len(spellings), len(language_table().sections())), bool)
    is_listed[
        np.repeat(np.arange(len(listed)), list(map(len, listed))),
        np.fromiter(chain(*listed), np.intp),
    ] = True
    suspects = np.flatnonzero(is_listed.sum(axis=1)[folded])
    totals, found = np.bincount(groups), np.zeros(len(folded), bool)
    for group in np.flatnonzero(
        np.bincount(groups[suspects], minlength=len(totals)) > _LEAST_SHARE * totals
    ):
        own = suspects[groups[suspects] == group]
        words, counts = np.unique(folded[own], return_counts=True)
        table = is_listed[words] * counts[:, None]
        uses = (table.sum(axis=0) - table.max(axis=0)) * ((table > 0).sum(axis=0) >= _FEWEST_WORDS)
        if uses.max() > _LEAST_SHARE * totals[group]:
            found[own] = is_listed[folded[own], uses.argmax()]
    return found
