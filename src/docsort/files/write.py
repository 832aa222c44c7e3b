"""Tables out: CSV, TSV, xlsx, JSON, JSON Lines or Parquet, chosen by the file's extension."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import polars as pl
from polars.datatypes import unpack_dtypes

from docsort.errors import DocsortError
from docsort.files.atomic import atomic_path
from docsort.files.cells import aligned, column_of, name_key
from docsort.files.folders import list_folder
from docsort.files.formats.xlsx_writer import Sheet, write_sheets, write_workbook
from docsort.files.formulas import guarded
from docsort.files.sizes import matching_files
from docsort.progress import counted, notice

FilePath = str | os.PathLike[str]
Parts = list[pl.LazyFrame]

_CSV_ROWS = 20_000


def check_output(
    path: FilePath | None, inputs: Iterable[FilePath | None] | FilePath = (), *, table: bool = False
) -> None:
    """Refuse, before any work, an output that is an input or cannot be written.

    With `table`, its extension must also name a table format.
    """
    if path is None:
        return
    target = Path(path)
    if table:
        check_table_name(target)
    if target.is_dir():
        raise DocsortError(f"Cannot write {path}: it is a folder. Name a file.")
    if not target.parent.is_dir():
        raise DocsortError(f"Cannot write {path}: there is no folder {target.parent}.")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise DocsortError(f"Cannot write {path}: permission denied.")
    for source in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        if source is not None and target.exists() and _is_read_from(target, source):
            raise DocsortError(f"{path} is an input, and would be overwritten. Name another file.")


def check_table_name(path: FilePath) -> None:
    _format_of(Path(path))


def check_outputs_differ(*paths: FilePath | None) -> None:
    resolved = [Path(path).resolve() for path in paths if path is not None]
    for path in resolved:
        if resolved.count(path) > 1:
            raise DocsortError(f"Two outputs are both named {path.name}. Give each its own file.")


def _is_read_from(target: Path, name: FilePath) -> bool:
    source = Path(name)
    if not source.exists():
        return any(map(target.samefile, matching_files(name)))
    if target.samefile(source):
        return True
    if not source.is_dir() or not target.resolve().is_relative_to(source.resolve()):
        return False
    return any(target.samefile(file) for file in list_folder(source).files if file.exists())


def with_results(table: pl.DataFrame, **columns: Any) -> pl.DataFrame:
    """The table plus result columns. An input column of the same name is kept, as `name_1`."""
    taken = {name_key(name) for name in [*table.columns, *columns]}
    for old in table.columns:
        if (name := name_key(old)) in columns:
            new = next(f"{name}_{n}" for n in count(1) if f"{name}_{n}" not in taken)
            taken.add(new)
            table = table.rename({old: new})
            notice(f"The input already has a column {old!r}. The output keeps it as {new!r}.")
    return table.hstack(
        [
            (column_of(values) if isinstance(values, list) else pl.Series(values)).alias(name)
            for name, values in columns.items()
        ]
    )


def write_table(table: pl.DataFrame, path: FilePath) -> None:
    write = _format_of(Path(path))
    with atomic_path(path) as temporary:
        _write(write, [table.lazy()], temporary, path)


def write_workbook_sheets(sheets: Iterable[Sheet], path: FilePath) -> None:
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        write_sheets(sheets, file)


class TableWriter:
    """Batches wait on disk until the last has come, since a later one may bring new columns."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.parts: Parts = []

    def write(self, table: pl.DataFrame) -> None:
        part = self._folder / str(len(self.parts))
        with part.open("wb") as file:
            table.write_ipc(file, compression="lz4")
        self.parts.append(pl.scan_ipc(part, glob=False))


@contextmanager
def table_writer(path: FilePath) -> Iterator[TableWriter]:
    """Write a table a batch at a time, in flat memory. The file appears when the block ends."""
    write = _format_of(Path(path))
    with (
        atomic_path(path) as temporary,
        TemporaryDirectory(prefix=temporary.name, dir=temporary.parent) as folder,
    ):
        writer = TableWriter(Path(folder))
        yield writer
        _write(write, aligned(writer.parts) or [pl.LazyFrame()], temporary, path)


def write_csv(tables: Iterable[pl.DataFrame], file: BinaryIO, separator: str = ",") -> None:
    """Tables under one header, with a guard on the cells that a spreadsheet would run."""
    n_guarded = 0
    for number, table in enumerate(tables):
        safe, n_cells = guarded(table)
        n_guarded += n_cells
        # Written by Python, whose errors tell a full disk from a closed pipe.
        for place, part in enumerate(safe.iter_slices(_CSV_ROWS) if safe.height else [safe]):
            is_first = number == place == 0
            file.write(part.write_csv(separator=separator, include_header=is_first).encode())
    if n_guarded:
        notice(
            f"Put an apostrophe before {counted(n_guarded, 'cell')} starting with =, +, - or @, "
            "which a spreadsheet would run as formulas. docsort removes it on reading; "
            ".xlsx, .jsonl and .parquet files keep every text exactly."
        )


def _write_delimited(parts: Parts, file: BinaryIO, separator: str) -> None:
    write_csv((part.collect() for part in parts), file, separator)


def _json_safe(part: pl.LazyFrame) -> pl.DataFrame:
    for name, dtype in part.collect_schema().items():
        if pl.Binary in unpack_dtypes(dtype):
            raise DocsortError(f"Column {name!r} holds bytes, which JSON cannot. Write .parquet.")
    return part.collect()


def _write_json_lines(parts: Parts, file: BinaryIO) -> None:
    for part in parts:
        _json_safe(part).write_ndjson(file)


def _write_json(parts: Parts, file: BinaryIO) -> None:
    file.write(b"[")
    records = filter(None, (_json_safe(part).write_json()[1:-1] for part in parts))
    for number, batch in enumerate(records):
        file.write(b"," * (number > 0) + batch.encode())
    file.write(b"]\n")


def _write_parquet(parts: Parts, file: BinaryIO) -> None:
    pl.concat(parts, parallel=False).sink_parquet(file, row_group_size=20_000)


def _write_workbook(parts: Parts, file: BinaryIO) -> None:
    write_workbook((part.collect() for part in parts), file)


_FORMATS: dict[str, Callable[[Parts, BinaryIO], None]] = {
    ".csv": partial(_write_delimited, separator=","),
    ".tsv": partial(_write_delimited, separator="\t"),
    ".xlsx": _write_workbook,
    ".json": _write_json,
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
    ".parquet": _write_parquet,
}


def _format_of(path: Path) -> Callable[[Parts, BinaryIO], None]:
    if path.suffix.lower() not in _FORMATS:
        raise DocsortError(
            f"Cannot write a table to {path}. End its name in {', '.join(_FORMATS)}."
        )
    return _FORMATS[path.suffix.lower()]


def _write(
    write: Callable[[Parts, BinaryIO], None], parts: Parts, temporary: Path, path: FilePath
) -> None:
    try:
        with temporary.open("wb") as file:
            write(parts, file)
    except pl.exceptions.PolarsError as error:
        # Polars reports a failed Parquet write without the system's reason.
        hint = " Is the disk full?" if "transport error" in str(error) else ""
        raise DocsortError(f"Cannot write {path}: {error}.{hint}") from error
