from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from docsort import DocsortError, metrics


def test_worked_example():
    assert metrics.expected_target_clusters([2, 2, 2], 2) == approx(1.8)


@given(st.lists(st.integers(0, 3), min_size=4, max_size=8), st.integers(0, 4))
def test_the_expectation_is_the_mean_over_every_choice(clusters, n_relevant):
    choices = combinations(range(len(clusters)), n_relevant)
    mean = np.mean([metrics.target_clusters(clusters, rows) for rows in choices])
    assert metrics.expected_target_clusters(np.bincount(clusters), n_relevant) == approx(mean)


def test_the_p_value_approaches_the_exact_permutation_test():
    clusters, queries = [0, 0, 0, 1, 1, 2], [[0, 1], [0, 1, 3], [3, 4]]
    totals = [
        sum(metrics.target_clusters(dealt, rows) for rows in queries)
        for dealt in set(permutations(clusters))
    ]
    test = metrics.cluster_hypothesis(clusters, queries, n_trials=5000)
    assert test.observed.tolist() == [1, 2, 1]
    assert test.expected.sum() == approx(np.mean(totals))
    assert test.p_value == approx(np.mean(np.array(totals) <= 4), abs=0.02)
    backwards = [[5 - row for row in rows] for rows in queries]
    assert metrics.cluster_hypothesis(clusters[::-1], backwards, 5000).p_value == test.p_value


def test_only_a_clustering_that_follows_relevance_is_significant():
    queries = np.arange(100).reshape(20, 5)
    assert metrics.cluster_hypothesis(np.arange(100) // 10, queries).p_value == 0.001
    assert metrics.cluster_hypothesis(np.arange(100) % 10, queries).p_value == 1


def test_bad_input_is_named():
    with pytest.raises(DocsortError, match="positions"):
        metrics.target_clusters([0, 1], [2])
    with pytest.raises(DocsortError, match="No query"):
        metrics.cluster_hypothesis([0, 1], [[]])
