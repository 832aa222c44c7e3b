"""Find the phrases that are true of each group, and score them as its name.

A phrase is a set of content words that stand together, in any order and with any stop words
between them: "war in Iraq" and "Iraq war" are two wordings of one phrase.
"""

from dataclasses import dataclass, fields

import numpy as np

from docsort.labelling.sample import Sample
from docsort.labelling.terms import ONE_OFF, Terms, group_maxima
from docsort.labelling.words import BARRIER, CLOSER, DEPENDENT, NEARLY_ALWAYS, OPENER, WORD, Words

_MOST_CONTENT_WORDS, _MOST_WORDS, _MOST_BYTES = 4, 5, 60
_MOST_STOP_WORDS_BETWEEN = 2
# Each word of a phrase needs this share of the group, or half the share of its commonest word.
_LEAST_SHARE = 0.2
_LEAST_TERM_SHARE = 0.05  # For a word by itself, or a fifth of that commonest word's share.
_LEAST_COHESION = 0.08  # The phrase's uses, against those of its rarest word.
# A word with this little of the best word's score tells nothing, so a phrase that has one must be
# common as it stands: "flight delayed" among texts that are all about flights.
_IDLE_SCORE, _IDLE_PHRASE_SHARE = 0.15, 0.25
_FEW = 15  # Documents, among which two uses are enough to make a phrase. Among more it takes three.
_LONGER_WORDING_COST = 0.6  # For each word: a wording twice as common may be a word longer.
# What a wording's score is multiplied by.
_USES_POWER = 0.06
# In a short text, words that are both true of it belong together. In a long one they need not,
# and a long phrase is mostly one story's. The powers run between these two mean text lengths.
_TEXT_WORDS, _COHESION_POWERS, _LENGTH_POWERS = (8, 40), (0.15, 0.4), (0, 0.55)
_STOP_WORD_COST = 0.88
_VAGUE_START_COST = 0.5  # "want to change my PIN", unless most of the group says so.
_CLOSING_POWER, _OPENING_POWER = 0.45, 0.35
# How whole a phrase looks beside a content word, and beside a stop word. At a clause's end it is 1.
_BESIDE_WORD, _BESIDE_STOP_WORD = 0.2, 0.7
_TOUCHING_WORD = 0.5  # Scripts without spaces also have few stop words between their phrases.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass
class Phrases:
    """Content words `heads[i]` to `tails[i]`, written as the tokens `firsts[i]` to `lasts[i]`."""

    heads: np.ndarray
    tails: np.ndarray
    firsts: np.ndarray
    lasts: np.ndarray
    groups: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> "Phrases":
        return Phrases(*(getattr(self, field.name)[chosen] for field in fields(self)))


def find_phrases(words: Words, terms: Terms, sample: Sample) -> tuple[Phrases, np.ndarray]:
    """Each group's phrases in their best wordings, and their scores.

    score = the sum of its words' scores * how usual, short and whole the wording is.
    """
    uses = _uses(words, terms, sample)
    weights = sample.weights[words.documents[uses.firsts]]
    keys = _sums(_hashed(terms.of_word), uses.heads, uses.tails)
    cohesion = _cohesion(uses, _counts(keys, weights), words, terms, sample)
    kept = cohesion >= _LEAST_COHESION
    uses, weights, cohesion = uses[kept], weights[kept], cohesion[kept]
    ids = np.unique(keys[kept], return_inverse=True)[1]

    wordings = _counts(_wording_keys(words.folded, uses, ids), weights)
    spellings = _counts(_wording_keys(words.forms, uses, ids), np.ones(len(ids)))
    lengths = _sums(~words.is_joined, uses.firsts, uses.lasts)
    order = np.lexsort((-spellings, -wordings * _LONGER_WORDING_COST**lengths, ids))
    best = order[np.flatnonzero(np.diff(ids[order], prepend=-1))]
    phrases = uses[best]

    is_stop_word = (words.roles < BARRIER) & ~words.is_joined
    starts_vaguely = terms.is_vague[terms.of_word[phrases.heads]] & (phrases.heads < phrases.tails)
    text_words = (
        np.bincount(terms.groups, terms.uses)[phrases.groups] / sample.totals[phrases.groups]
    )
    scores = (
        _sums(terms.scores[terms.of_word], phrases.heads, phrases.tails)
        * cohesion[best] ** np.interp(text_words, _TEXT_WORDS, _COHESION_POWERS)
        / (phrases.tails - phrases.heads + 1) ** np.interp(text_words, _TEXT_WORDS, _LENGTH_POWERS)
        * (wordings[best] - ONE_OFF) ** _USES_POWER
        * _STOP_WORD_COST ** _sums(is_stop_word, phrases.firsts, phrases.lasts)
        * np.where(starts_vaguely, _VAGUE_START_COST, 1)
        * _wholeness(words, uses, ids, weights)[best]
    )
    return _with_bound_stop_words(words, terms, phrases), scores


def _cohesion(
    uses: Phrases, counts: np.ndarray, words: Words, terms: Terms, sample: Sample
) -> np.ndarray:
    """A phrase's `counts` against those of its rarest word; 0 if it is chance."""
    places = np.minimum(uses.heads + np.arange(_MOST_CONTENT_WORDS)[:, None], uses.tails)
    own = terms.of_word[places]
    totals, scores = sample.totals[uses.groups], terms.scores[own]
    # Particles and vague words tell nothing either, but a phrase may be a fragment without them.
    is_optional = (words.roles[words.places] == WORD) & ~words.is_vague
    has_idle_word = ((scores < _IDLE_SCORE * scores.max(axis=0)) & is_optional[places]).any(axis=0)
    needed = np.where(
        has_idle_word, np.maximum(_IDLE_PHRASE_SHARE * totals, 3), 2 + (totals > _FEW)
    )
    needed = np.minimum(needed, totals)
    is_usual = counts >= needed
    return np.where(uses.heads == uses.tails, 1, is_usual * counts / terms.uses[own].min(axis=0))


def _uses(words: Words, terms: Terms, sample: Sample) -> Phrases:
    """Every run of content words that is short enough, and whose words are all true."""
    places, senses = words.places, words.senses
    commonest = group_maxima(terms.shares, terms.groups)
    is_term = (terms.shares >= np.minimum(_LEAST_TERM_SHARE, commonest / 5))[terms.of_word]
    sure_shares = terms.shares - ONE_OFF / sample.totals[terms.groups]
    is_true = (sure_shares >= np.minimum(_LEAST_SHARE, commonest / 2))[terms.of_word]
    is_word = words.roles[places] == WORD
    n_between = np.diff(places, append=-1) - 1
    continues = words.clauses[places] == np.append(words.clauses[places[1:]], -1)
    # "up" finishes the word before it, so it starts no phrase there. A number never does.
    may_start = is_word | ~(np.roll(continues & (n_between == 0), 1) | words.is_vague)
    continues &= np.roll(is_true, -1) & (
        n_between <= _MOST_STOP_WORDS_BETWEEN + np.roll(senses & 1, -1)
    )

    singles = np.flatnonzero(is_term & is_word)
    runs = [(singles, singles, words.firsts[places[singles]], words.lasts[places[singles]])]
    heads = np.flatnonzero(is_true & may_start)
    firsts, lasts, has_word = (
        words.firsts[places[heads]],
        words.lasts[places[heads]],
        is_word[heads],
    )
    for step in range(1, _MOST_CONTENT_WORDS):
        grows = continues[heads + step - 1]
        added = np.minimum(heads + step, len(places) - 1)
        for earlier in range(step):
            grows &= senses[heads + earlier] // 2 != senses[added] // 2
        heads, tails = heads[grows], added[grows]
        firsts = np.minimum(firsts[grows], words.firsts[places[tails]])
        lasts = np.maximum(lasts[grows], words.lasts[places[tails]])
        has_word = has_word[grows] | is_word[tails]
        runs.append((heads[has_word], tails[has_word], firsts[has_word], lasts[has_word]))
    heads, tails, firsts, lasts = map(np.concatenate, zip(*runs, strict=True))
    is_short = _sums(~words.is_joined, firsts, lasts) <= _MOST_WORDS
    is_short &= words.stops[lasts] - words.starts[firsts] <= _MOST_BYTES
    return Phrases(heads, tails, firsts, lasts, terms.groups[terms.of_word[heads]])[is_short]


def _wholeness(words: Words, uses: Phrases, ids: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Near 1 for a phrase that starts and ends where thoughts do, and low for a fragment.

    With no grammar, this is also what favours nouns: they end clauses more often than verbs.
    """
    continues = words.clauses == np.roll(words.clauses, -1)
    is_content = words.roles >= DEPENDENT
    beside_word = np.where(words.stops == np.roll(words.starts, -1), _TOUCHING_WORD, _BESIDE_WORD)
    closing = np.where(np.roll(is_content, -1), beside_word, _BESIDE_STOP_WORD)
    closing[words.places[words.is_vague]] = _BESIDE_WORD  # "fee for using" needs what follows.
    closing[~continues] = 1
    opening = np.roll(np.where(is_content & continues, beside_word, 1), 1)
    columns = words.senses // 2
    usually_closes = np.bincount(columns, closing[words.places]) / np.bincount(columns).clip(1)

    def mean(values: np.ndarray, prior: np.ndarray | float) -> np.ndarray:
        return (np.bincount(ids, values * weights)[ids] + prior) / (
            np.bincount(ids, weights)[ids] + 1
        )

    closes = mean(closing[uses.lasts], usually_closes[columns[uses.tails]])
    return closes**_CLOSING_POWER * mean(opening[uses.firsts], _BESIDE_STOP_WORD) ** _OPENING_POWER


def _with_bound_stop_words(words: Words, terms: Terms, phrases: Phrases) -> Phrases:
    """Add the small word that nearly always comes with a phrase's outer word: "on hold"."""
    places, uses = words.places, np.bincount(terms.of_word)
    for outer, ends, step, role in (
        (phrases.heads, phrases.firsts, -1, OPENER),
        (phrases.tails, phrases.lasts, 1, CLOSER),
    ):
        beside = places + step
        is_bound = words.roles[beside] & role > 0
        is_bound &= words.clauses[beside] == words.clauses[places]
        if role == CLOSER:  # "cannot log in", but not "stuck in traffic".
            following = (beside + 1).clip(max=len(words.roles) - 1)
            is_bound &= (words.roles[following] < DEPENDENT) | (
                words.clauses[following] != words.clauses[places]
            )
        pairs = terms.of_word * len(words.folded) + words.folded[beside]
        is_bound &= _counts(pairs, is_bound) > NEARLY_ALWAYS * (uses[terms.of_word] + 1)
        ends += step * (is_bound[outer] & (ends == places[outer]))
    return phrases


def _sums(values: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    running = np.cumsum(values)
    return running[lasts] - running[firsts] + values[firsts]


def _hashed(numbers: np.ndarray) -> np.ndarray:
    """64-bit hashes, whose sum identifies a set of numbers."""
    mixed = (numbers.astype(np.uint64) + np.uint64(1)) * _MIXER
    mixed = (mixed ^ mixed >> np.uint64(31)) * _MIXER
    return mixed ^ mixed >> np.uint64(29)


def _wording_keys(forms: np.ndarray, uses: Phrases, ids: np.ndarray) -> np.ndarray:
    """Equal for uses of one phrase that have the same forms, and the same one first."""
    hashes = _hashed(forms)
    ordered = _hashed(hashes[uses.firsts] + ids.astype(np.uint64))
    return _sums(hashes, uses.firsts, uses.lasts) + ordered


def _counts(keys: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each key, the total weight of its equals."""
    same = np.unique(keys, return_inverse=True)[1]
    return np.bincount(same, weights)[same]
