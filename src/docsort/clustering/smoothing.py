"""The vectors that the default method groups: a blend of views, averaged along a graph."""

from math import isqrt
from typing import NamedTuple

import numpy as np
from scipy import sparse

from docsort.clustering import tuning
from docsort.clustering.cuts import rough_groups
from docsort.representation.axes import coordinates, principal, weighted_by_agreement
from docsort.representation.blend import centred, joined
from docsort.representation.meaning import Encoded
from docsort.representation.topics import LONG_TEXT_TERMS, is_short, latent_vectors, weighted_rows
from docsort.similarity.graph import nearest_rows, ranked_graph, steps_of
from docsort.similarity.products import group_sums, sums_by_column, times
from docsort.similarity.rows import unit_rows
from docsort.similarity.term_neighbours import term_neighbours
from docsort.threads import thread_map, together


class Smoothed(NamedTuple):
    tfidf: sparse.csr_matrix
    topical: sparse.csr_matrix  # The terms, weighted by how much they tell of the topic.
    graph: sparse.csr_matrix
    steps: sparse.csr_matrix  # A random walk on the graph.
    vectors: np.ndarray
    weights: np.ndarray  # What each row counts for.
    price: float  # What more groups must gain in these vectors (see `tuning`).


def smooth(
    counts: sparse.csr_matrix,
    copies: np.ndarray,
    encoded: Encoded | None,
    links: np.ndarray | None,
    n_neighbours: int,
    seed: int,
) -> Smoothed:
    """Embed the rows, link each to its neighbours, and average the vectors along those links."""
    tfidf = weighted_rows(counts)

    def by_vectors() -> tuple[sparse.csr_matrix, np.ndarray, np.ndarray, sparse.csr_matrix]:
        topical, vectors = _word_vectors(counts, tfidf, encoded is None, seed)
        balance = np.ones(len(copies))
        if encoded is not None:
            meaning = principal(centred(encoded.vectors), tuning.BLENDED_AXES)
            balance = _balance(encoded.vectors, meaning, seed)
            vectors = _blend(vectors, meaning, encoded, balance, n_neighbours, seed)
        graph = ranked_graph(*nearest_rows(vectors, n_neighbours + 1, seed), n_neighbours)
        return topical, vectors, balance, graph

    def by_terms() -> sparse.csr_matrix:
        return ranked_graph(*term_neighbours(tfidf, n_neighbours + 1), n_neighbours)

    if encoded is None and (share := tuning.TERM_EDGE_SHARE):
        (topical, vectors, balance, graph), term_graph = together(by_vectors, by_terms)
        graph = (1 - share) * graph + share * term_graph
    else:
        topical, vectors, balance, graph = by_vectors()
    if links is not None:
        graph = _with_links(graph, links)
    # A text's copies are its nearest neighbours. A faint loop gives any other row a place to stay.
    graph = graph + sparse.diags(
        np.minimum(copies - 1, 4 * n_neighbours) + 1e-3, format="csr", dtype=np.float32
    )
    steps = steps_of(graph)
    n_steps, price = tuning.WORD_STEPS, tuning.WORD_PRICE
    if encoded is not None:
        n_steps = tuning.ENCODER_STEPS
        price = tuning.BALANCED_PRICE if np.ptp(balance) else tuning.ENCODER_PRICE
    elif links is None and np.median(np.diff(counts.indptr)) >= LONG_TEXT_TERMS:
        n_steps, price = tuning.LONG_TEXT_STEPS, tuning.LONG_TEXT_PRICE
    # Among few neighbours a walk soon goes round in circles, so it is shorter and keeps its start.
    reach, start = n_neighbours / tuning.NEIGHBOURS, vectors
    for _ in range(int(np.ceil(n_steps * reach))):
        vectors = times(steps, vectors)
        if reach < 1:
            vectors += np.float32(0.5 * (1 - reach)) * start
    vectors = principal(centred(vectors, balance), tuning.SMOOTHED_AXES)
    weights = copies**tuning.COPIES_POWER * balance / balance.mean()
    return Smoothed(tfidf, topical, graph, steps, vectors, weights, price)


def _word_vectors(
    counts: sparse.csr_matrix, tfidf: sparse.csr_matrix, are_alone: bool, seed: int
) -> tuple[sparse.csr_matrix, np.ndarray]:
    n_rows, short, rows = counts.shape[0], is_short(counts), tfidf
    if n_rows < tuning.FEW_ROWS:
        rows = weighted_rows(counts, np.ones(counts.shape[1]))
    if are_alone and short and n_rows >= tuning.TOPICALITY_FROM:
        rough = latent_vectors(rows, short, seed, tuning.TOPICALITY_AXES)
        rows = weighted_rows(counts, np.sqrt(_topicality(counts, rough, seed)))
    latent = latent_vectors(rows, short, seed)
    if n_rows < tuning.LATENT_FROM:
        latent = joined(latent, centred(coordinates(rows)), 1 - n_rows / tuning.LATENT_FROM)
    return rows, latent


def _topicality(counts: sparse.csr_matrix, latent: np.ndarray, seed: int) -> np.ndarray:
    """How far each term's spread over some rough groupings is from even, as a KL divergence."""
    presence = counts.sign()

    def divergences(n_groups: int) -> np.ndarray:
        n_groups = min(n_groups, len(latent) // 20)
        some, others = np.split(latent, [tuning.TOPICALITY_ROWS])
        labels = rough_groups(some, n_groups, seed + n_groups)
        centres = unit_rows(group_sums(some, labels, n_groups))
        labels = np.append(labels, times(others, centres.T).argmax(axis=1))
        uses = sums_by_column(presence, labels, n_groups).T
        even = (uses.sum(axis=1, keepdims=True) + 1e-9) / uses.sum()
        # One imagined use a group keeps rare terms from looking decisive.
        spread = (uses + n_groups * even) / (uses.sum(axis=0) + n_groups)
        return (spread * np.log(spread / even)).sum(axis=0)

    return np.maximum(np.mean(thread_map(divergences, tuning.TOPICALITY_COUNTS), axis=0), 1e-6)


def _balance(encoded: np.ndarray, compact: np.ndarray, seed: int) -> np.ndarray:
    """Less than 1 for the rows of a theme that would otherwise be the corpus's whole centre.

    Centred on itself, such a theme has no direction left but its noise, and falls into shreds.
    """
    n_cells = min(isqrt(len(encoded)), 40)
    cells = rough_groups(compact, n_cells, seed)
    centres, sizes = unit_rows(group_sums(encoded, cells, n_cells)), np.bincount(cells)
    low, high = tuning.SAME_THEME_COSINES
    crowding = ((times(centres, centres.T) - low) / (high - low)).clip(0, 1) @ sizes / len(cells)
    apart, usual = np.percentile(crowding[cells], [10, 50])
    # With nothing far from it, the theme is the corpus's subject, and its parts are the themes.
    if usual < max(tuning.DOMINANT_SHARE, tuning.DOMINANT_CONTRAST * apart):
        return np.ones(len(cells))
    return (tuning.CROWDED_SHARE / crowding.clip(1e-9)).clip(tuning.LEAST_BALANCE, 1)[cells]


def _blend(
    latent: np.ndarray,
    meaning: np.ndarray,
    encoded: Encoded,
    balance: np.ndarray,
    n_neighbours: int,
    seed: int,
) -> np.ndarray:
    def compact(vectors: np.ndarray) -> np.ndarray:
        return principal(centred(vectors, balance), tuning.BLENDED_AXES)

    if np.ptp(balance):
        meaning = compact(encoded.vectors)
    steps = steps_of(ranked_graph(*nearest_rows(meaning, n_neighbours + 1, seed), n_neighbours))

    def weighted(vectors: np.ndarray) -> np.ndarray:
        if len(vectors) < tuning.FEW_ROWS:
            return vectors
        return weighted_by_agreement(vectors, steps, tuning.AXIS_POWER)

    views = [(weighted(meaning), tuning.ENCODER_SHARE)]
    if not encoded.crosses_languages:
        few = max(1 - len(latent) / tuning.FEW_ROWS, 0)
        views.append((weighted(latent), tuning.WORD_SHARE + few * tuning.FEW_ROWS_WORD_SHARE))
        if encoded.token_means is not None:
            views.append((weighted(compact(encoded.token_means)), tuning.TOKEN_SHARE))
    blend = np.hstack([np.float32(share**0.5) * view for view, share in views])
    return compact(blend)


def _with_links(graph: sparse.csr_matrix, links: np.ndarray) -> sparse.csr_matrix:
    """If the links are fewer than the rows, they weigh less in all."""
    links = links[(links >= 0).all(axis=1) & (links[:, 0] != links[:, 1])]
    edges = sparse.csr_matrix((np.ones(len(links), np.float32), links.T), graph.shape)
    edges = (edges + edges.T).sign()
    weight = tuning.LINK_WEIGHT * graph.sum() / max(edges.nnz, graph.shape[0])
    return graph + edges * np.float32(weight)
