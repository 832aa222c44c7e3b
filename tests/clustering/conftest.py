import numpy as np
import pytest
from scipy import sparse


def binary(*rows):
    return np.array([[int(digit) for digit in row] for row in rows])


@pytest.fixture
def matrix_a():
    return binary("100101", "111100", "100011", "000011", "101000")


@pytest.fixture
def matrix_b():
    return binary("01001", "11010", "11110", "01011")


@pytest.fixture(scope="session")
def topics():
    """Makes sparse rows whose terms mostly come from their topic's 40, and the topic of each."""

    def make(n_rows, n_topics=4, seed=0):
        random = np.random.default_rng(seed)
        gold = random.integers(n_topics, size=n_rows)
        own = random.integers(40, size=(n_rows, 14)) + 40 * gold[:, None]
        columns = np.hstack([own, random.integers(40 * n_topics, size=(n_rows, 3))]).ravel()
        entries = random.uniform(0.5, 1.5, len(columns)), (np.repeat(range(n_rows), 17), columns)
        return sparse.csr_matrix(entries, (n_rows, 40 * n_topics), np.float32), gold

    return make


@pytest.fixture(scope="session")
def square():
    """Makes the whole distance matrix, straight from each measure's definition."""

    def make(matrix, metric):
        rows = np.array(matrix.toarray() if sparse.issparse(matrix) else matrix, np.float64)
        if metric == "hamming":
            rows = 1.0 * (rows != 0)
        dots = rows @ rows.T
        own = np.diag(dots)
        sizes = own[:, None] + own
        return {
            "cosine": lambda: 1 - dots / np.sqrt(own[:, None] * own),
            "euclidean": lambda: np.sqrt((sizes - 2 * dots).clip(min=0)),
            "hamming": lambda: sizes - 2 * dots,
            "dice": lambda: 1 - 2 * dots / sizes,
            "jaccard": lambda: 1 - dots / (sizes - dots),
        }[metric]()

    return make
