"""A phrase that could be in a group's name, and what the group's documents say about it."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from docsort.labelling.terms import Terms

# A word is disputed when its opposite sense has this much of its share. Praise that hides
# complaints misleads more than the reverse, since questions say "work" about what does not.
_DISPUTED_PLAIN, _DISPUTED_NEGATED = 0.33, 0.6
_ENOUGH_SCORE = 0.4  # Of all its words' scores, for a phrase to describe a document.
_SHARED_ROOT = 5  # Letters in common at the start, as in "Israel" and "Israeli".


@dataclass(eq=False)
class Candidate:
    """`entries` are the places of its content words in `terms`."""

    text: str
    score: float
    entries: list[int]
    terms: Terms

    @cached_property
    def senses(self) -> frozenset[int]:
        return frozenset(map(self.terms.senses.item, self.entries))

    @property
    def share(self) -> float:
        """Of the group's documents, those that use its rarest word."""
        return min(map(self.terms.shares.item, self.entries))

    @property
    def is_negated(self) -> bool:
        return any(sense & 1 for sense in self.senses)

    @property
    def is_vague(self) -> bool:
        return all(map(self.terms.is_vague.item, self.entries))

    @cached_property
    def disputed(self) -> set[int]:
        """The entries that are the opposites of its words, and that much of the group uses."""
        terms, disputed = self.terms, set()
        for entry in self.entries:
            if (opposite := terms.opposites.item(entry)) >= 0:
                limit = _DISPUTED_NEGATED if terms.senses.item(entry) & 1 else _DISPUTED_PLAIN
                if terms.shares.item(opposite) >= limit * terms.shares.item(entry):
                    disputed.add(opposite)
        return disputed

    @cached_property
    def documents(self) -> frozenset[int]:
        """The texts of the sample that use enough of its words, going by their scores."""
        found: dict[int, float] = defaultdict(float)
        for entry in self.entries:
            score = self.terms.scores.item(entry)
            for document in self.terms.documents(entry):
                found[document] += score
        least = min(_ENOUGH_SCORE * self.terms.scores[self.entries].sum(), max(found.values()))
        return frozenset(document for document, score in found.items() if score >= least)

    def repeats(self, other: "Candidate") -> bool:
        return not self._roots.isdisjoint(other._roots)

    @cached_property
    def _roots(self) -> set[int | str]:
        """Its terms' columns, and the starts of its written words."""
        words = re.split(r"[\s-]", self.text.casefold())
        return {*(sense // 2 for sense in self.senses), *(word[:_SHARED_ROOT] for word in words)}
