"""k nearest neighbours: a document takes the classes of the training documents most like it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from docsort.errors import DocsortError, check_choice, check_count
from docsort.files.store import stored
from docsort.similarity.index import InvertedIndex
from docsort.similarity.measures import as_weights
from docsort.similarity.rows import fingerprints
from docsort.similarity.top_k import top_k

VOTES = ("uniform", "similarity")


@stored("knn")
@dataclass(eq=False)
class NearestNeighbours:
    """Indexed training rows and their classes, numbered from 0.

    The index holds the rows in an order set by their content. Ties between equally near rows follow
    that order, so they favour no class and do not depend on how the training file was sorted.

    rows: the training row, in order of arrival, at each place in the index.
    labels: each training row's class, in order of arrival.
    weights: "uniform" gives each neighbour one vote, "similarity" a vote as large as its likeness.
    """

    index: InvertedIndex
    rows: np.ndarray
    labels: np.ndarray
    n_classes: int
    n_neighbors: int = 10
    weights: str = "similarity"

    def __post_init__(self) -> None:
        check_count("n_neighbors", self.n_neighbors)
        check_choice("weights", self.weights, VOTES)
        _check_labels(self.labels, self.index.n_rows, self.n_classes)
        if not np.array_equal(np.sort(self.rows), np.arange(self.index.n_rows)):
            raise DocsortError("The model is damaged: its rows do not match its index.")

    @classmethod
    def fit(
        cls,
        matrix: Any,
        labels: Any,
        n_classes: int,
        *,
        n_neighbors: int = 10,
        weights: str = "similarity",
        metric: str = "cosine",
    ) -> Self:
        index = InvertedIndex.build(matrix, metric)
        model = cls(
            index, np.arange(index.n_rows), np.array(labels), n_classes, n_neighbors, weights
        )
        model._order_by_content()
        return model

    def add(self, matrix: Any, labels: Any, n_classes: int | None = None) -> Self:
        """Take in more rows, as if `fit` had seen them. A larger `n_classes` admits new classes."""
        matrix, labels = self.index.checked(matrix), np.asarray(labels)
        n_classes = max(n_classes or 0, self.n_classes)
        _check_labels(labels, matrix.shape[0], n_classes)
        self.index.add(matrix)
        self.rows = np.concatenate([self.rows, np.arange(len(self.rows), self.index.n_rows)])
        self.labels, self.n_classes = np.concatenate([self.labels, labels]), n_classes
        self._order_by_content()
        return self

    def neighbours(
        self, matrix: Any, k: int | None = None, *, unrelated: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each query's nearest training rows and their scores, best first, padded as by `top_k`."""
        k = min(self.n_neighbors if k is None else k, len(self.rows))
        places, scores = top_k(self.index, matrix, k, unrelated=unrelated)
        return np.where(places >= 0, self.rows[places], -1), scores

    def votes(self, matrix: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each query's neighbours and the size of each one's vote; padding has none."""
        rows, scores = self.neighbours(matrix)
        sizes = as_weights(scores, self.index.metric) if self.weights == "similarity" else 1.0
        return rows, np.where(rows >= 0, sizes, 0).astype(np.float64)

    def probabilities(self, matrix: Any) -> np.ndarray:
        """Each class's share of the votes or, where nothing votes, of the training rows."""
        rows, votes = self.votes(matrix)
        tally = np.zeros((len(rows), self.n_classes))
        np.add.at(tally, (np.arange(len(rows))[:, None], self.labels[rows]), votes)
        if (silent := ~tally.any(axis=1)).any():
            tally[silent] = np.bincount(self.labels, minlength=self.n_classes)
        return tally / tally.sum(axis=1, keepdims=True)

    def _order_by_content(self) -> None:
        indexed = self.index.lists.T.tocsr()
        order = np.lexsort((self.labels[self.rows], fingerprints(indexed)))
        self.index = InvertedIndex(indexed[order].T.tocsr(), self.index.metric)
        self.rows = self.rows[order]


def _check_labels(labels: np.ndarray, n_rows: int, n_classes: int) -> None:
    if not n_rows:
        raise DocsortError("There are no training documents.")
    if labels.shape != (n_rows,):
        raise DocsortError(f"There are {n_rows:,} documents but {labels.size:,} labels.")
    if labels.dtype.kind != "i" or labels.min() < 0 or labels.max() >= n_classes:
        raise DocsortError(f"Labels must be class numbers from 0 to {n_classes - 1}.")
