"""Bytes in: files, pipes and archives within a limit, and their failures as clear errors."""

import gzip
import io
import shutil
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import polars as pl

from docsort.errors import DocsortError

# Compressed input may grow to the larger of these. Real text shrinks about fourfold.
MAX_EXPANDED_BYTES = 256 * 2**20
MAX_EXPANSION = 100


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """A file, or "-" for standard input, as seekable bytes with any gzip layer removed."""
    with ExitStack() as stack:
        piped = str(path) == "-"
        if piped and sys.stdin.isatty():
            raise DocsortError("Nothing is piped in. Name a file instead of '-'.")
        file: IO[bytes] = sys.stdin.buffer if piped else stack.enter_context(path.open("rb"))
        if piped or not file.seekable():
            copy = stack.enter_context(TemporaryFile())
            shutil.copyfileobj(file, copy)
            file = copy
        if head(file, 2) == b"\x1f\x8b":
            file = _expand(file, stack.enter_context(TemporaryFile()))
        yield file


@contextmanager
def reading(name: Path | str) -> Iterator[None]:
    """Turn whatever goes wrong with a file into an error that names it and the cause."""
    try:
        yield
        return
    except DocsortError as error:
        cause = str(error)
    except UnicodeError:
        cause = (
            "It is not text, or mixes encodings. Name its encoding with --encoding "
            "(encoding= in Python), or save it as UTF-8."
        )
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        cause = f"It is damaged or cut short ({error})."
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = f"It is damaged or cut short ({str(error).splitlines()[0]})."
    except NotImplementedError as error:  # a zip method that Python lacks
        cause = f"{error}. Unpack it first."
    except OSError as error:
        cause = f"{error.strerror or error}."
    raise DocsortError(f"Cannot read {'standard input' if str(name) == '-' else name}. {cause}")


def suffix_of(path: Path) -> str:
    """The extension in lower case, under any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def head(file: IO[bytes], size: int) -> bytes:
    file.seek(0)
    start = file.read(size)
    file.seek(0)
    return start


def checked_archive(file: IO[bytes]) -> zipfile.ZipFile:
    """A zip, xlsx or docx file's archive, once its parts are known to fit the expansion limit."""
    compressed = file.seek(0, io.SEEK_END)
    archive = zipfile.ZipFile(file)
    if any(part.flag_bits & 1 for part in archive.infolist()):
        raise DocsortError("It is password-protected.")
    check_expansion(sum(part.file_size for part in archive.infolist()), compressed)
    return archive


def _expand(file: IO[bytes], expanded: IO[bytes]) -> IO[bytes]:
    compressed = file.seek(0, io.SEEK_END)
    file.seek(0)
    with gzip.GzipFile(fileobj=file, mode="rb") as stream:
        while chunk := stream.read(2**20):
            check_expansion(expanded.tell() + len(chunk), compressed)
            expanded.write(chunk)
    expanded.seek(0)
    return expanded


def check_expansion(size: int, compressed: int) -> None:
    limit = max(MAX_EXPANDED_BYTES, MAX_EXPANSION * compressed)
    if size > limit:
        raise DocsortError(
            f"It expands past {limit // 2**20:,} MB, the limit for a compressed file of its size. "
            "If you trust it, unpack it first."
        )
