"""The mean direction of each group, in terms and, with an encoder, in its vectors too."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from docsort.files.store import check_array, check_type, stored
from docsort.kernels import kernel
from docsort.memory import check_memory
from docsort.representation.blend import blended, centred
from docsort.similarity.index import InvertedIndex
from docsort.similarity.products import group_sums, serial_blas, times
from docsort.similarity.rows import Rows, as_csr, rows_of, squared_norms, unit_rows

_BYTES_PER_PAIR = 24  # Of centroids: their cosine, its factor, and LAPACK's copy.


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
    """Sums of each group's unit rows. `share` is the part of `vectors` in a similarity."""

    terms: sparse.csr_matrix
    vectors: np.ndarray | None
    share: float = 0.5

    def __post_init__(self) -> None:
        self.terms = as_csr(self.terms)
        check_array(self.vectors, "f", 2)
        check_type(self.share, float, int, np.floating)
        if self.vectors is not None and self.vectors.shape[:-1] != self.terms.shape[:1]:
            raise ValueError("the centroids differ in number")

    def __len__(self) -> int:
        return int(self.terms.shape[0])

    def merged(self, labels: np.ndarray, n_groups: int) -> "Centroids":
        """The centroids of groups of these. Those labelled -1 are left out."""
        sums = None if self.vectors is None else group_sums(self.vectors, labels, n_groups)
        return Centroids(group_sums(self.terms, labels, n_groups), sums, self.share)

    @cached_property
    def _index(self) -> InvertedIndex:
        return InvertedIndex.build(self.terms)

    def similarities(self, tfidf: sparse.csr_matrix, vectors: np.ndarray | None) -> np.ndarray:
        """Every row against every centroid."""
        scores = self._index.scores(tfidf)
        if self.vectors is None or vectors is None:
            return scores
        return blended(scores, times(vectors, unit_rows(self.vectors).T), self.share)

    def places(self) -> np.ndarray:
        """A unit point for each centroid, as far from the others as it is unlike them."""
        check_memory(
            _BYTES_PER_PAIR * len(self) ** 2,
            f"A tree of {len(self):,} leaves, which reports and cuts are made from,",
            "Ask for fewer groups.",
        )
        cosines = self.similarities(
            unit_rows(self.terms), None if self.vectors is None else unit_rows(self.vectors)
        ).astype(np.float64)
        cosines[np.diag_indices_from(cosines)] = 1.001  # So that the factor always exists.
        with serial_blas():
            return centred(np.linalg.cholesky(cosines).astype(np.float32))

    def cosines(
        self,
        tfidf: sparse.csr_matrix,
        vectors: np.ndarray | None,
        labels: np.ndarray,
        *,
        left_out: bool = False,
        word_scales: np.ndarray | float = 1.0,
    ) -> np.ndarray:
        """Each row against its own centroid or, if `left_out`, that of the group's other rows."""

        def cosine(dots: np.ndarray, squares: np.ndarray) -> np.ndarray:
            if left_out:
                dots, squares = dots - 1, squares - 2 * dots + 1
            return dots / np.sqrt(np.maximum(squares, 1e-4))

        labels, dots = labels.astype(np.int64), np.zeros(len(labels))
        scratch = np.zeros(tfidf.shape[1], np.float32)
        order = np.argsort(labels, kind="stable")
        _own_dots(rows_of(tfidf), order, labels, rows_of(self.terms), scratch, dots)
        found = word_scales * cosine(dots, squared_norms(self.terms)[labels]).clip(0)
        if self.vectors is not None and vectors is not None:
            dots = np.einsum("ij,ij->i", vectors, self.vectors[labels])
            found = blended(found, cosine(dots, squared_norms(self.vectors)[labels]), self.share)
        return found.clip(0, 1).astype(np.float32)


def closest_members(cosines: np.ndarray, labels: np.ndarray, n_groups: int) -> np.ndarray:
    """Each group's highest cosine, which counts as strength 1. Never zero, so it can divide."""
    closest = np.full(n_groups, 1e-9, np.float32)
    np.maximum.at(closest, labels, cosines)
    return closest
