"""The default learner on more rows than memory holds: block minimisation (Yu et al., 2010).

The machines are fitted on one part at a time, while the dual variables of the other parts stay as
they are. Each visit is a step towards the one fit on all the rows, and two rounds nearly reach it.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from docsort.classification.labels import Targets
from docsort.classification.linear import (
    Blend,
    blend_of,
    fit_blended,
    held_out_parts,
)
from docsort.classification.linear_model import LinearModel
from docsort.classification.members import Problem, Whole
from docsort.progress import stage

_ROUNDS = 2


def fit_in_parts(
    load: Callable[[int], tuple[Any, Targets]], n_parts: int, seed: int, scratch: Path
) -> tuple[LinearModel, Blend, Problem]:
    """The model, its blend, and the first part, whose held-out rows settled the blend.

    `load` gives a part's matrix and targets, and is called again at each visit. The first part
    must have every class. Dual variables wait in the folder `scratch`.
    """
    first = Problem(*load(0), seed)
    everything = np.arange(first.matrix.shape[0])
    held, kept = next(iter(held_out_parts(first, len(everything))), (everything[:0], everything))
    held_rows, whole, n_steps = first.matrix[held], Whole.of(first), _ROUNDS * n_parts + 1
    loaded = [first]  # For the first visit, after which its memory is free.
    del first

    def visit(step: int) -> tuple[Problem, np.ndarray]:
        """The part whose turn it is, and its rows to fit on."""
        stage(f"Training in parts: step {step + 1} of {n_steps}")
        problem = loaded.pop() if loaded else Problem(*load(step % n_parts), seed)
        problem.join(whole)
        chosen = np.arange(problem.matrix.shape[0]) if step % n_parts else kept
        if step < n_parts:
            whole.add(problem, chosen)
        else:
            problem.supports = _read_supports(scratch / f"{step % n_parts}.npz")
        return problem, chosen

    def fit(step: int) -> np.ndarray:
        problem, chosen = visit(step)
        scores = problem.scores_of(held_rows, chosen)
        _write_supports(scratch / f"{step % n_parts}.npz", problem.supports)
        return scores

    for step in range(n_steps - 1):
        scores = fit(step)
    # The first part comes once more, for its held-out rows to be learnt too.
    first, _ = visit(n_steps - 1)
    whole.add(first, np.setdiff1d(everything, kept))
    # It has all the rows of the rare classes, which must not seem commoner than they are.
    chances = np.append(whole.present.documents / n_parts / first.targets.class_sizes().clip(1), 1)
    lots = np.random.default_rng(seed).random(len(held))
    is_fair = lots < chances[first.targets.first_classes()[held]]
    blend = blend_of(first, held[is_fair], scores[:, is_fair])
    return fit_blended(first, blend.shares), blend, first


def _write_supports(path: Path, supports: dict[tuple[int, int], Any]) -> None:
    rows, duals = zip(*supports.values(), strict=True)
    ends = np.cumsum(list(map(len, rows)))
    np.savez(path, list(supports), ends, np.concatenate(rows), np.concatenate(duals))


def _read_supports(path: Path) -> dict[tuple[int, int], Any]:
    with np.load(path) as saved:
        jobs, ends, rows, duals = saved.values()
    found = zip(np.split(rows, ends[:-1]), np.split(duals, ends[:-1]), strict=True)
    return dict(zip(map(tuple, jobs.tolist()), found, strict=True))
