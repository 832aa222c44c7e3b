"""The views of a corpus that the default method groups by, adapted to its text length and size."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from docsort.clustering.kmeans import kmeans
from docsort.representation.blend import centred, joined
from docsort.representation.topics import (
    LARGE_CORPUS,
    encoder_share,
    is_short,
    latent_vectors,
    weighted_rows,
)
from docsort.similarity.graph import neighbour_graph, steps_of
from docsort.similarity.products import group_sums, times
from docsort.threads import thread_map

_TRIAL_COUNTS = (12, 16, 24, 32, 48)
_FEWEST_FOR_TRIALS = 200
_NEIGHBOURS = 15
_LINK_WEIGHT = 2


class Landscape(NamedTuple):
    rows: sparse.csr_matrix  # weighted terms
    encoded: np.ndarray | None  # centred
    latent: np.ndarray
    steps: sparse.csr_matrix  # a random walk on the neighbour graph
    smoothed: np.ndarray


def survey(
    counts: sparse.csr_matrix, encoded: np.ndarray | None, links: np.ndarray | None, seed: int
) -> Landscape:
    """Embed the rows, link each to its neighbours, and average the vectors along those links."""
    n_rows, short = counts.shape[0], is_short(counts)
    rows = weighted_rows(counts)
    latent = latent_vectors(rows, short, seed)
    if short and n_rows >= _FEWEST_FOR_TRIALS:
        # In a few words, IDF lets a rare aside outweigh the common word that names the topic.
        rows = weighted_rows(counts, np.sqrt(_topicality(counts, latent, seed)))
        latent = latent_vectors(rows, short, seed)
    encoded = None if encoded is None else centred(encoded)
    latent = joined(latent, encoded, encoder_share(counts))
    graph = neighbour_graph(latent, max(1, min(_NEIGHBOURS, int(n_rows**0.5 / 2))), seed)
    if links is not None:
        graph = _with_links(graph, links)
    steps, smoothed = steps_of(graph), latent
    # A short text says little by itself, so it borrows from further away.
    n_steps = round(10 * min(1, (n_rows / LARGE_CORPUS) ** 0.5)) if short else 1
    for _ in range(max(n_steps, 1 if links is None else 3)):
        smoothed = times(steps, smoothed)
        if n_rows < 1000:  # With so few rows, neighbours are often on other topics.
            smoothed += 0.3 * latent
    return Landscape(rows, encoded, latent, steps, centred(smoothed))


def _topicality(counts: sparse.csr_matrix, latent: np.ndarray, seed: int) -> np.ndarray:
    """How far each term's spread over some rough groupings is from even, as a KL divergence."""
    presence = counts.sign()

    def divergences(n_groups: int) -> np.ndarray:
        n_groups = min(n_groups, len(latent) // 20)
        labels = kmeans(latent, n_groups, seed=seed + n_groups, n_init=1, tol=0.02).labels
        uses = group_sums(presence, labels, n_groups).toarray()
        even = uses.sum(axis=1, keepdims=True) / uses.sum()
        # One imagined use a group keeps rare terms from looking decisive.
        spread = (uses + n_groups * even) / (uses.sum(axis=0) + n_groups)
        return (spread * np.log(spread / even)).sum(axis=0)

    return np.maximum(np.mean(thread_map(divergences, _TRIAL_COUNTS), axis=0), 1e-6)


def _with_links(graph: sparse.csr_matrix, links: np.ndarray) -> sparse.csr_matrix:
    """In all, links weigh twice what the text's edges do, or less if they are few."""
    links = links[(links >= 0).all(axis=1) & (links[:, 0] != links[:, 1])]
    edges = sparse.csr_matrix((np.ones(len(links), np.float32), links.T), graph.shape)
    edges = (edges + edges.T).sign()
    return graph + edges * np.float32(_LINK_WEIGHT * graph.sum() / max(edges.nnz, graph.shape[0]))
