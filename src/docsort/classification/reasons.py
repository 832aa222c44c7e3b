"""What a classifier gives as grounds for a decision."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Reason:
    """A term of the document, a training document like it, or a rule clause that it matches.

    `weight` says how much it spoke for the class; below zero, it spoke against. Weights compare
    only within one explanation.
    """

    kind: Literal["term", "neighbour", "rule"]
    text: str
    weight: float


def term_reasons(names: Iterable[str], weights: Iterable[float]) -> list[Reason]:
    """The terms that had any effect, with line breaks made visible."""
    return [
        Reason("term", name.replace("\n", "↵").replace("\r", "↵"), float(weight))
        for name, weight in zip(names, weights, strict=True)
        if weight
    ]
