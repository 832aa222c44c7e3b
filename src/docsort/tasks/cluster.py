"""`docsort.cluster`: documents in, named groups out."""

import inspect
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from docsort.clustering import c3m
from docsort.clustering.auto import auto, chosen_count
from docsort.clustering.partition import Partition
from docsort.errors import DocsortError, check_choice, check_count
from docsort.files.documents import as_documents
from docsort.progress import collect_notices, counted, notice, stage
from docsort.representation.encoder import load_encoder
from docsort.representation.topics import topic_vectors
from docsort.tasks.clustering import Clustering, named
from docsort.tasks.corpus import Corpus, notice_unplaced, prepare_corpus
from docsort.tasks.fit import Fit
from docsort.tasks.links import resolve_links
from docsort.tasks.streaming import check_texts_fit, is_streamed
from docsort.text.settings import WEIGHTINGS, TextSettings
from docsort.threads import use_threads

if TYPE_CHECKING:
    from docsort.distributed.clustering import ShardedClustering

STREAMED_METHODS = ("auto", "kmeans", "c3m")
METHODS = ("auto", "kmeans", "kmedoids", "agglomerative", "top-down", "c3m")
_OWN_PARAMETERS = {"matrix", "n_clusters", "seed", "weights"}
_BYTES_PER_CHARACTER = 5


def cluster(
    docs: Any,
    n_clusters: int | None = None,
    method: str = "auto",
    encoder: Any = None,
    *,
    links: Any = None,
    language: str | None = None,
    stop_words: Iterable[str] = (),
    weighting: str | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    scheduler: Any = None,
    **options: Any,
) -> "Clustering | ShardedClustering":
    """Sort documents into named groups.

    docs: texts, a column, a table, a path or glob, or the result of `docsort.read` or
        `docsort.read_shards`. Shards, and paths with over 100 MB of text, are streamed.
    n_clusters: how many groups. None chooses from the data.
    method: "auto", "kmeans", "kmedoids", "agglomerative", "top-down" or "c3m".
    encoder: a Hugging Face name, a folder, an object with `encode`, or one vector a document.
    links: a file, table or pairs of (source, target) ids, such as citations.
    stop_words: words to ignore, besides the language's own.
    weighting: "tfidf", "count" or "presence", for the classic methods.
    scheduler: a Dask scheduler's address, or a `Client`, whose workers then read the shards.
    options: the method's own, such as `linkage`, `metric`, `level` or `d_min`.

    The groups do not depend on the order of the documents or the number of threads.
    """
    method = checked_method(method, n_clusters, weighting, seed, options)
    if encoder is not None and method == "c3m":
        raise DocsortError("C3M works on term counts, so it cannot use an encoder.")
    settings = TextSettings(language, extra_stop_words=word_list(stop_words))
    weighting = weighting or default_weighting(method)
    with use_threads(n_jobs), collect_notices() as notices:
        if is_streamed(docs, scheduler, needs_memory(method, encoder, links, options)):
            from docsort.distributed.cluster import Request, cluster_shards
            from docsort.files.shards import read_shards

            name = None if encoder is None else load_encoder(encoder).name
            request = Request(n_clusters, method, name, settings, weighting, seed, options)
            return cluster_shards(read_shards(docs), request, scheduler, n_jobs, notices)
        documents = as_documents(docs)
        check_texts_fit(documents.texts, _BYTES_PER_CHARACTER, "Clustering")
        edges = None if links is None else resolve_links(links, documents)
        encoder = None if encoder is None else load_encoder(encoder)
        stage("Counting terms")
        corpus = prepare_corpus(documents, settings)
        notice_unplaced(int((corpus.rows < 0).sum()), int(corpus.strays.sum()))
        encoded = None if encoder is None else corpus.encoded(encoder)
        stage("Finding groups")
        wanted = n_clusters and min(n_clusters, len(corpus.texts))
        if method == "auto":
            row_links = None if edges is None else corpus.rows[edges]
            partition = auto(corpus.counts, wanted, corpus.copies, encoded, row_links, seed)
        else:
            if edges is not None:
                notice("Links rank the documents, but only method auto groups by them.")
            partition = _classic(corpus, method, wanted, weighting, encoded, seed, options)
        notice_fewer_groups(int(partition.labels.max()) + 1, n_clusters)
        name = encoder.name if encoder else None
        fit = Fit(corpus, partition, method, weighting, name, encoded, edges, seed, n_jobs, notices)
        return named(fit)


def needs_memory(method: str, encoder: Any, links: Any, options: dict[str, Any]) -> str | None:
    """What, among the things asked for, cannot be streamed."""
    if method not in STREAMED_METHODS:
        return f"Method {method} (unlike {', '.join(STREAMED_METHODS)})"
    if links is not None:
        return "Grouping by links"
    if options.get("working"):
        return "C3M's working"
    if encoder is not None and method != "auto":
        return f"An encoder with method {method}"
    if encoder is not None and load_encoder(encoder).name is None:
        return "An encoder with no name or folder"
    return None


def notice_fewer_groups(n_found: int, n_clusters: int | None) -> None:
    if n_clusters and n_found < n_clusters:
        notice(
            f"Made {counted(n_found, 'group')}, not {n_clusters}: "
            "there are no more distinct texts to tell apart."
        )


def word_list(words: Iterable[str] | None) -> tuple[str, ...]:
    return (words,) if isinstance(words, str) else tuple(words or ())


def checked_method(
    method: str, n_clusters: int | None, weighting: str | None, seed: int, options: dict[str, Any]
) -> str:
    """The method's usual spelling, once everything asked of it is known to make sense."""
    spelled = str(method).lower().replace("_", "-").replace("k-", "k")
    check_choice("method", spelled, METHODS)
    check_count("seed", seed, 0)
    if n_clusters is not None:
        check_count("n_clusters", n_clusters)
    known = set()
    if spelled != "auto":
        known = {"weighting", *inspect.signature(_function(spelled)).parameters} - _OWN_PARAMETERS
    if weighting is not None:
        check_choice("weighting", weighting, WEIGHTINGS)
    if unknown := sorted({*options, *(["weighting"] if weighting else [])} - known):
        offer = f"It takes: {', '.join(sorted(known))}." if known else "Choose a classic method."
        raise DocsortError(f"Method {spelled} has no option {unknown[0]}. {offer}")
    return spelled


def default_weighting(method: str) -> str:
    return c3m.WEIGHTING if method == "c3m" else "tfidf"


def _function(method: str) -> Callable[..., Partition]:
    name = method.replace("-", "_")
    return getattr(import_module(f"docsort.clustering.{name}"), name)


def _classic(
    corpus: Corpus,
    method: str,
    n_clusters: int | None,
    weighting: str,
    encoded: np.ndarray | None,
    seed: int,
    options: dict[str, Any],
) -> Partition:
    evidence: dict[str, Any] = {}
    if n_clusters is None and method != "c3m" and options.get("level") is None:
        n_clusters, evidence = chosen_count(corpus.counts, corpus.copies, encoded, seed)
    if encoded is None:
        partition = _function(method)(corpus.weighted(weighting), n_clusters, seed=seed, **options)
    else:
        vectors = topic_vectors(corpus.counts, encoded, seed)
        partition = _function(method)(vectors, n_clusters, seed=seed, **options)
        partition.prototypes, partition.vectors = None, vectors
    partition.evidence |= evidence
    return partition
