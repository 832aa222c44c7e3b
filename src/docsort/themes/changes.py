"""Which groups' shares differ between two batches by more than chance would give."""

from typing import Any

import numpy as np
from scipy.special import gammaln, logsumexp

from docsort.themes.groups import Cluster
from docsort.themes.model import ClusterModel

_FALSE_ALARMS = 0.05  # The chance of pointing out any change when there is none.
COLUMNS = ("cluster", "cluster_label", "count", "share", "earlier_count", "earlier_share", "change")


def changes_since(
    earlier: ClusterModel, clusters: list[Cluster], n_documents: int
) -> list[dict[str, Any]]:
    """A record a cluster, whose `change` is "new", "grew", "shrank" or "".

    Fisher's exact test, with Holm's correction for the number of groups.
    """
    sizes, n_earlier = {group.id: group.size for group in earlier.groups}, earlier.n_documents
    records: list[dict[str, Any]] = []
    tested = []
    for cluster in clusters:
        before = sizes.get(cluster.id) if n_earlier else None
        shares = cluster.size / n_documents, None if before is None else before / (n_earlier or 1)
        values = cluster.id, cluster.label, cluster.size, shares[0], before, shares[1]
        records.append(dict(zip(COLUMNS, (*values, "new" * cluster.is_new), strict=True)))
        if before is not None and n_earlier:
            tested.append((_chance(cluster.size, n_documents, before, n_earlier), records[-1]))
    tested.sort(key=lambda test: test[0])
    for rank, (chance, record) in enumerate(tested):
        if chance * (len(tested) - rank) > _FALSE_ALARMS:
            break
        record["change"] = "grew" if record["share"] > record["earlier_share"] else "shrank"
    return records


def _chance(count: int, total: int, other_count: int, other_total: int) -> float:
    """Twice the smaller hypergeometric tail. scipy.stats takes longer to import than an update."""
    both = count + other_count
    counts = np.arange(max(both - other_total, 0), min(both, total) + 1)
    cells = counts, total - counts, both - counts, other_total - both + counts
    logs = -gammaln(np.array(cells) + 1).sum(axis=0)
    tail = min(logsumexp(logs[counts <= count]), logsumexp(logs[counts >= count]))
    return min(2 * float(np.exp(tail - logsumexp(logs))), 1.0)
