"""Judge a classifier on labelled documents, or judge methods by cross-validation."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from docsort.classification.folds import assign_folds
from docsort.classification.labels import Labels, label_text
from docsort.errors import DocsortError, check_choice, check_count
from docsort.files.documents import as_documents
from docsort.progress import collect_notices, counted, notice, stage
from docsort.representation.encoder import Encoder, load_encoder
from docsort.tasks.classifier import Classifier
from docsort.tasks.evaluation import Evaluation
from docsort.tasks.examples import Examples, examples_of
from docsort.tasks.train import LEARNING_METHODS, METHODS, OPTIONS, check_options, train
from docsort.tasks.train_linear import is_setting
from docsort.threads import use_threads

__all__ = ["Evaluation", "compare", "cross_validate", "evaluate"]


def evaluate(
    model: Classifier | str,
    texts: Any,
    labels: Any = None,
    *,
    min_confidence: float = 0,
    separator: str | None = None,
    n_jobs: int | None = None,
    **training: Any,
) -> Evaluation:
    """Score a classifier on documents that it was not trained on.

    Given a method's name in place of a classifier, this is `cross_validate`. Of the
    `training` options, only `rules` and `encoder` also apply to a trained classifier.
    """
    if isinstance(model, str) and model in METHODS:
        training.update(min_confidence=min_confidence, separator=separator, n_jobs=n_jobs)
        return cross_validate(texts, labels, model, **training)
    if not isinstance(model, Classifier):
        raise DocsortError(
            "evaluate takes a classifier, from train or load, or one of the methods "
            f"{', '.join(METHODS)}. To judge a clustering, use validate."
        )
    if (rules := training.pop("rules", None)) is not None:
        model = model.with_rules(rules)
    if not is_setting(encoder := training.pop("encoder", None)):
        model = model.with_encoder(encoder)
    if training:
        raise DocsortError(f"The model is trained already, so {min(training)} does not apply.")
    with collect_notices() as notices:
        documents = as_documents(texts)
        examples = examples_of(documents, labels, separator or model.separator, model.classes)
        examples.notice_unlabelled()
        rows = np.sort(examples.rows)
        # Every text goes in, since ready-made vectors match the input row by row.
        predicted, confidence = model.sort(documents.texts, min_confidence, n_jobs)
        gold = examples.labels(rows)
        predicted, folds = [predicted[row] for row in rows], np.zeros_like(rows)
        found = Evaluation(
            documents.texts,
            rows,
            gold,
            predicted,
            confidence[rows],
            [model],
            folds,
            notices,
            documents,
        )
        if found.unseen:
            notice(
                f"The model never saw {counted(len(found.unseen), 'label')}, whose documents "
                f"count as wrong: {', '.join(map(label_text, found.unseen[:20]))}."
            )
    return found


def cross_validate(
    texts: Any,
    labels: Any = None,
    method: str = "auto",
    *,
    folds: int = 5,
    min_confidence: float = 0,
    separator: str | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    **training: Any,
) -> Evaluation:
    """Score each document with a model trained on the other folds. `training` goes to `train`.

    Copies of a text, regardless of case and spacing, stay in one fold, where they cannot vouch
    for each other.
    """
    check_count("folds", folds, 2)
    check_count("seed", seed, 0)
    check_options(method, set(training).intersection(chain(*OPTIONS.values())) - {"encoder"})
    if method == "rules":  # Rules learn nothing, so there is nothing to hold out.
        rules = train(method=method, separator=separator, **training)
        return evaluate(rules, texts, labels, min_confidence=min_confidence, n_jobs=n_jobs)
    with use_threads(n_jobs), collect_notices() as notices:
        documents = as_documents(texts)
        examples = examples_of(documents, labels, separator)
        rows, fold_of_row = _split(examples, folds, seed)
        training.update(separator=separator, seed=seed)
        if not is_setting(training.get("encoder")):
            training["encoder"] = _encoded_once(training["encoder"], documents.texts)
        if n_unlabelled := len(examples.unlabelled):
            notice(f"Did not score {counted(n_unlabelled, 'document')} with no label.")
        predicted: list[Labels] = [None] * len(rows)
        confidence, models = np.zeros(len(rows)), []
        for fold in range(fold_of_row.max() + 1):
            stage(f"Cross-validating {method}: fold {fold + 1} of {fold_of_row.max() + 1}")
            held = np.flatnonzero(fold_of_row == fold)
            learnt = np.append(rows[fold_of_row != fold], examples.unlabelled)
            try:
                model = train(examples.texts(learnt), examples.labels(learnt), method, **training)
            except DocsortError as error:
                raise DocsortError(
                    f"In fold {fold + 1} of the cross-validation: {error}"
                ) from error
            answers, confidence[held] = model.sort(examples.texts(rows[held]), min_confidence)
            for at, answer in zip(held, answers, strict=True):
                predicted[at] = answer
            models.append(model)
    gold = examples.labels(rows)
    return Evaluation(
        documents.texts, rows, gold, predicted, confidence, models, fold_of_row, notices, documents
    )


def compare(
    texts: Any, labels: Any = None, methods: Sequence[str] = LEARNING_METHODS, **shared: Any
) -> dict[str, Evaluation]:
    """Cross-validate each method on the same folds. An option goes to the methods that take it."""
    for method in methods:
        check_choice("method", method, METHODS)
    documents, results = as_documents(texts), {}
    taken = {name for method in methods for name in OPTIONS[method]}
    for method in methods:
        for_others = taken - set(OPTIONS[method])
        options = {name: value for name, value in shared.items() if name not in for_others}
        results[method] = cross_validate(documents, labels, method, **options)
    return results


def _split(examples: Examples, n_folds: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The usable rows in input order, and each one's fold."""
    texts = examples.texts(examples.rows)
    numbers: dict[str, int] = {}
    groups = [numbers.setdefault(" ".join(t.casefold().split()), len(numbers)) for t in texts]
    if len(numbers) < 2:
        raise DocsortError("Cross-validation needs at least two different texts.")
    if len(numbers) < n_folds:
        notice(f"There are only {len(numbers)} different texts, so there are as many folds.")
    strata = examples.classes_and_targets()[1].first_classes()
    order = np.argsort(examples.rows)
    return examples.rows[order], assign_folds(np.array(groups), strata, n_folds, seed)[order]


def _encoded_once(source: Any, texts: list[str]) -> Encoder:
    """An encoder that looks up the texts' vectors, so that folds do not repeat the work."""
    stage("Encoding")
    encoder, texts = load_encoder(source), list(map(str.strip, texts))
    vectors = dict(zip(texts, encoder.encode(texts), strict=True))

    def look_up(wanted: list[str]) -> list[np.ndarray]:
        if names := sorted(set(wanted) - vectors.keys()):  # Ready-made vectors have none for them.
            blank = np.zeros((len(names), len(vectors[texts[0]])))
            found = blank if encoder.precomputed else encoder.encode(names)
            vectors.update(zip(names, found, strict=True))
        return [vectors[text] for text in wanted]

    return Encoder(None, look_up)
