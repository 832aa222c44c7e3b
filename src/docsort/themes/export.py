"""A result as a table and as JSON values."""

from typing import TYPE_CHECKING, Any

from docsort.themes.columns import mention_columns, result_columns

if TYPE_CHECKING:
    import polars as pl

    from docsort.themes.clustering import Clustering


def results_table(found: "Clustering") -> "pl.DataFrame":
    """The columns that go beside the input."""
    import polars as pl

    cited = None if found.links is None else found.times_cited
    columns = result_columns(
        found.names_by_id, found.assignments, found.strengths, times_cited=cited
    )
    if found.origin and (mentions := found.origin.mentions):
        ids = found.origin.model.ids_of(mentions)
        columns |= mention_columns(found.names_by_id, ids, mentions, len(found.assignments))
    return pl.DataFrame(columns)


def results_record(found: "Clustering") -> dict[str, Any]:
    """What `--json` prints."""
    clusters = [
        {
            "id": cluster.id,
            "label": cluster.label,
            "size": cluster.size,
            "terms": cluster.terms,
            "centroid_terms": list(cluster.centroid_terms),
            "clarity": cluster.clarity,
            "is_new": cluster.is_new,
            "typical": [found.title(document) for document in cluster.typical],
            "members": cluster.members.tolist(),
        }
        for cluster in found.clusters
    ]
    extras = {} if found.links is None else {"times_cited": found.times_cited.tolist()}
    if found.origin and (mentions := found.origin.mentions):
        passages = mentions.by_document(mentions.passages.to_list(), len(found.assignments))
        extras |= {"memberships": found.memberships, "passages": passages}
    return {
        "method": found.method,
        "language": found.language,
        "encoder": found.encoder,
        "n_documents": len(found.assignments),
        "n_sampled": len(found.sampled),
        "n_clusters": len(clusters),
        "clusters": clusters,
        "assignments": found.assignments.tolist(),
        "strengths": found.strengths.astype(float).round(4).tolist(),
        "evidence": found.evidence,
        "notices": found.notices,
    } | extras
