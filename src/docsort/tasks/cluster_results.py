"""Group search results under phrases, in the manner of Vivisimo and Carrot2."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from docsort.clustering.snippets import Themes, find_themes
from docsort.corpus.corpus import Corpus
from docsort.errors import DocsortError
from docsort.files.documents import Documents, as_documents
from docsort.labelling.names import GroupName, Namer
from docsort.progress import collect_notices, counted, notice
from docsort.similarity.rows import distinct_rows
from docsort.text.boilerplate import Boilerplate
from docsort.text.language import NO_LANGUAGE
from docsort.text.settings import TextSettings
from docsort.text.space import TermSpace, fit_space, settle_language
from docsort.themes.clustering import Clustering
from docsort.themes.groups import Cluster
from docsort.threads import use_threads

MOST_RESULTS = 1000  # Every pair of results is compared.
OTHER = "Other"
_DETECTED_RESULTS = 20
_METHOD = "search-results"


def cluster_results(
    snippets: Any,
    query: str | None = None,
    *,
    language: str | None = None,
    stop_words: Sequence[str] = (),
    keep_boilerplate: bool = False,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Clustering:
    """Group up to 1,000 search results by theme, largest group first.

    The words of `query` neither join results nor name a group on their own. A result may be a
    member of several groups; `assignments` holds its best one. Results that fit nowhere have the
    assignment -1 and are the members of a last group, "Other". Nothing is random, so `seed` has
    no effect. Links, markup and other boilerplate count only with `keep_boilerplate`.
    """
    documents = as_documents(snippets)
    if len(documents) > MOST_RESULTS:
        raise DocsortError(
            f"There are {len(documents):,} results; the limit is {MOST_RESULTS:,}. "
            "Pass the first ones, or group them all with docsort.cluster."
        )
    if query is not None and not isinstance(query, str):
        raise DocsortError(f"The query must be text, not {type(query).__name__}.")
    extra = (stop_words,) if isinstance(stop_words, str) else tuple(stop_words)
    settings = TextSettings(language, extra_stop_words=extra)
    with use_threads(n_jobs), collect_notices() as notices:
        if not len(documents):
            return no_groups(documents, settings.language or NO_LANGUAGE, notices)
        texts = documents.texts if keep_boilerplate else without_boilerplate(documents.texts)
        # Detecting the language of every result would take a third of the time.
        distinct = sorted(set(texts))
        settings = settle_language(
            distinct[:: max(len(distinct) // _DETECTED_RESULTS, 1)], settings
        )
        space, counts = fit_space(texts, settings)
        if n_empty := int((np.diff(counts.indptr) == 0).sum()):
            notice(f"{counted(n_empty, 'result')} had no words to go on, and went to {OTHER}.")
        query_terms = space.count([query or ""]).indices
        return group_hits(documents, texts, space, counts, query_terms, notices)


def without_boilerplate(texts: Sequence[str]) -> list[str]:
    """The texts without what the boilerplate rules find in them, unless they hold nothing else."""
    copies = Counter(texts)
    distinct = sorted(copies)
    _, stripped = Boilerplate.learn(distinct, np.array([copies[text] for text in distinct]))
    if not any(character.isalnum() for text in stripped for character in text):
        return list(texts)
    return list(map(dict(zip(distinct, stripped, strict=True)).__getitem__, texts))


def no_groups(documents: Documents, language: str, notices: list[str]) -> Clustering:
    nobody = np.zeros(0, np.int32), np.zeros(0, np.float32)
    return Clustering(Corpus(documents), [], *nobody, _METHOD, language, {}, notices)


def group_hits(
    hits: Documents,
    texts: Sequence[str],
    space: TermSpace,
    counts: sparse.csr_matrix,
    query_terms: np.ndarray,
    notices: list[str],
) -> Clustering:
    """Group one or more results by `texts`, one for each, whose `counts` are known already."""
    # Sorted first, so that the same text stands for equal rows whatever the input order.
    order = np.array(sorted(range(len(hits)), key=texts.__getitem__))
    counts = counts[order]
    counts.data[np.isin(counts.indices, query_terms)] = 0
    counts.eliminate_zeros()
    first, inverse, copies = distinct_rows(counts)
    distinct = counts[first]
    themes = find_themes(distinct, copies)
    namer = Namer([texts[row] for row in order[first]], space, distinct, copies)
    names = namer.name(themes.labels, parent_names=[OTHER])

    rows = inverse[np.argsort(order)]
    themes = Themes(themes.labels[rows], themes.memberships[rows])
    is_best = themes.labels[:, None] == np.arange(len(names))
    return Clustering(
        corpus=Corpus(hits),
        clusters=_clusters(themes, names),
        assignments=themes.labels.astype(np.int32),
        strengths=(themes.memberships * is_best).sum(axis=1, dtype=np.float32),
        method=_METHOD,
        language=space.settings.language or NO_LANGUAGE,
        evidence={},
        notices=notices,
    )


def _clusters(themes: Themes, names: list[GroupName]) -> list[Cluster]:
    clusters = []
    for group, (name, fits) in enumerate(zip(names, themes.memberships.T, strict=True)):
        members = np.argsort(-fits, kind="stable")[: np.count_nonzero(fits)]
        clusters.append(
            Cluster(group, name.label, name.terms, members, None, tuple(name.centroid_terms))
        )
    if len(others := np.flatnonzero(themes.labels < 0)):
        clusters.append(Cluster(len(clusters), OTHER, [], others))
    return clusters
