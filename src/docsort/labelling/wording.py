"""Put a group's best phrases together into its name."""

from collections.abc import Callable, Iterator
from operator import attrgetter

import numpy as np

from docsort.labelling.candidate import Candidate

_MOST_PARTS, _MOST_WORDS, _MOST_CHARACTERS = 3, 5, 48
_ENOUGH_COVERED = 0.5  # Of the group's documents. With fewer, the name lists other subjects too.
_TOO_FEW_COVERED = 0.35  # With fewer still, an ellipsis says that the list goes on.
_LEAST_NEW = 0.2  # Of what is covered already, that a further subject must add.
# Once nearly enough is covered, a further subject also needs this much of the first one's score.
_MOSTLY_COVERED, _LEAST_GAIN = 0.42, 0.25
_LEAST_OWNERSHIP = 0.5  # A lone word that other groups use more needs details.
_LEAST_DETAIL_SHARE, _MOST_DETAILS = 0.12, 2
_LEAST_SUBSTITUTE_SCORE = 0.7  # For a phrase to stand in for one that is taken.
_DISPUTED_COST = 0.6  # So that a neutral phrase wins, if there is a good one.


def compose_name(
    shortlist: list[Candidate],
    shares: np.ndarray,
    is_free: Callable[[str, frozenset[int]], bool],
) -> tuple[str, frozenset[int]]:
    """A name from a group's phrases, best first, and the senses that it uses.

    shares: how much of its group each text of the sample stands for.
    is_free: whether no other group has this name, or one of the same senses.
    """
    names = []
    for name, parts in _Composer(shortlist, shares).names():
        senses = frozenset[int]().union(*(part.senses for part in parts))
        if is_free(name, senses):
            return name, senses
        names.append((name, senses))
    return names[0]


class _Composer:
    def __init__(self, shortlist: list[Candidate], shares: np.ndarray) -> None:
        self._shares = shares
        self._shortlist = sorted(shortlist, key=lambda candidate: -_score(candidate))

    def names(self) -> Iterator[tuple[str, list[Candidate]]]:
        """The best name, and then others in case it is taken."""
        best = self._shortlist[0]
        for head in self._shortlist:
            if _score(head) < _LEAST_SUBSTITUTE_SCORE * _score(best):
                break
            yield self._name_from(head)
        if details := self._details(best, 0):
            yield _with_details(best, details)

    def _name_from(self, head: Candidate) -> tuple[str, list[Candidate]]:
        if other_side := self._other_side(head):
            sides = sorted([head, other_side], key=attrgetter("is_negated"))
            return " / ".join(side.text for side in sides), sides
        parts, covered = self._subjects(head)
        if len(parts) > 1:
            # A negation comes last, so that it is not read as holding for the rest.
            parts.sort(key=lambda part: (part.is_negated, -self._share(part.documents)))
            *others, last = (part.text for part in parts)
            is_open = covered < _TOO_FEW_COVERED
            return ", ".join(others) + (f", {last}…" if is_open else f" & {last}"), parts
        if covered < _TOO_FEW_COVERED:
            return f"{head.text}…", parts
        is_lone_word = len(head.entries) == 1 and not head.is_negated
        if is_lone_word and head.terms.ownership[head.entries[0]] < _LEAST_OWNERSHIP:
            return _with_details(head, self._details(head, _LEAST_DETAIL_SHARE))
        return head.text, [head]

    def _other_side(self, head: Candidate) -> Candidate | None:
        """The phrase that says the opposite, if the group is divided. A short one if need be."""
        sides = [side for side in self._shortlist if head.disputed.intersection(side.entries)]
        room = _MOST_WORDS + 2 - _n_words([head])
        return min(sides, key=lambda side: max(_n_words([side]), room), default=None)

    def _subjects(self, head: Candidate) -> tuple[list[Candidate], float]:
        """`head` and the phrases of the documents that it leaves out; and the share covered."""
        parts, documents = [head], head.documents
        while (covered := self._share(documents)) < _ENOUGH_COVERED and len(parts) < _MOST_PARTS:
            best, best_gain = None, _LEAST_GAIN * head.score * (covered >= _MOSTLY_COVERED)
            for candidate in self._additions(parts):
                if candidate.score <= best_gain:
                    break
                own = candidate.documents
                new = self._share(own - documents)
                gain = candidate.score * new / self._share(own)
                if new >= _LEAST_NEW * covered and gain > best_gain:
                    best, best_gain = candidate, gain
            if best is None:
                break
            parts.append(best)
            documents |= best.documents
        return parts, covered

    def _details(self, head: Candidate, least_share: float) -> list[Candidate]:
        """What the documents most often say about `head`."""
        parts = [head]
        for candidate in self._additions(parts):
            if candidate.share >= least_share:
                parts.append(candidate)
            if len(parts) > _MOST_DETAILS:
                break
        return parts[1:]

    def _additions(self, parts: list[Candidate]) -> Iterator[Candidate]:
        """The phrases that repeat nothing in `parts` and leave the name short, best first."""
        too_long: list[frozenset[int]] = []
        for candidate in self._shortlist:
            if candidate.is_vague or candidate.disputed or any(map(candidate.repeats, parts)):
                continue
            longer = [*parts, candidate]
            most_words = _MOST_WORDS - (len(longer) == _MOST_PARTS)
            n_characters = sum(len(part.text) + 2 for part in longer)
            if _n_words(longer) > most_words or n_characters > _MOST_CHARACTERS:
                too_long.append(candidate.senses)
            # "Hans Christian" is no way to shorten "Hans Christian Andersen".
            elif len(candidate.senses) == 1 or not any(map(candidate.senses.issubset, too_long)):
                yield candidate

    def _share(self, documents: frozenset[int]) -> float:
        return float(self._shares[sorted(documents)].sum())


def _score(candidate: Candidate) -> float:
    return candidate.score * (_DISPUTED_COST if candidate.disputed else 1)


def _n_words(parts: list[Candidate]) -> int:
    return sum(part.text.count(" ") + 1 for part in parts)


def _with_details(head: Candidate, details: list[Candidate]) -> tuple[str, list[Candidate]]:
    listed = ", ".join(detail.text for detail in details)
    return f"{head.text} ({listed})" if details else head.text, [head, *details]
