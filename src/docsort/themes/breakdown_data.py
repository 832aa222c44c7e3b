"""What a page needs to show breakdowns and findings, as JSON values."""

from collections.abc import Sequence
from dataclasses import asdict
from math import isnan
from typing import Any

import numpy as np

from docsort.themes.breakdowns import Breakdown, with_rest
from docsort.themes.findings import findings_of
from docsort.themes.groups import Cluster
from docsort.themes.outline import Outline
from docsort.themes.segments import Segments


def columns_data(columns: Sequence[Segments], rows: np.ndarray) -> list[dict[str, Any]]:
    """What no edit changes. `codes` are for the page's `rows`, and the rest counts everything."""
    return [
        {
            "name": column.name,
            "kind": column.kind,
            "period": column.period,
            "labels": column.labels,
            "n_ordered": column.n_ordered,
            "n_known": column.n_known,
            "totals": (whole := Breakdown([], column)).totals.tolist(),
            "is_thin": whole.is_thin.tolist(),
            "mean": whole.mean if column.kind == "number" else None,
            "codes": column.codes[rows].tolist(),
            "notices": column.notices,
        }
        for column in columns
    ]


def breakdowns_data(
    columns: Sequence[Segments], outline: Outline, overlapping: Sequence[Cluster] = ()
) -> dict[str, Any]:
    """For each column, every topic's counts and mean by its id, and the groups' findings.

    overlapping: groups with more members than the outline gives them.
    """
    if not columns:
        return {"breakdowns": []}
    members = outline.members() | {cluster.id: cluster.members for cluster in overlapping}
    topics = {id: Cluster(id, topic.name, [], members[id]) for id, topic in outline.topics.items()}
    groups = with_rest([topics.pop(id) for id in outline.groups], len(outline.homes))
    others = list(topics.values())
    findings = findings_of([Breakdown(groups, column) for column in columns])
    return {
        "breakdowns": [
            _figures(Breakdown([*groups, *others], column)) | {"findings": list(map(asdict, own))}
            for column, own in zip(columns, findings, strict=True)
        ]
    }


def _figures(breakdown: Breakdown) -> dict[str, Any]:
    ids = [group.id for group in breakdown.groups]
    means = breakdown.means.tolist() if breakdown.segments.kind == "number" else []
    return {
        "counts": dict(zip(ids, breakdown.counts.tolist(), strict=True)),
        "means": {id: mean for id, mean in zip(ids, means, strict=False) if not isnan(mean)},
    }
