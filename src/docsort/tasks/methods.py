"""What each clustering method takes, and how its groups of rows become a model."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from docsort.clustering import c3m
from docsort.clustering.auto import auto, chosen_count
from docsort.clustering.partition import Partition
from docsort.errors import DocsortError, check_choice, check_count
from docsort.progress import notice, stage
from docsort.representation.encoder import load_encoder
from docsort.representation.meaning import AUTO, NO_ENCODER, is_choice
from docsort.text.settings import WEIGHTINGS
from docsort.themes.fit import Fit
from docsort.themes.groups import NO_GROUP
from docsort.themes.model import ClusterModel, Placement
from docsort.themes.rule import UNCORRECTED, Rule
from docsort.threads import threads_for

STREAMED_METHODS = ("auto", "kmeans", "c3m")
METHODS = ("auto", "kmeans", "kmedoids", "agglomerative", "top-down", "c3m")
_OWN_PARAMETERS = {"matrix", "n_clusters", "seed", "weights"}
# Non-answers take one of a given number of groups if they are this part of an average group.
_NON_ANSWERS_PART = 0.25


@dataclass(frozen=True)
class Request:
    """What `docsort.cluster` was asked for, once checked. `encoder` is None for words only."""

    method: str
    n_clusters: int | None
    encoder: Any
    weighting: str
    seed: int
    options: dict[str, Any]

    def needs_memory(self, links: Any) -> str | None:
        """What, among the things asked for, cannot be streamed."""
        if self.method not in STREAMED_METHODS:
            return f"Method {self.method} (unlike {', '.join(STREAMED_METHODS)})"
        if links is not None:
            return "Grouping by links"
        if self.options.get("working"):
            return "C3M's working"
        if self.encoder is None or is_choice(self.encoder, AUTO):
            return None
        if self.method != "auto":
            return f"An encoder with method {self.method}"
        return None if self.encoder.name else "An encoder with no name or folder"


class Found(NamedTuple):
    """An unnamed model, and each document's place. `representatives` are medoids or seeds."""

    fit: Fit
    model: ClusterModel
    placed: Placement
    evidence: dict[str, Any]
    representatives: np.ndarray | None = None


def checked_request(
    method: str,
    n_clusters: int | None,
    encoder: Any,
    weighting: str | None,
    seed: int,
    options: dict[str, Any],
) -> Request:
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
    if is_choice(encoder, NO_ENCODER) or (is_choice(encoder, AUTO) and spelled != "auto"):
        encoder = None
    if encoder is not None and spelled == "c3m":
        raise DocsortError("C3M works on term counts, so it cannot use an encoder.")
    if encoder is not None and not is_choice(encoder, AUTO):
        encoder = load_encoder(encoder)
    weighting = weighting or (c3m.WEIGHTING if spelled == "c3m" else "tfidf")
    return Request(spelled, n_clusters, encoder, weighting, seed, options)


def find_groups(fit: Fit, request: Request) -> Found:
    stage("Finding groups")
    sample, n_clusters = fit.sample, request.n_clusters
    if not len(sample):
        cause = 'non-answers such as "N/A"' if sample.is_non_answer.any() else "stop words"
        raise DocsortError(f"No document holds a word to go by: there are only {cause}.")
    share = sample.is_non_answer.mean()
    keeps_non_answers = share > 0 and (
        n_clusters is None or (n_clusters > 1 and share * n_clusters >= _NON_ANSWERS_PART)
    )
    request = replace(request, n_clusters=n_clusters and n_clusters - int(keeps_non_answers))
    if request.method != "auto" and fit.corpus.held is None:
        from docsort.tasks.streamed_methods import group_every_shard

        fit, partition, wanted = group_every_shard(
            fit, request.n_clusters, request.weighting, request.options
        )
    else:
        partition = _group_rows(fit, request)
        wanted = np.full(len(fit.corpus), UNCORRECTED)
        wanted[fit.positions] = sample.per_document(partition.labels, UNCORRECTED)

    n_groups = int(partition.labels.max()) + 1
    non_answers = n_groups if keeps_non_answers else NO_GROUP
    fit.found_in, rule = partition.vectors, None
    if partition.prototypes is not None:
        rule = Rule.of_prototypes(partition.prototypes, partition.metric, request.weighting)
    if partition.linkage is not None:
        own = np.arange(len(partition.labels)) if partition.leaves is None else partition.leaves
        fit.row_tree = partition.linkage, own
    model = fit.model_of(partition.labels, n_groups + int(keeps_non_answers), rule, non_answers)
    is_unsaved = fit.sample.encoded is not None and model.encoder is None
    if request.method == "auto" and fit.links is None and not is_unsaved:
        # The rule has the last word, except that it may not empty a group.
        placed = fit.place(model)
        wanted[np.isin(wanted, placed.branches[fit.positions])] = UNCORRECTED
        if (wanted == UNCORRECTED).all():
            return Found(fit, model, placed, partition.evidence)
    model, placed = fit.corrected(model, wanted)
    return Found(fit, model, placed, partition.evidence, partition.representatives)


def _function(method: str) -> Callable[..., Partition]:
    name = method.replace("-", "_")
    return getattr(import_module(f"docsort.clustering.{name}"), name)


def _group_rows(fit: Fit, request: Request) -> Partition:
    sample, method, seed = fit.sample, request.method, request.seed
    counts, n_clusters = sample.features.counts, request.n_clusters
    n_clusters = n_clusters and min(n_clusters, len(sample))
    if method == "auto":
        links = None if fit.links is None else sample.rows[fit.links]
        with threads_for(counts.nnz if sample.encoded is None else sample.encoded.size):
            return auto(counts, n_clusters, sample.copies, sample.views, links, seed)
    if fit.links is not None:
        notice("Links rank the documents, but only method auto groups by them.")
    evidence: dict[str, Any] = {}
    if n_clusters is None and method != "c3m" and request.options.get("level") is None:
        n_clusters, evidence = chosen_count(counts, sample.copies, sample.encoded, seed)
    matrix = sample.weighted(request.weighting) if sample.encoded is None else fit.vectors
    partition = _function(method)(matrix, n_clusters, seed=seed, **request.options)
    if sample.encoded is not None:
        partition.prototypes, partition.vectors = None, matrix
    partition.evidence |= evidence
    return partition
