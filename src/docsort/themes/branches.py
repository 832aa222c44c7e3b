"""The top of a clustering's tree, for the page's dendrogram."""

from typing import Any

import numpy as np

from docsort.clustering.tree import children_of, cut_tree, top_of_tree
from docsort.themes.outline import NO_GROUP, Outline


def branches_of(linkage: np.ndarray, leaves: np.ndarray, outline: Outline) -> list[dict[str, Any]]:
    """The tree down to the outline's narrowest topics, children first and the root last.

    leaves: each document's leaf of `linkage`. A branch that is a topic carries its id and name.
    There are no branches if the topics are not the tree's, as after a person's edits.
    """
    placed = np.flatnonzero((outline.homes != NO_GROUP) & (leaves != NO_GROUP))
    homes, first = np.unique(outline.homes[placed], return_index=True)
    if not 2 <= len(homes) <= len(linkage) + 1:
        return []
    tip_of = cut_tree(linkage, len(homes))[leaves[placed]]
    home_of_tip = dict(zip(tip_of[first], homes, strict=True))
    if len(home_of_tip) < len(homes):
        return []
    sizes = outline.sizes()

    def branch(home: int, size: int, name: str, **more: Any) -> dict[str, Any]:
        """Topics nest, so the branch is whichever of those above `home` has its size."""
        found = next((topic for topic in outline.path(home) if sizes[topic] == size), None)
        if found is not None:
            name, more["closed"] = outline.topics[found].name, outline.topics[found].kind == "group"
        return {"home": home, "size": size, "name": name, "topic": found, **more}

    tips = [int(home_of_tip[tip]) for tip in range(len(homes))]
    branches = [branch(home, sizes[home], "", height=0, children=[]) for home in tips]
    top = top_of_tree(linkage, len(homes))
    for children, height in zip(children_of(top), top[:, 2].tolist(), strict=True):
        children.sort(key=lambda child: -branches[child]["size"])
        larger, smaller = (branches[child] for child in children)
        name = larger["name"] + ("" if larger["topic"] is None else " and others")
        size = larger["size"] + smaller["size"]
        branches.append(branch(larger["home"], size, name, height=height, children=children))
    return branches
