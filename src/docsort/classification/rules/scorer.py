"""Score clauses on a batch of texts, and say which of them decided a score."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from docsort.classification.rules.positions import Positions, Spans, Word
from docsort.classification.rules.syntax import (
    Accrue,
    And,
    Near,
    Node,
    Not,
    Or,
    Phrase,
    Reference,
    Weighted,
)


class Scorer:
    """Each topic is worked out once, however often others use it."""

    def __init__(
        self, topics: dict[str, Node], words: dict[Phrase, list[Word]], positions: Positions
    ) -> None:
        self._topics, self._words, self._positions = topics, words, positions
        self._scores: dict[str, np.ndarray] = {}

    def score(self, node: Node) -> np.ndarray:
        """A score from 0 to 1 for each text."""
        parts = map(self.score, node.children)
        match node:
            case Reference(name):
                if name not in self._scores:
                    self._scores[name] = self.score(self._topics[name])
                return self._scores[name]
            case And():
                return reduce(np.minimum, parts)
            case Or():
                return reduce(np.maximum, parts)
            case Not():
                return 1 - next(parts)
            case Weighted():
                return node.weight * next(parts)
            case Accrue():
                return 1 - reduce(np.multiply, (1 - part for part in parts))
            case Near():
                return self._closeness(node)
        scores = np.zeros(self._positions.n_texts)
        scores[self._positions.texts_at(self._spans(node).first)] = 1
        return scores

    def grounds(self, name: str) -> Iterator[tuple[str, Node, float]]:
        """The clauses behind the first text's score: the topic each is in, itself, and its weight.

        The weight is the clause's score times the weights above it, negated under NOT. Matches in
        a branch that failed are left out, except those that made a NOT fail.
        """
        seen: set[tuple[str, bool, bool]] = set()

        def visit(
            topic: str, node: Node, weight: float, counts: bool
        ) -> Iterator[tuple[str, Node, float]]:
            score = float(self.score(node)[0])
            counts = counts and score > 0
            match node:
                case Phrase() | Near():
                    if counts:
                        yield topic, node, weight * score
                case Reference(inner):
                    if (key := (inner, weight > 0, counts)) not in seen:
                        seen.add(key)
                        yield from visit(inner, self._topics[inner], weight, counts)
                case Not((operand,)) if score < 1:
                    yield from visit(topic, operand, -weight, True)
                case Not():
                    if counts:
                        yield topic, node, weight
                case _:
                    weight *= node.weight if isinstance(node, Weighted) else 1
                    for child in node.children:
                        yield from visit(topic, child, weight, counts)

        return visit(name, self._topics[name], 1.0, True)

    def _closeness(self, near: Near) -> np.ndarray:
        """1 for adjacent words, falling evenly to just above 0.5 at the greatest distance."""
        left, right = map(self._spans, near.operands)
        scores = np.zeros(self._positions.n_texts)
        for texts, gaps in self._positions.gaps(left, right), self._positions.gaps(right, left):
            close = gaps <= near.distance
            np.maximum.at(scores, texts[close], 1 - (gaps[close] - 1) / (2 * near.distance))
        return scores

    def _spans(self, node: Node) -> Spans:
        """The matches of every phrase in a clause made of phrases, ORs and references."""
        pending, seen, found = [node], set(), []
        while pending:
            node = pending.pop()
            if not isinstance(node, Phrase | Reference):
                pending += node.children
            elif node not in seen:
                seen.add(node)
                if isinstance(node, Phrase):
                    found.append(self._positions.find(self._words[node]))
                else:
                    pending.append(self._topics[node.name])
        return Spans(*map(np.concatenate, zip(*found, strict=True)))
