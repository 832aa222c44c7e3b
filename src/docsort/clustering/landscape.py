"""The views of a corpus that the default method groups by, adapted to its text length and size."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from docsort.clustering.kmeans import kmeans
from docsort.embedding.topics import centred, is_short, joined, latent_vectors, weighted_rows
from docsort.similarity.graph import neighbour_graph, steps_of
from docsort.similarity.products import group_sums, times
from docsort.threads import thread_map

_TRIAL_COUNTS = (12, 16, 24, 32, 48)
P = dict(
    nn=15, short_steps=10, long_steps=1, lazy=0.3, link=1.0, small=5000, info=0.5, vs=1.0, vl=0.25
)


class Landscape(NamedTuple):
    rows: sparse.csr_matrix  # weighted terms
    encoded: np.ndarray | None  # centred
    latent: np.ndarray
    steps: sparse.csr_matrix
    smoothed: np.ndarray
    vote: float

    def restricted(self, kept: np.ndarray) -> "Landscape":
        encoded = None if self.encoded is None else self.encoded[kept]
        steps = self.steps[kept][:, kept]
        return Landscape(
            self.rows[kept], encoded, self.latent[kept], steps, self.smoothed[kept], self.vote
        )


def survey(
    counts: sparse.csr_matrix, encoded: np.ndarray | None, links: np.ndarray | None, seed: int
) -> Landscape:
    """Embed the rows, link each to its neighbours, and average the vectors along those links."""
    n_rows, short = counts.shape[0], is_short(counts)
    rows = weighted_rows(counts)
    latent = latent_vectors(rows, short, seed)
    if short and n_rows >= 200 and P["info"]:
        # In a few words, IDF lets a rare aside outweigh the common word that names the topic.
        rows = weighted_rows(counts, _topicality(counts, latent, seed) ** P["info"])
        latent = latent_vectors(rows, short, seed)
    encoded = None if encoded is None else centred(encoded)
    latent = joined(latent, encoded)
    graph = neighbour_graph(latent, max(1, min(P["nn"], int(n_rows**0.5 / 2))), seed)
    if links is not None:
        graph = _with_links(graph, links)
    steps, smoothed = steps_of(graph), latent
    n_steps = P["short_steps"] if short else P["long_steps"]
    for _ in range(max(1, round(n_steps * min(1, (n_rows / P["small"]) ** 0.5))) if n_steps else 0):
        smoothed = times(steps, smoothed) + P["lazy"] * (n_rows < 1000) * latent
    smoothed = centred(smoothed)
    return Landscape(rows, encoded, latent, steps, smoothed, P["vs"] if short else P["vl"])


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
    """Links weigh as much in all as the text's edges do, or less if they are few."""
    links = links[(links >= 0).all(axis=1) & (links[:, 0] != links[:, 1])]
    edges = sparse.csr_matrix((np.ones(len(links), np.float32), links.T), graph.shape)
    edges = (edges + edges.T).sign()
    return graph + edges * np.float32(P["link"] * graph.sum() / max(edges.nnz, graph.shape[0]))
