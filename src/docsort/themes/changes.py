"""Which groups' shares differ between two batches by more than chance would give."""

from dataclasses import replace
from typing import Any

import numpy as np

from docsort.themes.groups import NO_GROUP, Cluster
from docsort.themes.model import ClusterModel
from docsort.themes.origin import Origin
from docsort.themes.rule import Rule
from docsort.threads import use_threads

_FALSE_ALARMS = 0.05  # The chance of pointing out any change when there is none.
_FOLDS, _MOST_ROWS = 5, 5000  # More rows would make saving slow.
COLUMNS = ("cluster", "cluster_label", "count", "share", "earlier_count", "earlier_share", "change")


def with_unseen_sizes(model: ClusterModel, origin: Origin) -> ClusterModel:
    """A learned rule finds a loose group's own documents more easily than new ones like them.

    Such a group would seem to shrink in any next batch, so cross-validation measures by how much.
    """
    fit, n_groups = origin.fit, len(model.groups)
    is_learned = model.rule.biases is not None and fit.method != "update"
    if not is_learned or not _FOLDS <= len(fit.sample) <= _MOST_ROWS:
        return model
    rows, copies = fit.sample.features, fit.sample.copies
    groups = fit.by_row(origin.placed.groups)
    unseen, folds = groups.copy(), np.arange(len(groups)) % _FOLDS
    with use_threads(fit.n_jobs):
        for fold in range(_FOLDS):
            # A text that is repeated would have been seen anyway.
            is_held = (folds == fold) & (copies == 1) & (groups >= 0)
            known = np.where(is_held, NO_GROUP, groups)
            if is_held.any() and (known >= 0).any():
                rule, held = Rule.fit(rows, known, n_groups), rows.take(np.flatnonzero(is_held))
                unseen[is_held] = rule.scores(fit.sample.representation.space, held).argmax(axis=1)
    before, after = (np.bincount(own + 1, copies, n_groups + 1)[1:] for own in (groups, unseen))
    ratios = np.where(before > 0, after / before.clip(1), 1)
    sized = [
        replace(group, unseen_size=min(round((group.size or 0) * ratio), model.n_documents or 0))
        for group, ratio in zip(model.groups, ratios.tolist(), strict=True)
    ]
    return replace(model, groups=sized)


def changes_since(
    earlier: ClusterModel, clusters: list[Cluster], n_documents: int
) -> list[dict[str, Any]]:
    """A record a cluster, whose `change` is "new", "grew", "shrank" or "".

    Fisher's exact test, with Holm's correction for the number of groups.
    """
    sizes, n_earlier = {group.id: group.size for group in earlier.groups}, earlier.n_documents
    unseen = {group.id: group.unseen_size for group in earlier.groups}
    records: list[dict[str, Any]] = []
    tested = []
    for cluster in clusters:
        before = sizes.get(cluster.id) if n_earlier else None
        shares = cluster.size / n_documents, None if before is None else before / (n_earlier or 1)
        values = cluster.id, cluster.label, cluster.size, shares[0], before, shares[1]
        records.append(dict(zip(COLUMNS, (*values, "new" * cluster.is_new), strict=True)))
        if before is not None and n_earlier:
            # Any size between the two is what an unchanged source could give.
            other = unseen[cluster.id]
            low, high = sorted((before, before if other is None else other))
            nearest = min(max(round(shares[0] * n_earlier), low), high)
            tested.append((_chance(cluster.size, n_documents, nearest, n_earlier), records[-1]))
    tested.sort(key=lambda test: test[0])
    for rank, (chance, record) in enumerate(tested):
        if chance * (len(tested) - rank) > _FALSE_ALARMS:
            break
        record["change"] = "grew" if record["share"] > record["earlier_share"] else "shrank"
    return records


def _chance(count: int, total: int, other_count: int, other_total: int) -> float:
    """Twice the smaller hypergeometric tail. scipy.stats takes longer to import than an update."""
    from scipy.special import gammaln, logsumexp

    both = count + other_count
    counts = np.arange(max(both - other_total, 0), min(both, total) + 1)
    cells = counts, total - counts, both - counts, other_total - both + counts
    logs = -gammaln(np.array(cells) + 1).sum(axis=0)
    tail = min(logsumexp(logs[counts <= count]), logsumexp(logs[counts >= count]))
    return min(2 * float(np.exp(tail - logsumexp(logs))), 1.0)
