"""What each edit does to an outline.

An edit is JSON, and holds its outcome rather than the request (a split lists its parts' rows),
so that replaying it never depends on how this version of docsort clusters.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from docsort.themes.groups import N_TYPICAL
from docsort.themes.outline import Outline, Topic

Edit = dict[str, Any]


def apply_edit(outline: Outline, edit: Edit) -> Outline:
    return _ACTIONS[edit["action"]](outline, **edit["details"]).without_empty_topics()


def _rename(outline: Outline, topic: int, name: str) -> Outline:
    return replace(
        outline, topics=outline.topics | {topic: replace(outline.topics[topic], name=name)}
    )


def _merge(outline: Outline, group: int, into: int) -> Outline:
    topics = {
        topic.id: replace(topic, parent=into) if topic.parent == group else topic
        for topic in outline.topics.values()
    }
    both = topics[into].terms, topics[group].terms
    terms = list(dict.fromkeys(filter(None, chain(*zip_longest(*both)))))
    topics[into] = replace(topics[into], terms=terms[: max(map(len, both))])
    homes = np.where(outline.homes == group, into, outline.homes)
    return replace(outline, topics=topics, homes=homes)


def _split(outline: Outline, group: int, parts: list[dict[str, Any]]) -> Outline:
    """The first part keeps the group's id."""
    topics, homes = dict(outline.topics), outline.homes.copy()
    next_id = outline.next_id + len(parts) - 1
    for id, part in zip([group, *range(outline.next_id, next_id)], parts, strict=True):
        topics[id] = replace(
            topics[group],
            id=id,
            name=part["name"],
            terms=part["terms"],
            typical=part["rows"][:N_TYPICAL],
        )
        homes[part["rows"]] = id
    return Outline(topics, homes, next_id)


def _move(outline: Outline, rows: list[int], group: int) -> Outline:
    homes = outline.homes.copy()
    # A document that is in the group already stays in its subgroup.
    homes[rows] = np.where(outline.assignments()[rows] == group, homes[rows], group)
    return replace(outline, homes=homes)


def _gather(outline: Outline, rows: list[int], name: str) -> Outline:
    group, homes = outline.next_id, outline.homes.copy()
    homes[rows] = group
    return Outline(outline.topics | {group: Topic(group, "group", name)}, homes, group + 1)


_ACTIONS: dict[str, Callable[..., Outline]] = {
    "rename": _rename,
    "merge": _merge,
    "split": _split,
    "move": _move,
    "gather": _gather,
}
