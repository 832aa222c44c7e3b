"""`docsort explore`: choose the groups that the explorer starts from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from docsort.corpus.corpus import Corpus
from docsort.errors import DocsortError
from docsort.files.documents import Documents
from docsort.progress import collect_notices, counted, notice
from docsort.representation.meaning import NO_ENCODER, is_choice
from docsort.tasks.cluster import cluster
from docsort.tasks.explorer import Explorer
from docsort.tasks.links import resolve_links
from docsort.tasks.update import earlier_model, update
from docsort.text.settings import TextSettings
from docsort.themes.clustering import Clustering
from docsort.themes.columns import LABEL
from docsort.themes.exported import Exported, read_exported
from docsort.themes.fit import Fit
from docsort.themes.model import ClusterModel
from docsort.themes.regrouping import GIVEN, regrouped
from docsort.themes.sample import Reading, fit_sample
from docsort.themes.segments import Segments


def open_explorer(
    documents: Documents,
    edits: Path,
    n_clusters: int | None = None,
    method: str = "auto",
    encoder: Any = "auto",
    *,
    model: Any = None,
    fresh: bool = False,
    themes: Any = None,
    new_themes: bool = True,
    links: Any = None,
    language: str | None = None,
    stop_words: Sequence[str] = (),
    keep_boilerplate: bool = False,
    seed: int = 0,
    columns: Sequence[Segments] = (),
) -> Explorer:
    """Start from a saved `model`'s groups, an exported table's, or those that `cluster` finds.

    Giving `n_clusters`, a `method`, `themes` or `fresh` asks for new ones in any case.
    """
    encoder = None if is_choice(encoder, NO_ENCODER) else encoder
    is_afresh = fresh or n_clusters or method != "auto" or themes is not None
    exported = None if is_afresh or model is not None else read_exported(documents)
    if model is not None:
        if is_afresh or links is not None or language or stop_words or keep_boilerplate:
            raise DocsortError(
                "--model decides the groups and how texts are read. Leave out -k, --method, "
                "--themes, --fresh, --links, --language, --stop-words and --keep-boilerplate."
            )
        found = update(_explorable(model, encoder), documents, new_themes, seed=seed)
    elif exported:
        settings = TextSettings(language, extra_stop_words=tuple(stop_words))
        found = _as_exported(exported, Reading(settings, keep_boilerplate, encoder), links, seed)
    else:
        found = cluster(
            documents,
            n_clusters,
            method,
            encoder,
            themes=themes,
            new_themes=new_themes,
            links=links,
            language=language,
            stop_words=stop_words,
            keep_boilerplate=keep_boilerplate,
            seed=seed,
        )
    if model is not None or themes is not None:
        given = {
            id: replace(group, is_given=not group.is_new)
            for id, group in found.outline.groups.items()
        }
        found.outline = replace(found.outline, topics=found.outline.topics | given)
    return Explorer(found, edits, encoder, stop_words, seed, exported, columns)


def _explorable(source: Any, encoder: Any) -> ClusterModel:
    model = earlier_model(source)
    if model.multi:
        raise DocsortError(
            "This model gives a document several themes, and the explorer keeps each in one group. "
            "Browse its groups with docsort update --report."
        )
    if encoder is None and model.encoder:
        raise DocsortError(
            f"This model needs the encoder {model.encoder}, so it cannot go by words only. "
            "Leave out --encoder none."
        )
    return model


def _as_exported(exported: Exported, reading: Reading, links: Any, seed: int) -> Clustering:
    documents, n_groups = exported.documents, len(exported.outline.groups)
    with collect_notices() as notices:
        notice(
            f"Showing the {counted(n_groups, 'group')} in the column {LABEL}. "
            "To cluster the documents again, add --fresh."
        )
        if not len(sample := fit_sample(documents, reading)):
            raise DocsortError("No document holds a word to go by: there are only stop words.")
        edges = None if links is None else resolve_links(links, documents)
    fit = Fit(Corpus(documents), np.arange(len(documents)), sample, GIVEN, seed, links=edges)
    found = regrouped(fit, exported.outline)
    found.notices += notices
    return found
