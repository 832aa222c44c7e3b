"""How alike two rows are, from their dot product and their sizes (squared lengths).

    cosine     x.y / (|x| |y|)
    dice       2 x.y / (|x|^2 + |y|^2)
    jaccard    x.y / (|x|^2 + |y|^2 - x.y)
    dot        x.y
    euclidean  -|x - y|
    hamming    -(number of terms in exactly one of x and y)

A higher score always means more alike, so the two distances are negated. Dice and Jaccard use the
weights: on rows of 0 and 1 they are the set measures, and on rows of length 1 they rank as cosine
does. Hamming looks at presence only. Where a ratio is 0/0, as for empty rows, the score is 0.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from docsort.errors import DocsortError
from docsort.similarity.rows import as_csr, unit_rows


class Formula(NamedTuple):
    """(gain * dot - penalty * sizes) / (base + spread * sizes - overlap * dot)

    Every measure has this shape, for `sizes` the sum of both rows' sizes, so one kernel ranks by
    any of them and can solve for the dot product that a score requires.
    """

    gain: float = 1.0
    penalty: float = 0.0
    base: float = 0.0
    spread: float = 0.0
    overlap: float = 0.0


FORMULAS = {
    "cosine": Formula(base=1.0),
    "euclidean": Formula(gain=2.0, penalty=1.0, base=1.0),  # Squared until `finish`.
    "hamming": Formula(gain=2.0, penalty=1.0, base=1.0),
    "dice": Formula(gain=2.0, spread=1.0),
    "jaccard": Formula(spread=1.0, overlap=1.0),
    "dot": Formula(base=1.0),
}
METRICS = tuple(FORMULAS)
DISTANCES = ("euclidean", "hamming")
SIZELESS = ("cosine", "dot")  # The dot product of prepared rows is already the score.

# Sums of squares of such values stay within float32.
LARGEST_VALUE = 1e15


def check_values(values: np.ndarray) -> None:
    if len(values) and not -LARGEST_VALUE <= values.min() <= values.max() <= LARGEST_VALUE:
        raise DocsortError(f"The matrix holds NaN, infinity or a value beyond {LARGEST_VALUE:g}.")


def prepare(matrix: Any, metric: str) -> sparse.csr_matrix:
    """The rows whose dot products `metric` is made of. May share memory with `matrix`."""
    rows = as_csr(matrix)
    check_values(rows.data)
    if metric == "cosine":
        return unit_rows(rows)
    if metric == "hamming":
        rows.data = (rows.data != 0).astype(np.float32)
    return rows


def similarity(dots: np.ndarray, sizes: np.ndarray, metric: str) -> np.ndarray:
    """float32 scores, from dot products of prepared rows and the sum of each pair's sizes."""
    gain, penalty, base, spread, overlap = FORMULAS[metric]
    dots, sizes = np.asarray(dots, np.float64), np.asarray(sizes, np.float64)
    above = gain * dots - penalty * sizes
    below = base + spread * sizes - overlap * dots
    ratio = np.divide(above, below, out=np.zeros_like(above), where=below > 0)
    return finish(ratio.astype(np.float32), metric)


def finish(ratios: np.ndarray, metric: str) -> np.ndarray:
    """Scores from the values of a `Formula`."""
    return -np.sqrt(np.maximum(-ratios, 0)) if metric == "euclidean" else ratios


def as_distances(scores: np.ndarray, metric: str) -> np.ndarray:
    """Overwrite scores with distances from 0 up: the distance itself, or 1 - similarity."""
    np.subtract(0 if metric in DISTANCES else 1, scores, out=scores)
    return np.maximum(scores, 0, out=scores)


def as_weights(scores: np.ndarray, metric: str) -> np.ndarray:
    """Scores as weights from 0 up: 1 / (1 + distance), or the similarity where it is positive."""
    return 1 / (1 - scores) if metric in DISTANCES else np.maximum(scores, 0)
