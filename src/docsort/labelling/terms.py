"""How true each word is of its group, and how well it sets the group apart."""

from dataclasses import dataclass

import numpy as np

from docsort.labelling.sample import Sample
from docsort.labelling.words import Words

ONE_OFF = 0.7  # Taken from each count of uses, since a single use may be chance.
_FREQUENCY_POWER = 0.7
# Frequencies under this share of a group's highest are too slight for their ratio to matter.
_SMOOTHING = 0.06
_LEAST_CONTRAST = 0.15  # A word that all groups use is a truer name than one that few documents do.
_SIBLINGS_SHARE = 0.6  # Of the background that a group with siblings is set against.
_VAGUE_WORTH = 0.3
_MOST_USES_AS_PART = 4  # For each use alone. With more it is a fragment, such as 学家 of 科学家.


@dataclass
class Terms:
    """One entry for each sense (see `Words`) that each group uses. Content word i is `of_word[i]`.

    uses: how often the sample has it, by the weight of its texts.
    shares: of the group's documents, those that use it.
    opposites: the entry of the same word negated, or not negated; -1 if the group has none.
    ownership: of all the documents that use it, those in this group.
    frequencies: as `shares`, but repeats within a document count a little.
    scores: frequency ** 0.7 * log(frequency inside the group / frequency outside it).
    """

    of_word: np.ndarray
    groups: np.ndarray
    senses: np.ndarray
    uses: np.ndarray
    shares: np.ndarray
    opposites: np.ndarray
    ownership: np.ndarray
    frequencies: np.ndarray
    scores: np.ndarray
    is_vague: np.ndarray
    _bounds: np.ndarray
    _documents: np.ndarray

    def documents(self, entry: int) -> list[int]:
        """The texts of the sample that use it."""
        return self._documents[self._bounds[entry] : self._bounds[entry + 1]].tolist()


def score_terms(words: Words, sample: Sample, families: np.ndarray) -> Terms:
    """`families` is equal for groups with the same parent."""
    n_senses = 2 * words.parts.shape[1]
    used_by = words.documents[words.places]
    keys, of_word = np.unique(sample.groups[used_by] * n_senses + words.senses, return_inverse=True)
    groups, senses = np.divmod(keys, n_senses)
    # A part of a compound counts for a word that the group also has by itself often enough.
    inner = sample.groups[words.parts.row] * n_senses + 2 * words.parts.col
    is_term = np.isin(inner, keys)
    inner, inside = keys.searchsorted(inner[is_term]), words.parts.row[is_term]
    is_word = np.bincount(of_word)[inner] * _MOST_USES_AS_PART >= np.bincount(inner)[inner]
    used, used_by = np.append(of_word, inner[is_word]), np.append(used_by, inside[is_word])
    pairs, repeats = np.unique(used * len(sample.texts) + used_by, return_counts=True)
    entries, documents = np.divmod(pairs, len(sample.texts))
    weights, totals = sample.weights[documents], sample.totals[groups]
    shares = np.bincount(entries, weights) / totals
    frequencies = (np.bincount(entries, weights * (1 + np.log(repeats))) - ONE_OFF) / totals
    users = shares * sample.sizes[groups]

    contrasts = _contrasts(frequencies, groups, senses, sample.sizes, families)
    # A vague word that a whole group uses is its subject after all: "what time is it?"
    worth = np.ones(len(keys))
    vague = of_word[words.is_vague]
    worth[vague] = np.maximum(shares[vague] ** 2, _VAGUE_WORTH)
    opposites = keys.searchsorted(keys ^ 1).clip(max=len(keys) - 1)
    return Terms(
        of_word=of_word,
        groups=groups,
        senses=senses,
        uses=np.bincount(entries, weights * repeats),
        shares=shares,
        opposites=np.where(keys[opposites] == keys ^ 1, opposites, -1),
        ownership=users / np.bincount(senses, users)[senses],
        frequencies=frequencies,
        scores=frequencies**_FREQUENCY_POWER * contrasts * worth,
        is_vague=worth < 0.5,
        _bounds=entries.searchsorted(np.arange(len(keys) + 1)),
        _documents=documents,
    )


def group_maxima(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each entry, the highest value in its group."""
    highest = np.zeros(groups.max(initial=0) + 1)
    np.maximum.at(highest, groups, values)
    return highest[groups]


def _contrasts(
    frequencies: np.ndarray,
    groups: np.ndarray,
    senses: np.ndarray,
    sizes: np.ndarray,
    families: np.ndarray,
) -> np.ndarray:
    weights = np.sqrt(sizes)  # One huge group would otherwise be the whole background.

    def mean_of_others(keys: np.ndarray, total_weights: np.ndarray) -> np.ndarray:
        own = frequencies * weights[groups]
        return (np.bincount(keys, own)[keys] - own) / (total_weights - weights)[groups].clip(1)

    outside = mean_of_others(senses, np.full(len(weights), weights.sum()))
    if families.any():
        keys = np.unique(senses * (families.max() + 1) + families[groups], return_inverse=True)[1]
        in_family = mean_of_others(keys, np.bincount(families, weights)[families])
        has_siblings = np.bincount(families)[families[groups]] > 1
        outside += _SIBLINGS_SHARE * has_siblings * (in_family - outside)
    slight = _SMOOTHING * group_maxima(frequencies, groups)
    return np.log((frequencies + slight) / (outside + slight)).clip(_LEAST_CONTRAST)
