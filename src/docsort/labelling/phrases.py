"""Find the words and repeated phrases of a stream, and judge each by the company it keeps.

No grammar or dictionary is used. A fragment nearly always has the same word or character on one
side. Boilerplate (signatures, datelines, field names) has the same tokens on both sides.
"""

from dataclasses import dataclass

import numpy as np

from docsort.labelling.stream import BARRIER, JOINER, NEGATION, PARTICLE, WORD, Stream

MOST_TOKENS = 1 << 21  # Three numbers below this fit in one sort key.
_BITS = 21
_MOST_WORDS = 4
_FLOOR = 0.02  # Keeps an order among poor phrases, for groups that have no good one.


@dataclass
class Phrases:
    """Occurrence i is of phrase `ids[i]`, at token `firsts[i]`; sorted by both.

    The other arrays have one entry a phrase.
    lengths: in tokens.
    wholeness: near 0 for a piece of a longer word or phrase, up to 1.
    freshness: near 0 for boilerplate, up to 1.
    """

    ids: np.ndarray
    firsts: np.ndarray
    lengths: np.ndarray
    counts: np.ndarray
    wholeness: np.ndarray
    freshness: np.ndarray


def run_starts(values: np.ndarray) -> np.ndarray:
    """A mask of the places where a run of equal values begins."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def find_phrases(stream: Stream) -> Phrases:
    ids, firsts, lengths = _occurrences(stream)
    counts = np.bincount(ids)
    phrase_lengths = lengths[run_starts(ids)]
    before, after = firsts - 1, firsts + lengths
    return Phrases(
        ids,
        firsts,
        phrase_lengths,
        counts,
        _wholeness(stream, ids, before, after, counts),
        _freshness(stream, ids, before, after, counts),
    )


def _occurrences(stream: Stream) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Phrase, first token and length of every word, and of every longer run that is repeated."""
    roles = stream.roles
    reach = np.cumsum(stream.widths)
    firsts = np.flatnonzero((roles == WORD) | (roles == NEGATION))
    grams = np.zeros(len(firsts), np.int64)
    found = []
    length = 0
    while len(firsts) or not found:
        keys = np.sort((grams << _BITS | stream.symbols[firsts + length]) << _BITS | firsts)
        firsts, grams = keys & (MOST_TOKENS - 1), np.cumsum(run_starts(keys >> _BITS)) - 1
        length += 1
        repeated = np.bincount(grams)[grams] > 1
        last_roles = roles[firsts + length - 1]
        closes = (last_roles == WORD) | ((last_roles == PARTICLE) & (roles[firsts] == WORD))
        kept = closes & repeated if length > 1 else closes
        found.append((grams[kept] + length * MOST_TOKENS, firsts[kept]))
        following = firsts + length
        grows = repeated & (roles[following] != BARRIER)
        grows &= (reach[following] - reach[firsts] < _MOST_WORDS - 0.99) & (
            length < 3 * _MOST_WORDS
        )
        firsts, grams = firsts[grows], grams[grows]
    grams, firsts = map(np.concatenate, zip(*found, strict=True))
    return np.cumsum(run_starts(grams)) - 1, firsts, grams >> _BITS


def _commonest(ids: np.ndarray, contexts: np.ndarray, n_phrases: int) -> np.ndarray:
    """For each phrase, the number of its occurrences in its commonest context."""
    keys = np.sort(ids << 2 * _BITS | contexts)
    starts = np.flatnonzero(run_starts(keys))
    most = np.zeros(n_phrases, np.int64)
    np.maximum.at(most, keys[starts] >> 2 * _BITS, np.append(starts[1:], len(keys)) - starts)
    return most


def _wholeness(
    stream: Stream, ids: np.ndarray, before: np.ndarray, after: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    roles, wholeness = stream.roles, np.ones(len(counts))
    for beside, inside_word, adds in (
        (before, stream.overlaps[before + 1], NEGATION),
        (after, stream.overlaps[after], PARTICLE),
    ):
        role = roles[beside]
        continues = inside_word | (role == WORD) | (role == JOINER) | (role == adds)
        continues &= inside_word | ~stream.paired[beside]
        most = _commonest(ids[continues], stream.symbols[beside[continues]], len(counts))
        # One sighting says nothing about words, but a cut between characters needs evidence.
        is_cut = np.bincount(ids, inside_word, len(counts)) > 0
        wholeness *= np.where(
            is_cut, 1 - (most / counts) ** 2, 1 - 0.8 * (np.maximum(most - 1, 0) / counts) ** 2
        ).clip(_FLOOR)
    return wholeness


def _freshness(
    stream: Stream, ids: np.ndarray, before: np.ndarray, after: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    # A whole first line is a title or a short answer, and people do repeat those.
    is_title = stream.documents[before] != stream.documents[before + 1]
    is_title = (is_title | (before == 0)) & (stream.initials[after] == ord("\n"))
    contexts = stream.symbols[before] << _BITS | stream.symbols[after]
    framed = _commonest(ids[~is_title], contexts[~is_title], len(counts))
    as_field = np.bincount(ids, stream.initials[after] == ord(":"), len(counts))
    fixed = np.maximum(np.maximum(framed, as_field) - 1, 0) / counts
    return np.clip(2 * (1 - fixed), 0, 1) ** 2 * (1 - _FLOOR) + _FLOOR
