"""Weigh several models' held-out scores so that their sum gives calibrated probabilities."""

import numpy as np

from docsort.classification.linear_model import log_probabilities

# How far, in a typical case, the data should move a share from where it starts.
LEEWAY = 1.5


def fit_blend(
    scores: np.ndarray, truth: np.ndarray, multilabel: bool, start: np.ndarray, least: np.ndarray
) -> np.ndarray:
    """The share of each model, at least `least`, that makes `truth` likeliest.

    `scores` is (models, documents, classes) and `truth` a mask (documents, classes). A Gaussian
    prior holds the shares near `start` when documents are few or all classified correctly.
    """
    from scipy.optimize import minimize

    if not truth.size:
        return start

    def loss_and_gradient(shares: np.ndarray) -> tuple[float, np.ndarray]:
        # einsum, unlike BLAS, adds in the same order on any number of threads.
        blended = np.einsum("m,mdc->dc", shares, scores)
        logs = log_probabilities(blended, multilabel)
        loss = blended[~truth].sum() - logs.sum() if multilabel else -logs[truth].sum()
        gradient = np.einsum("mdc,dc->m", scores, np.exp(logs) - truth)
        drift = (shares - start) / LEEWAY
        return (loss + drift @ drift / 2) / len(truth), (gradient + drift / LEEWAY) / len(truth)

    bounds = [(lowest, None) for lowest in least]
    return minimize(loss_and_gradient, start, jac=True, bounds=bounds, tol=1e-6).x
