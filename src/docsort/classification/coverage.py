"""Find the unlabelled rows that belong to none of the labelled classes.

Self-training gives every row a class. But if the classes covered everything, labelled rows would
turn up in every region of the corpus. So each row gets a score for how well labels support its
neighbourhood, and rows count as uncovered below the score at which held-out labelled rows stop
appearing. This is learning from positive and unlabelled data (Elkan and Noto, 2008).
"""

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit

from docsort.classification.linear_model import LinearModel
from docsort.classification.ridge import fit_ridge
from docsort.classification.self_training import Pool, Views, neighbourhoods, smoothed
from docsort.similarity.products import times
from docsort.similarity.rows import rows_by_group, unit_rows

FEWEST_UNLABELLED = 30
MOST_FALSE_ALARMS = 0.05  # The share of held-out labelled rows that may fall below the cut.
_STEEPNESS = 3.0  # Log odds for each standard deviation of support.
# A few labels may miss a region by chance. So calling any rows uncovered must gain this much log
# likelihood, and this much more times their share.
_LEAST_GAIN, _GAIN_BY_SHARE = 1.0, 10.0
MOST_LOG_ODDS = 5.0  # Beyond this nothing changes, and a linear model need not follow.
_SMOOTHING = 0.9, 6
_PENALTY = 0.05


def support(pool: Pool, seeds: Views, labels: np.ndarray) -> np.ndarray:
    """For each row, how like a class's seeds its neighbourhood is, plus how near labels it lies."""
    likeness = times(neighbourhoods(pool, *_SMOOTHING), unit_rows(seeds.vectors).T).max(axis=1)
    (known,) = np.nonzero(labels >= 0)
    members = labels[known, None] == np.arange(len(seeds.vectors))
    fitted = times(pool.basis, times(pool.basis[known].T, members)).max(axis=1, keepdims=True)
    signs = likeness, smoothed(pool, fitted, *_SMOOTHING)[:, 0]
    return np.sum([(sign - sign.mean()) / max(sign.std(), 1e-6) for sign in signs], axis=0)


def covered_log_odds(held: np.ndarray, unlabelled: np.ndarray) -> np.ndarray | None:
    """Each unlabelled row's log odds of being in some class, or None if all of them seem to be.

    `held` is the support of labelled rows, measured without their own labels.
    """
    if len(unlabelled) < FEWEST_UNLABELLED or unlabelled.std() < 1e-3:
        return None
    slope = _STEEPNESS / unlabelled.std()
    cuts = np.linspace(unlabelled.min(), np.quantile(held, MOST_FALSE_ALARMS), 40)[:, None]
    covered = expit(slope * (unlabelled - cuts)).mean(axis=1)
    # How much likelier the held rows are if they come from the covered part than from the whole.
    gains = log_expit(slope * (held - cuts)).sum(axis=1) - len(held) * np.log(covered)
    gains -= _GAIN_BY_SHARE * (1 - covered)
    if gains.max() <= _LEAST_GAIN:
        return None
    return (slope * (unlabelled - cuts[gains.argmax()])).clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)


def fit_coverage(
    rows: sparse.csr_matrix, best: np.ndarray, n_classes: int, log_odds: np.ndarray
) -> LinearModel:
    """A column for each class, which gives the `log_odds` of the rows whose `best` class it is."""
    weights = np.zeros((rows.shape[1], n_classes), np.float16)
    intercepts = np.full(n_classes, MOST_LOG_ODDS)
    for column, own in enumerate(rows_by_group(best)):
        if len(own):
            no_vectors, penalties = np.zeros((len(own), 0)), np.full(len(own), _PENALTY)
            found = fit_ridge(rows[own], no_vectors, log_odds[own, None], penalties)
            weights[:, column], intercepts[column] = found.weights[:, 0], found.intercepts[0]
    return LinearModel(weights, intercepts)
