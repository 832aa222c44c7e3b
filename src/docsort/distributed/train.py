"""`docsort.train` for documents that stay on disk."""

from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np

from docsort.classification.features import Features, choose_features
from docsort.classification.labels import Targets, classes_of, clean_labels, targets_of
from docsort.classification.linear import choose_shares, fit_linear
from docsort.classification.linear_model import LinearModel
from docsort.classification.naive_bayes import (
    ClassCounts,
    check_smoothing,
    count_classes,
    smooth,
)
from docsort.classification.text_bayes import TextBayes
from docsort.classification.text_linear import TextLinear
from docsort.corpus.census import Census, fetch, masks_of, stacked, take_census
from docsort.corpus.runners import LocalRunner, Runner, running_on
from docsort.corpus.vocabulary import fit_vocabulary
from docsort.errors import DocsortError
from docsort.files.shards import Shard, Shards
from docsort.memory import check_memory
from docsort.progress import counted, notice, stage
from docsort.tasks.classifier import Classifier
from docsort.tasks.examples import NO_LABELS, notice_left_out
from docsort.tasks.train import BAYES_VARIANTS, BYTES_PER_CHARACTER, Recipe, check_classes
from docsort.text.settings import TextSettings
from docsort.text.space import TermSpace, settle_language
from docsort.text.tokenizer import tokenize

PART_CHARACTERS = 100_000_000
MOST_PARTS = 20
_RARE = 10  # A class with fewer examples a part than this goes whole into every part.
_LANGUAGE_SAMPLE = 2000


def learn_from_shards(shards: Shards, recipe: Recipe, scheduler: Any) -> Classifier:
    if shards[0].columns.label is None:
        raise DocsortError(NO_LABELS)
    with running_on(scheduler, shards) as runner:
        census = take_census(runner, shards)
        entries = clean_labels(census.labels, recipe.separator)
        is_labelled = np.array([entry is not None for entry in entries])[census.label_ids]
        usable = census.shuffled[is_labelled[census.shuffled]]
        notice_left_out(len(census), len(census.shuffled), len(usable))
        # The distinct labels in use stand for the documents, which only point to them.
        used, label_ids = np.unique(census.label_ids[usable], return_inverse=True)
        labels = [entries[at] for at in used.tolist()]
        classes = classes_of(labels)
        targets = targets_of(labels, classes).take(label_ids)
        check_classes(classes, targets)
        settings = recipe.settings(len(classes))
        model: TextBayes | TextLinear
        if variant := BAYES_VARIANTS.get(recipe.method):
            alpha = recipe.options.get("alpha", 1.0)
            model = _bayes(runner, census, usable, targets, settings, variant, alpha)
        else:
            model = _linear(runner, census, usable, targets, settings, recipe.seed)
    return recipe.classifier(classes, model, labels, targets.multilabel)


def _bayes(
    runner: Runner,
    census: Census,
    usable: np.ndarray,
    targets: Targets,
    settings: TextSettings,
    variant: str,
    alpha: float,
) -> TextBayes:
    check_smoothing(variant, alpha)
    sample = census.fetch(
        runner, np.sort(census.within(usable[:_LANGUAGE_SAMPLE], PART_CHARACTERS))
    )
    masks = census.masks(usable)
    space = fit_vocabulary(runner, census.shards, masks, settle_language(sample.texts, settings))
    stage("Counting terms by class")
    order = np.argsort(usable)
    by_shard = np.split(order, np.searchsorted(usable[order], census.starts[1:-1]))
    own_targets = [targets.take(rows) for rows in by_shard]
    counts = runner.reduce(partial(_count, space), add, census.shards, masks, own_targets)
    return TextBayes(space, smooth(counts, variant, alpha))


def _count(space: TermSpace, shard: Shard, chosen: np.ndarray, targets: Targets) -> ClassCounts:
    done = 0

    def count(texts: list[str]) -> ClassCounts:
        nonlocal done
        rows = np.arange(done, done := done + len(texts))
        return count_classes(space.transform(texts), targets.take(rows))

    if not chosen.any():
        return count([])
    return reduce(add, (count(batch.texts) for batch in shard.batches(chosen)))


def _linear(
    runner: Runner,
    census: Census,
    usable: np.ndarray,
    targets: Targets,
    settings: TextSettings,
    seed: int,
) -> TextLinear:
    """The mean of linear models, each fitted on an even part of the documents that fits in memory.

    The first part also settles the columns and the blend, so that neither grows with the corpus.
    """
    parts = _deal(census, usable, targets)
    positions, part_targets = [usable[part] for part in parts], list(map(targets.take, parts))
    check_memory(
        BYTES_PER_CHARACTER["auto"] * census.lengths[positions[0]].sum(),
        f"Training on {counted(len(parts[0]), 'document')} at a time",
        "Use method naive-bayes, which needs far less.",
    )
    stage("Counting words")
    texts = census.fetch(runner, np.sort(positions[0])).texts
    features, tokens = choose_features(_in_order(texts, positions[0]), settings)
    del texts
    shares = choose_shares(features.matrix(tokens), part_targets[0], seed)
    del tokens
    if isinstance(runner, LocalRunner):
        runner = LocalRunner(at_once=1)  # A part is large, and keeps every thread busy.
    stage(f"Training on {counted(len(parts), 'part')}")
    step = partial(_fit_part, census.shards, census.starts, features, shares, seed)
    total = runner.reduce(step, _add_models, positions, part_targets)
    total.weights /= len(parts)
    total.intercepts /= len(parts)
    return TextLinear.of(features, total)


def _deal(census: Census, usable: np.ndarray, targets: Targets) -> list[np.ndarray]:
    """Places in `usable`, dealt out class by class so that every part is like the whole."""
    taken = np.arange(len(census.within(usable, MOST_PARTS * PART_CHARACTERS)))
    n_parts = min(-(-int(census.lengths[usable].sum()) // PART_CHARACTERS), MOST_PARTS, len(taken))
    sizes = targets.class_sizes() * len(taken) / len(usable)
    rare = np.flatnonzero(targets.members @ (sizes < _RARE * n_parts).astype(np.float32))
    rare = rare[: len(census.within(usable[rare], PART_CHARACTERS // 4))]
    dealt = taken[np.argsort(census.label_ids[usable[taken]], kind="stable")]
    if (n_learnt := len(np.union1d(taken, rare))) < len(usable):
        notice(
            f"Learning from an even sample: {n_learnt:,} of the {len(usable):,} documents. "
            "Naive Bayes would count them all."
        )
    return [np.union1d(dealt[part::n_parts], rare) for part in range(n_parts)]


def _in_order(texts: list[str], positions: np.ndarray) -> list[str]:
    """Texts that were read in input order, in the order of their `positions`."""
    return [texts[at] for at in np.argsort(np.argsort(positions)).tolist()]


def _fit_part(
    shards: Shards,
    starts: np.ndarray,
    features: Features,
    shares: np.ndarray,
    seed: int,
    positions: np.ndarray,
    targets: Targets,
) -> LinearModel:
    texts = stacked(list(map(fetch, shards, masks_of(starts, positions)))).texts
    tokens = tokenize(_in_order(texts, positions), punctuation=True)
    del texts
    return fit_linear(features.matrix(tokens), targets, seed, shares)


def _add_models(first: LinearModel, second: LinearModel) -> LinearModel:
    weights, intercepts = first.weights + second.weights, first.intercepts + second.intercepts
    return LinearModel(weights, intercepts, first.multilabel)
