"""The cluster hypothesis: documents relevant to one query fall in few clusters."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from docsort.errors import DocsortError, check_count
from docsort.metrics.external import Labels, encode


@dataclass
class HypothesisTest:
    """Target clusters, which hold a relevant document, against random clusters of the same sizes.

    observed, expected: for each query, its target clusters and Yao's random expectation.
    p_value: the share of random clusterings with as few target clusters in all, counting this one.
        It is never below 1 / (n_trials + 1).
    """

    observed: np.ndarray
    expected: np.ndarray
    p_value: float
    n_trials: int


def target_clusters(assignments: Labels, relevant: Iterable[int]) -> int:
    """How many clusters hold at least one of the documents at these positions."""
    clusters = encode(assignments)[1]
    return len(np.unique(clusters[_positions(relevant, len(clusters))]))


def expected_target_clusters(sizes: Iterable[int], n_relevant: int) -> float:
    """Yao's expectation for r relevant among m: the sum of 1 - C(m - size, r) / C(m, r)."""
    distinct, repeats = np.unique(np.fromiter(sizes, np.int64), return_counts=True)
    total = int(distinct @ repeats)
    check_count("n_relevant", n_relevant, minimum=0)
    if n_relevant > total:
        raise DocsortError(f"{n_relevant:,} documents cannot be relevant among {total:,}.")
    left = total - np.arange(n_relevant)
    missed = np.array([(1 - size / left).clip(min=0).prod() for size in distinct])
    return float(repeats @ (1 - missed))


def cluster_hypothesis(
    assignments: Labels, relevant: Iterable[Iterable[int]], n_trials: int = 999, seed: int = 0
) -> HypothesisTest:
    """Test a clustering, given the positions of each query's relevant documents.

    Each trial deals the documents into clusters once, for all queries, so queries that share
    relevant documents do not count as independent evidence.
    """
    check_count("n_trials", n_trials)
    clusters = encode(assignments)[1]
    queries = [_positions(rows, len(clusters)) for rows in relevant]
    if not any(map(len, queries)):
        raise DocsortError("No query has a relevant document.")
    sizes = np.bincount(clusters)
    query_of = np.repeat(np.arange(len(queries)), [len(rows) for rows in queries])
    rows = np.concatenate(queries)

    def targets(cluster_of: np.ndarray) -> np.ndarray:
        """The distinct (query, cluster) pairs, as one number each."""
        return np.unique(query_of * len(sizes) + cluster_of)

    observed = np.bincount(targets(clusters[rows]) // len(sizes), minlength=len(queries))
    seats = np.repeat(np.arange(len(sizes)), np.sort(sizes))
    n_documents, document_of = _number_by_queries(rows, query_of)
    random = np.random.default_rng(seed)
    as_few = sum(
        len(targets(random.choice(seats, n_documents, replace=False)[document_of]))
        <= observed.sum()
        for _ in range(n_trials)
    )
    expected = {n: expected_target_clusters(sizes, n) for n in set(map(len, queries))}
    return HypothesisTest(
        observed,
        np.array([expected[len(rows)] for rows in queries]),
        float((as_few + 1) / (n_trials + 1)),
        n_trials,
    )


def _number_by_queries(rows: np.ndarray, query_of: np.ndarray) -> tuple[int, np.ndarray]:
    """Number the relevant documents by the queries they answer, so input order cannot matter."""
    answers: dict[int, list[int]] = {}
    for row, query in zip(rows.tolist(), query_of.tolist(), strict=True):
        answers.setdefault(row, []).append(query)
    numbers = {row: number for number, row in enumerate(sorted(answers, key=answers.__getitem__))}
    return len(numbers), np.array([numbers[row] for row in rows.tolist()])


def _positions(rows: Iterable[int], n_documents: int) -> np.ndarray:
    positions = np.unique(np.fromiter(rows, np.intp))
    if len(positions) and not 0 <= positions[0] <= positions[-1] < n_documents:
        raise DocsortError(f"Relevant documents must be positions from 0 to {n_documents - 1:,}.")
    return positions
