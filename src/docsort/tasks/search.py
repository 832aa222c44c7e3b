"""Search a corpus with BM25, and group the hits by theme."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from docsort.errors import DocsortError, check_count
from docsort.files.documents import as_documents
from docsort.progress import collect_notices, notice, stage
from docsort.similarity.bm25 import bm25_weights
from docsort.similarity.index import InvertedIndex
from docsort.similarity.top_k import top_k
from docsort.tasks.cluster_results import MOST_RESULTS, group_hits, no_groups, without_boilerplate
from docsort.text.inner_words import terms_holding
from docsort.text.language import NO_LANGUAGE
from docsort.text.matching import Matches
from docsort.text.settings import TextSettings
from docsort.text.space import DROPPED, fit_space
from docsort.themes.clustering import Clustering
from docsort.threads import use_threads


@dataclass
class SearchResults:
    """The hits, best first: their `rows` in the corpus and their BM25 `scores`.

    `groups` covers the hits alone, so its members are places in `rows`.
    """

    query: str
    rows: np.ndarray
    scores: np.ndarray
    groups: Clustering

    @property
    def notices(self) -> list[str]:
        return self.groups.notices

    def to_dict(self) -> dict[str, Any]:
        hits: dict[str, Any] = {"rows": self.rows.tolist(), "scores": self.scores.tolist()}
        if self.groups.documents.ids is not None:
            hits["ids"] = self.groups.documents.ids
        return {"query": self.query, **hits, **self.groups.to_dict()}


class SearchIndex:
    """A corpus indexed once for many searches, which may run on several threads at a time."""

    def __init__(
        self, documents: Any, language: str | None = None, keep_boilerplate: bool = False
    ) -> None:
        self._keep_boilerplate = keep_boilerplate
        self.documents = as_documents(documents)
        stage("Indexing")
        self._space, counts = fit_space(self.documents.texts, TextSettings(language))
        self._index = InvertedIndex.build(bm25_weights(counts), "dot")

    def search(self, query: str, limit: int = 100) -> SearchResults:
        """The best `limit` documents that hold any word of `query`. Ties go to the earlier row."""
        check_search(query, limit)
        with collect_notices() as notices:
            ids, scores = top_k(self._index, self._count_query(query), limit)
            rows, scores = ids[ids >= 0], scores[ids >= 0]
            if (self._space.term_ids(self._space.tokenize([query]).forms) == DROPPED).all():
                notice("The query has only stop words and punctuation, which are not indexed.")
            groups = self.group(rows, query)
        groups.notices = notices
        return SearchResults(query, rows, scores, groups)

    def group(self, rows: np.ndarray, query: str) -> Clustering:
        """Some hits by theme. The words of the query, which they share, count for nothing."""
        hits = self.documents.take(rows)
        if not len(rows):
            return no_groups(hits, self._space.settings.language or NO_LANGUAGE, [])
        query_terms = self._count_query(query).indices
        with collect_notices() as notices:
            texts = hits.texts if self._keep_boilerplate else without_boilerplate(hits.texts)
        return group_hits(hits, texts, self._space, self._space.count(texts), query_terms, notices)

    def _count_query(self, query: str) -> sparse.csr_matrix:
        tokens = self._space.tokenize([query])
        counts = self._space.count(tokens)
        if len(longer := terms_holding(self._space, tokens.forms)):
            row = np.ones(len(longer), np.float32), longer, [0, len(longer)]
            counts = counts.maximum(sparse.csr_matrix(row, shape=counts.shape))
        return counts


def ranked(matches: Matches, lengths: np.ndarray) -> np.ndarray:
    """The matches' rows by falling BM25 score. `lengths` are those of all the texts."""
    # BM25 compares lengths only with their mean, so any unit serves: a last column makes them up.
    rest = np.maximum(lengths - matches.counts.sum(axis=1, dtype=np.int64), 0)
    counts = sparse.csr_matrix(np.column_stack([matches.counts, rest]), dtype=np.float32)
    scores = bm25_weights(counts)[matches.rows, :-1].toarray().sum(axis=1)
    return matches.rows[np.argsort(-scores, kind="stable")]


def check_search(query: str, limit: int) -> None:
    if not isinstance(query, str) or not query.strip():
        raise DocsortError("The query is empty: give some words to search for.")
    check_count("limit", limit)
    if limit > MOST_RESULTS:
        raise DocsortError(f"limit must be at most {MOST_RESULTS:,}, not {limit:,}.")


def search(
    docs: Any,
    query: str,
    limit: int = 100,
    *,
    language: str | None = None,
    keep_boilerplate: bool = False,
    seed: int = 0,
    n_jobs: int | None = None,
) -> SearchResults:
    """Rank `docs` against `query` with BM25, and group the best `limit` hits by theme.

    For several queries, keep a `SearchIndex`. Nothing is random, so `seed` has no effect.
    Boilerplate is always searched, but shapes the themes only with `keep_boilerplate`.
    """
    check_search(query, limit)
    with use_threads(n_jobs), collect_notices() as notices:
        results = SearchIndex(docs, language, keep_boilerplate).search(query, limit)
    results.groups.notices = notices
    return results
