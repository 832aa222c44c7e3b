"""Questions about Python data that are answered without importing Polars or pandas."""

import os
from collections.abc import Mapping
from numbers import Number
from typing import Any


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def is_table(source: Any) -> bool:
    """Whether this is a data frame, a mapping of columns or a list of records."""
    if isinstance(source, list | tuple):
        return bool(source) and isinstance(source[0], Mapping)
    return isinstance(source, Mapping) or hasattr(type(source), "columns")


def is_missing(value: Any) -> bool:
    """None, NaN, or one of pandas' markers, recognised without importing pandas."""
    if isinstance(value, Number):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType")
