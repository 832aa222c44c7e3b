"""What a clustering method found, before its groups are numbered and named."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from docsort.clustering.agglomerative import agglomerative
from docsort.clustering.partition import Partition
from docsort.representation.topics import topic_vectors
from docsort.similarity.products import group_sums
from docsort.tasks.corpus import Corpus


@dataclass(eq=False)
class Fit:
    """What a method found, over the corpus's rows. Every cut of its tree shares this."""

    corpus: Corpus
    partition: Partition
    method: str
    weighting: str
    encoder: str | None
    encoded: np.ndarray | None
    links: np.ndarray | None
    seed: int
    n_jobs: int | None
    notices: list[str]
    sizes: np.ndarray | None = None  # Of the method's groups, if the corpus is only a sample.

    @staticmethod
    def largest_first(sizes: np.ndarray) -> np.ndarray:
        return np.argsort(-sizes, kind="stable")

    @cached_property
    def tree(self) -> tuple[np.ndarray, np.ndarray]:
        """The linkage matrix, and each row's leaf. A flat method's groups join by likeness."""
        found = self.partition
        if found.linkage is not None:
            leaves = np.arange(len(found.labels)) if found.leaves is None else found.leaves
            return found.linkage, leaves
        centroids = group_sums(self.corpus.tfidf, found.labels, int(found.labels.max()) + 1)
        linkage = agglomerative(centroids, 1, linkage="ward").linkage
        assert linkage is not None
        return linkage, found.labels

    @cached_property
    def vectors(self) -> np.ndarray:
        if self.partition.vectors is not None:
            return self.partition.vectors
        return topic_vectors(self.corpus.counts, None, self.seed)

    def evidence(self, order: np.ndarray | None) -> dict[str, Any]:
        """The method's evidence, with its rows and group numbers put in the result's terms."""
        evidence = dict(self.partition.evidence)
        if evidence.get("ragbag") is not None:
            evidence["ragbag"] = None if order is None else order.tolist().index(evidence["ragbag"])
        if "working" in evidence:
            own_rows = np.where(self.corpus.strays, -1, self.corpus.rows)
            rows, firsts = np.unique(own_rows, return_index=True)
            evidence["working"] = evidence["working"] | {
                "documents": firsts[rows >= 0].tolist(),
                "terms": self.corpus.space.names(),
            }
        return evidence
