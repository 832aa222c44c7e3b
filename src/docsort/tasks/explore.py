"""`docsort explore`: choose the groups that the explorer starts from."""

from collections.abc import Sequence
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
from docsort.text.settings import TextSettings
from docsort.themes.clustering import Clustering
from docsort.themes.columns import LABEL
from docsort.themes.exported import Exported, read_exported
from docsort.themes.fit import Fit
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
    """Start from the groups in an exported table, or else from new ones, as `cluster` finds them.

    Giving `n_clusters`, a `method`, `themes` or `fresh` asks for new ones in any case.
    """
    encoder = None if is_choice(encoder, NO_ENCODER) else encoder
    fresh = fresh or themes is not None
    exported = None if fresh or n_clusters or method != "auto" else read_exported(documents)
    if exported:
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
    return Explorer(found, edits, encoder, stop_words, seed, exported, columns)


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
