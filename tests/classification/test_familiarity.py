import numpy as np
import pytest
from scipy import sparse

from docsort.classification.familiarity import UNFAMILIAR_SHARE, fit_familiarity
from docsort.classification.labels import single_targets
from docsort.similarity.rows import unit_rows


def blobs(n_rows, seed):
    classes = np.arange(n_rows) % 3
    return unit_rows(np.random.default_rng(seed).normal(np.eye(20)[classes], 0.2)), classes


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_matrix])
def test_cosines_are_to_centres_made_without_the_row(kind):
    (rows, classes), held = blobs(30, 0), np.arange(30)
    found = fit_familiarity(kind(rows), single_targets(classes, 3), held, np.eye(3)[classes])
    others = [rows[(classes == classes[row]) & (held != row)].sum(axis=0) for row in held]
    cosines = (rows * unit_rows(np.array(others))).sum(axis=1)
    assert found.cosine_weight == pytest.approx(1 / cosines.std(), rel=1e-3)


def test_the_usual_share_of_new_rows_fits_and_strangers_do_not():
    (rows, classes), (new, _) = blobs(3000, 0), blobs(3000, 1)
    found = fit_familiarity(rows, single_targets(classes, 3), np.arange(3000), rows[:, :3])

    def fits(rows):
        return found.judge(rows, 1, rows[:, :3], multilabel=False)[0] >= 0

    assert fits(new).mean() == pytest.approx(1 - UNFAMILIAR_SHARE, abs=0.01)
    assert fits(np.roll(new, 5, axis=1)).mean() < 0.01
