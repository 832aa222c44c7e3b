"""What every method that learns from text gives the classifier that holds it."""

from typing import NamedTuple

import numpy as np


class Estimate(NamedTuple):
    probabilities: np.ndarray  # (documents, classes)
    informed: np.ndarray  # False where the model has nothing to go on.
    # 0 or more where the document is like those learnt from. Only the default method judges this.
    familiarity: np.ndarray | None = None
    # The chance of being in any class, if unlabelled documents showed that some are in none.
    coverage: np.ndarray | None = None
