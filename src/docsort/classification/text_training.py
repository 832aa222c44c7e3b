"""Fit the default classifier on texts, with the help of class names and unlabelled texts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from docsort.classification.coverage import MOST_LOG_ODDS, covered_log_odds, fit_coverage, support
from docsort.classification.familiarity import Familiarity, fit_familiarity
from docsort.classification.features import Features, fit_features
from docsort.classification.in_parts import fit_in_parts
from docsort.classification.labels import Targets
from docsort.classification.linear import choose_blend, fit_blended
from docsort.classification.linear_model import LinearModel
from docsort.classification.members import Problem
from docsort.classification.ridge import fit_ridge
from docsort.classification.seeds import seeds_of, views_of
from docsort.classification.self_training import Pool, Views, pool_of, self_train
from docsort.progress import notice, stage
from docsort.text.settings import TextSettings
from docsort.text.space import settle_language
from docsort.text.terms import terms_of
from docsort.threads import together

# Self-training's scores become a linear model by ridge regression, which must stay closer to them
# on labelled rows. There, the known class is first put ahead by a margin.
UNLABELLED_PENALTY, LABELLED_PENALTY, LABELLED_MARGIN = 0.5, 0.2, 3.0
_MANY_UNCOVERED = 0.1
_LANGUAGE_SAMPLE = 500


class Fit(NamedTuple):
    """`linear` is over the columns of `features.matrix`, and then over any vectors'."""

    features: Features
    linear: LinearModel
    familiarity: Familiarity


@dataclass(frozen=True)
class TrainingTexts:
    """
    names: each class's name as words, or "". Given none, names are not learnt from.
    unlabelled: only for one label a document, and with `names`.
    vectors: an encoder's, for `labelled`, `unlabelled` and `names` in turn.
    """

    labelled: list[str]
    targets: Targets
    unlabelled: Sequence[str] = ()
    names: Sequence[str] = ()
    vectors: np.ndarray | None = None


def with_vectors(matrix: sparse.csr_matrix, vectors: np.ndarray | None) -> sparse.csr_matrix:
    if vectors is None:
        return matrix
    return sparse.hstack([matrix, sparse.csr_matrix(vectors)], format="csr")


def fit_texts(given: TrainingTexts, settings: TextSettings, seed: int = 0) -> Fit:
    stage("Counting words")
    texts, n_labelled = [*given.labelled, *given.unlabelled], len(given.labelled)
    features, matrix = fit_features([*texts, *given.names], settings)
    words, vectors, targets = matrix, given.vectors, given.targets
    rows: Any = slice(None)
    if given.names:  # Each name is one more example of its class.
        (named,) = np.nonzero(list(map(bool, given.names)))
        rows = np.append(np.arange(n_labelled), len(texts) + named)
        words, vectors = matrix[rows], None if vectors is None else vectors[rows]
        own_classes = sparse.identity(len(given.names), np.float32, "csr")[named]
        targets = targets._replace(members=sparse.vstack([targets.members, own_classes], "csr"))
    problem = Problem(with_vectors(words, vectors), targets, seed)
    teacher = _SelfTraining(given, settings, seed) if given.unlabelled else None
    blend, meanings = together(
        lambda: choose_blend(problem, n_labelled, teacher.held_out_scores if teacher else None),
        lambda: _content_words(matrix, features, texts) if vectors is None else given.vectors,
        n_entries=matrix.nnz,
    )
    stage("Training on all the documents")
    linear = fit_blended(problem, blend.shares)
    if teacher and blend.outside_share:
        taught = teacher.linear_model(matrix[: len(texts)])
        linear.weights += np.float32(blend.outside_share) * taught.weights
        linear.intercepts += blend.outside_share * taught.intercepts
    familiarity = fit_familiarity(meanings[rows], targets, blend.held, blend.scores)
    if teacher and (log_odds := teacher.covered_log_odds()) is not None:
        best = linear.scores(with_vectors(matrix, given.vectors)).argmax(axis=1)[: len(texts)]
        n_classes = len(linear.intercepts)
        coverage = fit_coverage(sparse.csr_matrix(meanings), best, n_classes, log_odds)
        familiarity = replace(familiarity, coverage=coverage)
    return Fit(features, linear, familiarity)


def fit_texts_in_parts(
    load: Callable[[int], TrainingTexts], n_parts: int, features: Features, seed: int, scratch: Path
) -> Fit:
    """`load` gives a part's labelled texts. See `fit_in_parts`."""
    first = None

    def matrix_of(part: int) -> tuple[sparse.csr_matrix, Targets]:
        nonlocal first
        given = load(part)
        words = features.matrix(features.space.tokenize(given.labelled))
        first = None if part else replace(given, labelled=given.labelled[:_LANGUAGE_SAMPLE])
        return with_vectors(words, given.vectors), given.targets

    linear, blend, problem = fit_in_parts(matrix_of, n_parts, seed, scratch)
    assert first is not None
    meanings = first.vectors
    if meanings is None:
        meanings = _content_words(problem.matrix, features, first.labelled)
    return Fit(features, linear, fit_familiarity(meanings, first.targets, blend.held, blend.scores))


def _content_words(
    matrix: sparse.csr_matrix, features: Features, texts: list[str]
) -> sparse.csr_matrix:
    """The words' columns, with none but zeros for function words, which every subject shares."""
    settings = TextSettings(features.space.settings.language, stem=False)
    settings = settle_language(texts[:_LANGUAGE_SAMPLE], settings)
    is_content = np.array(list(map(bool, terms_of(features.space.terms, settings))))
    words = matrix[:, : features.n_words]
    words.data *= (is_content * features.is_word)[words.indices]
    return words


def _centred(logs: np.ndarray) -> np.ndarray:
    return logs - logs.mean(axis=1, keepdims=True)


class _SelfTraining:
    """A member of the blend that also learns from the unlabelled texts."""

    def __init__(self, given: TrainingTexts, settings: TextSettings, seed: int) -> None:
        stage("Learning from the unlabelled documents")
        texts = [*given.labelled, *given.unlabelled]
        wording = settings.language, settings.extra_stop_words
        rows, self.names = views_of(texts, list(given.names), given.vectors, seed, *wording)
        self.pool, self.classes = pool_of(rows, seed), given.targets.first_classes()
        self.vectors = np.zeros((len(texts), 0), "f4") if given.vectors is None else given.vectors
        self._supports: list[tuple[np.ndarray, np.ndarray]] = []  # Held rows', unlabelled rows'.

    def _knowing(self, chosen: np.ndarray) -> tuple[Pool, Views, np.ndarray]:
        """The pool, the seeds and the labels, if only the chosen rows had a label."""
        labels = np.full(len(self.pool.basis), -1)
        labels[chosen] = self.classes[chosen]
        return self.pool, seeds_of(self.names, self.pool.rows, labels), labels

    def held_out_scores(self, held: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        known = self._knowing(chosen[chosen < len(self.classes)])
        supports = support(*known)
        self._supports.append((supports[held], supports[len(self.classes) :]))
        return _centred(self_train(*known)[held])

    def covered_log_odds(self) -> np.ndarray | None:
        """Every row's log odds of being in some class, by the folds that have been scored."""
        if not self._supports:
            return None
        held, unlabelled = zip(*self._supports, strict=True)
        log_odds = covered_log_odds(np.concatenate(held), np.mean(unlabelled, axis=0))
        if log_odds is None:
            return None
        if (share := np.mean(log_odds < 0)) >= _MANY_UNCOVERED:
            notice(
                f"About {share:.0%} of the documents with no label seem to be in none of the "
                "classes. `predict` marks them in the column fits. Labelling a few would help."
            )
        return np.append(np.full(len(self.classes), MOST_LOG_ODDS), log_odds)

    def linear_model(self, words: sparse.csr_matrix) -> LinearModel:
        labelled = np.arange(len(self.classes))
        scores = _centred(self_train(*self._knowing(labelled)))
        own = scores[labelled, self.classes]
        scores[labelled, self.classes] = -np.inf
        ahead = scores[labelled].max(axis=1) + LABELLED_MARGIN
        scores[labelled, self.classes] = np.maximum(own, ahead)
        penalties = np.full(len(scores), UNLABELLED_PENALTY)
        penalties[labelled] = LABELLED_PENALTY
        return fit_ridge(words, self.vectors[: len(scores)], scores, penalties)
