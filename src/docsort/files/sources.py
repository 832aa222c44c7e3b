"""Any path as a stream of tables: the choice of reader, and its failures as clear errors."""

import codecs
import gzip
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO

import polars as pl

from docsort.errors import DocsortError
from docsort.files import folders, records
from docsort.files.delimited import find_layout, read_delimited
from docsort.files.extract import EXTRACTORS
from docsort.files.folders import TABLE_SUFFIXES
from docsort.files.streams import decoded, head, opened, suffix_of
from docsort.files.workbooks import read_workbook
from docsort.progress import counted, notice

_PARQUET_ROWS = 20_000


def name_of(path: Path) -> str:
    return "standard input" if str(path) == "-" else path.absolute().name


def tables_in(path: Path, wanted: Collection[str]) -> tuple[Iterator[pl.DataFrame], bool]:
    """The rows in blocks, and whether each row is a file. `wanted` names help find a header."""
    if path.is_dir():
        files, skipped = folders.files_to_read(path)
        if not files:
            kinds = ", ".join(filter(None, (*EXTRACTORS, *TABLE_SUFFIXES)))
            raise DocsortError(f"The folder {path} holds no file of a type that is read: {kinds}.")
        if skipped:
            notice(f"Skipped {counted(len(skipped), 'file')} of other types, such as {skipped[0]}.")
        if suffix_of(files[0]) in TABLE_SUFFIXES:
            return (table for shard in files for table in _read_file(shard, wanted)), False
        return folders.read_files(path, files), True
    if path.is_file() and suffix_of(path) in EXTRACTORS.keys() - {"", ".txt"}:
        return folders.read_files(path.parent, [path]), True
    return _read_file(path, wanted), False


def _read_file(path: Path, wanted: Collection[str]) -> Iterator[pl.DataFrame]:
    with reading(path), opened(path) as file:
        yield from _read_bytes(file, suffix_of(path), wanted)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong with a file into an error that names it and the cause."""
    try:
        yield
        return
    except DocsortError as error:
        cause = str(error)
    except UnicodeError:
        cause = "It is not text, or mixes encodings. Save it as UTF-8."
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        cause = f"It is damaged or cut short ({error})."
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = f"It is damaged or cut short ({str(error).splitlines()[0]})."
    except OSError as error:
        cause = f"{error.strerror or error}."
    raise DocsortError(f"Cannot read {name_of(path) if str(path) == '-' else path}. {cause}")


def _read_bytes(file: IO[bytes], suffix: str, wanted: Collection[str]) -> Iterator[pl.DataFrame]:
    magic = head(file, 4)
    if magic == b"\xd0\xcf\x11\xe0" or suffix in (".ods", ".xlsb"):
        raise DocsortError(
            "It is password-protected, or in a format that is not read. Save it as xlsx or CSV."
        )
    if suffix == ".parquet" or (magic == b"PAR1" and suffix not in TABLE_SUFFIXES):
        scan = pl.scan_parquet(file)
        for start in range(0, scan.select(pl.len()).collect().item() or 1, _PARQUET_ROWS):
            yield scan.slice(start, _PARQUET_ROWS).collect()
    elif magic == b"PK\x03\x04":
        yield read_workbook(file, wanted)
    elif suffix in (".xlsx", ".xlsm"):
        raise DocsortError("It is not an xlsx workbook. If it is CSV, end its name in .csv.")
    else:
        text = decoded(file, prefer_western=True)
        if not codecs.lookup(text.encoding).name.startswith("utf"):
            notice(f"Reading the text as {text.encoding}. If it looks wrong, save it as UTF-8.")
        yield from _read_text(text, suffix, wanted)


def _read_text(text: TextIO, suffix: str, wanted: Collection[str]) -> Iterator[pl.DataFrame]:
    known = suffix in TABLE_SUFFIXES
    if suffix in (".json", ".jsonl", ".ndjson") or (not known and records.starts_like_json(text)):
        return records.read_json(text)
    layout = find_layout(text, wanted, "\t" if suffix in (".tsv", ".tab") else ",")
    if layout is None:
        return records.read_lines(text)
    if known:
        return read_delimited(text, layout)
    if layout.is_table(names_only=suffix == ".txt"):
        notice("Reading a table whose first row is its header.")
        return read_delimited(text, layout)
    if suffix != ".txt":
        notice("Reading one document a line.")
    return records.read_lines(text)
