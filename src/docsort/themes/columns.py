"""The columns that a clustering adds to a table, wherever it is written."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from docsort.themes.mentions import Mentions
from docsort.themes.outline import Outline

_DECIMALS = 4
ID, LABEL, NEW_ROW = "cluster", "cluster_label", "new_row"
LEVELS = {"subgroup": "subgroup_label", "theme": "theme_label"}
# What an exported table has that is not the input's, and that the next export writes afresh.
EXPORTED = (ID, LABEL, "strength", *LEVELS.values(), NEW_ROW)


def result_columns(
    names: Mapping[int, str], assignments: np.ndarray, strengths: np.ndarray | None, **others: Any
) -> dict[str, Any]:
    """`names` are by group id. Of the `others`, those that are None are left out."""
    import polars as pl

    ids = pl.Series(assignments, dtype=pl.Int64)
    columns = {
        ID: ids,
        LABEL: ids.replace_strict(dict(names), default="", return_dtype=pl.String),
        "strength": None if strengths is None else strengths.astype(float).round(_DECIMALS),
        **others,
    }
    return {name: values for name, values in columns.items() if values is not None}


def explorer_columns(outline: Outline, is_new: np.ndarray) -> dict[str, Any]:
    """What the explorer's export has besides: the other levels' names, and which rows are new."""
    kinds = {topic.kind for topic in outline.topics.values()}
    levels = {name: outline.labels(kind) for kind, name in LEVELS.items() if kind in kinds}
    return levels | ({NEW_ROW: is_new} if is_new.any() else {})


def mention_columns(
    names: Mapping[int, str], ids: np.ndarray, mentions: Mentions, n_documents: int
) -> dict[str, Any]:
    """Each document's themes and their passages, joined by "|". `ids` has one id a mention."""
    import polars as pl

    own = result_columns(names, ids, None)
    table = pl.DataFrame(
        {
            "document": mentions.documents,
            "clusters": own["cluster"].cast(pl.String),
            "cluster_labels": own["cluster_label"],
            "passages": mentions.passages,
        }
    )
    joined = table.group_by("document").agg(pl.all().str.join("|"))
    every = pl.DataFrame({"document": np.arange(n_documents)})
    every = every.join(joined, "document", "left", maintain_order="left").fill_null("")
    return {column.name: column for column in every.drop("document")}
