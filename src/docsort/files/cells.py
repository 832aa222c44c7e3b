"""Python values to Polars columns, and columns to text, with no value lost on the way.

Values of one type keep it. A mixture, such as 7 and "007", becomes text.
"""

import datetime
import json
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import partial
from itertools import chain
from typing import Any

import polars as pl

from docsort.errors import DocsortError
from docsort.files.values import is_missing

MAX_NESTING = 32
TOO_DEEP = f"Lists or objects are nested more than {MAX_NESTING} deep."
MAX_KEYS = 2000

_PLAIN = (bool, bytes, Decimal, datetime.date, datetime.time, datetime.timedelta)
_DATETIME = pl.Datetime("us")
_MAX_FIELDS = 200  # an object with more is a look-up table, and is kept as JSON text


def table_of(columns: Mapping[Any, Sequence[Any]]) -> pl.DataFrame:
    if len({len(values) for values in columns.values()}) > 1:
        raise DocsortError("The columns differ in length.")
    return pl.DataFrame({_mended(str(name)): column_of(values) for name, values in columns.items()})


def table_of_records(records: Sequence[Mapping[Any, Any]]) -> pl.DataFrame:
    """A column for every key that any record has."""
    names = _keys(records)
    if len(names) > MAX_KEYS:
        raise DocsortError(f"The records have {len(names):,} keys; the limit is {MAX_KEYS:,}.")
    columns: dict[Any, list[Any]] = {}
    spellings: dict[str, Any] = {}
    for name in names:
        values = [record.get(name) for record in records]
        first = spellings.setdefault(name_key(str(name)), name)
        if first != name:
            # `text` in some records and `Text` in the others are one column.
            pairs = list(zip(columns[first], values, strict=True))
            if all(old is None or new is None for old, new in pairs):
                name, values = first, [new if old is None else old for old, new in pairs]
        columns[name] = values
    return table_of(columns or {"text": [None] * len(records)})


def column_of(values: Sequence[Any]) -> pl.Series:
    if set(map(type, values)) - {type(None)} == {str}:
        return _text_column(values)
    values = [_plain(value) for value in values]
    return _typed_column(values, _type_of(values))


def cell_text(value: Any) -> str:
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def as_text(column: pl.Series) -> pl.Series:
    """Any column as strings, with nulls for missing values. Lists and objects become JSON."""
    if column.dtype == pl.String:
        return column
    if column.dtype.is_float():
        # Whole numbers turn into floats wherever one is missing; label 3 is still "3".
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Duration, pl.Datetime):
        return _typed_column(column.to_list(), pl.String).alias(column.name)
    try:
        return column.cast(pl.String)
    except pl.exceptions.PolarsError as error:
        raise DocsortError(f"Column {column.name!r} holds {column.dtype}, not text.") from error


def name_key(name: str) -> str:
    """What is left of a column's name without case and stray spaces."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


def joined(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """The tables end to end. `text` in one and `Text` in the next are one column."""
    spellings: dict[str, str] = {}
    parts = []
    for table in tables:
        renamed: dict[str, str] = {}
        for name in table.columns:
            first = spellings.setdefault(name_key(name), name)
            if first != name and first not in (*table.columns, *renamed.values()):
                renamed[name] = first
        parts.append(table.rename(renamed) if renamed else table)
    if all(part.schema == parts[0].schema for part in parts):
        return pl.concat(parts)
    return pl.concat(aligned([part.lazy() for part in parts])).collect()


def aligned(parts: list[pl.LazyFrame]) -> list[pl.LazyFrame]:
    """The parts with the same columns and types: all that any has, widened to hold them all."""
    schemas = [part.collect_schema() for part in parts]
    if all(schema == schemas[0] for schema in schemas):
        return parts
    common = _common_fields(schemas)

    def conform(name: str, schema: pl.Schema) -> pl.Expr:
        if schema.get(name, pl.Null) == pl.Null:
            return pl.lit(None, common[name]).alias(name)
        column = pl.nth(schema.names().index(name))  # `col` would take some names for patterns
        if schema[name] == common[name]:
            return column
        return column.map_batches(partial(_widened, dtype=common[name]), common[name])

    return [
        part.select(conform(name, schema) for name in common)
        for part, schema in zip(parts, schemas, strict=True)
    ]


def _widened(column: pl.Series, dtype: Any) -> pl.Series:
    return as_text(column) if dtype == pl.String else _typed_column(column.to_list(), dtype)


def _common_fields(schemas: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    return {name: _common_type([s.get(name, pl.Null) for s in schemas]) for name in _keys(schemas)}


def _common_type(dtypes: list[Any]) -> Any:
    dtypes = [dtype for dtype in dtypes if dtype != pl.Null] or [pl.Null]
    if all(dtype == dtypes[0] for dtype in dtypes):
        return dtypes[0]
    if all(dtype == pl.Struct for dtype in dtypes):
        return pl.Struct(_common_fields([dtype.to_schema() for dtype in dtypes]))
    if all(dtype == pl.List for dtype in dtypes):
        return pl.List(_common_type([dtype.inner for dtype in dtypes]))
    if all(dtype.is_signed_integer() or dtype.is_float() for dtype in dtypes):
        return pl.Float64 if any(dtype.is_float() for dtype in dtypes) else pl.Int64
    if all(dtype in (pl.Date, _DATETIME) for dtype in dtypes):
        return _DATETIME
    return pl.String


def _type_of(values: list[Any]) -> Any:
    values = [value for value in values if value is not None]
    kinds = set(map(type, values))
    if not kinds:
        return pl.Null
    if kinds == {list}:
        return pl.List(_type_of([item for value in values for item in value]))
    if kinds == {dict} and 0 < len(keys := _keys(values)) <= _MAX_FIELDS:
        return pl.Struct({key: _type_of([value.get(key) for value in values]) for key in keys})
    if kinds <= {int, float}:
        dtype, limit = (pl.Float64, 2**53) if float in kinds else (pl.Int64, 2**63)
        exact = all(abs(value) < limit for value in values if isinstance(value, int))
        return dtype if exact else pl.String
    if kinds == {datetime.date, datetime.datetime}:  # a workbook gives midnight as a date
        zoned = any(getattr(value, "tzinfo", None) for value in values)
        return pl.String if zoned else _DATETIME
    if len(kinds) == 1 and isinstance(values[0], _PLAIN):
        return pl.Series(values).dtype
    return pl.String


def _typed_column(values: list[Any], dtype: Any) -> pl.Series:
    return pl.Series([_fitted(value, dtype) for value in values], dtype=dtype)


def _fitted(value: Any, dtype: Any) -> Any:
    if value is None:
        return None
    if isinstance(dtype, pl.List):
        return [_fitted(item, dtype.inner) for item in value]
    if isinstance(dtype, pl.Struct):
        return {field.name: _fitted(value.get(field.name), field.dtype) for field in dtype.fields}
    if dtype == pl.String:
        return _mended(cell_text(value))
    if type(value) is datetime.date and dtype == _DATETIME:
        return datetime.datetime.combine(value, datetime.time())
    return float(value) if dtype == pl.Float64 else value


def _plain(value: Any, depth: int = 0) -> Any:
    """The value in Python's own types, with None for whatever marks it missing."""
    if type(value) in (str, int):
        return value
    if depth > MAX_NESTING:
        raise DocsortError(TOO_DEEP)
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        value = value.tolist()
    if isinstance(value, dict):
        return {_mended(str(key)): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        items = sorted(value, key=str) if isinstance(value, set) else value
        return [_plain(item, depth + 1) for item in items]
    return None if is_missing(value) else value


def _keys(records: Iterable[Mapping[Any, Any]]) -> list[Any]:
    return list(dict.fromkeys(chain.from_iterable(records)))


def _text_column(values: Sequence[str | None]) -> pl.Series:
    try:
        return pl.Series(values, dtype=pl.String)
    except UnicodeEncodeError:
        return _typed_column(list(values), pl.String)


def _mended(text: str) -> str:
    """Half an emoji, left by a program that cut a text short, has no UTF-8 form: it becomes �."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
