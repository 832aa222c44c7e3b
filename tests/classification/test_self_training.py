import numpy as np
import pytest
from scipy import sparse

from docsort.classification.seeds import name_text
from docsort.classification.self_training import RIDGE, Views, pool_of, seed_scores, self_train
from docsort.similarity.rows import unit_rows
from docsort.threads import use_threads


def noisy(classes, seed):
    vectors = np.random.default_rng(seed).normal(np.eye(40)[classes], 0.25)
    return Views(unit_rows(vectors), sparse.csr_matrix((len(classes), 5), dtype=np.float32))


def test_the_basis_gives_kernel_ridge_regression():
    rows = noisy(np.arange(60) % 3, 0)
    kernel = np.exp(2 * (rows.vectors @ rows.vectors.T - 1))
    basis = pool_of(rows).basis
    hat = kernel @ np.linalg.inv(kernel + RIDGE * np.eye(60))
    np.testing.assert_allclose(basis @ basis.T, hat, atol=0.01)


@pytest.mark.parametrize("sizes", [(200, 200, 200), (500, 80, 20)])
def test_unlabelled_rows_improve_on_the_seeds(sizes):
    classes = np.repeat(np.arange(3), sizes)
    pool, seeds = pool_of(noisy(classes, 0)), noisy(np.arange(3), 1)
    logs = self_train(pool, seeds)
    before = np.mean(seed_scores(pool.rows, seeds).argmax(axis=1) == classes)
    assert np.mean(logs.argmax(axis=1) == classes) > max(before + 0.04, 0.9)
    assert np.exp(logs).sum(axis=1) == pytest.approx(1, abs=1e-4)
    with use_threads(1):
        assert np.array_equal(self_train(pool_of(noisy(classes, 0)), seeds), logs)


def test_a_name_is_read_as_words_and_a_code_is_not():
    names = ["card_lost", "CardLost", "iPhone", "C++", "猫", "A", "A1", "007", 7, True]
    assert list(map(name_text, names)) == [
        "card lost",
        "Card Lost",
        "iPhone",
        "C++",
        "猫",
        *[""] * 5,
    ]
