"""`docsort.cluster`: documents in, named groups out."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from docsort.clustering.auto import sample_size
from docsort.corpus.corpus import Corpus, open_corpus
from docsort.labelling.custom import NamingFunction, check_namer
from docsort.memory import check_memory
from docsort.progress import collect_notices, counted, notice
from docsort.tasks.links import resolve_links
from docsort.tasks.methods import Request, checked_request, find_groups
from docsort.text.settings import TextSettings
from docsort.themes.clustering import Clustering, Origin
from docsort.themes.fit import Fit
from docsort.themes.groups import NO_GROUP
from docsort.themes.naming import largest_first, named_clusters
from docsort.themes.sample import Reading, fit_sample
from docsort.threads import use_threads

_BYTES_PER_CHARACTER = 5


def cluster(
    docs: Any,
    n_clusters: int | None = None,
    method: str = "auto",
    encoder: Any = "auto",
    *,
    text: str | Sequence[str] | None = None,
    title: str | None = None,
    id: str | None = None,
    label: str | None = None,
    namer: NamingFunction | None = None,
    links: Any = None,
    language: str | None = None,
    stop_words: Iterable[str] = (),
    keep_boilerplate: bool = False,
    weighting: str | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    scheduler: Any = None,
    **options: Any,
) -> Clustering:
    """Sort documents into named groups.

    docs: texts, a column, a table, a path or glob, or the result of `docsort.read` or
        `docsort.read_shards`. Shards, and paths with over 100 MB of text, are streamed.
    n_clusters: how many groups. None chooses from the data.
    method: "auto", "kmeans", "kmedoids", "agglomerative", "top-down" or "c3m".
    encoder: "auto" lets the default method choose one; None or "none" goes by words only. Or a
        Hugging Face name, a folder, an object with `encode`, or one vector a document.
    text, title, id, label: the columns of a table or file, as for `docsort.read`.
    namer: a function from the groups' terms and typical texts to their names.
    links: a file, table or pairs of (source, target) ids, such as citations.
    stop_words: words to ignore, besides the language's own.
    keep_boilerplate: let signatures, links, handles and markup count like any other text.
    weighting: "tfidf", "count" or "presence", for the classic methods.
    scheduler: a Dask scheduler's address, or a `Client`, whose workers then read the shards.
    options: the method's own, such as `linkage`, `metric`, `level` or `d_min`.

    The groups do not depend on the order of the documents or the number of threads.
    """
    request = checked_request(method, n_clusters, encoder, weighting, seed, options)
    check_namer(namer)
    stop_words = () if stop_words is None else stop_words
    stop_words = (stop_words,) if isinstance(stop_words, str) else tuple(map(str, stop_words))
    settings = TextSettings(language, extra_stop_words=stop_words)
    with use_threads(n_jobs), collect_notices() as notices:
        obstacle = request.needs_memory(links)
        corpus = open_corpus(docs, scheduler, obstacle, text=text, title=title, id=id, label=label)
        with corpus.running():
            fit = _fit(corpus, request, Reading(settings, keep_boilerplate), links)
            fit.n_jobs, fit.notices, fit.namer = n_jobs, notices, namer
            found = find_groups(fit, request)
            model, placed = largest_first(found.model, found.placed)
            clusters = named_clusters(
                found.fit, model, placed, representatives=found.representatives
            )
        ids = np.zeros(len(model.groups), np.int64)
        ids[model.leaf_branches] = model.leaf_groups
        evidence = found.fit.evidence_of(found.evidence, ids)
        result = Clustering.of(Origin(found.fit, model, placed), clusters, evidence)
        _notice_outcome(result, request)
    return result


def _fit(corpus: Corpus, request: Request, reading: Reading, links: Any) -> Fit:
    """Draw the documents that the groups are found in, and read them."""
    is_default = request.method == "auto"
    size = sample_size(request.n_clusters)
    if corpus.held is None or (
        is_default and not request.needs_memory(links) and len(corpus) > size
    ):
        positions = corpus.census.sample(size)
        if not is_default:  # It prunes terms as the whole corpus would, however small the sample.
            reading = reading._replace(n_texts=int((corpus.census.repeats == 0).sum()))
    else:
        positions = np.arange(len(corpus))
    documents = corpus.fetch(positions)
    check_memory(
        _BYTES_PER_CHARACTER * sum(map(len, documents.texts)),
        f"Clustering {counted(len(documents), 'document')} in one piece",
        "Use fewer, or give the path of a file and a method that can stream it: see docs/scale.md.",
    )
    edges = None if links is None else resolve_links(links, documents)
    fewest_rows = (request.n_clusters or 2) if is_default and links is None else None
    sample = fit_sample(
        documents, reading._replace(encoder=request.encoder, fewest_rows=fewest_rows)
    )
    return Fit(corpus, positions, sample, request.method, request.seed, links=edges)


def _notice_outcome(found: Clustering, request: Request) -> None:
    if n_unplaced := int((found.assignments == NO_GROUP).sum()):
        notice(
            f"Left {counted(n_unplaced, 'document')} in no group (cluster -1), with nothing to go "
            "on: no words, no answer, or no word that tells anything."
        )
    if found.origin is not None and found.origin.fit.sample.signal.is_like_chance:
        notice(
            "These documents have no clear themes: they are no more alike than they would be with "
            "their words shuffled. Do not trust the groups or their names."
        )
    if request.n_clusters and len(found.clusters) < request.n_clusters:
        notice(
            f"Made {counted(len(found.clusters), 'group')}, not {request.n_clusters}: "
            "there are no more distinct texts to tell apart."
        )
    if len(found.sampled) < len(found.assignments) and len(found.sampled) < len(
        found.corpus.census.shuffled
    ):
        drawn = "The groups, their names" if request.method == "auto" else "The names"
        notice(
            f"{drawn} and the internal scores come from a sample of {len(found.sampled):,} of the "
            f"{len(found.assignments):,} documents. Every document was then assigned."
        )
