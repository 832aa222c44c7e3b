"""Naive Bayes in three steps: count each batch, add the counts up, smooth them into weights."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from docsort.classification.labels import Targets
from docsort.classification.linear_model import LinearModel
from docsort.errors import DocsortError, check_choice
from docsort.kernels import kernel
from docsort.similarity.rows import Rows, rows_of

VARIANTS = ("multinomial", "bernoulli", "complement")


@dataclass
class ClassCounts:
    """Sums over documents, by class and in all. Those of two batches merge with `+`."""

    terms: np.ndarray  # (classes, columns)
    documents: np.ndarray  # (classes,)
    all_terms: np.ndarray  # (columns,); less than the sum over classes when these overlap
    all_documents: int
    multilabel: bool

    def __add__(self, other: "ClassCounts") -> "ClassCounts":
        return ClassCounts(
            self.terms + other.terms,
            self.documents + other.documents,
            self.all_terms + other.all_terms,
            self.all_documents + other.all_documents,
            self.multilabel,
        )


@kernel
def _add_rows(
    rows: Rows,
    members: Rows,
    chosen: np.ndarray,
    presence: bool,
    terms: np.ndarray,
    all_terms: np.ndarray,
) -> None:
    """Add each chosen row, or 1 for each of its positive entries, to its classes and the total."""
    for row in chosen:
        first, last = members.indptr[row], members.indptr[row + 1]
        for member in range(first, last + 1):
            sums = terms[members.indices[member]] if member < last else all_terms
            for entry in range(rows.indptr[row], rows.indptr[row + 1]):
                value = rows.data[entry]
                sums[rows.indices[entry]] += np.float32(value > 0) if presence else value


def count_classes(
    matrix: Any, targets: Targets, presence: bool = False, chosen: np.ndarray | None = None
) -> ClassCounts:
    """Sum the rows of each class. `presence` counts documents; `chosen` lists the rows to use."""
    chosen = np.arange(matrix.shape[0]) if chosen is None else chosen
    terms = np.zeros((targets.members.shape[1], matrix.shape[1]))
    all_terms = np.zeros(matrix.shape[1])
    _add_rows(rows_of(matrix), rows_of(targets.members), chosen, presence, terms, all_terms)
    documents = targets.take(chosen).class_sizes()
    return ClassCounts(terms, documents, all_terms, len(chosen), targets.multilabel)


def check_smoothing(variant: str, alpha: float) -> None:
    check_choice("Naive Bayes variant", variant, VARIANTS)
    if not isinstance(alpha, Real) or not 0 < alpha < math.inf:
        raise DocsortError(f"alpha must be a number above 0, not {alpha!r}.")


def smooth(counts: ClassCounts, variant: str = "multinomial", alpha: float = 1.0) -> LinearModel:
    """The model that adds `alpha` to each count. Bernoulli counts and scores presence.

    Complement (Rennie et al., 2003) judges a class by how badly all the others fit, with no
    prior. Multi-label counts give one two-class model a label: it against the rest.
    """
    check_smoothing(variant, alpha)
    own = counts.terms, counts.documents
    if variant == "complement" or counts.multilabel:
        rest = counts.all_terms - counts.terms, counts.all_documents - counts.documents
    if counts.multilabel:
        weights, intercepts = _log_likelihoods(*own, variant, alpha)
        rest_weights, rest_intercepts = _log_likelihoods(*rest, variant, alpha)
        weights -= rest_weights
        intercepts -= rest_intercepts
    elif variant == "complement":
        weights, intercepts = _log_likelihoods(*rest, variant, alpha)
        weights *= -1
    else:
        weights, intercepts = _log_likelihoods(*own, variant, alpha)
    return LinearModel(weights.T, intercepts, counts.multilabel)


def _log_likelihoods(
    terms: np.ndarray, documents: np.ndarray, variant: str, alpha: float
) -> tuple[np.ndarray, np.ndarray]:
    """Weights (classes, columns) and intercepts for the log of P(class, document)."""
    # A class with no documents yet gets a prior that is next to nothing but still finite.
    priors = np.log(np.maximum(documents, 1e-300))
    weights = np.add(terms, alpha, order="F")  # The model's layout, which spares it a copy.
    np.log(weights, out=weights)
    if variant == "bernoulli":
        absent = np.log(documents[:, None] - terms + alpha)
        all_absent = absent.sum(axis=1) - terms.shape[1] * np.log(documents + 2 * alpha)
        return weights - absent, priors + all_absent
    weights -= np.log(terms.sum(axis=1, keepdims=True) + alpha * terms.shape[1])
    return weights, np.zeros_like(priors) if variant == "complement" else priors
