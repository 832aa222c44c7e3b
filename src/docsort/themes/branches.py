"""The top of a clustering's tree, for the page's dendrogram."""

from typing import Any

import numpy as np

from docsort.clustering.tree import children_of, cut_tree, top_of_tree
from docsort.themes.outline import NO_GROUP, Outline


def branches_of(linkage: np.ndarray, leaves: np.ndarray, outline: Outline) -> list[dict[str, Any]]:
    """The tree down to the outline's narrowest topics, children first and the root last.

    leaves: each document's leaf of `linkage`. A branch that is a topic carries its id and name.
    """
    placed = np.flatnonzero(outline.homes != NO_GROUP)
    homes, first = np.unique(outline.homes[placed], return_index=True)
    if len(homes) < 2:
        return []
    home_of_tip = dict(
        zip(cut_tree(linkage, len(homes))[leaves[placed[first]]], homes, strict=True)
    )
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
