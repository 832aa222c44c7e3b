"""What the page for a clustering needs, as JSON values.

The page numbers documents by their position in `rows`, which for a large report is a sample.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import numpy as np

from docsort.files.documents import Documents
from docsort.progress import counted, stage
from docsort.report.excerpts import common_length, excerpt
from docsort.representation.axes import principal
from docsort.representation.layout import lay_out
from docsort.text.matching import Vocabulary
from docsort.themes.branches import branches_of
from docsort.themes.breakdown_data import breakdowns_data, columns_data
from docsort.themes.outline import NO_GROUP, Outline, Topic
from docsort.themes.quality import quality_of
from docsort.themes.segments import Segments
from docsort.threads import together

if TYPE_CHECKING:
    from docsort.themes.clustering import Clustering

_GRID = 30_000  # map positions travel as whole numbers up to this
_MAP_AXES = 100  # the layout copies its vectors several times, so they are kept narrow
_CHARACTERS_PER_DOCUMENT = 500  # before texts get shorter than this, there are fewer of them
_OVERHEAD = 70  # a document's id, number, group and place on the map
_TYPICAL_FACTOR = 4  # how much more of a typical document is kept


def groups_data(
    found: "Clustering", characters: int, columns: Sequence[Segments] = ()
) -> dict[str, Any]:
    """Everything on the page, with about this many characters of the documents' text."""
    documents, at_hand = _at_hand(found)
    clusters = (found.sample if found.corpus.held is None else found).clusters
    typical = np.isin(np.arange(len(at_hand)), [at for group in clusters for at in group.typical])
    mean_length = sum(map(len, documents.texts)) // max(len(documents), 1)
    cost = min(mean_length + _OVERHEAD, _CHARACTERS_PER_DOCUMENT)
    chosen = _sample(characters // cost, typical)
    rows = at_hand[chosen]

    def contents() -> dict[str, Any]:
        outline = _outline(found)
        overlapping = None if _has_tree(found) else found
        return {
            **summary_data(found, outline),
            **topics_data(outline, rows, overlapping),
            **breakdowns_data(columns, outline, overlapping.clusters if overlapping else ()),
            "columns": columns_data(columns, rows),
            **_texts_data(found, chosen, typical[chosen], characters),
        }

    # The map's kernels release the interpreter, which the rest needs: do both at once.
    places, rest = together(lambda: places_data(found, rows), contents)
    return places | rest


def _at_hand(found: "Clustering") -> tuple[Documents, np.ndarray]:
    """The documents that are in memory, and their positions. Of streamed ones that is a sample."""
    if found.corpus.held is None:
        return found.sample.documents, found.sampled
    return found.corpus.held, np.arange(len(found.assignments))


def _outline(found: "Clustering") -> Outline:
    """Streamed documents join their sample's topics, which takes one pass and not one a level."""
    if found.corpus.held is not None:
        return found.outline
    if found.multi:
        return replace(found.sample.outline, homes=found.assignments)
    return found.sample.outline.spread(found.sampled, found.leaves, found.assignments)


def _branches(found: "Clustering", outline: Outline) -> list[dict[str, Any]]:
    if found.corpus.held is not None:
        return branches_of(found.linkage, found.leaves, outline)
    leaves = np.full(len(found.assignments), NO_GROUP)
    leaves[found.sampled] = found.sample.leaves
    return branches_of(found.sample.linkage, leaves, outline)


def _texts_data(
    found: "Clustering", chosen: np.ndarray, is_typical: np.ndarray, characters: int
) -> dict[str, Any]:
    documents, at_hand = _at_hand(found)
    lengths = np.array([len(documents.texts[at]) for at in chosen])
    factors = np.where(is_typical, _TYPICAL_FACTOR, 1)
    length = common_length(np.repeat(-(-lengths // factors), factors), characters)
    shown = [
        excerpt(documents, at, length * factor) | {"number": int(at_hand[at]) + 1}
        for at, factor in zip(chosen.tolist(), factors.tolist(), strict=True)
    ]
    texts = [f"{document.get('title', '')} {document['text']}" for document in shown]
    return {
        "documents": shown,
        "vocabulary": Vocabulary(texts, found.language).to_dict(),
        "sampling": _sampling_notes(shown, len(found.assignments), length),
    }


def _has_tree(found: "Clustering") -> bool:
    """Otherwise the groups overlap."""
    return found.origin is not None and not found.multi


def summary_data(found: "Clustering", outline: Outline) -> dict[str, Any]:
    """The parts that describe the whole result."""
    source = PurePath(_at_hand(found)[0].source)
    return {
        "page": "groups",
        "title": source.name or "Documents",
        "stem": source.stem or "documents",
        "size": len(found.assignments),
        "facts": [f"method {found.method}", f"language {found.language or 'unknown'}"]
        + ([f"encoder {found.encoder}"] if found.encoder else []),
        "notices": list(found.notices),
        "evidence": found.evidence,
        "quality": quality_of(found),
        "dendrogram": _branches(found, outline) if _has_tree(found) else [],
    }


def places_data(found: "Clustering", rows: np.ndarray) -> dict[str, Any]:
    """Where each document stands: in order of typicality, on the map, and among those cited."""
    ranks = np.full(len(found.assignments), 2.0)
    for cluster in found.clusters:
        own = cluster.members[np.isin(found.assignments[cluster.members], (cluster.id, NO_GROUP))]
        # Non-answers have no terms, and should not head the list of all documents.
        ranks[own] = np.arange(len(own)) / max(len(own), 1) + (not cluster.terms)
    data: dict[str, Any] = {"order": np.argsort(ranks[rows], kind="stable").tolist()}
    if found.origin:
        stage("Drawing the map")
        fit = (found.sample if found.corpus.held is None else found).whole
        vectors = fit.sample.per_document(principal(fit.vectors, _MAP_AXES), 0)
        vectors = vectors[np.searchsorted(_at_hand(found)[1], rows)]
        data["map"] = _map_data(lay_out(vectors, found.assignments[rows]))
        if found.links is not None:
            data["times_cited"] = found.times_cited[rows].tolist()
    return data


def topics_data(
    outline: Outline, rows: np.ndarray, overlapping: "Clustering | None" = None
) -> dict[str, Any]:
    """The topics, and each document's home. Groups that overlap also list their members."""
    positions = np.full(len(outline.homes), -1)
    positions[rows] = np.arange(len(rows))

    def among_rows(chosen: Any) -> list[int]:
        return [position for position in positions[chosen].tolist() if position >= 0]

    sizes = outline.sizes()
    topics = {
        id: {**asdict(topic), "size": sizes[id], "typical": among_rows(topic.typical)}
        for id, topic in outline.topics.items()
    }
    for cluster in overlapping.clusters if overlapping else []:
        topics[cluster.id] |= {"size": cluster.size, "members": among_rows(cluster.members)}
    if left_over := int((outline.homes == NO_GROUP).sum()):
        rest = asdict(Topic(NO_GROUP, "group", "No group"))
        topics[NO_GROUP] = {**rest, "kind": "rest", "size": left_over}
    return {"topics": list(topics.values()), "homes": outline.homes[rows].tolist()}


def _map_data(positions: np.ndarray) -> dict[str, Any] | None:
    placed = positions[~np.isnan(positions[:, 0])]
    if not len(placed):
        return None
    points = np.nan_to_num(positions * _GRID, nan=-1).astype(int).ravel().tolist()
    # Few points are drawn larger, and need a wider margin.
    extent = (np.ptp(placed, axis=0) + 0.7 / len(placed) ** 0.5).tolist()
    return {"points": points, "grid": _GRID, "extent": extent}


def _sample(size: int, is_favoured: np.ndarray) -> np.ndarray:
    """`size` positions in order: the favoured ones, and others at random."""
    priority = np.random.default_rng(0).random(len(is_favoured)) - is_favoured
    return np.sort(np.argsort(priority)[:size])


def _sampling_notes(shown: list[dict[str, Any]], total: int, length: int) -> list[str]:
    notes = []
    if len(shown) < total:
        notes.append(
            f"This report holds a sample: {len(shown):,} of the {total:,} documents. "
            "Sizes and breakdowns count them all."
        )
    if shortened := sum("omitted" in document for document in shown):
        notes.append(
            f"The report holds only the first {length:,} characters or more of "
            f"{counted(shortened, 'long document')}, and the filter sees no further."
        )
    if notes:
        notes[-1] += " For everything, use docsort explore."
    return notes
