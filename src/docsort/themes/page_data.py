"""What the page for a clustering needs, as JSON values.

The page numbers documents by their position in `rows`, which for a large report is a sample.
"""

from dataclasses import asdict
from pathlib import PurePath
from typing import Any

import numpy as np

from docsort.progress import counted, stage
from docsort.report.excerpts import common_length, excerpt
from docsort.representation.layout import lay_out
from docsort.text.matching import Vocabulary
from docsort.themes.branches import branches_of
from docsort.themes.clustering import Clustering
from docsort.themes.outline import NO_GROUP, Outline, Topic
from docsort.themes.quality import quality_of
from docsort.threads import thread_map

_GRID = 30_000  # map positions travel as whole numbers up to this
_CHARACTERS_PER_DOCUMENT = 500  # before texts get shorter than this, there are fewer of them
_OVERHEAD = 70  # a document's id, number, group and place on the map
_TYPICAL_FACTOR = 4  # how much more of a typical document is kept


def groups_data(found: Clustering, characters: int) -> dict[str, Any]:
    """Everything on the page, with about this many characters of the documents' text."""
    if found.corpus.held is None:  # Only the sample's text is at hand.
        data = groups_data(found.sample, characters)
        note = (
            f"The {len(found.assignments):,} documents were streamed. This report's sizes, "
            f"numbering and figures are those of a sample of {len(found.sampled):,}."
        )
        return data | {"sampling": [note, *data["sampling"]]}
    typical = [row for cluster in found.clusters for row in cluster.typical]
    mean_length = sum(map(len, found.documents.texts)) // max(len(found.documents), 1)
    cost = min(mean_length + _OVERHEAD, _CHARACTERS_PER_DOCUMENT)
    rows = _sample(len(found.documents), characters // cost, typical)
    # The map's kernels release the interpreter, which the rest needs: do both at once.
    jobs = [lambda: places_data(found, rows), lambda: _contents(found, rows, typical, characters)]
    places, contents = thread_map(lambda job: job(), jobs)
    return places | contents


def _contents(
    found: Clustering, rows: np.ndarray, typical: list[int], characters: int
) -> dict[str, Any]:
    documents, outline = found.documents, found.outline
    lengths = np.array([len(documents.texts[row]) for row in rows])
    factors = np.where(np.isin(rows, typical), _TYPICAL_FACTOR, 1)
    length = common_length(np.repeat(-(-lengths // factors), factors), characters)
    shown = [
        excerpt(documents, row, length * factor)
        for row, factor in zip(rows.tolist(), factors.tolist(), strict=True)
    ]
    texts = [f"{document.get('title', '')} {document['text']}" for document in shown]
    return {
        **summary_data(found, outline),
        **topics_data(outline, rows, overlapping=None if found.origin else found),
        "documents": shown,
        "vocabulary": Vocabulary(texts, found.language).to_dict(),
        "sampling": _sampling_notes(shown, len(documents), length),
    }


def summary_data(found: Clustering, outline: Outline) -> dict[str, Any]:
    """The parts that describe the whole result."""
    source = PurePath(found.documents.source)
    return {
        "page": "groups",
        "title": source.name or "Documents",
        "stem": source.stem or "documents",
        "size": len(found.documents),
        "facts": [f"method {found.method}", f"language {found.language or 'unknown'}"]
        + ([f"encoder {found.encoder}"] if found.encoder else []),
        "notices": list(found.notices),
        "evidence": found.evidence,
        "quality": quality_of(found),
        "dendrogram": branches_of(found.linkage, found.leaves, outline) if found.origin else [],
    }


def places_data(found: Clustering, rows: np.ndarray) -> dict[str, Any]:
    """Where each document stands: in order of typicality, on the map, and among those cited."""
    ranks = np.ones(len(found.documents))
    for cluster in found.clusters:
        ranks[cluster.members] = np.arange(cluster.size) / cluster.size
    data: dict[str, Any] = {"order": np.argsort(ranks[rows], kind="stable").tolist()}
    if found.origin:
        stage("Drawing the map")
        data["map"] = _map_data(lay_out(found.vectors[rows], found.assignments[rows]))
        if found.links is not None:
            data["times_cited"] = found.times_cited[rows].tolist()
    return data


def topics_data(
    outline: Outline, rows: np.ndarray, overlapping: Clustering | None = None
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


def _sample(total: int, size: int, favoured: list[int]) -> np.ndarray:
    """`size` row numbers in order: the favoured ones, and others at random."""
    priority = np.random.default_rng(0).random(total)
    priority[favoured] -= 1
    return np.sort(np.argsort(priority)[:size])


def _sampling_notes(shown: list[dict[str, Any]], total: int, length: int) -> list[str]:
    notes = []
    if len(shown) < total:
        notes.append(
            f"This report holds a sample: {len(shown):,} of the {total:,} documents. "
            "Sizes and quality figures count them all."
        )
    if shortened := sum("omitted" in document for document in shown):
        notes.append(
            f"The report holds only the first {length:,} characters or more of "
            f"{counted(shortened, 'long document')}, and the filter sees no further."
        )
    if notes:
        notes[-1] += " For everything, use docsort explore."
    return notes
