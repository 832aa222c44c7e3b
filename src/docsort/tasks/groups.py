"""Documents in named groups: the result of clustering a corpus or a list of search results."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from docsort.files.documents import Documents
from docsort.progress import counted

N_TYPICAL = 3


@dataclass(eq=False)
class Cluster:
    """One group.

    terms: the words and phrases that set it apart from the other groups.
    members: its documents' positions in the input, most typical first.
    parent: the id of its broader theme, in a result from `Clustering.levels`.
    centroid_terms: the words that weigh most within it.
    """

    id: int
    label: str
    terms: list[str]
    members: np.ndarray
    parent: int | None = None
    centroid_terms: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return len(self.members)

    @property
    def typical(self) -> list[int]:
        return self.members[:N_TYPICAL].tolist()

    def __repr__(self) -> str:
        return f"<Cluster {self.id}: {self.label!r}, {counted(self.size, 'document')}>"


@dataclass(eq=False, repr=False)
class Groups:
    """
    assignments: each document's cluster id, in input order; -1 where there was nothing to go on.
    strengths: how typical each document is of its group, from 0 to 1.
    evidence: how the method reached its answer.
    """

    documents: Documents
    clusters: list[Cluster]
    assignments: np.ndarray
    strengths: np.ndarray
    method: str
    language: str
    evidence: dict[str, Any]
    notices: list[str]

    @property
    def labels(self) -> list[str]:
        """Each document's group name; "" for none."""
        names = {cluster.id: cluster.label for cluster in self.clusters}
        return [names.get(group, "") for group in self.assignments.tolist()]

    def title(self, document: int) -> str:
        """A document's title, or else the start of its text."""
        titles = self.documents.titles
        return " ".join(((titles and titles[document]) or self.documents[document])[:200].split())

    def to_dict(self) -> dict[str, Any]:
        clusters = [
            {
                "id": cluster.id,
                "label": cluster.label,
                "size": cluster.size,
                "terms": cluster.terms,
                "centroid_terms": list(cluster.centroid_terms),
                "typical": [self.title(document) for document in cluster.typical],
                "members": cluster.members.tolist(),
            }
            for cluster in self.clusters
        ]
        return {
            "method": self.method,
            "language": self.language,
            "n_documents": len(self.documents),
            "n_clusters": len(clusters),
            "clusters": clusters,
            "assignments": self.assignments.tolist(),
            "strengths": self.strengths.astype(float).round(4).tolist(),
            "evidence": self.evidence,
            "notices": self.notices,
        }

    def __repr__(self) -> str:
        return describe(len(self.documents), self.clusters)

    def _repr_html_(self) -> str:
        from docsort.report.notebook import notebook_html

        return notebook_html(self)


def describe(n_documents: int, clusters: list[Cluster]) -> str:
    sizes = f"{counted(n_documents, 'document')} in {counted(len(clusters), 'group')}"
    lines = [f"{cluster.id:>4} {cluster.size:>8,}  {cluster.label}" for cluster in clusters]
    return "\n".join([sizes, *lines])
