"""Find the themes of a batch that a model's leaves do not account for.

A text's *gain* is how much closer it is to the centre of its neighbours in the batch than to any
old leaf. A theme that merely grew has old leaves nearby, and gains little. Gains are smoothed over
the neighbour graph, so that a lone odd text counts for nothing, and those far above the batch's
usual gain are grouped into candidates, of which chance must be a poor explanation. The constants
were chosen on training splits with classes held back.
"""

from math import isqrt

import numpy as np
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from docsort.clustering.kmeans import kmeans
from docsort.progress import stage
from docsort.representation.blend import blended, centred
from docsort.representation.centroids import Centroids
from docsort.representation.meaning import ENGLISH_BUDGET
from docsort.representation.representation import Features
from docsort.representation.ridge import predicted_vectors
from docsort.similarity.graph import steps_of
from docsort.similarity.products import group_sums, times
from docsort.similarity.rows import unit_rows
from docsort.text.counting import document_frequencies
from docsort.text.terms import without_added_stop_words
from docsort.themes.groups import NO_GROUP
from docsort.themes.model import ClusterModel
from docsort.themes.sample import Sample
from docsort.threads import blocks

FEWEST_DOCUMENTS = 5  # In a new theme.
_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 4, 7
_ONE_WAY = 0.15  # The weight of an edge that only one end chose, beside 1.3 if both did.
_SMOOTHING, _STEPS = 0.9, 10
_MARGIN = 0.06  # Above the median gain, for a text to be taken into a new theme.
_RARE_WORDS, _TIMES_COMMONER = 0.5, 4  # The gain for words that are this much commoner than before.
_UNEXPLAINED, _ENOUGH_EVIDENCE = 3.4, 35  # From a logistic regression: see `_evidence`.
_EARLIER_RANGE = 0.2, 2  # The earlier documents that count for each one in the batch.
_READ_SHARE, _FEWEST_TOKENS, _MOST_READ = 0.3, 4000, 2500
_ROWS_PER_PART = 6
_SAME_THEME = 0.4  # The cosine of two parts' centres.
_BLOCK = 1024


def new_themes(model: ClusterModel, sample: Sample, fits: np.ndarray, seed: int) -> np.ndarray:
    """Each row's new theme, from 0, or -1. `fits` tells which rows fit their old group."""
    stage("Looking for new themes")
    rows, share = sample.features, model.leaves.share
    count = int(np.clip(isqrt(len(sample)) // 4, _FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS))
    neighbours = _neighbours(rows, share, count)
    to_old = model.nearest_leaves(rows)[1]
    gains = _to_neighbours(rows, share, neighbours) - to_old
    gains += _RARE_WORDS * _rare_words(rows, model.representation.space.idf)
    gains -= np.median(gains[fits]) if fits.any() else 0
    if (vectors := _closer_reading(sample, _smoothed(neighbours, gains))) is not None:
        rows = rows._replace(vectors=vectors)
        neighbours = _neighbours(rows, share, count)
    gains = _smoothed(neighbours, gains)
    # When most of a batch is new, so is its usual gain, but then little of it fits.
    is_stray = ~fits & (_smoothed(neighbours, ~fits) > 0.5) & (gains > 0)
    is_stray |= ~fits & (sample.copies >= FEWEST_DOCUMENTS)
    gains = np.where(is_stray, np.maximum(gains, 2 * _MARGIN), gains)

    labels, suspects = np.full(len(sample), NO_GROUP), np.flatnonzero(gains > _MARGIN)
    if len(suspects):
        themes = _grouped(rows.take(suspects), sample.copies[suspects], share, seed)
        is_kept = np.bincount(themes, sample.copies[suspects]) >= FEWEST_DOCUMENTS
        is_kept &= _evidence(model, sample, suspects, themes, to_old) > _ENOUGH_EVIDENCE
        labels[suspects] = np.where(is_kept, is_kept.cumsum() - 1, NO_GROUP)[themes]
    return labels


def _rare_words(rows: Features, idf: np.ndarray) -> np.ndarray:
    """The share of each row that lies in words which the earlier documents hardly used."""
    others = (document_frequencies(rows.counts) - 1) / len(rows.texts)
    newness = 1 - _TIMES_COMMONER * np.exp(1 - idf) / np.maximum(others, 1e-9)
    return rows.tfidf.power(2) @ newness.clip(0)


def _evidence(
    model: ClusterModel, sample: Sample, rows: np.ndarray, themes: np.ndarray, to_old: np.ndarray
) -> np.ndarray:
    """How telling it is that the earlier documents lack each of the `themes` of these `rows`.

    It rises with how many of them the theme would have had, and with the part of its members'
    likeness to their own centre that the old leaves cannot match.
    """
    own, copies = sample.features.take(rows), sample.copies[rows]
    # A much repeated text is a theme by itself. Otherwise copies would vouch for each other.
    weights = np.where(copies >= FEWEST_DOCUMENTS, copies, 1)
    sums = [
        None if part is None else group_sums(part, themes, int(themes.max()) + 1, weights)
        for part in (own.tfidf, own.vectors)
    ]
    centres = Centroids(sums[0], sums[1], model.leaves.share)
    to_centre = centres.cosines(own.tfidf, own.vectors, themes, left_out=True)
    matched = np.bincount(themes, to_old[rows]) / np.bincount(themes, to_centre).clip(1e-6)
    n_earlier = 2 * np.exp(model.representation.space.idf.max() - 1)  # By the rarest term's IDF.
    expected = np.bincount(themes, weights) * np.clip(n_earlier / len(sample), *_EARLIER_RANGE)
    return expected * np.exp(_UNEXPLAINED * (1 - matched))


def _neighbours(rows: Features, share: float, count: int) -> sparse.csr_matrix:
    """Ones from each row to its nearest others. Exact, since rare words matter here: O(rows²)."""
    n_rows, every = len(rows.texts), Centroids(rows.tfidf, rows.vectors, share)
    count, parts = min(count, n_rows - 1), []
    for block in blocks(n_rows, _BLOCK):
        vectors = None if rows.vectors is None else rows.vectors[block]
        scores = every.similarities(rows.tfidf[block], vectors)
        np.fill_diagonal(scores[:, block], -np.inf)
        nearest = np.argpartition(-scores, count, axis=1)[:, :count]
        is_alike = np.take_along_axis(scores, nearest, axis=1) > 0
        entries = is_alike.ravel(), nearest.ravel(), np.arange(len(scores) + 1) * count
        parts.append(sparse.csr_matrix(entries, scores.shape, np.float32))
    return sparse.vstack(parts, format="csr")


def _to_neighbours(rows: Features, share: float, neighbours: sparse.csr_matrix) -> np.ndarray:
    vectors = None if rows.vectors is None else times(neighbours, rows.vectors)
    around = Centroids(neighbours @ rows.tfidf, vectors, share)
    return around.cosines(rows.tfidf, rows.vectors, np.arange(len(rows.texts)))


def _smoothed(neighbours: sparse.csr_matrix, values: np.ndarray) -> np.ndarray:
    graph = neighbours.multiply(neighbours.T) + _ONE_WAY * (neighbours + neighbours.T)
    steps = steps_of(sparse.csr_matrix(graph + 1e-3 * sparse.identity(len(values))))
    near = values = values.astype(np.float64)
    for _ in range(_STEPS):
        near = (1 - _SMOOTHING) * values + _SMOOTHING * (steps @ near)
    return near


def _closer_reading(sample: Sample, suspicion: np.ndarray) -> np.ndarray | None:
    """Where a model goes by token vectors, the transformer reads the most suspicious texts."""
    source, encoder, rows = sample.representation.text_vectors, sample.encoder, sample.features
    if source is None or source.token_weights is None or encoder is None or rows.vectors is None:
        return None
    texts = without_added_stop_words(rows.texts, sample.representation.space.settings)
    lengths = np.diff(encoder.token_ids(texts, source.max_tokens)[1]) + 2
    budget = np.clip(_READ_SHARE * lengths.sum(), _FEWEST_TOKENS, ENGLISH_BUDGET)
    order = np.argsort(-suspicion, kind="stable")
    read = np.sort(order[lengths[order].cumsum() <= budget][:_MOST_READ])
    known = encoder.encode([texts[row] for row in read.tolist()], source.max_tokens)
    return centred(predicted_vectors(rows.vectors, rows.tfidf, read, known))


def _grouped(rows: Features, copies: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Themes of any number, from one up: small parts, joined by average link while alike."""
    matrix = rows.tfidf if rows.vectors is None else rows.vectors
    n_parts = min(-(-len(rows.texts) // _ROWS_PER_PART), 300)
    parts = kmeans(matrix, n_parts, seed=seed, n_init=3, tol=0.02).labels
    # A much repeated text is a part by itself, or strangers in its part would outvote it.
    own = np.where(copies >= FEWEST_DOCUMENTS, n_parts + np.arange(len(parts)), parts)
    used, parts = np.unique(own, return_inverse=True)
    if (n_parts := len(used)) < 2:
        return parts
    words = unit_rows(group_sums(rows.tfidf, parts, n_parts))
    cosines = (words @ words.T).toarray()
    if rows.vectors is not None:
        centres = unit_rows(group_sums(rows.vectors, parts, n_parts))
        cosines = blended(cosines, times(centres, centres.T), share)
    tree = hierarchy.linkage(squareform((1 - cosines).clip(0), checks=False), "average")
    return hierarchy.fcluster(tree, 1 - _SAME_THEME, "distance")[parts].astype(np.int64) - 1
