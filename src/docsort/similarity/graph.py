"""The neighbour graph of dense unit rows: exact when small, and searched by cells when large."""

from math import isqrt

import numpy as np
from scipy import sparse

from docsort.kernels import kernel
from docsort.simd import VECTOR_WIDTH, above, load, trailing_zeros
from docsort.similarity.products import group_sums, serial_blas, times
from docsort.similarity.rows import rows_by_group, unit_rows
from docsort.threads import blocks, thread_map

EXACT_ROWS = 4000
_PROBES = 6
_QUERIES_PER_BLOCK = 2048
_ONE = np.uint64(1)


@kernel
def _keep_best(
    scores: np.ndarray,
    queries: np.ndarray,
    candidates: np.ndarray,
    best_ids: np.ndarray,
    best: np.ndarray,
) -> None:
    """Insert candidates[j], by scores[i, j], in the sorted list of queries[i]. Ties stay put."""
    last, width = best.shape[1] - 1, len(candidates)
    for row in range(len(queries)):
        query = np.uint64(queries[row])
        worst = best[query, last]
        for first in range(0, width, VECTOR_WIDTH):
            better = (1 << min(width - first, VECTOR_WIDTH)) - 1
            if first + VECTOR_WIDTH <= width:
                better = above(load(scores, row, first), worst)
            while better:
                column = np.uint64(first + trailing_zeros(better))
                better &= better - 1
                score = scores[row, column]
                if score > worst:
                    place = np.uint64(last)
                    while place > 0 and score > best[query, place - _ONE]:
                        best[query, place] = best[query, place - _ONE]
                        best_ids[query, place] = best_ids[query, place - _ONE]
                        place -= _ONE
                    best[query, place], best_ids[query, place] = score, candidates[column]
                    worst = best[query, last]


def _best_columns(scores: np.ndarray, count: int) -> np.ndarray:
    ids = np.zeros((len(scores), count), np.int64)
    best = np.full(ids.shape, -np.inf, np.float32)
    _keep_best(scores, np.arange(len(scores)), np.arange(scores.shape[1]), ids, best)
    return ids


def _nearest_cells(vectors: np.ndarray, seed: int) -> np.ndarray:
    """Each row's nearest few among sqrt(rows) rough centres, its own cell first."""
    if len(vectors) <= EXACT_ROWS:
        return np.zeros((len(vectors), 1), np.int64)
    n_cells = isqrt(len(vectors))
    sample = vectors[np.random.default_rng(seed).permutation(len(vectors))[: 50 * n_cells]]
    centres = sample[:n_cells]
    for _ in range(4):
        centres = unit_rows(group_sums(sample, times(sample, centres.T).argmax(axis=1), n_cells))
    parts = blocks(len(vectors), _QUERIES_PER_BLOCK)
    return np.vstack(
        thread_map(lambda part: _best_columns(vectors[part] @ centres.T, _PROBES), parts)
    )


def nearest_rows(vectors: np.ndarray, count: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `count` nearest rows, normally itself first, and their cosines. O(n^1.5).

    Places that no row filled hold the row itself, at cosine -inf.
    """
    ids = np.repeat(np.arange(len(vectors))[:, None], count, axis=1)
    cosines = np.full(ids.shape, -np.inf, np.float32)
    with serial_blas():
        probes = _nearest_cells(vectors, seed)
        n_cells = int(probes.max()) + 1
        members = rows_by_group(probes[:, 0], n_cells)
        contents = thread_map(lambda rows: vectors[rows], members)
        # Rows of one cell probe much the same cells, which makes for few, large products.
        order = np.concatenate(members)

        def search(part: slice) -> None:
            queries = order[part]
            # After its own cell, few of a row's other candidates are good enough to insert.
            for cells in (probes[queries, :1], probes[queries, 1:]):
                for cell, places in enumerate(rows_by_group(cells.ravel(), n_cells)):
                    if len(places):
                        asking = queries[places // cells.shape[1]]
                        scores = vectors[asking] @ contents[cell].T
                        _keep_best(scores, asking, members[cell], ids, cosines)

        n_parts = max(len(vectors) // (2 * _QUERIES_PER_BLOCK), 4)
        thread_map(search, blocks(len(vectors), max(-(-len(vectors) // n_parts), 256)))
    return ids, cosines


def neighbour_graph(vectors: np.ndarray, n_neighbours: int, seed: int = 0) -> sparse.csr_matrix:
    """Symmetric edges weighted by cosine. An edge that both ends chose counts twice."""
    ids, cosines = nearest_rows(vectors, n_neighbours + 1, seed)
    rows = np.arange(len(ids))
    # A faint loop gives a row without neighbours somewhere to stay.
    weights = np.where(ids == rows[:, None], 1e-3, cosines.clip(0)).astype(np.float32)
    starts = np.arange(len(ids) + 1) * ids.shape[1]
    directed = sparse.csr_matrix((weights.ravel(), ids.ravel(), starts), (len(ids), len(ids)))
    return directed + directed.T + sparse.identity(len(ids), np.float32, "csr") * 1e-3


def steps_of(graph: sparse.csr_matrix) -> sparse.csr_matrix:
    """The chances of a random walk: each row divided by its sum."""
    steps = graph.copy()
    sums = np.asarray(graph.sum(axis=1)).ravel().clip(1e-12)
    steps.data /= np.repeat(sums, np.diff(graph.indptr))
    return steps


def ranked_graph(ids: np.ndarray, similarities: np.ndarray, n_neighbours: int) -> sparse.csr_matrix:
    """Symmetric edges from each row to its best `n_neighbours` others of similarity above 0.

    The nearest weighs 1 and the rest less, in even steps. An edge that both ends chose has both
    weights. Ranks, unlike similarities, mean the same in dense and in sparse regions.
    """
    n_rows, width = ids.shape
    is_edge = (similarities > 0) & (ids != np.arange(n_rows)[:, None])
    weights = is_edge * (1 - (is_edge.cumsum(axis=1) - 1) / n_neighbours).clip(0)
    entries = weights.ravel().astype(np.float32), ids.ravel().clip(0), np.arange(n_rows + 1) * width
    directed = sparse.csr_matrix(entries, (n_rows, n_rows))
    return directed + directed.T
