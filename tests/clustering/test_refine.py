import numpy as np
import pytest
from hypothesis import given
from scipy import sparse

from docsort.clustering import refine as refining
from docsort.clustering import tuning
from docsort.similarity import graph
from docsort.similarity.rows import unit_rows
from tests.matrices import SEEDS, random_rows


@given(SEEDS)
def test_a_refining_round_is_leave_one_out_naive_bayes(seed):
    rows, labels = random_rows(seed, density=0.7), np.arange(30) % 3
    steps = graph.steps_of(random_rows(seed + 1, (30, 30)) + sparse.identity(30, format="csr"))
    shares = rows.toarray() / rows.toarray().sum(axis=1, keepdims=True)
    prior = shares.sum(axis=0) * 0.1 / 3
    vectors = unit_rows(np.random.default_rng(seed).normal(size=(30, 4)))
    centres = unit_rows(np.array([vectors[labels == group].sum(axis=0) for group in range(3)]))
    noise, wanted = np.median(rows.getnnz(axis=1)) ** -0.5, []
    for row in range(30):
        others = np.arange(30) != row
        masses = np.array([shares[others & (labels == g)].sum(axis=0) + prior for g in range(3)])
        scores = np.log(masses / masses.sum(axis=1, keepdims=True)) @ shares[row]
        others_say = np.bincount(labels, steps[row].toarray()[0]) + 6 * centres @ vectors[row]
        wanted.append(np.argmax(scores + noise * others_say))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tuning, "REFINING_ROUNDS", 1)
        found = refining.refine(rows, labels, steps, vectors)
    assert len(set(found)) == 3
    assert len(set(wanted)) < 3 or found.tolist() == wanted
