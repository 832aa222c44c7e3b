"""Linear support vector machines, eight at a time over the same rows.

Dual coordinate descent on the squared hinge loss, with shrinking (Hsieh et al., 2008). The eight
machines' numbers for a column share one cache line, so they cost little more than one would.
"""

from typing import NamedTuple

import numpy as np

from docsort.kernels import kernel
from docsort.simd import VECTOR_WIDTH, add_scaled, load, multiply, prefetch, store
from docsort.similarity.rows import Rows

MAX_PASSES = 200
_CACHE_LINE = 64


class _State(NamedTuple):
    """Each array has one column a machine."""

    table: np.ndarray  # Two rows for each matrix column, then the intercept: weights, variances.
    signs: np.ndarray  # For each matrix row: 1 for a member, else -1.
    slack: np.ndarray  # 1 / (2 cost)
    duals: np.ndarray
    work: np.ndarray  # Three rows: one document's scores, curvatures and steps.


@kernel
def _step(rows: Rows, row: int, table: np.ndarray, sizes: np.ndarray, place: np.int64) -> None:
    """Move each machine's weights along a row, by its number in sizes[place]."""
    steps, intercept = load(sizes, place, 0), len(table) - 2
    for entry in range(rows.indptr[row], rows.indptr[row + 1]):
        at = 2 * np.int64(rows.indices[entry])
        change = multiply(steps, load(table, at + 1, 0))
        store(table, at, 0, add_scaled(load(table, at, 0), rows.data[entry], change))
    change = multiply(steps, load(table, intercept + 1, 0))
    store(table, intercept, 0, add_scaled(load(table, intercept, 0), np.float32(1), change))


@kernel
def _resume(rows: Rows, moved: np.ndarray, table: np.ndarray, sizes: np.ndarray) -> None:
    for row in moved:
        _step(rows, row, table, sizes, row)


@kernel
def _prefetch_row(rows: Rows, row: np.int64, state: _State) -> None:
    """Rows come in random order, and waiting for each would take most of the time."""
    for entry in range(np.int64(rows.indptr[row]), rows.indptr[row + 1] + 15, _CACHE_LINE // 4):
        prefetch(np.uint64(rows.indices.ctypes.data) + np.uint64(4 * entry))
        prefetch(np.uint64(rows.data.ctypes.data) + np.uint64(4 * entry))
    for numbers in (state.signs, state.slack, state.duals):
        prefetch(np.uint64(numbers.ctypes.data) + np.uint64(4 * VECTOR_WIDTH * row))


@kernel
def _sweep(rows: Rows, order: np.ndarray, state: _State, margin: float, errors: np.ndarray) -> int:
    """Solve for each row's dual variables in turn.

    Rows more than `margin` clear of every machine's boundary are dropped from `order`; returns how
    many are kept at its front. `errors` gets each machine's sum of squared gradients, and count.
    """
    table, signs, slack, duals, work = state
    intercept, kept = len(table) - 2, 0
    for position in range(len(order)):
        row = order[position]
        _prefetch_row(rows, order[min(position + 2, len(order) - 1)], state)
        start, stop = rows.indptr[row], rows.indptr[row + 1]
        following = order[min(position + 1, len(order) - 1)]
        for entry in range(rows.indptr[following], rows.indptr[following + 1]):
            prefetch(np.uint64(table.ctypes.data) + np.uint64(_CACHE_LINE) * rows.indices[entry])
        scores, curvatures = load(table, intercept, 0), load(table, intercept + 1, 0)
        for entry in range(start, stop):
            at, value = 2 * np.int64(rows.indices[entry]), rows.data[entry]
            scores = add_scaled(scores, value, load(table, at, 0))
            curvatures = add_scaled(curvatures, value * value, load(table, at + 1, 0))
        store(work, 0, 0, scores)
        store(work, 1, 0, curvatures)

        moves = near = False
        for slot in range(VECTOR_WIDTH):
            sign, dual = signs[row, slot], duals[row, slot]
            gradient = sign * work[0, slot] - np.float32(1) + slack[row, slot] * dual
            solved = max(dual - gradient / (work[1, slot] + slack[row, slot]), np.float32(0))
            duals[row, slot], work[2, slot] = solved, (solved - dual) * sign
            active = (dual > 0) | (gradient < 0)
            errors[0, slot] += active * gradient * gradient
            errors[1, slot] += active
            moves |= active
            near |= gradient < margin

        if moves:
            _step(rows, row, table, work, np.int64(2))
        if moves or near:
            order[kept] = row
            kept += 1
    return kept


def fit_svms(
    rows: Rows,
    chosen: np.ndarray,
    members: np.ndarray,
    costs: np.ndarray,
    variances: np.ndarray,
    seed: int = 0,
    tolerance: float = 0.05,
    duals: np.ndarray | None = None,
    sums: np.ndarray | None = None,
) -> np.ndarray:
    """Fit up to VECTOR_WIDTH machines on the `chosen` rows, each to score its members above zero.

    `members` (a mask) and `costs` are (machines, rows), `variances` is (machines, columns + 1) and
    the weights returned are (columns + 1, machines). The extra column is the intercept.

    Each machine minimises sum(weights² / variances) / 2 + sum(costs * hinge²), so a column of
    larger variance is held back less, as if it were scaled up.

    `duals` (machines, rows) is where to start, zero outside `chosen`, and receives the solution.
    `sums`, shaped as `variances`, is the rows' sum weighted by their signed duals. Give it if there
    are other rows beside these, whose duals are to stay as they are. It too is brought up to date.
    """
    slots = np.arange(VECTOR_WIDTH) % len(members)  # Spare slots repeat a machine.
    table = _aligned_zeros(2 * variances.shape[1])
    table[1::2] = variances[slots].T
    signs = np.ascontiguousarray(np.where(members, 1, -1)[slots].T, np.float32)
    slack = np.ascontiguousarray(0.5 / costs[slots].T, np.float32)
    state = _State(table, signs, slack, np.zeros_like(signs), _aligned_zeros(3))
    if duals is not None and duals.any():
        state.duals[:] = duals[slots].T
    if sums is not None:
        table[::2] = (sums * variances)[slots].T
    elif duals is not None:
        _resume(rows, np.flatnonzero(duals.any(axis=0)), table, state.duals * signs)
    random, active, error = np.random.default_rng(seed), chosen, 1.0
    for _ in range(MAX_PASSES):
        order, errors = random.permutation(active), np.zeros((2, VECTOR_WIDTH))
        kept = _sweep(rows, order, state, error, errors)
        error = float(np.sqrt(errors[0] / np.maximum(errors[1], 1)).max())
        if error > tolerance:
            active = order[:kept]
        elif len(order) < len(chosen):
            active = chosen  # The dropped rows may have come back inside the margin.
        else:
            break
    if duals is not None:
        duals[:] = state.duals.T[: len(members)]
    weights = table[::2, : len(members)]
    if sums is not None:
        np.divide(weights.T, variances, out=sums, where=variances > 0)
    return weights


def _aligned_zeros(n_rows: int) -> np.ndarray:
    spare = np.zeros(n_rows * VECTOR_WIDTH + _CACHE_LINE, np.float32)
    skip = -spare.ctypes.data % _CACHE_LINE // spare.itemsize
    return spare[skip : skip + n_rows * VECTOR_WIDTH].reshape(n_rows, VECTOR_WIDTH)
