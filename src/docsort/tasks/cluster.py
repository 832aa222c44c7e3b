"""`docsort.cluster`: documents in, named groups out."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from docsort.classification.codebook import Theme
from docsort.clustering.auto import sample_size
from docsort.corpus.corpus import Corpus, open_corpus
from docsort.errors import DocsortError
from docsort.labelling.custom import NamingFunction, check_namer
from docsort.memory import check_memory
from docsort.progress import collect_notices, counted, notice
from docsort.tasks.given_themes import checked_themes, sort_into_themes
from docsort.tasks.links import resolve_links
from docsort.tasks.methods import Request, checked_request, find_groups
from docsort.tasks.several_themes import by_document, learn_boilerplate, passage_corpus
from docsort.text.settings import TextSettings
from docsort.text.space import settle_language
from docsort.themes.clustering import Clustering
from docsort.themes.fit import Fit
from docsort.themes.groups import NO_GROUP
from docsort.themes.naming import largest_first, named_clusters
from docsort.themes.origin import Origin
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
    themes: Any = None,
    new_themes: bool = True,
    multi: bool = False,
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
    themes: your own themes, as a list of names or as a table or file with the column `name`, and
        optionally `description` and `example`. They become the first groups.
    new_themes: whether what fits none of `themes` forms new groups, or goes to the nearest.
    multi: find themes among sentences and clauses, and give each document all of its themes.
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
    given = checked_themes(themes, new_themes, request, links)
    if multi:
        _check_multi(request, links)
    stop_words = () if stop_words is None else stop_words
    stop_words = (stop_words,) if isinstance(stop_words, str) else tuple(map(str, stop_words))
    settings = TextSettings(language, extra_stop_words=stop_words)
    with use_threads(n_jobs), collect_notices() as notices:
        obstacle = request.needs_memory(links)
        corpus = open_corpus(docs, scheduler, obstacle, text=text, title=title, id=id, label=label)
        with corpus.running():
            reading = Reading(settings, keep_boilerplate)
            job = _Job(request, given, new_themes, links, namer, n_jobs, notices)
            result = (_group_passages if multi else _group)(corpus, reading, job)
        _notice_outcome(result, request, bool(given))
    return result


class _Job(NamedTuple):
    request: Request
    themes: list[Theme]
    new_themes: bool
    links: Any
    namer: NamingFunction | None
    n_jobs: int | None
    notices: list[str]


def _check_multi(request: Request, links: Any) -> None:
    if links is not None or getattr(request.encoder, "precomputed", False):
        raise DocsortError(
            "--multi groups passages, so it cannot use links or ready-made vectors, which belong "
            "to whole documents."
        )


def _group(corpus: Corpus, reading: Reading, job: _Job) -> Clustering:
    fit = _fit(corpus, reading, job)
    if job.themes:
        found = sort_into_themes(fit, job.request, job.themes, job.new_themes)
    else:
        found = find_groups(fit, job.request)
    model, placed = largest_first(found.model, found.placed, len(job.themes))
    clusters = named_clusters(found.fit, model, placed, representatives=found.representatives)
    for cluster in clusters[len(job.themes) :] if job.themes else []:
        cluster.is_new = True
    ids = np.zeros(len(model.groups), np.int64)
    ids[model.leaf_branches] = model.leaf_groups
    evidence = found.fit.evidence_of(found.evidence, ids)
    return Clustering.of(Origin(found.fit, model, placed), clusters, evidence)


def _group_passages(corpus: Corpus, reading: Reading, job: _Job) -> Clustering:
    positions = _drawn(corpus, job)
    documents = corpus.fetch(positions)
    boilerplate, cleaned = None, documents.texts
    if documents and not reading.keep_boilerplate:
        boilerplate, cleaned = learn_boilerplate(cleaned)
    settings = settle_language(sorted(set(cleaned)), reading.settings)
    found = _group(passage_corpus(cleaned, settings), Reading(settings, True), job)
    return by_document(found, corpus, positions, documents, boilerplate, len(job.themes))


def _drawn(corpus: Corpus, job: _Job) -> np.ndarray:
    """The positions of the documents that the groups are found in."""
    request, size = job.request, sample_size(job.request.n_clusters)
    may_sample = request.method == "auto" and not request.needs_memory(job.links)
    if corpus.held is None or (may_sample and len(corpus) > size):
        return corpus.census.sample(size)
    return np.arange(len(corpus))


def _fit(corpus: Corpus, reading: Reading, job: _Job) -> Fit:
    """Draw the documents that the groups are found in, and read them."""
    request, links, positions = job.request, job.links, _drawn(corpus, job)
    is_default = request.method == "auto"
    if corpus.held is None and not is_default:
        # It prunes terms as the whole corpus would, however small the sample.
        reading = reading._replace(n_texts=int((corpus.census.repeats == 0).sum()))
    documents = corpus.fetch(positions)
    if corpus.held is not None:  # A streamed corpus's sample has a bound of its own.
        check_memory(
            _BYTES_PER_CHARACTER * sum(map(len, documents.texts)),
            f"Clustering {counted(len(documents), 'document')} in one piece",
            "Use fewer, or give a file's path and a method that can stream it: see docs/scale.md.",
        )
    edges = None if links is None else resolve_links(links, documents)
    drops_lonely = is_default and links is None and not job.themes
    fewest_rows = (request.n_clusters or 2) if drops_lonely else None
    sample = fit_sample(
        documents, reading._replace(encoder=request.encoder, fewest_rows=fewest_rows)
    )
    settings = request.method, request.seed, job.n_jobs, job.notices, job.namer
    return Fit(corpus, positions, sample, *settings, links=edges)


def _notice_outcome(found: Clustering, request: Request, has_themes: bool) -> None:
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
        texts = "texts outside the given themes" if has_themes else "texts"
        notice(
            f"Made {counted(len(found.clusters), 'group')}, not {request.n_clusters}: "
            f"there are no more distinct {texts} to tell apart."
        )
    if len(found.sampled) < len(found.assignments) and len(found.sampled) < len(
        found.corpus.census.shuffled
    ):
        drawn = "The groups, their names" if request.method == "auto" else "The names"
        notice(
            f"{drawn} and the internal scores come from a sample of {len(found.sampled):,} of the "
            f"{len(found.assignments):,} documents. Every document was then assigned."
        )
