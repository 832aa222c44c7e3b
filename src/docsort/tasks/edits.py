"""What each edit does to an outline.

An edit is JSON, and holds its outcome rather than the request (a split lists its parts' rows),
so that replaying it never depends on how this version of docsort clusters.

Besides the `rows` that the user chose, a move has `followers`: documents that came later, and were
placed beside one of those. A split lists the members that were `absent` from the file at the time.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from docsort.themes.groups import N_TYPICAL
from docsort.themes.outline import Outline, Topic

Edit = dict[str, Any]


def apply_edit(outline: Outline, edit: Edit) -> Outline:
    """The topics that the edit empties go. A given group stays until it is merged."""
    edited = _ACTIONS[edit["action"]](outline, **edit["details"])
    emptied = outline.sizes().keys() - edited.sizes().keys()
    emptied -= {
        id for at, group in edited.groups.items() if group.is_given for id in edited.path(at)
    }
    topics = {id: topic for id, topic in edited.topics.items() if id not in emptied}
    return replace(edited, topics=topics)


def with_followers(edit: Edit, followers: Mapping[int, list[int]]) -> Edit:
    """The edit, taking each document's `followers` wherever it takes that document."""

    def after(*lists: Sequence[int]) -> list[int]:
        return [follower for row in chain(*lists) for follower in followers.get(row, ())]

    details = dict(edit["details"])
    if "parts" in details:
        first, *others = (
            part | {"rows": part["rows"] + after(part["rows"])} for part in details["parts"]
        )
        first["rows"] += after(details.get("absent", []))
        details["parts"] = [first, *others]
    elif "rows" in details:
        earlier = details.get("followers", [])
        details["followers"] = earlier + after(details["rows"], earlier)
    return edit | {"details": details}


def _rename(outline: Outline, topic: int, name: str) -> Outline:
    return replace(
        outline, topics=outline.topics | {topic: replace(outline.topics[topic], name=name)}
    )


def _merge(outline: Outline, group: int, into: int) -> Outline:
    topics = {
        topic.id: replace(topic, parent=into) if topic.parent == group else topic
        for topic in outline.topics.values()
    }
    both = topics[into].terms, topics.pop(group).terms
    terms = list(dict.fromkeys(filter(None, chain(*zip_longest(*both)))))
    topics[into] = replace(topics[into], terms=terms[: max(map(len, both))])
    homes = np.where(outline.homes == group, into, outline.homes)
    return replace(outline, topics=topics, homes=homes)


def _split(
    outline: Outline, group: int, parts: list[dict[str, Any]], absent: Sequence[int] = ()
) -> Outline:
    """The first part keeps the group's id."""
    topics, homes = dict(outline.topics), outline.homes.copy()
    homes[list(absent)] = group
    next_id = outline.next_id + len(parts) - 1
    for id, part in zip([group, *range(outline.next_id, next_id)], parts, strict=True):
        topics[id] = replace(
            topics[group],
            id=id,
            name=part["name"],
            terms=part["terms"],
            is_given=topics[group].is_given and id == group,
            typical=part["rows"][:N_TYPICAL],
        )
        homes[part["rows"]] = id
    return Outline(topics, homes, next_id)


def _move(outline: Outline, rows: list[int], group: int, followers: Sequence[int] = ()) -> Outline:
    homes, rows = outline.homes.copy(), [*rows, *followers]
    # A document that is in the group already stays in its subgroup.
    homes[rows] = np.where(outline.assignments()[rows] == group, homes[rows], group)
    return replace(outline, homes=homes)


def _gather(outline: Outline, rows: list[int], name: str, followers: Sequence[int] = ()) -> Outline:
    group, homes = outline.next_id, outline.homes.copy()
    homes[[*rows, *followers]] = group
    return Outline(outline.topics | {group: Topic(group, "group", name)}, homes, group + 1)


_ACTIONS: dict[str, Callable[..., Outline]] = {
    "rename": _rename,
    "merge": _merge,
    "split": _split,
    "move": _move,
    "gather": _gather,
}
