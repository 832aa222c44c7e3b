import numpy as np
import pytest
from scipy import sparse

from docsort.classification import in_parts
from docsort.classification.labels import Targets
from docsort.classification.linear import fit_linear
from docsort.similarity.rows import unit_rows


def noisy_texts(n_rows, n_classes, multilabel):
    """Rows of a few words each, so that a fifth of them is far too few to learn from."""
    random = np.random.default_rng(0)
    members = np.eye(n_classes)[random.integers(n_classes, size=n_rows)]
    if multilabel:
        members = np.maximum(members, random.random(members.shape) < 0.1)
    rates = members @ random.gamma(0.4, 0.008, (n_classes, 2500))
    rows = unit_rows(sparse.csr_matrix(random.random(rates.shape) < rates, dtype=np.float32))
    return rows, Targets(sparse.csr_matrix(members, dtype=np.float32), multilabel)


@pytest.mark.parametrize(("n_classes", "multilabel"), [(2, False), (6, False), (4, True)])
def test_parts_come_close_to_one_whole_fit(tmp_path, n_classes, multilabel):
    rows, targets = noisy_texts(4000, n_classes, multilabel)
    learnt, unseen = np.arange(3000), rows[3000:]

    def load(part):
        return rows[learnt[part::5]], targets.take(learnt[part::5])

    whole = fit_linear(rows[learnt], targets.take(learnt)).probabilities(unseen)
    found = in_parts.fit_in_parts(load, 5, 0, tmp_path)[0].probabilities(unseen)
    one_part = fit_linear(*load(0)).probabilities(unseen)
    assert np.abs(found - whole).mean() < np.abs(one_part - whole).mean() / 3
