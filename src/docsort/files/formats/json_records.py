"""JSON and JSON Lines."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, TextIO

import polars as pl

from docsort.errors import DocsortError
from docsort.files import blocks
from docsort.files.cells import TOO_DEEP, table_of, table_of_records
from docsort.files.columns import TEXT_NAMES
from docsort.progress import notice

_DECODER = json.JSONDecoder(strict=False)


def read_json(text: TextIO) -> Iterator[pl.DataFrame]:
    """One JSON value, or JSON Lines: the content decides, since the extensions get mixed up."""
    filled = (line for line in iter(text.readline, "") if line.strip())
    first, more = next(filled, ""), next(filled, "")
    text.seek(0)
    if more and _is_json(first):
        yield from _read_json_lines(text)
    elif first:
        yield _table_of_json(_parse(text.read()))


def _read_json_lines(text: TextIO) -> Iterator[pl.DataFrame]:
    first = 1
    while lines := text.readlines(blocks.BLOCK_BYTES):
        yield _table_of_items(_parse_lines(lines, first))
        first += len(lines)


def _parse_lines(lines: list[str], first: int) -> list[Any]:
    filled = [line for line in lines if not line.isspace()]
    with suppress(DocsortError):  # one call is much faster, but cannot name the line
        if len(items := _parse(f"[{','.join(filled)}]")) == len(filled):
            return items
    return [_parse(line, number) for number, line in enumerate(lines, first) if line.strip()]


def _is_json(line: str) -> bool:
    try:
        _parse(line)
    except DocsortError:
        return False
    return True


def _parse(content: str, line: int | None = None) -> Any:
    try:
        return _DECODER.decode(content)
    except RecursionError:
        raise DocsortError(TOO_DEEP) from None
    except json.JSONDecodeError as error:
        raise DocsortError(
            f"Line {line or error.lineno:,} is not valid JSON: {error.msg} (column {error.colno})."
        ) from error
    except ValueError as error:
        raise DocsortError("It holds a number with thousands of digits.") from error


def _table_of_items(items: list[Any]) -> pl.DataFrame:
    kinds = set(map(type, items))
    if kinds == {dict}:
        return table_of_records(items)
    if list in kinds:
        raise DocsortError("Expected an object or a string for each document, not a list.")
    return table_of_records([item if isinstance(item, dict) else {"text": item} for item in items])


def _table_of_json(value: Any) -> pl.DataFrame:
    """A list of documents, alone or wrapped; or an object of columns, or of records by id."""
    if not isinstance(value, dict):
        return _table_of_items(value if isinstance(value, list) else [value])
    parts = list(value.values())
    if any(isinstance(value.get(name), str) for name in TEXT_NAMES):
        return _table_of_items([value])
    if wrapped := _lists_of_records(value):
        if len(wrapped) > 1:
            raise DocsortError(
                f"It holds several lists of records: {', '.join(wrapped)}. Keep one."
            )
        [(name, records)] = wrapped.items()
        notice(f"Reading the records under {name!r}.")
        return _table_of_items(records)
    if all(isinstance(part, list) for part in parts):
        return table_of(value)
    if not all(isinstance(part, dict) for part in parts):
        return _table_of_items([value])
    if all(key.isdigit() for part in parts for key in part):  # as pandas writes by default
        rows = dict.fromkeys(row for part in parts for row in part)
        return table_of({name: [part.get(row) for row in rows] for name, part in value.items()})
    return _table_of_items([{"id": key, **part} for key, part in value.items()])


def _lists_of_records(wrapper: Mapping[str, Any], depth: int = 2) -> dict[str, list[Any]]:
    found = {}
    for name, part in wrapper.items():
        if isinstance(part, list) and part and isinstance(part[0], dict):
            found[name] = part
        elif isinstance(part, dict) and depth > 1:
            inner = _lists_of_records(part, depth - 1)
            found.update({f"{name}.{key}": records for key, records in inner.items()})
    return found
