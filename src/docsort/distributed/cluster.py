"""`docsort.cluster` for documents that stay on disk."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from docsort.clustering import auto
from docsort.clustering import sharded as methods
from docsort.clustering.partition import Partition
from docsort.clustering.sharded_rows import count_rows
from docsort.corpus.census import Census, stacked, take_census
from docsort.corpus.runners import Runner, running_on
from docsort.corpus.vocabulary import fit_vocabulary
from docsort.distributed.clustering import ShardedClustering
from docsort.files.documents import Documents
from docsort.files.shards import Shard, Shards
from docsort.memory import check_memory
from docsort.progress import counted, notice, stage
from docsort.representation.encoder import load_encoder
from docsort.similarity.rows import rows_by_group
from docsort.tasks.cluster import notice_fewer_groups
from docsort.tasks.cluster_model import fit_model
from docsort.tasks.clustering import named
from docsort.tasks.corpus import (
    Corpus,
    anchors_of,
    notice_unplaced,
    prepare_corpus,
    reweigh,
    spelled_like,
)
from docsort.tasks.fit import Fit
from docsort.text.settings import TextSettings
from docsort.text.tokenizer import tokenize

_BYTES_PER_ENTRY = 8 * 3  # An index and a value, in the counts and in two weighted copies.
_FEWEST_MEMBERS = 10  # Of each group in the sample, to name it by.


@dataclass(frozen=True)
class Request:
    """What `docsort.cluster` was asked for, once checked."""

    n_clusters: int | None
    method: str
    encoder: str | None
    settings: TextSettings
    weighting: str
    seed: int
    options: dict[str, Any]


class _Found(NamedTuple):
    """A group for each document, and the sample that stands for them all."""

    assignments: np.ndarray
    n_strays: int
    positions: np.ndarray
    corpus: Corpus
    partition: Partition
    encoded: np.ndarray | None = None


class _Anchors(NamedTuple):
    """Texts, and their groups, to place by spelling the documents that have no known word."""

    texts: list[str]
    groups: np.ndarray

    def place(self, texts: list[str], groups: np.ndarray) -> int:
        """Fill in `groups` where it is -1 and the text has a word. Returns how many."""
        unplaced = np.flatnonzero(groups < 0)
        strays = unplaced[np.diff(tokenize([texts[at] for at in unplaced]).offsets) > 0]
        if len(strays):
            groups[strays] = self.groups[spelled_like([texts[at] for at in strays], self.texts)]
        return len(strays)


def cluster_shards(
    shards: Shards, request: Request, scheduler: Any, n_jobs: int | None, notices: list[str]
) -> ShardedClustering:
    with running_on(scheduler, shards) as runner:
        census = take_census(runner, shards)
        positions = census.sample(auto.sample_size(request.n_clusters))
        stage("Reading a sample")
        # The exact methods prune terms as the whole corpus would, however small the sample is.
        n_texts = 0 if request.method == "auto" else int((census.repeats == 0).sum())
        sample = prepare_corpus(census.fetch(runner, positions), request.settings, n_texts=n_texts)
        find = _fit_and_assign if request.method == "auto" else _exactly
        found = find(runner, census, positions, sample, request)
    n_groups = int(found.partition.labels.max()) + 1
    sizes = np.bincount(found.assignments + 1, minlength=n_groups + 1)
    notice_unplaced(int(sizes[0]), found.n_strays)
    notice_fewer_groups(n_groups, request.n_clusters)
    if len(found.positions) < len(census.shuffled):
        drawn = "The groups, their names" if request.method == "auto" else "The names"
        notice(
            f"{drawn}, the internal scores, and any report or tree come from a sample of "
            f"{len(found.positions):,} of the {len(census):,} documents. "
            "Every document was then assigned."
        )
    fit = Fit(
        found.corpus, found.partition, request.method, request.weighting, request.encoder,
        found.encoded, None, request.seed, n_jobs, notices, sizes[1:],
    )  # fmt: skip
    renumbered = np.append(np.argsort(fit.largest_first(sizes[1:])), -1)
    return ShardedClustering(
        named(fit), found.positions, renumbered[found.assignments], census, scheduler
    )


def _fit_and_assign(
    runner: Runner, census: Census, positions: np.ndarray, sample: Corpus, request: Request
) -> _Found:
    encoded = None if request.encoder is None else sample.encoded(load_encoder(request.encoder))
    stage("Finding groups")
    wanted = request.n_clusters and min(request.n_clusters, len(sample.texts))
    partition = auto.auto(sample.counts, wanted, sample.copies, encoded, None, request.seed)
    model = fit_model(sample, partition.labels, None, request.weighting, request.encoder, encoded)
    stage(f"Assigning {counted(len(census), 'document')}")
    anchors = _anchors(sample, partition.labels)
    everything = census.split(np.ones(len(census), bool))
    groups, n_strays = _assign(runner, census, everything, model.predict, anchors)
    # The model remembers where the sample's own strays went, so those were not counted.
    n_strays += int(np.isin(census.hashes, census.hashes[positions[sample.strays]]).sum())
    return _Found(groups, n_strays, positions, sample, partition, encoded)


def _exactly(
    runner: Runner, census: Census, positions: np.ndarray, sample: Corpus, request: Request
) -> _Found:
    """k-means or C3M on every document. The sample gives only the language, and later the names."""
    distinct = np.flatnonzero(census.repeats == 0)
    entries = sample.counts.nnz / sum(map(len, sample.texts)) * census.lengths[distinct].sum()
    check_memory(
        _BYTES_PER_ENTRY * entries,
        f"Method {request.method} on {counted(len(census), 'document')}",
        "Use method auto, which holds only a sample, or a --scheduler with more workers.",
        runner.memory(),
    )
    space = fit_vocabulary(runner, census.shards, census.masks(distinct), sample.space.settings)
    rows, row_of = count_rows(runner, census, distinct, space)
    stage("Finding groups")
    wanted = request.n_clusters and min(request.n_clusters, len(rows))
    evidence: dict[str, Any] = {}
    if wanted is None and request.method == "kmeans":
        first = np.arange(len(rows)) < auto.SAMPLE_ROWS
        copies = np.bincount(row_of + 1)[1:][first]
        wanted, evidence = auto.chosen_count(rows.take(first), copies, None, request.seed)
    rows = rows.changed(partial(reweigh, space, weighting=request.weighting))
    if wanted and request.method == "kmeans":
        partition = methods.kmeans(rows, wanted, seed=request.seed, **request.options)
    else:
        partition = methods.c3m(rows, wanted)
    partition.evidence |= evidence

    positions, documents = _covering(runner, census, positions, sample.documents, row_of, partition)
    corpus = prepare_corpus(documents, space.settings, space)
    own = (corpus.rows >= 0) & ~corpus.strays
    sampled_rows = np.empty(len(corpus.texts), np.int64)
    sampled_rows[corpus.rows[own]] = row_of[positions[own]]
    groups = np.append(partition.labels, -1)[row_of]
    partition.labels = partition.labels[sampled_rows]
    if partition.representatives is not None:
        partition.representatives = np.searchsorted(sampled_rows, partition.representatives)
    unplaced = (groups < 0) & (census.lengths > 0)
    anchors = _anchors(corpus, partition.labels)
    groups[unplaced], n_strays = _assign(runner, census, census.split(unplaced), _nowhere, anchors)
    return _Found(groups, n_strays, positions, corpus, partition)


def _covering(
    runner: Runner,
    census: Census,
    positions: np.ndarray,
    documents: Documents,
    row_of: np.ndarray,
    partition: Partition,
) -> tuple[np.ndarray, Documents]:
    """The sample, with each group's seed and a few members added."""
    order = census.shuffled[row_of[census.shuffled] >= 0]
    order = order[np.sort(np.unique(row_of[order], return_index=True)[1])]  # One for each row.
    by_group = rows_by_group(partition.labels[row_of[order]])
    needed = order[np.concatenate([members[:_FEWEST_MEMBERS] for members in by_group])]
    if partition.representatives is not None:
        needed = np.union1d(needed, order[np.isin(row_of[order], partition.representatives)])
    if len(added := np.setdiff1d(needed, positions)):
        both = np.concatenate([positions, added])
        documents = stacked([documents, census.fetch(runner, added)]).take(np.argsort(both))
        positions = np.sort(both)
    return positions, documents


def _anchors(corpus: Corpus, labels: np.ndarray) -> _Anchors:
    texts = anchors_of(corpus.texts)
    return _Anchors(texts, labels[: len(texts)])


def _nowhere(texts: list[str]) -> np.ndarray:
    return np.full(len(texts), -1)


def _assign(
    runner: Runner,
    census: Census,
    masks: list[np.ndarray],
    predict: Callable[[list[str]], np.ndarray],
    anchors: _Anchors,
) -> tuple[np.ndarray, int]:
    """A group for each chosen document, and how many of them were placed by spelling."""
    groups, n_strays = zip(
        *runner.map(partial(_assign_shard, predict, anchors), census.shards, masks), strict=True
    )
    return np.concatenate(groups), sum(n_strays)


def _assign_shard(
    predict: Callable[[list[str]], np.ndarray], anchors: _Anchors, shard: Shard, chosen: np.ndarray
) -> tuple[np.ndarray, int]:
    found, n_strays = [np.empty(0, np.int32)], 0
    for batch in shard.batches(chosen):
        found.append(predict(batch.texts).astype(np.int32))
        n_strays += anchors.place(batch.texts, found[-1])
    return np.concatenate(found), n_strays
