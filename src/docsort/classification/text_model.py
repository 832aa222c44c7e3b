"""What every method that learns from text gives the classifier that holds it."""

from typing import NamedTuple

import numpy as np


class Estimate(NamedTuple):
    probabilities: np.ndarray  # (documents, classes)
    informed: np.ndarray  # False where the model knows no word of the document.
