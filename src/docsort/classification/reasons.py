"""What a classifier gives as grounds for a decision."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True)
class Reason:
    """A term of the document, a training document like it, or a rule clause that it matches.

    `weight` says how much it spoke for the class; below zero, it spoke against. Weights compare
    only within one explanation.
    """

    kind: Literal["term", "neighbour", "rule"]
    text: str
    weight: float


def term_reasons(
    names: Callable[[np.ndarray], list[str]], weights: np.ndarray, most: int | None = None
) -> list[Reason]:
    """The terms that had any effect, or only the `most` strongest and any that tie with them.

    `names` is asked for the ascending places of those alone, since naming is the slow part.
    """
    strengths = np.abs(weights)
    wanted = strengths > 0
    if most is not None and most < len(strengths):
        wanted &= strengths >= np.partition(strengths, -most)[-most]
    (places,) = wanted.nonzero()
    return [
        Reason("term", name.replace("\n", "↵").replace("\r", "↵"), weight)
        for name, weight in zip(names(places), weights[places].tolist(), strict=True)
    ]
