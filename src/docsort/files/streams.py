"""Bytes in: files, pipes and archives within a limit, and their decoding."""

import gzip
import io
import shutil
import sys
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import chardet

from docsort.errors import DocsortError

# Compressed input may grow to the larger of these. Real text shrinks about fourfold.
MAX_EXPANDED_BYTES = 256 * 2**20
MAX_EXPANSION = 100

_EXAMINED_BYTES = 8 * 2**20
# In a file this short, one accent can sway the detector from Windows-1252 to a look-alike.
_FEW_BYTES = 256
_OTHER_LATIN = ("cp1250", "cp1254", "cp1257", "cp1258")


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


def suffix_of(path: Path) -> str:
    """The extension in lower case, under any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def head(file: IO[bytes], size: int) -> bytes:
    file.seek(0)
    start = file.read(size)
    file.seek(0)
    return start


def checked_archive(file: IO[bytes]) -> zipfile.ZipFile:
    """An xlsx or docx file's archive, once its parts are known to fit the expansion limit."""
    compressed = file.seek(0, io.SEEK_END)
    archive = zipfile.ZipFile(file)
    if any(part.flag_bits & 1 for part in archive.infolist()):
        raise DocsortError("It is password-protected.")
    _check_expansion(sum(part.file_size for part in archive.infolist()), compressed)
    return archive


def decoded(file: IO[bytes], *, prefer_western: bool = False) -> io.TextIOWrapper:
    """The file as text, with its line ends untouched."""
    start = head(file, _EXAMINED_BYTES + 1)
    unlikely = _OTHER_LATIN if prefer_western and len(start) < _FEW_BYTES else ()
    encoding = chardet.detect(
        start,
        max_bytes=_EXAMINED_BYTES,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["utf-7", *unlikely],
    )["encoding"]
    # Only the start was examined: where it shows no encoding, the rest may still be UTF-8.
    return io.TextIOWrapper(file, "utf-8" if encoding in (None, "ascii") else encoding, newline="")


def _expand(file: IO[bytes], expanded: IO[bytes]) -> IO[bytes]:
    compressed = file.seek(0, io.SEEK_END)
    file.seek(0)
    with gzip.GzipFile(fileobj=file, mode="rb") as stream:
        while chunk := stream.read(2**20):
            _check_expansion(expanded.tell() + len(chunk), compressed)
            expanded.write(chunk)
    expanded.seek(0)
    return expanded


def _check_expansion(size: int, compressed: int) -> None:
    limit = max(MAX_EXPANDED_BYTES, MAX_EXPANSION * compressed)
    if size > limit:
        raise DocsortError(
            f"It expands past {limit // 2**20:,} MB, the limit for a compressed file of its size. "
            "If you trust it, unpack it first."
        )
