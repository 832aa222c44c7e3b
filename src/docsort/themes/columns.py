"""The columns that a clustering adds to a table, wherever it is written."""

from collections.abc import Mapping
from typing import Any

import numpy as np

_DECIMALS = 4


def result_columns(
    names: Mapping[int, str], assignments: np.ndarray, strengths: np.ndarray | None, **others: Any
) -> dict[str, Any]:
    """`names` are by group id. Of the `others`, those that are None are left out."""
    import polars as pl

    ids = pl.Series(assignments, dtype=pl.Int64)
    columns = {
        "cluster": ids,
        "cluster_label": ids.replace_strict(dict(names), default="", return_dtype=pl.String),
        "strength": None if strengths is None else strengths.astype(float).round(_DECIMALS),
        **others,
    }
    return {name: values for name, values in columns.items() if values is not None}
