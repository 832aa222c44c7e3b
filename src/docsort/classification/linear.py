"""The default learner: several linear models, blended on held-out rows into one.

The members are a plain SVM, a more strongly regularised SVM that trusts each column by its Naive
Bayes log-count ratio (Wang and Manning, 2012), complement Naive Bayes and the class prior. Their
shares of the blend settle regularisation, weighting and calibration at once, and since all are
linear, predicting costs what one of them would.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from docsort.classification.blend import fit_blend
from docsort.classification.folds import assign_folds
from docsort.classification.labels import Targets
from docsort.classification.linear_model import LinearModel
from docsort.classification.members import Problem
from docsort.progress import stage
from docsort.similarity.rows import distinct_rows

N_FOLDS = 5
ENOUGH_HELD_OUT = 2_000  # Further folds are fitted until this many rows have been scored.
MAX_HELD_OUT_SCORES = 1_000_000
# Where a model from outside starts in the blend, and what is then left of the machines' shares.
OUTSIDE_SHARE, MACHINES_BESIDE_IT = 0.5, 0.5


class Blend(NamedTuple):
    """How much each member counts, and the blended `scores` of the rows that were `held` out.

    shares: one for each machine, then for Naive Bayes, the priors and a constant.
    """

    shares: np.ndarray
    outside_share: float
    held: np.ndarray
    scores: np.ndarray


def held_out_parts(problem: Problem, n_documents: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Pairs of rows to score and rows to fit on. Copies of a row are never on both sides."""
    targets, distinct = problem.targets, distinct_rows(problem.matrix)
    classes = targets.first_classes()
    folds = np.full(len(classes), -1)
    groups, strata = distinct.inverse[:n_documents], classes[:n_documents]
    folds[:n_documents] = assign_folds(groups, strata, N_FOLDS, problem.seed)
    parts, n_held = [], 0
    for fold in range(N_FOLDS):
        held, chosen = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        if not targets.multilabel:  # A class that the fit never saw says nothing about it.
            held = held[np.isin(classes[held], classes[chosen])]
        # Copies of a row with the same class count once, or they would drown the other rows.
        pairs = distinct.inverse[held] * (problem.n_classes + 1) + classes[held]
        held = held[np.unique(pairs, return_index=True)[1]]
        held = held[: MAX_HELD_OUT_SCORES // problem.n_classes]
        if len(held) and len(chosen) and n_held < ENOUGH_HELD_OUT:
            parts.append((held, chosen))
            n_held += len(held)
    return parts


def choose_blend(
    problem: Problem,
    n_documents: int | None = None,
    outside: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None,
) -> Blend:
    """The blend whose probabilities best fit held-out rows.

    n_documents: the rows that may be held out. Those after them are the names of the classes.
    outside: one more member, which scores the held rows given the labels of the chosen ones.
    """
    stage("Choosing settings on held-out documents")
    parts = held_out_parts(problem, n_documents or problem.matrix.shape[0])
    held = np.concatenate([np.zeros(0, int), *(held for held, _ in parts)])
    nothing = np.zeros((len(problem.machines) + 1, 0, problem.n_classes))
    scores = [problem.scores_of(problem.matrix[rows], chosen) for rows, chosen in parts]
    others = np.concatenate([nothing[0], *(outside(*part) for part in parts)]) if outside else None
    return blend_of(problem, held, np.concatenate([nothing, *scores], axis=1), others)


def blend_of(
    problem: Problem, held: np.ndarray, own: np.ndarray, outside: np.ndarray | None = None
) -> Blend:
    """From the `held` rows' scores: those of `Problem.scores_of`, and any other member's."""
    start = np.array([*(machine.share for machine in problem.machines), 0, 0, 0])
    # The plain machine keeps a share even on noise, so that the text always has a say. The priors'
    # share may be negative: on few rows, an SVM leans too far towards the large classes.
    least = np.array([0.1, *np.zeros(len(start) - 3), -np.inf, -np.inf])
    scores = np.zeros((len(start) + (outside is not None), len(held), problem.n_classes))
    bayes, bayes_scale = len(problem.machines), 1.0
    if len(held):
        scores[: bayes + 1] = own
        # Naive Bayes's scores come at any scale; the prior on shares expects the machines'.
        bayes_scale = 0.3 / (scores[bayes].std() or 1)
        scores[bayes] *= bayes_scale
        scores[bayes + 1], scores[bayes + 2] = problem.log_priors(), 1
    if outside is not None:
        start, least = np.append(start * MACHINES_BESIDE_IT, OUTSIDE_SHARE), np.append(least, 0)
        scores[-1] = outside
    truth = problem.targets.members[held].toarray() > 0
    shares = fit_blend(scores, truth, problem.targets.multilabel, start, least)
    blended = np.einsum("m,mdc->dc", shares, scores)
    shares[bayes] *= bayes_scale
    return Blend(shares[: bayes + 3], 0 if outside is None else shares[-1], held, blended)


def fit_blended(problem: Problem, shares: np.ndarray) -> LinearModel:
    """Beside the matrix, this needs a few arrays of the size of the weights."""
    n_rows, n_columns = problem.matrix.shape
    *machine_shares, bayes_share, prior_share, constant = shares
    blended, everything = np.zeros((problem.n_classes, n_columns + 1), "f4"), np.arange(n_rows)
    wanted = np.flatnonzero(machine_shares)
    for number, column, fitted in problem.fit_machines(everything, wanted, np.asfortranarray):
        blended[column] += np.float32(machine_shares[number]) * fitted
    weights = np.ascontiguousarray(blended[:, :-1].T)
    if bayes_share:
        weights += np.float32(bayes_share) * problem.bayes_weights(everything)
    intercepts = blended[:, -1] + prior_share * problem.log_priors() + constant
    return LinearModel(weights, intercepts, problem.targets.multilabel)


def fit_linear(matrix: Any, targets: Targets, seed: int = 0) -> LinearModel:
    """A calibrated model."""
    problem = Problem(matrix, targets, seed)
    return fit_blended(problem, choose_blend(problem).shares)
