"""k-means and C3M on every document of a streamed corpus, with the groups they give in memory."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from docsort.clustering import auto, sharded
from docsort.clustering.partition import Partition
from docsort.clustering.sharded_rows import count_rows
from docsort.corpus.census import take_census
from docsort.corpus.parts import RewrittenPart
from docsort.corpus.vocabulary import fit_vocabulary
from docsort.memory import check_memory
from docsort.progress import counted, stage
from docsort.representation.representation import Representation, reweigh, says_nothing
from docsort.similarity.rows import rows_by_group
from docsort.themes.fit import Fit
from docsort.themes.rule import UNCORRECTED
from docsort.themes.sample import apply_sample

_BYTES_PER_ENTRY = 8 * 3  # An index and a value, in the counts and in two weighted copies.
_FEWEST_MEMBERS = 10  # Of each group in the sample, to name it by.


def group_every_shard(
    fit: Fit, n_clusters: int | None, weighting: str, options: dict[str, Any]
) -> tuple[Fit, Partition, np.ndarray]:
    """A fit whose sample has members of every group, its rows' groups, and each document's.

    The sample that `fit` comes with gives only the language and the boilerplate.
    """
    corpus, sample, representation = fit.corpus, fit.sample, fit.sample.representation
    with corpus.running() as runner:
        parts = [RewrittenPart(part, representation.clean) for part in corpus.parts]
        census = take_census(runner, parts)
        distinct = np.flatnonzero(census.repeats == 0)
        density = sample.features.counts.nnz / sum(map(len, sample.features.texts))
        check_memory(
            _BYTES_PER_ENTRY * density * census.lengths[distinct].sum(),
            f"Method {fit.method} on {counted(len(census), 'document')}",
            "Use method auto, which holds only a sample, or a --scheduler with more workers.",
            runner.memory(),
        )
        space = fit_vocabulary(runner, parts, census.masks(distinct), representation.space.settings)
        answers = [RewrittenPart(part, partial(_answers, representation)) for part in parts]
        rows, row_of = count_rows(runner, replace(census, shards=answers), distinct, space)
        stage("Finding groups")
        n_clusters = n_clusters and min(n_clusters, len(rows))
        evidence: dict[str, Any] = {}
        if n_clusters is None and fit.method == "kmeans":
            first = np.arange(len(rows)) < auto.sample_size(None)
            copies = np.bincount(row_of + 1)[1:][first]
            n_clusters, evidence = auto.chosen_count(rows.take(first), copies, None, fit.seed)
        rows = rows.changed(partial(reweigh, space, weighting=weighting))
        if n_clusters and fit.method == "kmeans":
            partition = sharded.kmeans(rows, n_clusters, seed=fit.seed, **options)
        else:
            partition = sharded.c3m(rows, n_clusters)
        partition.evidence |= evidence
        positions = np.union1d(fit.positions, _members(census.shuffled, row_of, partition))
        sample = apply_sample(corpus.fetch(positions), replace(representation, space=space))

    wanted = np.append(partition.labels, UNCORRECTED)[row_of]
    fit = replace(fit, positions=positions, sample=sample)
    sampled_rows = fit.by_row(row_of)
    partition.labels = partition.labels[sampled_rows]
    if partition.representatives is not None:
        partition.representatives = np.searchsorted(sampled_rows, partition.representatives)
    return fit, partition, wanted


def _answers(representation: Representation, texts: list[str]) -> list[str]:
    """The texts, with the non-answers blank."""
    blank = says_nothing(texts) & representation.finds_non_answers
    return ["" if is_blank else text for text, is_blank in zip(texts, blank.tolist(), strict=True)]


def _members(shuffled: np.ndarray, row_of: np.ndarray, partition: Partition) -> np.ndarray:
    """The positions of each group's seed, and of a few of its members."""
    order = shuffled[row_of[shuffled] >= 0]
    order = order[np.sort(np.unique(row_of[order], return_index=True)[1])]  # One for each row.
    by_group = rows_by_group(partition.labels[row_of[order]])
    needed = order[np.concatenate([members[:_FEWEST_MEMBERS] for members in by_group])]
    if partition.representatives is None:
        return needed
    return np.union1d(needed, order[np.isin(row_of[order], partition.representatives)])
