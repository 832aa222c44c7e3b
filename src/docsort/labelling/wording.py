"""Put a group's best phrases into words: its name, key terms and centroid terms."""

from collections import Counter
from collections.abc import Container, Iterator
from typing import NamedTuple

import numpy as np

from docsort.labelling.phrases import Phrases
from docsort.labelling.scores import Candidates
from docsort.labelling.stream import BARRIER, WORD, Stream

N_TERMS = 10
_SHORTLIST = 30
_MOST_PARTS = 3
_MOST_CHARACTERS = 48
LONGEST_PART = 40
# A further phrase must score this share of the first: the higher, the more the name already covers.
_NEEDED_UNCOVERED, _NEEDED_COVERED = 0.15, 0.6
_COVERED_DISCOUNT = 0.5
_SPELLINGS_COMPARED = 25
_SHARED_ROOT = 5  # Letters in common at the start, as in "Israel" and "Israeli".


class _Part(NamedTuple):
    text: str
    words: frozenset[int]
    documents: frozenset[int]


def name_key(name: str) -> frozenset[str]:
    """Equal for names that a reader would take for the same."""
    return frozenset(name.casefold().replace(",", " ").split())


class Wording:
    """Chooses among the candidates of groups numbered from 0."""

    def __init__(
        self, stream: Stream, phrases: Phrases, candidates: Candidates, n_groups: int
    ) -> None:
        self._stream, self._phrases, self._candidates = stream, phrases, candidates
        order = np.argsort(candidates.groups, kind="stable")
        edges = np.searchsorted(candidates.groups[order], np.arange(1, n_groups))
        self._of_group = np.split(order, edges)
        self._spelled: dict[int, str] = {}

    def key_terms(self, group: int) -> list[str]:
        return self._terms(group, self._candidates.as_key_term)

    def centroid_terms(self, group: int) -> list[str]:
        return self._terms(group, self._candidates.as_centroid_term)

    def name(self, group: int, n_documents: int, taken: Container[frozenset[str]]) -> str:
        """The best phrase, and more while they add enough or the name is `taken`. May be empty."""
        parts: list[str] = []
        for text, is_wanted in self._next_parts(group, n_documents):
            name = ", ".join(parts)
            has_room = len(parts) < _MOST_PARTS and len(name) + len(text) + 2 <= _MOST_CHARACTERS
            if parts and not (is_wanted and has_room) and name_key(name) not in taken:
                break
            parts.append(text)
        return ", ".join(parts)

    def _next_parts(self, group: int, n_documents: int) -> Iterator[tuple[str, bool]]:
        """Phrases in turn, each the best addition to those before, and whether it is worth it."""
        scores = self._candidates.as_name
        waiting = self._best(group, scores, _SHORTLIST)
        best_score = scores[waiting[0]] if waiting else 0.0
        chosen: list[_Part] = []
        covered: frozenset[int] = frozenset()
        while len(chosen) <= _MOST_PARTS:
            best_gain, best = 0.0, None
            for candidate in waiting:
                if scores[candidate] <= best_gain:
                    break
                part = self._part(candidate)
                if len(part.text) > LONGEST_PART or any(_echoes(part, old) for old in chosen):
                    continue
                known = len(part.documents & covered) / len(part.documents)
                gain = scores[candidate] * (1 - _COVERED_DISCOUNT * known)
                if gain > best_gain:
                    best_gain, best = gain, part
            if best is None:
                return
            coverage = len(covered) / n_documents
            needed = _NEEDED_UNCOVERED + (_NEEDED_COVERED - _NEEDED_UNCOVERED) * coverage**2
            yield best.text, best_gain >= needed * best_score * (1 - _COVERED_DISCOUNT * coverage)
            chosen.append(best)
            covered |= best.documents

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

    def _part(self, candidate: int) -> _Part:
        stream, firsts = self._stream, self._firsts(candidate)
        tokens = slice(firsts[0], firsts[0] + self._candidates.lengths[candidate])
        words = stream.symbols[tokens][stream.roles[tokens] == WORD]
        documents = stream.documents[firsts]
        return _Part(
            self._spell(candidate), frozenset(words.tolist()), frozenset(documents.tolist())
        )

    def _spell(self, candidate: int) -> str:
        """The group's usual spelling. After a mark, a capital may only be starting a sentence."""
        if candidate not in self._spelled:
            stream, length = self._stream, self._candidates.lengths[candidate]
            votes: Counter[str] = Counter()
            for first in self._firsts(candidate)[:_SPELLINGS_COMPARED].tolist():
                votes[stream.spell(first, length)] += 1 if stream.roles[first - 1] == BARRIER else 3
            self._spelled[candidate] = max(votes, key=lambda text: (votes[text], text))
        return self._spelled[candidate]


def _echoes(part: _Part, other: _Part) -> bool:
    """Whether one phrase repeats much of the other."""
    if 3 * len(part.words & other.words) >= min(len(part.words), len(other.words)):
        return True
    roots = {word[:_SHARED_ROOT] for word in other.text.casefold().split()}
    return all(word[:_SHARED_ROOT] in roots for word in part.text.casefold().split())
