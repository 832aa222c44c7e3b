"""Put a group's best phrases into words: its name, key terms and centroid terms."""

from collections import defaultdict
from collections.abc import Container
from itertools import compress
from typing import NamedTuple

import numpy as np

from docsort.labelling.phrases import Phrases
from docsort.labelling.scores import Candidates
from docsort.labelling.stream import BARRIER, NEGATION, WORD, Stream
from docsort.similarity.rows import rows_by_group
from docsort.text.space import DROPPED

N_TERMS = 10
_SHORTLIST = 50
_MOST_PARTS = 3
_MOST_CHARACTERS = 48
LONGEST_PART = 40
# A further phrase must score this share of the first: the more, the surer the name is already.
_NEEDED_UNSURE, _NEEDED_SURE = 0.1, 0.5
_NEEDED_AFTER_ONE_WORD = 0.15
_COVERED_DISCOUNT = 0.5
# A longer phrase may stand for the phrases that it holds if it has this share of their support.
_EXTENDING_SHARE, _JOINING_SHARE = 0.27, 0.1
_LEAST_REWORDED_MERIT = 0.92  # Against the shorter phrase; words that tell nothing cost more.
_SPELLINGS_COMPARED = 50
_SHARED_ROOT = 5  # Letters in common at the start, as in "Israel" and "Israeli".


class _Part(NamedTuple):
    text: str
    words: frozenset[int]
    documents: frozenset[int]
    support: float
    merit: float  # Its score, had one document used it.


def name_key(name: str) -> frozenset[str]:
    """Equal for names that a reader would take for the same."""
    return frozenset(name.casefold().replace(",", " ").split())


class Wording:
    """Chooses among the candidates of groups numbered from 0."""

    def __init__(
        self, stream: Stream, phrases: Phrases, candidates: Candidates, n_groups: int
    ) -> None:
        self._stream, self._phrases, self._candidates = stream, phrases, candidates
        self._of_group = rows_by_group(candidates.groups, n_groups)
        tells = ((stream.roles == WORD) & (stream.terms != DROPPED)) | (stream.roles == NEGATION)
        self._telling_words = np.where(tells, stream.symbols, -1)
        # After a mark, a capital may only be starting a sentence.
        self._spelling_votes = stream.voices * np.where(np.roll(stream.roles, 1) == BARRIER, 0.2, 1)
        self._spelled: dict[int, str] = {}

    def key_terms(self, group: int) -> list[str]:
        return self._terms(group, self._candidates.as_key_term)

    def centroid_terms(self, group: int) -> list[str]:
        return self._terms(group, self._candidates.as_centroid_term)

    def name(self, group: int, n_documents: int, taken: Container[frozenset[str]]) -> str:
        """The best phrase, and more while they add enough or the name is `taken`. May be empty."""
        scores = self._candidates.as_name
        shortlist = self._best(group, scores, _SHORTLIST)
        is_longer = self._candidates.lengths[shortlist] > 1
        longer = {candidate: self._words(candidate) for candidate in compress(shortlist, is_longer)}
        # One document's words do not describe a group, unless there are no others.
        is_shared = self._candidates.n_documents[shortlist] >= min(n_documents, 2)
        shared = list(compress(shortlist, is_shared))
        parts: list[_Part] = []
        covered: frozenset[int] = frozenset()
        doubt = 1.0  # That the name so far would fit another group as well.
        for _ in range(_MOST_PARTS):
            sureness = len(covered) / (n_documents + 1) * (1 - doubt)
            needed = _NEEDED_UNSURE + (_NEEDED_SURE - _NEEDED_UNSURE) * sureness
            if len(parts) == 1 and " " not in parts[0].text:
                needed = min(needed, _NEEDED_AFTER_ONE_WORD)
            is_settled = bool(parts) and name_key(_joined(parts)) not in taken
            least = needed * scores[shortlist[0]] if is_settled else 0.0
            candidate = self._best_addition(
                shared if is_settled else shortlist, parts, covered, least
            )
            if candidate is None:
                break
            part = self._part(candidate)
            grown = self._reworded(parts, part, longer)
            if is_settled and len(_joined(grown)) > _MOST_CHARACTERS:
                break
            parts, covered = grown, covered | part.documents
            doubt *= 1 - self._candidates.exclusiveness[candidate]
        return _joined(parts)

    def _best_addition(
        self, shortlist: list[int], parts: list[_Part], covered: frozenset[int], least: float
    ) -> int | None:
        """The candidate that says most that is new, if its gain is above `least`."""
        best = None
        for candidate in shortlist:
            score = self._candidates.as_name[candidate]
            if score <= least:
                break
            part = self._part(candidate)
            known = len(part.documents & covered) / len(part.documents)
            gain = score * (1 - _COVERED_DISCOUNT * known)
            is_usable = gain > least and len(part.text) <= LONGEST_PART
            if is_usable and not any(_echoes(part, old) for old in parts):
                least, best = gain, candidate
        return best

    def _reworded(
        self, parts: list[_Part], new: _Part, longer: dict[int, frozenset[int]]
    ) -> list[_Part]:
        """`parts` and `new`, as the documents put it: "card not working" for "card, working"."""
        for candidate, words in longer.items():
            if not new.words < words:
                continue
            phrase = self._part(candidate)
            held = [part for part in parts if part.words <= phrase.words]
            rest = [part for part in parts if part not in held]
            least = min(part.support for part in [new, *held])
            share = _JOINING_SHARE if held else _EXTENDING_SHARE
            is_usual = phrase.support >= max(share * least, min(least, 2))
            is_good = phrase.merit >= _LEAST_REWORDED_MERIT * new.merit
            is_usable = is_usual and is_good and len(phrase.text) <= LONGEST_PART
            if is_usable and not any(_echoes(phrase, part) for part in rest):
                place = parts.index(held[0]) if held else len(rest)
                return [*rest[:place], phrase, *rest[place:]]
        return [*parts, new]

    def _best(self, group: int, scores: np.ndarray, count: int) -> list[int]:
        own = self._of_group[group]
        best = own[np.argsort(-scores[own], kind="stable")[:count]]
        return best[scores[best] > 0].tolist()

    def _terms(self, group: int, scores: np.ndarray) -> list[str]:
        terms: list[str] = []
        for candidate in self._best(group, scores, 3 * N_TERMS):
            text = self._spell(candidate)
            may_overlap = not text.isascii() and self._stream.paired[self._firsts(candidate)[0]]
            if len(text) > LONGEST_PART:
                continue
            if not (may_overlap and any(text in term or term in text for term in terms)):
                terms.append(text)
            if len(terms) == N_TERMS:
                break
        return terms

    def _firsts(self, candidate: int) -> np.ndarray:
        bounds = self._candidates.bounds
        return self._phrases.firsts[bounds[candidate] : bounds[candidate + 1]]

    def _words(self, candidate: int) -> frozenset[int]:
        first = self._phrases.firsts[self._candidates.bounds[candidate]]
        words = self._telling_words[first : first + self._candidates.lengths[candidate]]
        return frozenset(words.tolist()) - {-1}

    def _part(self, candidate: int) -> _Part:
        documents = frozenset(self._stream.documents[self._firsts(candidate)].tolist())
        support = self._candidates.support[candidate]
        merit = self._candidates.as_name[candidate] / support**0.5
        return _Part(self._spell(candidate), self._words(candidate), documents, support, merit)

    def _spell(self, candidate: int) -> str:
        """The group's usual spelling."""
        if candidate not in self._spelled:
            stream, length = self._stream, self._candidates.lengths.item(candidate)
            votes: dict[str, float] = defaultdict(float)
            for first in self._firsts(candidate)[:_SPELLINGS_COMPARED].tolist():
                votes[stream.spell(first, length)] += self._spelling_votes.item(first)
            self._spelled[candidate] = max(votes, key=lambda text: (votes[text], text))
        return self._spelled[candidate]


def _joined(parts: list[_Part]) -> str:
    return ", ".join(part.text for part in parts)


def _echoes(part: _Part, other: _Part) -> bool:
    """Whether one phrase repeats much of the other."""
    if 3 * len(part.words & other.words) >= min(len(part.words), len(other.words)):
        return True
    roots, other_roots = (
        {word[:_SHARED_ROOT] for word in name_key(one.text)} for one in (part, other)
    )
    return roots <= other_roots or other_roots <= roots
