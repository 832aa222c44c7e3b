import numpy as np
from hypothesis import given

from docsort.clustering.boundaries import fit_boundaries
from tests.matrices import SEEDS, random_rows


@given(SEEDS)
def test_it_is_the_mean_of_the_passive_aggressive_weights(seed):
    words, labels = random_rows(seed), np.arange(30) % 3
    vectors = np.random.default_rng(seed).random((30, 2), np.float32)
    rows = np.hstack([words.toarray(), vectors, np.full((30, 1), 0.3)])
    weights, history = np.zeros((3, 23)), []
    for row, own in [*zip(rows, labels, strict=True)] * 4:
        scores = weights @ row
        rival = np.where(np.arange(3) == own, -np.inf, scores).argmax()
        step = np.clip((1 - scores[own] + scores[rival]) / (2 * row @ row), 0, 0.3)
        weights[own] += step * row
        weights[rival] -= step * row
        history.append(weights.copy())
    found = fit_boundaries(words, vectors, labels, 3)
    joined = np.hstack([found.terms.toarray(), found.vectors, found.biases[:, None] / 0.3])
    assert np.allclose(joined, np.mean(history, axis=0), atol=1e-3)
