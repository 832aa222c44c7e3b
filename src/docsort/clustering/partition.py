"""What every clustering method returns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass
class Partition:
    """Groups of the rows of a matrix, and what it takes to place a new row.

    labels: each row's group, from 0, with no group empty.
    prototypes: one row per group; a new row joins the most similar under `metric`. None stands for
        the groups' centroids.
    linkage: for a method that builds a tree, its SciPy linkage matrix over the leaves, in merge
        order. Undoing the last (number of groups - 1) merges gives `labels`.
    leaves: each row's leaf in that tree. None when every row is its own leaf.
    representatives: the row that stands for each group (a medoid or a seed), if there is one.
    vectors: the dense rows that the method worked on, if it made any.
    evidence: JSON values that say how the method reached its answer.
    """

    labels: np.ndarray
    prototypes: Any = None
    metric: str = "cosine"
    linkage: np.ndarray | None = None
    leaves: np.ndarray | None = None
    representatives: np.ndarray | None = None
    vectors: np.ndarray | None = None
    evidence: dict[str, Any] = field(default_factory=dict)
