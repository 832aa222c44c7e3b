"""Find the words and repeated phrases of a stream, and judge each by the company it keeps.

No grammar or dictionary is used. A fragment nearly always has the same word or character on one
side. Boilerplate (signatures, datelines, field names) has the same tokens on both sides.
"""

from dataclasses import dataclass

import numpy as np

from docsort.labelling.stream import BARRIER, JOINER, NEGATION, PARTICLE, STOP_WORD, WORD, Stream
from docsort.text.characters import SOUTHEAST_ASIAN

MOST_TOKENS = 1 << 21  # Three numbers below this fit in one sort key.
_BITS = 21
_MOST_WORDS = 4
_SYLLABIC_WORD_PAIRS = 2.5
_MOST_RUN_TOKENS = 12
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
    ids, firsts, lengths, grips = _occurrences(stream)
    counts, once = np.bincount(ids), run_starts(ids)
    before, after = firsts - 1, firsts + lengths
    wholeness = _wholeness(stream, ids, before, after, counts) * np.sqrt(grips[once])
    # Where a character is a letter or two, a short run is seldom a word.
    is_syllabic = stream.kinds[firsts[once]] >= SOUTHEAST_ASIAN
    wholeness *= np.where(is_syllabic, np.minimum(lengths[once] / _SYLLABIC_WORD_PAIRS, 1), 1)
    return Phrases(
        ids,
        firsts,
        lengths[once],
        counts,
        wholeness,
        _freshness(stream, ids, before, after, counts),
    )


def _occurrences(stream: Stream) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Phrase, first token, length and grip of every word, and every longer run that is repeated.

    Grip is for scripts without spaces: the share of the run's uses that keep its first character,
    times the same for its last. It is low when one of them strayed in from the next word.
    """
    roles, overlaps = stream.roles, stream.overlaps
    reach = np.cumsum(stream.widths)
    firsts = np.flatnonzero((roles == WORD) | (roles == NEGATION))
    grams = np.zeros(len(firsts), np.int64)
    shorter_counts = np.zeros(len(roles), np.int64)  # Of the run that starts at each token.
    found = []
    for length in range(1, _MOST_RUN_TOKENS + 1):
        keys = np.sort((grams << _BITS | stream.symbols[firsts + length - 1]) << _BITS | firsts)
        firsts, grams = keys & (MOST_TOKENS - 1), np.cumsum(run_starts(keys >> _BITS)) - 1
        counts, lasts = np.bincount(grams)[grams], firsts + length - 1
        grips = np.ones(len(firsts))
        if length > 1 and overlaps.any():
            for is_pair, rest in ((overlaps[firsts + 1], firsts + 1), (overlaps[lasts], firsts)):
                grips *= counts / np.maximum(shorter_counts[rest] * is_pair, counts)
        shorter_counts[firsts] = counts

        kept = (roles[lasts] == WORD) | ((roles[lasts] == PARTICLE) & (roles[firsts] == WORD))
        is_negated = roles[firsts] == NEGATION  # Even once: "working" would mislead.
        kept &= (counts > 1) | (length <= 1 + is_negated)
        found.append((grams[kept] | length << _BITS, firsts[kept], grips[kept]))
        has_room = reach[lasts + 1] - reach[firsts] < _MOST_WORDS - 0.99
        grows = (
            ((counts > 1) | (is_negated & (length == 1))) & (roles[lasts + 1] != BARRIER) & has_room
        )
        firsts, grams = firsts[grows], grams[grows]
        if not len(firsts):
            break
    grams, firsts, grips = map(np.concatenate, zip(*found, strict=True))
    return np.cumsum(run_starts(grams)) - 1, firsts, grams >> _BITS, grips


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
    # Look past stop words: "the price of" is no formula.
    is_firm = stream.roles != STOP_WORD
    firm, places = stream.symbols[is_firm], np.cumsum(is_firm)
    contexts = firm[places[before] - 1] << _BITS | firm[places[after - 1]]
    framed = _commonest(ids[~is_title], contexts[~is_title], len(counts))
    as_field = np.bincount(ids, stream.initials[after] == ord(":"), len(counts))
    fixed = np.maximum(np.maximum(framed, as_field) - 1, 0) / counts
    return np.clip(2 * (1 - fixed), 0, 1) ** 2 * (1 - _FLOOR) + _FLOOR
