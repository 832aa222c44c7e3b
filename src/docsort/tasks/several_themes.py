"""Several themes a document: groups are found among passages, and then counted by document."""

from dataclasses import replace
from functools import partial

import numpy as np

from docsort.clustering.clarity import Signal, clarities
from docsort.corpus.corpus import Corpus
from docsort.files.documents import Documents
from docsort.progress import counted, stage
from docsort.similarity.rows import rows_by_group
from docsort.text.boilerplate import Boilerplate
from docsort.text.settings import TextSettings
from docsort.themes.clustering import Clustering
from docsort.themes.groups import NO_GROUP
from docsort.themes.mentions import Mentions, passages_of
from docsort.themes.model import ClusterModel, Placement
from docsort.themes.naming import order_by_size
from docsort.themes.origin import Origin
from docsort.themes.sample import apply_sample


def learn_boilerplate(texts: list[str]) -> tuple[Boilerplate, list[str]]:
    """It is learned from whole documents, since their shared passages are the very themes."""
    stripped = list(map(str.strip, texts))
    distinct, text_of, copies = np.unique(
        np.array(stripped, object), return_inverse=True, return_counts=True
    )
    boilerplate, cleaned = Boilerplate.learn(distinct.tolist(), copies)
    return boilerplate, [cleaned[at] for at in text_of.tolist()]


def passage_corpus(cleaned: list[str], settings: TextSettings) -> Corpus:
    return Corpus(Documents(passages_of(cleaned, settings.languages).texts))


def by_document(
    found: Clustering,
    corpus: Corpus,
    positions: np.ndarray,
    documents: Documents,
    boilerplate: Boilerplate | None,
    n_fixed: int = 0,
) -> Clustering:
    """From groups `found` among the passages of the sampled `documents`, the whole corpus's result.

    The groups after the first `n_fixed` are put in order of their mentions.
    """
    assert found.origin is not None
    inner = found.model
    model = replace(
        inner, representation=replace(inner.representation, boilerplate=boilerplate), multi=True
    )
    stage(f"Finding the themes of {counted(len(corpus), 'document')}")
    placements, parts = zip(*corpus.map(partial(_place_batch, model)), strict=True)
    placed = Placement.joined(list(placements))
    mentions = Mentions.joined(list(parts), [len(part.groups) for part in placements])

    model, places = order_by_size(model, mentions.groups, n_fixed)
    placed = placed._replace(groups=places[placed.groups])
    mentions = mentions._replace(groups=places[mentions.groups])
    members = _ranked_members(mentions, len(model.groups))
    # Passages are too short for shuffling their words to show whether there are themes.
    by_words = replace(model.representation, text_vectors=None, misspellings=None)
    signal = apply_sample(documents, by_words).signal
    clear = _clarities(found, signal)
    clusters = [
        replace(found.clusters[old], id=group.id, members=rows, clarity=clear[old])
        for old, group, rows in zip(np.argsort(places[:-1]), model.groups, members, strict=True)
    ]

    # On the map and in the scores, a document is the passage of its main theme.
    sampled, main = mentions.among(positions), np.full(len(positions), "", object)
    main[sampled.documents[sampled.is_main]] = sampled.passages.filter(sampled.is_main).to_list()
    sample = apply_sample(Documents(main.tolist()), inner.representation)
    fit = replace(
        found.origin.fit,
        corpus=corpus,
        positions=positions,
        sample=replace(sample, documents=documents),
        found_in=None,
        row_tree=None,
    )
    fit.sample.signal = signal
    evidence = {k: value for k, value in found.evidence.items() if k not in ("ragbag", "working")}
    return Clustering.of(Origin(fit, model, placed, mentions=mentions), clusters, evidence)


def _clarities(found: Clustering, signal: Signal) -> list[float | None]:
    """Of the groups among passages that have one, under the whole documents' signal."""
    assert found.origin is not None
    is_judged = np.array([*(group.clarity is not None for group in found.clusters), False])
    fit, groups = found.origin.fit, found.origin.placed.groups
    labels = fit.by_row(np.where(is_judged[groups], groups, NO_GROUP))
    return clarities(fit.sample.features, labels, found.origin.model.centroids, signal)


def _place_batch(model: ClusterModel, batch: Documents) -> tuple[Placement, Mentions]:
    return model.place_passages(batch.texts)


def _ranked_members(mentions: Mentions, n_groups: int) -> list[np.ndarray]:
    """Each group's documents by strength, with those mainly about it first and repeats last."""
    texts = mentions.passages.rank("dense").to_numpy()
    order = np.lexsort((texts, -mentions.similarities.round(5), ~mentions.is_main))
    is_repeat = np.ones(len(order), bool)
    is_repeat[np.unique(texts[order], return_index=True)[1]] = False
    order = order[np.argsort(is_repeat, kind="stable")]
    by_group = rows_by_group(mentions.groups[order], n_groups)
    return [mentions.documents[order[rows]] for rows in by_group]
