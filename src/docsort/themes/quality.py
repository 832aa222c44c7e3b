"""A clustering's quality figures, each with what it means."""

import math
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from docsort.themes.clustering import Clustering

_INTERNAL = {
    "within_similarity": ("Within groups", "Mean similarity of members. Higher is tighter."),
    "between_similarity": ("Between groups", "Mean similarity across groups. Lower is better."),
    "silhouette": ("Silhouette", "From -1 to 1. Text seldom scores high."),
}
_EXTERNAL = {
    "ami": ("AMI", "Adjusted mutual information: 0 is chance, 1 a perfect match."),
    "ari": ("ARI", "Adjusted Rand index: 0 is chance, 1 a perfect match."),
    "nmi": ("NMI", "Normalised mutual information, not adjusted for chance."),
    "purity": ("Purity", "Share of documents in their group's commonest class."),
    "rand_index": ("Rand index", "Share of pairs rightly together or apart."),
    "pair_precision": ("Pair precision", "Of pairs in one group, those in one class."),
    "pair_recall": ("Pair recall", "Of pairs in one class, those in one group."),
    "pair_f_measure": ("Pair F", "Harmonic mean of pair precision and recall."),
    "b_cubed_f_measure": ("B-cubed F", "Precision and recall, averaged over documents."),
}


def quality_of(found: "Clustering") -> list[dict[str, Any]]:
    """Figures under headings, each a name, a value and a meaning."""
    scores = found.scores() if found.origin else {}

    def described(known: dict[str, tuple[str, str]]) -> list[tuple[str, str, str]]:
        return [
            (name, f"{scores[key]:.3f}", meaning)
            for key, (name, meaning) in known.items()
            if math.isfinite(scores.get(key, math.nan))
        ]

    sizes = [cluster.size for cluster in found.clusters] or [0]
    sections = {
        "Sizes": [
            ("Groups", f"{len(found.clusters):,}", "At the chosen level."),
            ("Largest", f"{max(sizes):,}", f"The smallest has {min(sizes):,}."),
            ("In no group", f"{(found.assignments < 0).sum():,}", "Nothing to go on."),
        ],
        "How distinct the groups are": described(_INTERNAL),
        "Agreement with the known labels": described(_EXTERNAL),
    }
    return [{"heading": name, "figures": figures} for name, figures in sections.items() if figures]
