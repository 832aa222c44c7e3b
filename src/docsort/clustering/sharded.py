"""k-means and C3M on sharded rows. The steps are those that `clustering/` runs in memory."""

from functools import partial
from operator import add
from typing import Any

import numpy as np
from scipy import sparse

from docsort.clustering import kmeans as whole
from docsort.clustering.c3m import cover_partition
from docsort.clustering.cover import (
    ColumnStatistics,
    Seeds,
    choose_seeds,
    column_statistics,
    contenders,
    seed_powers,
)
from docsort.clustering.kmeans import Totals, lloyd_round, nearest_centres, prepared, totals_of
from docsort.clustering.partition import Partition
from docsort.clustering.sharded_rows import ShardedRows
from docsort.progress import stage
from docsort.similarity.rows import squared_norms

_Round = tuple[list[np.ndarray], Totals]


def kmeans(rows: ShardedRows, n_clusters: int, **options: Any) -> Partition:
    """Try the starts on the first rows, here, and run Lloyd's rounds where the rows are."""
    runner, n_searched = rows.runner, whole.rows_searched(n_clusters)
    found = whole.kmeans(rows.take(np.arange(len(rows)) < n_searched), n_clusters, **options)
    if len(rows) <= n_searched:
        return found
    metric = found.metric
    rows = rows.changed(partial(prepared, metric=metric))
    first = rows.map(partial(nearest_centres, centres=found.prototypes, metric=metric))
    first[:n_searched] = found.labels

    def run_round(centres: np.ndarray, before: list[np.ndarray]) -> _Round:
        return runner.reduce(partial(_round, centres, metric), _merge_rounds, rows.parts, before)

    limits = {name: options[name] for name in ("max_iter", "tol") if name in options}
    labels, centres, n_rounds = whole.lloyd(
        run_round, found.prototypes, rows.split(first), metric, **limits
    )
    totals = runner.reduce(partial(_totals, n_clusters), Totals.plus, rows.parts, labels)
    squares = runner.reduce(_sum_of_squares, add, rows.parts)
    n_iter = found.evidence["iterations"] + n_rounds
    return whole.partition_of(
        rows.join(labels).astype(np.int64), centres, totals, squares, metric, n_iter
    )


def _round(centres: np.ndarray, metric: str, part: sparse.csr_matrix, before: np.ndarray) -> _Round:
    labels, totals = lloyd_round(part, centres, before, metric, np.ones(len(before)))
    return [labels.astype(np.min_scalar_type(-len(centres)))], totals


def _merge_rounds(first: _Round, second: _Round) -> _Round:
    return first[0] + second[0], first[1].plus(second[1])


def _totals(n_clusters: int, part: sparse.csr_matrix, labels: np.ndarray) -> Totals:
    return totals_of(part, labels, n_clusters, np.ones(len(labels)))


def _sum_of_squares(part: sparse.csr_matrix) -> float:
    return float(squared_norms(part).sum())


def c3m(rows: ShardedRows, n_clusters: int | None) -> Partition:
    statistics = rows.runner.reduce(column_statistics, add, rows.parts)
    powers = rows.map(partial(_powers, statistics))
    n_seeds = statistics.seeds_wanted(n_clusters)
    strongest = contenders(powers, n_seeds)
    candidates = rows.take(strongest)
    chosen = choose_seeds(candidates, powers[strongest], n_seeds)
    index = Seeds(candidates[chosen], statistics)
    stage(f"Assigning documents to {len(chosen):,} seeds")
    seeds = np.flatnonzero(strongest)[chosen]
    return cover_partition(rows.map(index.assign), seeds, index, powers, statistics)


def _powers(statistics: ColumnStatistics, part: sparse.csr_matrix) -> np.ndarray:
    return seed_powers(part, statistics)[1]
