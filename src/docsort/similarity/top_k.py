"""Exact top-k search over the inverted index, with MaxScore pruning.

A query walks the rows in windows small enough for their running dot products to stay in cache.
Once k rows are known, its commonest terms cannot on their own lift another row among them. Their
long lists are then no longer read, only probed for the rows that the rarer terms make promising.
"""

from typing import Any, NamedTuple

import numpy as np

from docsort.errors import check_count
from docsort.kernels import kernel
from docsort.simd import trailing_zeros
from docsort.similarity.index import InvertedIndex, Summary
from docsort.similarity.measures import DISTANCES, FORMULAS, Formula, finish
from docsort.similarity.rows import Rows, rows_of
from docsort.threads import blocks, thread_map

WINDOW = 1 << 15
QUERIES_PER_BLOCK = 256
_CHUNK = 64  # Rows tested at once, with SIMD, for one bit each of a mask.
# Unread terms may supply this share of the dot product needed. Nearer 1, probing costs more than
# the reading that it saves.
_UNREAD_SHARE = 0.4
_ONE, _STRIDE = np.uint64(1), np.uint64(8)  # Postings read between checks for the window's end.
_ROUNDING = float(np.finfo(np.float32).eps)


class _Scratch(NamedTuple):
    dots: np.ndarray  # One per row of the window; all zero between windows.
    chunks: np.ndarray  # The chunks of `dots` to visit.
    cursors: np.ndarray  # Per query term, its first posting not yet read.
    reach: np.ndarray  # Per query term, the most that it and all later terms can add to a dot.


def top_k(
    index: InvertedIndex, queries: Any, k: int, *, unrelated: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's k most alike rows: (queries, k) int32 ids and float32 scores, best first.

    Ties go to the lower id. Under the two distances every row competes. Under the similarities
    only rows that score above 0 do, unless `unrelated` is set. Unfilled places have id -1 and
    score 0, or -inf where every row competes. Time follows the query's posting lists, and working
    memory is one window a thread.
    """
    check_count("k", k)
    queries = index.checked(queries)
    floor = -np.inf if unrelated or index.metric in DISTANCES else 0.0
    ids = np.full((queries.shape[0], k), -1, np.int32)
    scores = np.full(ids.shape, floor, np.float32)
    lists, summary, formula = rows_of(index.lists), index.summary, FORMULAS[index.metric]
    n_chunks = -(-min(max(index.n_rows, 1), WINDOW) // _CHUNK)

    def search(block: slice) -> None:
        rows, sizes = index.prepare_queries(queries, block)
        longest = int(np.diff(rows.indptr).max())
        scratch = _Scratch(
            dots=np.zeros(n_chunks * _CHUNK, np.float32),
            chunks=np.empty(n_chunks, np.uint32),
            cursors=np.empty(longest, np.uint32),
            reach=np.empty(longest + 1),
        )
        _search(lists, summary, formula, rows, sizes, scratch, ids[block], scores[block])

    thread_map(search, blocks(len(ids), QUERIES_PER_BLOCK))
    return ids, finish(scores, index.metric)


@kernel
def _search(
    lists: Rows,
    summary: Summary,
    formula: Formula,
    queries: Rows,
    sizes: np.ndarray,
    scratch: _Scratch,
    ids: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Fill each query's row of `ids` and `scores`: a heap, worst on top, until it is sorted."""
    for query in range(len(ids)):
        entries = slice(queries.indptr[query], queries.indptr[query + 1])
        terms, weights = queries.indices[entries], queries.data[entries]
        size, best_ids, best = np.float64(sizes[query]), ids[query], scores[query]
        _offer_sharers(lists, summary, formula, terms, weights, size, scratch, best_ids, best)
        _offer_strangers(lists, summary, formula, terms, weights, size, best_ids, best)
        for last in range(len(best) - 1, 0, -1):
            row, score = np.int64(best_ids[last]), best[last]
            best_ids[last], best[last] = best_ids[0], best[0]
            _replace_worst(best_ids, best, last, row, score)


@kernel
def _offer_sharers(
    lists: Rows,
    summary: Summary,
    formula: Formula,
    terms: np.ndarray,
    weights: np.ndarray,
    size: float,
    scratch: _Scratch,
    best_ids: np.ndarray,
    best: np.ndarray,
) -> None:
    """Offer the heap every row with a non-zero dot product that might enter it."""
    indptr, rows, values = lists
    dots, chunks, cursors, reach = scratch
    n_terms = len(terms)
    width = len(dots) // len(chunks)  # Given the constant, LLVM unrolls loops without SIMD.
    reach[n_terms] = by_peaks = squares = 0.0
    for at in range(n_terms - 1, -1, -1):
        weight = np.float64(weights[at])
        by_peaks += abs(weight) * summary.peaks[terms[at]]
        squares += weight * weight
        by_length = np.sqrt(squares) * summary.greatest_length  # Cauchy-Schwarz
        reach[at] = by_peaks if by_peaks < by_length else by_length
        cursors[at] = indptr[terms[at]]
    least = size + summary.least_size
    slack = _ROUNDING * (n_terms + 8) * (reach[0] + formula.penalty * least)
    needed = _dot_needed(formula, best[0], least) - slack
    n_read = n_terms

    for first in range(0, len(summary.sizes), len(dots)):
        while n_read and reach[n_read - 1] < _UNREAD_SHARE * needed:
            n_read -= 1
        n_chunks = _read_window(lists, summary, terms[:n_read], weights, first, scratch)
        cut = np.float32(needed - reach[n_read])
        for visit in range(n_chunks):
            base = np.uint64((visit if n_chunks == len(chunks) else chunks[visit]) * _CHUNK)
            promising = np.int64(0)
            for step in range(width):
                dot = dots[base + np.uint64(step)]
                promising |= np.int64((dot >= cut) & (dot != 0)) << step
            while promising:
                place = base + np.uint64(trailing_zeros(promising))
                promising &= promising - 1
                dot, row, at = dots[place], first + np.int64(place), n_read
                while at < n_terms and dot + reach[at] >= needed:
                    term = terms[at]
                    if summary.slots[term] >= 0:
                        dot += weights[at] * summary.dense[summary.slots[term], row]
                    else:
                        dot += weights[at] * _weight_in(
                            rows, values, cursors[at], indptr[term + 1], row
                        )
                    at += 1
                if at == n_terms and dot >= needed and dot != 0:
                    score = _score(formula, dot, size + summary.sizes[row])
                    if _beats(score, row, best[0], best_ids[0]):
                        _replace_worst(best_ids, best, len(best), row, score)
                        needed = _dot_needed(formula, best[0], least) - slack
                        cut = np.float32(needed - reach[n_read])
            for step in range(width):
                dots[base + np.uint64(step)] = 0


@kernel
def _read_window(
    lists: Rows,
    summary: Summary,
    terms: np.ndarray,
    weights: np.ndarray,
    first: int,
    scratch: _Scratch,
) -> int:
    """Add these terms' products to the window at row `first`, and count the chunks to visit.

    While few postings are read, their chunks are listed. Otherwise the count is that of all chunks.
    """
    indptr, rows, values = lists
    dots, chunks, cursors, _ = scratch
    offset, limit = np.uint32(first), min(first + len(dots), len(summary.sizes))
    n_chunks = 0
    for at in range(len(terms)):
        weight, slot = weights[at], summary.slots[terms[at]]
        if slot >= 0:
            column = summary.dense[slot, first:limit]
            for place in range(len(column)):
                dots[place] += weight * column[place]
            n_chunks = len(chunks)
            continue
        start = posting = np.uint64(cursors[at])
        stop = np.uint64(indptr[terms[at] + 1])
        while posting + _STRIDE <= stop and rows[posting + _STRIDE - _ONE] < limit:
            for step in range(_STRIDE):
                dots[rows[posting + step] - offset] += weight * values[posting + step]
            posting += _STRIDE
        while posting < stop and rows[posting] < limit:
            dots[rows[posting] - offset] += weight * values[posting]
            posting += _ONE
        cursors[at] = posting
        if n_chunks + np.int64(posting - start) >= len(chunks):
            n_chunks = len(chunks)
            continue
        for read in range(start, posting):
            chunks[n_chunks] = (rows[read] - offset) // _CHUNK
            n_chunks += 1
    return n_chunks


@kernel
def _offer_strangers(
    lists: Rows,
    summary: Summary,
    formula: Formula,
    terms: np.ndarray,
    weights: np.ndarray,
    size: float,
    best_ids: np.ndarray,
    best: np.ndarray,
) -> None:
    """Offer the heap the rows whose dot product is zero, best first, while they can enter it."""
    indptr, rows, values = lists
    place = 0
    while place < len(summary.strangers):
        row = np.int64(summary.strangers[place])
        score = _score(formula, np.float32(0), size + summary.sizes[row])
        if score < best[0]:
            return
        if not _beats(score, row, best[0], best_ids[0]):
            place = summary.tie_ends[place]
            continue
        dot = np.float32(0)
        for at in range(len(terms)):
            start, stop = indptr[terms[at]], indptr[terms[at] + 1]
            dot += weights[at] * _weight_in(rows, values, start, stop, row)
        if dot == 0:
            _replace_worst(best_ids, best, len(best), row, score)
        place += 1


@kernel
def _score(formula: Formula, dot: np.float32, sizes: float) -> np.float32:
    below = formula.base + formula.spread * sizes - formula.overlap * dot
    return np.float32((formula.gain * dot - formula.penalty * sizes) / below if below > 0 else 0.0)


@kernel
def _dot_needed(formula: Formula, score: float, sizes: float) -> float:
    """The least dot product that reaches `score`, if the two rows' sizes sum to `sizes` or more."""
    if score == -np.inf or (score < 0 and formula.spread > 0):
        return -np.inf
    above = score * (formula.base + formula.spread * sizes) + formula.penalty * sizes
    return above / (formula.gain + score * formula.overlap)


@kernel
def _weight_in(
    rows: np.ndarray, values: np.ndarray, start: np.uint32, stop: np.uint32, row: np.int64
) -> np.float32:
    """A row's weight in the posting list at start:stop, by bisection."""
    low, count = np.uint64(start), np.uint64(stop - start)
    while count > 1:
        half = count >> np.uint64(1)
        low += half * np.uint64(rows[low + half] <= row)  # No branch to mispredict.
        count -= half
    return values[low] if count and rows[low] == row else np.float32(0)


@kernel
def _beats(score: np.float32, row: np.int64, other_score: np.float32, other_row: np.int32) -> bool:
    return bool((score > other_score) | ((score == other_score) & (row < other_row)))


@kernel
def _replace_worst(
    ids: np.ndarray, scores: np.ndarray, count: int, row: np.int64, score: np.float32
) -> None:
    """Drop the top of the heap held in the first `count` places, and sift a row into it."""
    place, child = 0, 1
    while child < count:
        if child + 1 < count:
            child += _beats(scores[child], np.int64(ids[child]), scores[child + 1], ids[child + 1])
        if not _beats(score, row, scores[child], ids[child]):
            break
        ids[place], scores[place] = ids[child], scores[child]
        place, child = child, 2 * child + 1
    ids[place], scores[place] = row, score
