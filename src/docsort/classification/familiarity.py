"""Tell texts that are like the training documents from those that belong to none of the classes.

Probabilities cannot: they add up to 1 whatever the text. Two other signs can. One is how far the
best class's score stands out, and the other is the text's cosine to that class's centre. Each is
standardised on held-out training documents, and their sum is set against those documents' lowest.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from docsort.classification.labels import Targets
from docsort.classification.linear_model import LinearModel
from docsort.files.store import check_type, stored
from docsort.kernels import kernel
from docsort.similarity.rows import squared_norms
from docsort.text.counting import Entries

UNFAMILIAR_SHARE = 0.035  # Of texts like the training documents, this share will not fit.
# A few documents show less variety than new ones will, so the limit is lowered by this many
# standard deviations, over their number.
_SMALL_SAMPLE_ALLOWANCE = 10.0
_FEWEST_HELD_OUT = 3
# The most confidence that a text gets at the limit, and how fast its log odds fall beyond that.
CONFIDENCE_AT_LIMIT, _STEEPNESS = 0.8, 2.5


@kernel
def _dots(
    data: np.ndarray, columns: np.ndarray, indptr: np.ndarray, table: np.ndarray, best: np.ndarray
) -> np.ndarray:
    dots = np.zeros(len(best), np.float32)
    for row in range(len(best)):
        for entry in range(indptr[row], indptr[row + 1]):
            dots[row] += data[entry] * table[columns[entry], best[row]]
    return dots


@stored("familiarity")
@dataclass(eq=False)
class Familiarity:
    """`centres` has a unit column for each class: over an encoder's numbers, or else over words.

    coverage: from `fit_coverage`, over the same numbers or words.
    """

    centres: np.ndarray
    lead_weight: float
    cosine_weight: float
    limit: float
    coverage: LinearModel | None = None

    def __post_init__(self) -> None:
        for number in (self.lead_weight, self.cosine_weight, self.limit):
            check_type(number, int, float, np.floating)
        if self.coverage and self.coverage.weights.shape != self.centres.shape:
            raise ValueError("the classes' centres and coverage differ in size")

    @cached_property
    def _tables(self) -> list[np.ndarray]:
        tables = [self.centres, self.coverage.weights] if self.coverage else [self.centres]
        return [np.ascontiguousarray(table, np.float32) for table in tables]

    def judge(
        self, rows: Entries | np.ndarray, lengths: Any, scores: np.ndarray, multilabel: bool
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """How many standard deviations above the limit each row is, and its chance of any class."""
        best = scores.argmax(axis=1)
        if isinstance(rows, Entries):
            dots = [_dots(*rows[:3], table, best) / lengths for table in self._tables]
        else:
            dots = [(rows * table.T[best]).sum(axis=1) for table in self._tables]
        signs = self.lead_weight * _leads(scores, multilabel) + self.cosine_weight * dots[0]
        covered = expit(dots[1] + self.coverage.intercepts[best]) if self.coverage else None
        return signs - self.limit, covered


def most_confidence(familiarity: np.ndarray) -> np.ndarray:
    """Texts that fit keep their probability, which is calibrated on texts like them."""
    falling = expit(logit(CONFIDENCE_AT_LIMIT) + _STEEPNESS * familiarity)
    return np.where(familiarity < 0, falling, 1)


def _leads(scores: np.ndarray, multilabel: bool) -> np.ndarray:
    return scores.max(axis=1) - (0 if multilabel else scores.mean(axis=1))


def fit_familiarity(
    rows: Any, targets: Targets, held: np.ndarray, scores: np.ndarray
) -> Familiarity:
    """`scores` are those of the `held` rows, from models that were fitted without them."""
    sums = targets.members.T @ rows
    sums = sums.toarray() if sparse.issparse(sums) else sums
    squares = squared_norms(sums)
    centres = (sums.T / np.sqrt(np.maximum(squares, 1e-12))).astype(np.float16, order="C")
    if len(held) < _FEWEST_HELD_OUT:  # Nothing shows what is usual, so every text fits.
        return Familiarity(centres, 0.0, 0.0, -10.0)

    # Each held row's cosine to the centre that its best class would have had without it.
    best, own = scores.argmax(axis=1), sparse.csr_matrix(rows[held])
    dots = _dots(own.data, own.indices, own.indptr, np.ascontiguousarray(sums.T, "f4"), best)
    is_member = np.asarray(targets.members[held, best]).ravel()
    lengths = is_member * squared_norms(own)
    rest = squares[best] - 2 * is_member * dots + lengths
    cosines = (dots - lengths) / np.sqrt(np.maximum(rest, 1e-3))

    signs = np.array([_leads(scores, targets.multilabel), cosines])
    spreads = signs.std(axis=1)
    weights = (spreads > 1e-3) / np.maximum(spreads, 1e-3)
    weights /= max((weights[:, None] * signs).sum(axis=0).std(), 1)
    lowest = np.quantile((weights[:, None] * signs).sum(axis=0), UNFAMILIAR_SHARE, method="weibull")
    limit = lowest - _SMALL_SAMPLE_ALLOWANCE / len(held) if weights.any() else -10.0
    return Familiarity(centres, float(weights[0]), float(weights[1]), float(limit))
