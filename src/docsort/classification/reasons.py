"""What a classifier gives as grounds for a decision."""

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
