"""Small random matrices for testing kernels."""

import numpy as np
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import make_blobs

from docsort.similarity.rows import unit_rows

SEEDS = st.integers(0, 999)


def random_rows(seed, shape=(30, 20), density=0.4):
    return sparse.random(*shape, density, "csr", np.float32, random_state=seed)


def blobs(n_rows, n_groups, spread=1.0):
    points, groups = make_blobs(n_rows, 30, centers=n_groups, cluster_std=spread, random_state=0)
    return unit_rows(points - points.mean(axis=0)), groups
