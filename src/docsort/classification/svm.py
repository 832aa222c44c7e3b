"""A linear support vector machine for one class against the rest.

Dual coordinate descent on the squared hinge loss, with shrinking (Hsieh et al., 2008).
"""

import numpy as np

from docsort.kernels import vector_kernel
from docsort.similarity.rows import Rows

MAX_PASSES = 200


@vector_kernel
def _sweep(
    rows: Rows,
    order: np.ndarray,
    signs: np.ndarray,
    slack: np.ndarray,
    variances: np.ndarray,
    duals: np.ndarray,
    weights: np.ndarray,
    margin: float,
) -> tuple[int, float]:
    """Solve for each row's dual variable in turn, updating `duals` and `weights` in place.

    Rows that lie more than `margin` clear of the boundary are dropped from `order`. Returns how
    many are kept at its front, and the root mean square of their gradients.
    """
    kept, squares = 0, 0.0
    for position in range(len(order)):
        row = order[position]
        start, stop = rows.indptr[row], rows.indptr[row + 1]
        score = weights[-1]
        for entry in range(start, stop):
            score += rows.data[entry] * weights[rows.indices[entry]]
        gradient = signs[row] * score - 1 + slack[row] * duals[row]
        if duals[row] > 0 or gradient < 0:
            curvature = variances[-1]
            for entry in range(start, stop):
                curvature += rows.data[entry] * rows.data[entry] * variances[rows.indices[entry]]
            dual = max(duals[row] - gradient / (curvature + slack[row]), 0.0)
            step = np.float32((dual - duals[row]) * signs[row])
            duals[row] = dual
            for entry in range(start, stop):
                column = rows.indices[entry]
                weights[column] += step * rows.data[entry] * variances[column]
            weights[-1] += step * variances[-1]
            squares += gradient * gradient
        elif gradient > margin:
            continue
        order[kept] = row
        kept += 1
    return kept, (squares / max(kept, 1)) ** 0.5


def fit_svm(
    rows: Rows,
    members: np.ndarray,
    costs: np.ndarray,
    variances: np.ndarray,
    seed: int = 0,
    tolerance: float = 0.03,
) -> np.ndarray:
    """Weights that score `members` (a mask of rows) above zero; the last one is the intercept.

    Minimises sum(weights² / variances) / 2 + sum(costs * hinge²). A column of larger variance is
    held back less, as if it were scaled up. Rows that cost 0 are left out.
    """
    random = np.random.default_rng(seed)
    everything = np.flatnonzero(costs).astype(np.uint32)
    signs = np.where(members, 1.0, -1.0)
    slack = np.divide(0.5, costs, out=np.zeros(len(costs)), where=costs > 0)
    variances = np.ascontiguousarray(variances, np.float32)
    duals, weights = np.zeros(len(costs)), np.zeros(len(variances), np.float32)
    active, error = everything, 1.0
    for _ in range(MAX_PASSES):
        order = random.permutation(active)
        kept, error = _sweep(rows, order, signs, slack, variances, duals, weights, error)
        if error > tolerance:
            active = order[:kept]
        elif len(order) < len(everything):
            active = everything  # The dropped rows may have come back inside the margin.
        else:
            break
    return weights
