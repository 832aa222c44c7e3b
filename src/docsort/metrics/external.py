"""A clustering against known classes, from their contingency table and never by listing pairs.

Each function takes the gold class and the cluster of every document. Any hashable value names a
class or a cluster, and none is special: -1 is a cluster like another.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from docsort.errors import DocsortError
from docsort.files.values import is_missing

Labels = Iterable[Any]


class PairCounts(NamedTuple):
    """Pairs of documents. Positive: in one cluster. True: the gold classes agree with that."""

    tp: int
    fp: int
    fn: int
    tn: int


class PrecisionRecall(NamedTuple):
    precision: float
    recall: float
    f_measure: float


def encode(labels: Labels) -> tuple[list[Any], np.ndarray]:
    """The distinct labels, sorted, and each document's position among them."""
    if isinstance(labels, np.ndarray) and labels.ndim == 1 and labels.dtype.kind in "iub":
        distinct, codes = np.unique(labels, return_inverse=True)
        return distinct.tolist(), codes
    values = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    try:
        renamed = {value: None if is_missing(value) else value for value in set(values)}
    except TypeError as error:
        raise DocsortError("Expected one label for each document, not a list of them.") from error
    names = sorted(set(renamed.values()), key=lambda name: (type(name).__name__, name))
    places = {name: place for place, name in enumerate(names)}
    return names, np.fromiter((places[renamed.get(value)] for value in values), np.intp)


def contingency(gold: Labels, assignments: Labels) -> sparse.csr_array:
    """Counts of documents, with a row for each cluster and a column for each class, both sorted."""
    classes, clusters = _codes(gold, assignments)
    return sparse.coo_array((np.ones(len(classes), np.int64), (clusters, classes))).tocsr()


def purity(gold: Labels, assignments: Labels) -> float:
    """The share of documents that are in their cluster's largest class."""
    table = contingency(gold, assignments)
    return float(table.max(axis=1).sum() / table.sum())


def cluster_purities(gold: Labels, assignments: Labels) -> dict[Any, float]:
    """For each cluster, the share of its documents that are in its largest class."""
    names, clusters = encode(assignments)
    table = contingency(gold, clusters)
    shares = table.max(axis=1).toarray().ravel() / table.sum(axis=1)
    return dict(zip(names, shares.tolist(), strict=True))


def pair_counts(gold: Labels, assignments: Labels) -> PairCounts:
    def pairs(sizes: np.ndarray) -> int:
        return int((sizes * (sizes - 1) // 2).sum())

    table = contingency(gold, assignments)
    tp = pairs(table.data)
    fp = pairs(table.sum(axis=1)) - tp
    fn = pairs(table.sum(axis=0)) - tp
    return PairCounts(tp, fp, fn, pairs(table.sum()) - tp - fp - fn)


def rand_index(gold: Labels, assignments: Labels) -> float:
    """The share of pairs that are rightly together or rightly apart."""
    counts = pair_counts(gold, assignments)
    return _share(counts.tp + counts.tn, sum(counts))


def pair_precision(gold: Labels, assignments: Labels) -> float:
    """Of the pairs in one cluster, the share in one class."""
    return _pair_scores(pair_counts(gold, assignments)).precision


def pair_recall(gold: Labels, assignments: Labels) -> float:
    """Of the pairs in one class, the share in one cluster."""
    return _pair_scores(pair_counts(gold, assignments)).recall


def pair_f_measure(gold: Labels, assignments: Labels, beta: float = 1.0) -> float:
    """The harmonic mean of pair precision and recall, with recall weighted `beta` times."""
    return _pair_scores(pair_counts(gold, assignments), beta).f_measure


def b_cubed(gold: Labels, assignments: Labels) -> PrecisionRecall:
    """Precision and recall of each document's cluster for its class, averaged over documents."""
    table = contingency(gold, assignments)
    squares, total = table.power(2), table.sum()
    precision = (squares.sum(axis=1) / table.sum(axis=1)).sum() / total
    recall = (squares.sum(axis=0) / table.sum(axis=0)).sum() / total
    return _with_f_measure(float(precision), float(recall))


def nmi(gold: Labels, assignments: Labels) -> float:
    """Mutual information over the mean of the two entropies."""
    from sklearn.metrics import normalized_mutual_info_score

    return float(normalized_mutual_info_score(*_codes(gold, assignments)))


def ami(gold: Labels, assignments: Labels) -> float:
    """Mutual information adjusted for chance: 0 for random clusters, however many."""
    from sklearn.metrics import adjusted_mutual_info_score

    return float(adjusted_mutual_info_score(*_codes(gold, assignments)))


def ari(gold: Labels, assignments: Labels) -> float:
    """The Rand index adjusted for chance."""
    from sklearn.metrics import adjusted_rand_score

    return float(adjusted_rand_score(*_codes(gold, assignments)))


def has_class(gold: Labels) -> np.ndarray:
    """Which documents have a gold class: one that is neither missing nor empty."""
    names, codes = encode(gold)
    return np.array([name not in (None, "") for name in names], bool)[codes]


def external_scores(gold: Labels, assignments: Labels) -> dict[str, float]:
    """Every external measure, over the documents that have a gold class. Empty if none has."""
    gold = gold if isinstance(gold, np.ndarray) else list(gold)
    classes, clusters = _codes(gold, assignments)
    known = has_class(gold)
    if not known.any():
        return {}
    pair = classes[known], clusters[known]
    measures = (ami, ari, nmi, purity, rand_index, pair_precision, pair_recall, pair_f_measure)
    scores = {measure.__name__: measure(*pair) for measure in measures}
    return scores | {"b_cubed_f_measure": b_cubed(*pair).f_measure}


def _codes(gold: Labels, assignments: Labels) -> tuple[np.ndarray, np.ndarray]:
    classes, clusters = encode(gold)[1], encode(assignments)[1]
    if len(classes) != len(clusters):
        raise DocsortError(f"There are {len(classes):,} labels for {len(clusters):,} documents.")
    if not len(classes):
        raise DocsortError("There are no documents to score.")
    return classes, clusters


def _share(part: int, whole: int) -> float:
    """With no pair to get wrong, nothing is wrong."""
    return part / whole if whole else 1.0


def _pair_scores(counts: PairCounts, beta: float = 1.0) -> PrecisionRecall:
    tp, fp, fn, _ = counts
    return _with_f_measure(_share(tp, tp + fp), _share(tp, tp + fn), beta)


def _with_f_measure(precision: float, recall: float, beta: float = 1.0) -> PrecisionRecall:
    both = precision * recall
    f_measure = (1 + beta**2) * both / (beta**2 * precision + recall) if both else 0.0
    return PrecisionRecall(precision, recall, f_measure)
