"""A result as one tree of topics: broad themes, the groups themselves, and subgroups."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from typing import Any, Literal

import numpy as np

from docsort.themes.groups import NO_GROUP, Cluster


@dataclass(frozen=True)
class Topic:
    """A group has its cluster's id. Themes and subgroups count down from -2.

    is_new, is_given: whether a group was found beside given themes or a saved model's, or is one.
    """

    id: int
    kind: Literal["theme", "group", "subgroup"]
    name: str
    parent: int | None = None
    terms: list[str] = field(default_factory=list)
    typical: list[int] = field(default_factory=list)
    is_new: bool = False
    is_given: bool = False


@dataclass(frozen=True)
class Outline:
    """homes: each document's narrowest topic, or NO_GROUP. next_id: the next new group's id."""

    topics: dict[int, Topic]
    homes: np.ndarray
    next_id: int

    @property
    def groups(self) -> dict[int, Topic]:
        return {topic.id: topic for topic in self.topics.values() if topic.kind == "group"}

    def path(self, topic: int | None) -> list[int]:
        """A topic and those above it, narrowest first."""
        path = []
        while topic is not None and topic != NO_GROUP:
            path.append(topic)
            topic = self.topics[topic].parent
        return path

    def assignments(self) -> np.ndarray:
        """Each document's group."""
        homes, inverse = np.unique(self.homes, return_inverse=True)
        groups = self.groups
        found = [
            next((step for step in self.path(home) if step in groups), NO_GROUP)
            for home in homes.tolist()
        ]
        return np.array(found, np.int64)[inverse]

    def labels(self, kind: str) -> list[str]:
        """For each document, the names of its topics of one kind, broadest first."""
        homes, labels = self.homes.tolist(), {}
        for home in set(homes):
            topics = [self.topics[step] for step in reversed(self.path(home))]
            labels[home] = " / ".join(topic.name for topic in topics if topic.kind == kind)
        return [labels[home] for home in homes]

    def sizes(self) -> Counter[int]:
        """How many documents each topic holds, those of the topics below it included."""
        sizes: Counter[int] = Counter()
        homes, counts = np.unique(self.homes, return_counts=True)
        for home, size in zip(homes.tolist(), counts.tolist(), strict=True):
            for topic in self.path(home):
                sizes[topic] += size
        return sizes

    def members(self) -> dict[int, np.ndarray]:
        """Each topic's documents, those of the topics below it included."""
        order = np.argsort(self.homes, kind="stable")
        homes, starts = np.unique(self.homes[order], return_index=True)
        parts = {topic: [order[:0]] for topic in self.topics}
        for home, own in zip(homes.tolist(), np.split(order, starts[1:]), strict=True):
            for topic in self.path(home):
                parts[topic].append(own)
        return {topic: np.concatenate(own) for topic, own in parts.items()}

    def take(self, documents: np.ndarray) -> "Outline":
        """The same topics, with only these documents and in this order."""
        places = np.full(len(self.homes), -1)
        places[documents] = np.arange(len(documents))
        topics = {
            id: replace(topic, typical=[at for at in places[topic.typical].tolist() if at >= 0])
            for id, topic in self.topics.items()
        }
        return Outline(topics, self.homes[documents], self.next_id)

    def spread(self, positions: np.ndarray, leaves: np.ndarray, groups: np.ndarray) -> "Outline":
        """From the documents at `positions` to all, which have these `leaves` and `groups`.

        Each stays in its group, and joins the subgroup that others of its leaf are in.
        """
        is_sure = (self.assignments() == groups[positions]) & (self.homes < NO_GROUP)
        sure = positions[is_sure]
        home_of, group_of = np.full((2, leaves.max(initial=0) + 2), NO_GROUP)
        home_of[leaves[sure]], group_of[leaves[sure]] = self.homes[is_sure], groups[sure]
        homes = np.where(group_of[leaves] == groups, home_of[leaves], groups)
        homes[sure] = self.homes[is_sure]
        homes[groups == NO_GROUP] = NO_GROUP
        topics = {
            id: replace(topic, typical=positions[topic.typical].tolist())
            for id, topic in self.topics.items()
        }
        return Outline(topics, homes, self.next_id)

    def to_dict(self) -> dict[str, Any]:
        topics = [asdict(topic) for topic in self.topics.values()]
        return {"topics": topics, "homes": self.homes.tolist(), "next_id": self.next_id}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Outline":
        topics = {topic["id"]: Topic(**topic) for topic in saved["topics"]}
        return cls(topics, np.array(saved["homes"], np.int64), saved["next_id"])


def outline_of_levels(levels: Sequence[tuple[list[Cluster], np.ndarray]], chosen: int) -> Outline:
    """One tree, less the themes and subgroups that divide nothing.

    levels: each level's clusters and assignments, broadest first. The `chosen` one has the groups.
    """
    topics: dict[int, Topic] = {}
    homes = np.full(len(levels[chosen][1]), NO_GROUP)
    spare_ids = count(-2, -1)
    above: dict[int | None, int | None] = {}  # the level above: cluster id to nearest topic

    for depth, (clusters, assignments) in enumerate(levels):
        siblings = Counter(cluster.parent for cluster in clusters)
        below = levels[depth + 1][0] if depth < chosen else []
        children = Counter(cluster.parent for cluster in below)
        nearest: dict[int | None, int | None] = {}
        for cluster in clusters:
            parent = nearest[cluster.id] = above.get(cluster.parent)
            if depth == chosen:
                topic = Topic(int(cluster.id), "group", cluster.label, is_new=cluster.is_new)
            elif depth < chosen and children[cluster.id] > 1 and len(clusters) > 1:
                topic = Topic(next(spare_ids), "theme", cluster.label)
            elif depth > chosen and siblings[cluster.parent] > 1:
                topic = Topic(next(spare_ids), "subgroup", cluster.label)
            else:
                continue
            typical = cluster.typical
            topics[topic.id] = replace(
                topic, parent=parent, terms=list(cluster.terms), typical=typical
            )
            nearest[cluster.id] = topic.id
            # Overlapping groups share members, and "Other" lists those that are in none.
            own = np.isin(assignments[cluster.members], (cluster.id, NO_GROUP))
            homes[cluster.members[own]] = topic.id
        above = nearest
    return Outline(topics, homes, max([-1, *topics]) + 1)
