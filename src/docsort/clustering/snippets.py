"""Group up to a thousand or so search results, leaving out those that fit nowhere.

Snippets on one theme often share no word. So each is blended with its nearest neighbours, what
all have in common is taken away, and average link joins whatever is still alike.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from docsort.similarity.rows import unit_rows
from docsort.text.counting import document_frequencies
from docsort.text.weights import inverse_frequencies

_MOST_NEIGHBOURS = 12
_OWN_WEIGHT = 0.6  # Beside 1 for the neighbours together.
_FULL_PULL = 1.0  # Neighbours whose cosines sum to less than this pull less hard.
_SMOOTHING_STEPS = 2
_CENTRING = 0.7  # Of the mean. Taking it all would leave results on one theme nothing in common.
_LEAST_AFFINITY = 0.1  # Mean affinity at which two groups still merge.
_SECOND_GROUP_SHARE = 0.6  # Of the mean cosine between that group's own members.
_LEAST_CLOSENESS = 0.04


class Themes(NamedTuple):
    """labels: each row's best group, largest group first, or -1.

    memberships: (rows, groups) from 0 to 1; above 0 for the best group and any other that fits.
    """

    labels: np.ndarray
    memberships: np.ndarray


def find_themes(counts: sparse.csr_matrix, copies: np.ndarray) -> Themes:
    """Group distinct rows of term counts. A group needs two results, counting `copies`."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    n_rows = counts.shape[0]
    cosines = _cosines(counts)
    affinities = _affinities(cosines)
    branches = np.zeros(n_rows, np.intp)
    if n_rows > 1:
        tree = linkage(squareform(1 - affinities, checks=False).clip(0), "average")
        branches = fcluster(tree, 1 - _LEAST_AFFINITY, "distance") - 1
    sizes = np.bincount(branches, copies * (np.diff(counts.indptr) > 0))
    kept = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)]
    numbers = np.full(len(sizes), -1)
    numbers[kept] = np.arange(len(kept))
    labels = numbers[branches]

    return Themes(labels, _memberships(labels, len(kept), cosines, affinities))


def _memberships(
    labels: np.ndarray, n_groups: int, cosines: np.ndarray, affinities: np.ndarray
) -> np.ndarray:
    """Mean affinity to a row's own group, and to any other whose words it largely shares."""
    is_member = labels[:, None] == np.arange(n_groups)
    sizes = is_member.sum(axis=0)
    mean_over_members = sparse.csr_matrix(is_member.T / sizes[:, None])
    closeness = (mean_over_members @ cosines).T
    between_members = ((closeness * is_member).sum(axis=0) - 1) / np.maximum(sizes - 1, 1)
    needed = _SECOND_GROUP_SHARE * np.where(sizes > 1, between_members, 1)
    belongs = is_member | ((closeness > needed.clip(_LEAST_CLOSENESS)) & (labels >= 0)[:, None])
    return belongs * (mean_over_members @ affinities).T.clip(0.01, 1)


def _cosines(counts: sparse.csr_matrix) -> np.ndarray:
    """On TF-IDF within these results. Repeats count in full: they echo the title."""
    idf = inverse_frequencies(document_frequencies(counts), counts.shape[0])
    weights = counts.data * idf[counts.indices]
    rows = unit_rows(sparse.csr_matrix((weights, counts.indices, counts.indptr), counts.shape))
    rows.sort_indices()
    return (rows @ rows.T).toarray().astype(np.float64)


def _affinities(cosines: np.ndarray) -> np.ndarray:
    """Cosines of the smoothed and centred rows, worked out from the rows' own cosines."""
    n_rows = len(cosines)
    n_neighbours = min(_MOST_NEIGHBOURS, round(1.2 * n_rows**0.5), n_rows)
    blend = cosines.copy()
    np.fill_diagonal(blend, 0)
    blend *= blend >= np.partition(blend, -n_neighbours)[:, [-n_neighbours]]
    blend /= blend.sum(axis=1, keepdims=True).clip(_FULL_PULL)
    np.fill_diagonal(blend, _OWN_WEIGHT)
    blender = sparse.csr_matrix(blend)
    for _ in range(_SMOOTHING_STEPS):
        cosines = _normalised(blender @ (blender @ cosines).T)
    means = _CENTRING * cosines.mean(axis=0)
    centred = _normalised(cosines - means - means[:, None] + _CENTRING * means.mean())
    # Centring alone would make strangers alike, for lacking the same things.
    return np.minimum(centred, cosines)


def _normalised(products: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(products.diagonal().clip(1e-9))
    return products / lengths / lengths[:, None]
