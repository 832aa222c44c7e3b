"""How well predicted classes match the known ones.

Both come as 0/1 matrices of documents by classes, so one formula serves single labels, several
labels, and documents left unsorted (an empty row).
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse


class PrecisionRecall(NamedTuple):
    """Each is 0 where it would be 0/0."""

    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray


def precision_recall(hits: np.ndarray, gold: np.ndarray, predicted: np.ndarray) -> PrecisionRecall:
    """From counts of right answers, true members and predicted members: by class, or summed."""
    return PrecisionRecall(
        hits / np.maximum(predicted, 1),
        hits / np.maximum(gold, 1),
        2 * hits / np.maximum(gold + predicted, 1),
    )


def confusion_matrix(gold: sparse.csr_matrix, predicted: sparse.csr_matrix) -> np.ndarray:
    """Documents by gold class (row) and predicted class (column).

    With several labels, an off-diagonal cell counts documents that missed the row's label and
    were wrongly given the column's.
    """
    gold, predicted = gold.astype(np.int64), predicted.astype(np.int64)
    hits = gold.multiply(predicted)
    return ((gold - hits).T @ (predicted - hits)).toarray() + np.diag(np.ravel(hits.sum(axis=0)))


def calibration_error(confidence: np.ndarray, correct: np.ndarray, n_bins: int = 15) -> float:
    """Expected calibration error: the gap between confidence and accuracy, in equal bins."""
    confidence = np.asarray(confidence, np.float64)
    bins = np.minimum((confidence * n_bins).astype(np.int64), n_bins - 1)
    gaps = np.bincount(bins, confidence - np.asarray(correct))
    return float(np.abs(gaps).sum() / max(len(confidence), 1))
