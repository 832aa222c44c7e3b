"""The mean direction of each group, in terms and, with an encoder, in its vectors too."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from docsort.files.store import stored
from docsort.kernels import kernel
from docsort.similarity.index import InvertedIndex
from docsort.similarity.products import group_sums
from docsort.similarity.rows import Rows, as_csr, rows_of, squared_norms, unit_rows


@kernel
def _own_dots(
    rows: Rows,
    order: np.ndarray,
    labels: np.ndarray,
    centres: Rows,
    centre: np.ndarray,
    dots: np.ndarray,
) -> None:
    """Each row's dot product with its own centre. `order` visits the rows group by group."""
    current = -1
    for row in order:
        if labels[row] != current:
            if current >= 0:
                for entry in range(centres.indptr[current], centres.indptr[current + 1]):
                    centre[centres.indices[entry]] = 0
            current = labels[row]
            for entry in range(centres.indptr[current], centres.indptr[current + 1]):
                centre[centres.indices[entry]] = centres.data[entry]
        for entry in range(rows.indptr[row], rows.indptr[row + 1]):
            dots[row] += rows.data[entry] * centre[rows.indices[entry]]


@stored("centroids")
@dataclass(eq=False)
class Centroids:
    """Sums of each group's unit rows. With `vectors`, a similarity is the mean of two cosines."""

    terms: sparse.csr_matrix
    vectors: np.ndarray | None

    def __post_init__(self) -> None:
        self.terms = as_csr(self.terms)
        if self.vectors is not None and self.vectors.shape[:-1] != self.terms.shape[:1]:
            raise ValueError("the centroids differ in number")

    @classmethod
    def of(cls, tfidf: sparse.csr_matrix, labels: np.ndarray, vectors: np.ndarray | None) -> Self:
        n_groups = int(labels.max()) + 1
        sums = None if vectors is None else group_sums(vectors, labels, n_groups)
        return cls(group_sums(tfidf, labels, n_groups), sums)

    @cached_property
    def _index(self) -> InvertedIndex:
        return InvertedIndex.build(self.terms)

    @cached_property
    def _lengths(self) -> np.ndarray:
        return np.sqrt(squared_norms(self.terms))

    def similarities(self, tfidf: sparse.csr_matrix, vectors: np.ndarray | None) -> np.ndarray:
        """Every row against every centroid."""
        scores = self._index.scores(tfidf)
        if self.vectors is None or vectors is None:
            return scores
        # Not BLAS, whose rounding would depend on the batch.
        return (scores + np.einsum("ij,kj->ik", vectors, unit_rows(self.vectors))) / 2

    def cosines(
        self,
        tfidf: sparse.csr_matrix,
        labels: np.ndarray,
        vectors: np.ndarray | None,
        *,
        left_out: bool = False,
    ) -> np.ndarray:
        """Each row against its own centroid or, if `left_out`, that of the group's other rows."""
        labels, dots = labels.astype(np.int64), np.zeros(len(labels))
        scratch = np.zeros(tfidf.shape[1], np.float32)
        order = np.argsort(labels, kind="stable")
        _own_dots(rows_of(tfidf), order, labels, rows_of(self.terms), scratch, dots)
        parts = [(dots, self._lengths[labels] ** 2)]
        if self.vectors is not None and vectors is not None:
            sums = self.vectors[labels]
            parts.append((np.einsum("ij,ij->i", vectors, sums), squared_norms(sums)))
        if left_out:
            parts = [(dot - 1, square - 2 * dot + 1) for dot, square in parts]
        cosines = [dot / np.sqrt(np.maximum(square, 1e-4)) for dot, square in parts]
        return np.mean(cosines, axis=0).clip(0, 1).astype(np.float32)


def closest_members(cosines: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each group's highest cosine, which counts as strength 1. Never zero, so it can divide."""
    closest = np.full(labels.max() + 1, 1e-9, np.float32)
    np.maximum.at(closest, labels, cosines)
    return closest
