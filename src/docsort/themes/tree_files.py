"""A clustering's tree as a file: JSON, Newick or an SVG dendrogram."""

import json
from os import PathLike
from pathlib import Path

import numpy as np

from docsort.clustering.tree import top_nodes
from docsort.clustering.tree_export import newick, tree_json
from docsort.errors import check_choice
from docsort.files.atomic import atomic_path
from docsort.report.dendrogram import dendrogram_svg
from docsort.similarity.rows import rows_by_group
from docsort.themes.clustering import Clustering, title_of

_EXTENSIONS = (".json", ".nwk", ".newick", ".svg")


def check_tree_file(path: str | PathLike[str] | None) -> None:
    if path is not None:
        check_choice("tree format", Path(path).suffix.lower(), _EXTENSIONS)


def write_tree(found: Clustering, path: str | PathLike[str]) -> None:
    """Write the tree in the format that the extension names. JSON lists each leaf's documents."""
    check_tree_file(path)
    linkage, leaves = found.linkage, found.leaves
    members = rows_by_group(leaves)
    names = _node_names(found, members)
    match Path(path).suffix.lower():
        case ".svg":
            content = dendrogram_svg(linkage, names, np.bincount(leaves + 1)[1:])
        case ".json":
            tree = tree_json(linkage, names)
            for node, documents in zip(tree["nodes"], members, strict=False):
                node["documents"] = documents.tolist()
            content = json.dumps(tree)
        case _:
            content = newick(linkage, names)
    with atomic_path(path) as temporary:
        temporary.write_text(content, "utf-8", "replace")


def _node_names(found: Clustering, members: list[np.ndarray]) -> list[str]:
    """Groups of every level name their nodes. Any other leaf takes its best document's title."""
    linkage = found.linkage
    best = np.array([documents[found.strengths[documents].argmax()] for documents in members])
    positions, places = np.unique(best, return_inverse=True)
    shown = found.corpus.fetch(positions)  # At once, since each fetch of a stream is a pass.
    titles = [title_of(shown, row)[:60] or (shown.ids[row] if shown.ids else "") for row in places]
    names = titles + [""] * len(linkage)
    # The chosen level comes last, since its names win where a node is in several levels.
    for level in sorted(found.levels(), key=lambda level: level is found):
        filled = [cluster for cluster in level.clusters if cluster.size]
        tops = top_nodes(linkage, len(filled))[found.leaves]
        for cluster in filled:
            names[tops[cluster.members[0]]] = cluster.label
    return names
