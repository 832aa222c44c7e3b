"""`docsort.update`: sort a new batch into saved groups, and find the themes that are new."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from docsort.corpus.corpus import Corpus, open_corpus
from docsort.errors import DocsortError, check_count
from docsort.files.store import load_model
from docsort.files.values import is_path
from docsort.labelling.custom import NamingFunction, check_namer
from docsort.progress import collect_notices, counted, notice
from docsort.similarity.rows import rows_by_group
from docsort.tasks.several_themes import by_document, passage_corpus
from docsort.themes.changes import changes_since, with_unseen_sizes
from docsort.themes.clustering import Clustering
from docsort.themes.extend import with_leaves, with_words
from docsort.themes.fit import Fit
from docsort.themes.groups import NO_GROUP
from docsort.themes.model import ClusterModel
from docsort.themes.naming import largest_first, named_clusters
from docsort.themes.novelty import new_themes as find_new_themes
from docsort.themes.origin import Origin
from docsort.themes.sample import Sample, apply_sample
from docsort.threads import use_threads

_SAMPLE = 10_000  # Every pair of these is compared. A theme of 0.1% still has ten documents.
_FEWEST_USES = 2  # Of a word that the model is to learn.


def update(
    model: Any,
    docs: Any,
    new_themes: bool = True,
    *,
    text: str | Sequence[str] | None = None,
    title: str | None = None,
    id: str | None = None,
    label: str | None = None,
    namer: NamingFunction | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    scheduler: Any = None,
) -> Clustering:
    """Sort new documents into the groups of a clustering, and add the themes that are new.

    model: a saved clustering or its path, or a result of `cluster` or `update`. It is not changed.
    new_themes: False only places the documents, and compares the groups' sizes.

    The other arguments are as for `docsort.cluster`. The result has every earlier group under its
    id and name, and then the new ones. `changes()` tells which grew or shrank, and `save` writes
    the model for the next update.
    """
    earlier = earlier_model(model)
    check_namer(namer)
    check_count("seed", seed, 0)
    with use_threads(n_jobs), collect_notices() as notices:
        corpus = open_corpus(docs, scheduler, text=text, title=title, id=id, label=label)
        with corpus.running():
            if not len(corpus):
                raise DocsortError("There are no documents.")
            shared = (
                new_themes,
                {"seed": seed, "n_jobs": n_jobs, "notices": notices, "namer": namer},
            )
            if earlier.multi:
                positions = _drawn(corpus)
                documents, representation = corpus.fetch(positions), earlier.representation
                cleaned = representation.without_boilerplate(documents.texts)
                passages = passage_corpus(cleaned, representation.space.settings)
                inner = _updated(earlier.for_passages(), passages, *shared)
                whole = corpus, positions, documents, representation.boilerplate
                found = by_document(inner, *whole, n_fixed=len(earlier.groups))
            else:
                found = _updated(earlier, corpus, *shared)
        found.evidence["changes"] = changes_since(earlier, found.clusters, len(corpus))
        _notice_outcome(found, earlier)
    return found


def earlier_model(source: Any) -> ClusterModel:
    model = load_model(source) if is_path(source) else source
    if isinstance(model, Clustering):
        result, model = model, model.model
        model = with_unseen_sizes(model, result.origin) if result.origin else model
    if not isinstance(model, ClusterModel):
        raise DocsortError(
            f"Only a clustering can be updated, and this is a {type(model).__name__}. "
            "Give a model saved by docsort cluster --save, and then the new documents."
        )
    return model


def _drawn(corpus: Corpus) -> np.ndarray:
    return corpus.census.sample(_SAMPLE) if len(corpus) > _SAMPLE else np.arange(len(corpus))


def _updated(
    earlier: ClusterModel, corpus: Corpus, new_themes: bool, settings: dict[str, Any]
) -> Clustering:
    positions = _drawn(corpus)
    documents, model = corpus.fetch(positions), replace(earlier)
    if new_themes:
        cleaned = earlier.representation.clean(documents.texts)
        model = with_words(model, cleaned, np.ones(len(cleaned)), _FEWEST_USES)
    fit = Fit(
        corpus, positions, apply_sample(documents, model.representation), "update", **settings
    )
    if new_themes:
        fit, model = _with_new_themes(fit, earlier, model)
    n_old = len(earlier.groups)
    model, placed = largest_first(model, fit.place(model), n_old)
    clusters = named_clusters(fit, model, placed)
    for cluster in clusters[n_old:]:
        cluster.is_new = True
    return Clustering.of(Origin(fit, model, placed), clusters, {})


def _with_new_themes(
    fit: Fit, earlier: ClusterModel, wide: ClusterModel
) -> tuple[Fit, ClusterModel]:
    """`wide` knows all of the batch's words. The result keeps only those of the new themes."""
    sample, labels = fit.sample, np.full(len(fit.sample), NO_GROUP)
    placed = fit.place_sample(wide).take(_standing_for_rows(sample))
    if len(sample):
        labels = find_new_themes(wide, sample, placed.fits, fit.seed)
    members = np.flatnonzero(labels >= 0)
    texts = [sample.features.texts[row] for row in members.tolist()]
    model = with_words(replace(earlier), texts, sample.copies[members], _FEWEST_USES)
    fit = fit.seen_by(model)
    if not len(members):
        return fit, model

    branches = _branches_for(model, labels, np.where(placed.fits, placed.branches, NO_GROUP))
    fit.found_in = sample.features.vectors
    model = with_leaves(model, *fit.leaves_for(branches))
    group_of = np.full(model.n_branches + 1, NO_GROUP)
    group_of[model.leaf_branches] = model.leaf_groups
    measured = fit.calibrated(model, group_of[branches])
    is_measured = np.isin(np.arange(len(model.groups)), group_of[branches])
    closest = np.where(is_measured, measured.closest, model.closest)
    least = np.where(is_measured, measured.least, model.least)
    return fit, replace(model, closest=closest, least=least)


def _standing_for_rows(sample: Sample) -> np.ndarray:
    """For each row, a document with the text that stands for it."""
    return np.unique(sample.text_of, return_index=True)[1][sample.first]


def _branches_for(model: ClusterModel, labels: np.ndarray, fitting: np.ndarray) -> np.ndarray:
    """Each row's branch: a new one, unless its theme is a given one that had no documents so far.

    fitting: the old branch that each row fits, or -1.
    """
    branches, next_branch = np.full(len(labels), NO_GROUP), model.n_branches
    is_waiting = np.zeros(model.n_branches, bool)
    is_waiting[model.added] = np.bincount(model.leaf_branches)[model.added] <= 2
    for rows in rows_by_group(labels):
        votes = np.bincount(fitting[rows] + 1, minlength=model.n_branches + 1)[1:] * is_waiting
        if 2 * votes.max() > len(rows):
            branches[rows] = votes.argmax()
        else:
            branches[rows], next_branch = next_branch, next_branch + 1
    return branches


def _notice_outcome(found: Clustering, earlier: ClusterModel) -> None:
    if n_unplaced := int((found.assignments == NO_GROUP).sum()):
        notice(
            f"Left {counted(n_unplaced, 'document')} in no group (cluster -1), for being blank "
            "or having no word that the model knows."
        )
    if not earlier.n_documents:
        notice("The model holds no sizes, so growth can be told only from the next update on.")
    if len(found.sampled) < len(found.corpus.census.shuffled):
        notice(
            f"New themes were looked for in a sample of {len(found.sampled):,} of the "
            f"{len(found.assignments):,} documents. Every document was then assigned."
        )
