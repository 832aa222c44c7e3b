"""Put a group's best phrases together into its name."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from docsort.labelling.terms import Terms

_MOST_PARTS, _MOST_WORDS, _MOST_CHARACTERS = 3, 5, 48
_ENOUGH_COVERED = 0.5  # Of the group's documents. With fewer, the name lists other subjects too.
_TOO_FEW_COVERED = 0.35  # With fewer still, an ellipsis says that the list goes on.
# A further subject must add this much of what is covered already, and of the first one's score.
_LEAST_NEW, _LEAST_GAIN = 0.2, 0.5
_TELLING_SCORE = 0.3  # Against a phrase's best word. Lesser words cover no documents.
_LEAST_OWNERSHIP = 0.5  # A lone word that other groups use more needs details.
_LEAST_DETAIL_SHARE, _MOST_DETAILS = 0.12, 2
_LEAST_SUBSTITUTE_SCORE = 0.7  # For a phrase to stand in for one that is taken.
# A word is disputed when its opposite sense has this much of its share. Praise that hides
# complaints misleads more than the reverse, since questions say "work" about what does not.
_DISPUTED_PLAIN, _DISPUTED_NEGATED = 0.33, 0.6
_DISPUTED_COST = 0.8
_SHARED_ROOT = 5  # Letters in common at the start, as in "Israel" and "Israeli".


@dataclass
class Candidate:
    """A phrase of one group. `entries` are its words' places in `Terms`."""

    text: str
    entries: list[int]
    score: float

    @cached_property
    def roots(self) -> frozenset[str]:
        return frozenset(word[:_SHARED_ROOT] for word in re.split(r"[\s-]", self.text.casefold()))


def compose_name(
    shortlist: list[Candidate],
    terms: Terms,
    shares: np.ndarray,
    is_free: Callable[[str, frozenset[int]], bool],
) -> tuple[str, frozenset[int]]:
    """A name from a group's phrases, best first, and the senses that it uses.

    shares: how much of its group each text of the sample stands for.
    is_free: whether no other group has this name, or one of the same senses.
    """
    names = []
    for name, parts in _Composer(shortlist, terms, shares).names():
        senses = frozenset(terms.senses.item(entry) for part in parts for entry in part.entries)
        if is_free(name, senses):
            return name, senses
        names.append((name, senses))
    return names[0]


class _Composer:
    def __init__(self, shortlist: list[Candidate], terms: Terms, shares: np.ndarray) -> None:
        self._terms, self._shares = terms, shares
        self._shortlist = sorted(shortlist, key=lambda candidate: -self._score(candidate))

    def names(self) -> Iterator[tuple[str, list[Candidate]]]:
        """The best name, and then others in case it is taken."""
        best = self._shortlist[0]
        for head in self._shortlist:
            if self._score(head) < _LEAST_SUBSTITUTE_SCORE * self._score(best):
                break
            yield self._name_from(head)
        if details := self._details(best):
            yield _with_details(best, details)

    def _name_from(self, head: Candidate) -> tuple[str, list[Candidate]]:
        if other_side := self._other_side(head):
            sides = sorted([head, other_side], key=self._is_negated)
            return " / ".join(side.text for side in sides), sides
        parts, covered = self._subjects(head)
        if len(parts) > 1:
            # A negation comes last, so that it is not read as holding for the rest.
            *others, last = (part.text for part in sorted(parts, key=self._is_negated))
            is_open = covered < _TOO_FEW_COVERED
            return ", ".join(others) + (f", {last}…" if is_open else f" & {last}"), parts
        is_lone_word = len(head.entries) == 1 and not self._is_negated(head)
        if is_lone_word and self._terms.ownership[head.entries[0]] < _LEAST_OWNERSHIP:
            return _with_details(head, self._details(head))
        return head.text, [head]

    def _score(self, candidate: Candidate) -> float:
        return candidate.score * (_DISPUTED_COST if self._disputed(candidate) else 1)

    def _is_negated(self, candidate: Candidate) -> bool:
        return any(self._terms.senses.item(entry) & 1 for entry in candidate.entries)

    def _disputed(self, candidate: Candidate) -> set[int]:
        """The opposites of its words that much of the group uses."""
        terms, disputed = self._terms, set()
        for entry in candidate.entries:
            if (opposite := terms.opposites.item(entry)) >= 0:
                limit = _DISPUTED_NEGATED if terms.senses.item(entry) & 1 else _DISPUTED_PLAIN
                if terms.shares.item(opposite) >= limit * terms.shares.item(entry):
                    disputed.add(opposite)
        return disputed

    def _other_side(self, head: Candidate) -> Candidate | None:
        """The phrase that says the opposite, if the group is divided. A short one if need be."""
        disputed = self._disputed(head)
        sides = [side for side in self._shortlist if disputed.intersection(side.entries)]
        room = _MOST_WORDS + 2 - _n_words([head])
        return min(sides, key=lambda side: max(_n_words([side]), room), default=None)

    def _subjects(self, head: Candidate) -> tuple[list[Candidate], float]:
        """`head` and the phrases of the documents that it leaves out; and the share covered."""
        parts, documents = [head], self._documents(head)
        while (covered := self._share(documents)) < _ENOUGH_COVERED and len(parts) < _MOST_PARTS:
            best, best_gain = None, _LEAST_GAIN * covered * head.score
            for candidate in self._additions(parts):
                if candidate.score <= best_gain:
                    break
                own = self._documents(candidate)
                new = self._share(own - documents)
                gain = candidate.score * new / self._share(own)
                if new >= _LEAST_NEW * covered and gain > best_gain:
                    best, best_gain = candidate, gain
            if best is None:
                break
            parts.append(best)
            documents |= self._documents(best)
        return parts, covered

    def _details(self, head: Candidate) -> list[Candidate]:
        """What the documents most often say about `head`."""
        parts = [head]
        for candidate in self._additions(parts):
            if min(self._terms.shares[candidate.entries]) >= _LEAST_DETAIL_SHARE:
                parts.append(candidate)
            if len(parts) > _MOST_DETAILS:
                break
        return parts[1:]

    def _additions(self, parts: list[Candidate]) -> Iterator[Candidate]:
        """The phrases that repeat nothing in `parts` and leave the name short, best first."""
        terms = self._terms
        for candidate in self._shortlist:
            said = {terms.senses.item(entry) // 2 for part in parts for entry in part.entries}
            is_new = said.isdisjoint(terms.senses.item(entry) // 2 for entry in candidate.entries)
            is_new &= all(candidate.roots.isdisjoint(part.roots) for part in parts)
            longer = [*parts, candidate]
            is_short = _n_words(longer) < _MOST_WORDS + (len(longer) < _MOST_PARTS)
            is_short &= sum(len(part.text) + 2 for part in longer) <= _MOST_CHARACTERS
            if (
                is_new
                and is_short
                and not terms.is_vague[candidate.entries].all()
                and not self._disputed(candidate)
            ):
                yield candidate

    def _documents(self, candidate: Candidate) -> set[int]:
        scores = self._terms.scores[candidate.entries]
        telling = np.array(candidate.entries)[scores >= _TELLING_SCORE * scores.max()]
        return {document for entry in telling for document in self._terms.documents(entry)}

    def _share(self, documents: set[int]) -> float:
        return float(self._shares[sorted(documents)].sum())


def _n_words(parts: list[Candidate]) -> int:
    return sum(part.text.count(" ") + 1 for part in parts)


def _with_details(head: Candidate, details: list[Candidate]) -> tuple[str, list[Candidate]]:
    listed = ", ".join(detail.text for detail in details)
    return f"{head.text} ({listed})" if details else head.text, [head, *details]
