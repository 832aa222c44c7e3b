"""Python values to Polars columns, and columns to text, with no value lost on the way."""

import datetime
import io
import json
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import polars as pl

from docsort.errors import DocsortError
from docsort.files.documents import is_missing

MAX_NESTING = 32
TOO_DEEP = f"Lists or objects are nested more than {MAX_NESTING} deep."
_PLAIN = (bool, bytes, int, float, Decimal, datetime.date, datetime.time, datetime.timedelta)
_EXACT_IN_FLOAT = 2**53


def table_of(columns: Mapping[Any, Sequence[Any]]) -> pl.DataFrame:
    if len({len(values) for values in columns.values()}) > 1:
        raise DocsortError("The columns differ in length.")
    return pl.DataFrame({str(name): column_of(values) for name, values in columns.items()})


def table_of_records(records: Sequence[Mapping[Any, Any]]) -> pl.DataFrame:
    """A column for every key that any record has."""
    names = dict.fromkeys(name for record in records for name in record)
    return table_of({name: [record.get(name) for record in records] for name in names})


def column_of(values: Sequence[Any]) -> pl.Series:
    """Values of one type keep it. A mixture, such as 7 and "007", becomes text."""
    if set(map(type, values)) <= {str, type(None)}:
        return _text_column(values)
    values = [_plain(value) for value in values]
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {int, float} and all(abs(value or 0) < _EXACT_IN_FLOAT for value in values):
        return pl.Series(values, dtype=pl.Float64)
    if kinds == {int} and any(abs(value or 0) >= 2**63 for value in values):
        kinds = {str}
    if len(kinds) == 1 and issubclass(next(iter(kinds)), _PLAIN):
        return pl.Series(values)
    if kinds & {list, dict}:
        _check_nesting(values)
        if len(kinds) == 1 and (nested := _nested_column(values)) is not None:
            return nested
    return _text_column([None if value is None else cell_text(value) for value in values])


def cell_text(value: Any) -> str:
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def as_text(column: pl.Series) -> pl.Series:
    """Any column as strings, with nulls for missing values. Lists and objects become JSON."""
    if column.dtype.is_float():
        # Whole numbers turn into floats wherever one is missing; label 3 is still "3".
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Duration, pl.Datetime):
        texts = [None if value is None else cell_text(value) for value in column.to_list()]
        return _text_column(texts).alias(column.name)
    try:
        return column.cast(pl.String)
    except pl.exceptions.PolarsError as error:
        raise DocsortError(f"Column {column.name!r} holds {column.dtype}, not text.") from error


def aligned(parts: list[pl.LazyFrame]) -> list[pl.LazyFrame]:
    """The parts with the same columns and types: all that any has, widened to hold them all."""
    if len(parts) < 2:
        return parts
    empties = [pl.DataFrame(schema=part.collect_schema()) for part in parts]
    if all(empty.schema == empties[0].schema for empty in empties):
        return parts
    types: dict[str, set[Any]] = {}
    for empty in empties:
        for name, dtype in empty.schema.items():
            types.setdefault(name, set()).add(dtype)

    def conform(name: str, part: pl.LazyFrame) -> pl.Expr:
        kinds = types[name] - {pl.Null}
        column = pl.col(name) if name in part.collect_schema() else pl.lit(None).alias(name)
        if len(kinds) > 1:
            return column.map_batches(as_text, pl.String, is_elementwise=True)
        return column.cast(kinds.pop()) if kinds else column

    return [
        part.with_columns(conform(name, part) for name in types).select(*types) for part in parts
    ]


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        value = value.tolist()
    if isinstance(value, tuple | set):
        return sorted(value, key=str) if isinstance(value, set) else list(value)
    return None if is_missing(value) else value


def _text_column(values: Sequence[str | None]) -> pl.Series:
    try:
        return pl.Series(values, dtype=pl.String)
    except UnicodeEncodeError:
        # Half an emoji, left by a program that cut a text short, has no UTF-8 form.
        mended = [
            value and value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            for value in values
        ]
        return pl.Series(mended, dtype=pl.String)


def _nested_column(values: list[Any]) -> pl.Series | None:
    """Lists or objects as a typed column, or None if no one type holds them all unchanged."""
    encoded = json.dumps([{"value": value} for value in values], default=str).encode()
    try:
        column = pl.read_json(io.BytesIO(encoded), infer_schema_length=None).to_series()
    except pl.exceptions.PolarsError:
        return None
    return column if _same(values, column.to_list()) else None


def _same(given: Any, stored: Any) -> bool:
    """Equal, but for the nulls that stand in for an object's absent keys."""
    if isinstance(given, dict) and isinstance(stored, dict):
        return all(key in stored and _same(value, stored[key]) for key, value in given.items())
    if isinstance(given, list) and isinstance(stored, list):
        return len(given) == len(stored) and all(map(_same, given, stored))
    return given == stored


def _check_nesting(values: list[Any]) -> None:
    for _ in range(MAX_NESTING + 1):
        values = [
            inner
            for value in values
            if isinstance(value, list | dict)
            for inner in (value.values() if isinstance(value, dict) else value)
        ]
    if values:
        raise DocsortError(TOO_DEEP)
