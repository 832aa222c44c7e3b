"""Place the rows that came after the groups were made."""

import numpy as np

from docsort.similarity.products import times
from docsort.themes.clustering import Clustering
from docsort.themes.groups import NO_GROUP
from docsort.threads import blocks

_BATCH_SCORES = 2**24


def guides_of(found: Clustering, rows: np.ndarray) -> np.ndarray:
    """For each of `rows`, the other document in its group that is most like it, or -1."""
    guides, vectors = np.full(len(rows), -1), found.vectors
    groups, others = found.assignments[rows], found.assignments.copy()
    others[rows] = NO_GROUP
    for group in np.intersect1d(groups[groups != NO_GROUP], others).tolist():
        members, arrived = np.flatnonzero(others == group), np.flatnonzero(groups == group)
        theirs = np.ascontiguousarray(vectors[members].T)
        for block in blocks(len(arrived), _BATCH_SCORES // len(members) + 1):
            scores = times(vectors[rows[arrived[block]]], theirs)
            guides[arrived[block]] = members[scores.argmax(axis=1)]
    return guides
