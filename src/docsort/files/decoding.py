"""Bytes to text. chardet names the encoding, and a guess that could garble the text is refused."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from tempfile import TemporaryFile
from typing import IO

import chardet
import webencodings

from docsort.errors import DocsortError
from docsort.files.streams import head
from docsort.progress import counted, notice

_EXAMINED_BYTES = 8 * 2**20
# Right guesses on a sentence or more of twelve languages scored above this.
_MIN_CONFIDENCE = 0.2
_OPTION = "--encoding (encoding= in Python)"


@contextmanager
def as_utf8(file: IO[bytes], encoding: str | None = None) -> Iterator[IO[bytes]]:
    """The file itself if it is plain UTF-8, and otherwise a copy of it that is."""
    name = encoding or _detected(head(file, _EXAMINED_BYTES + 1))
    if name == "utf-8" and not encoding:
        yield file
        return
    if not encoding and not codecs.lookup(name).name.startswith("utf"):
        notice(f"Reading the text as {name}. If it looks wrong, name its encoding with {_OPTION}.")
    chunks = iter(partial(file.read, 2**20), b"")
    with TemporaryFile() as copy:
        n_replaced = 0
        for chunk in codecs.iterdecode(chunks, name, "replace" if encoding else "strict"):
            n_replaced += chunk.count("\ufffd")
            copy.write((chunk if copy.tell() else chunk.removeprefix("\ufeff")).encode())
        if encoding and n_replaced:
            notice(f"Found {counted(n_replaced, 'character')} not valid in {name}, now shown as �.")
        copy.seek(0)
        yield copy


def lines_of(utf8: IO[bytes]) -> io.TextIOWrapper:
    """UTF-8 bytes as text, with their line ends untouched."""
    return io.TextIOWrapper(utf8, "utf-8", newline="")


def decode(content: bytes, encoding: str | None = None) -> str:
    """A whole document. Bytes that are not valid in a given encoding become U+FFFD."""
    if encoding:
        return content.decode(encoding, "replace").removeprefix("\ufeff")
    return content.decode(_detected(content))


def codec_of_label(label: str) -> str | None:
    """The codec that browsers use for a declared charset, often a wider one than it names."""
    known = webencodings.lookup(label)
    name = known.codec_info.name if known and known.name != "replacement" else label
    try:
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        return None
    return "gb18030" if name == "gbk" else name


def _detected(start: bytes) -> str:
    guess = chardet.detect(
        start,
        max_bytes=_EXAMINED_BYTES,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["utf-7"],
        no_match_encoding=None,
    )
    name = guess["encoding"]
    # Only the start was examined: where it shows no encoding, the rest may still be UTF-8.
    if name is None or name in ("ascii", "utf-8"):
        return "utf-8"
    if start.isascii() and start.decode(name, "replace") == start.decode():
        return "utf-8"  # One control character is enough for chardet to name a code page.
    if not codecs.lookup(name).name.startswith("utf"):
        _check_guess(start, name, guess["confidence"])
    return name


def _check_guess(start: bytes, name: str, confidence: float) -> None:
    valid = start.decode("utf-8", "ignore")
    n_invalid = len(start) - len(valid.encode())
    n_wide = len(valid) - len(valid.encode("ascii", "ignore"))
    if n_wide >= n_invalid > 0 and confidence < 1:
        line = start.decode("utf-8", "replace").partition("\ufffd")[0].count("\n") + 1
        raise DocsortError(
            f"It is UTF-8 but for {counted(n_invalid, 'byte')}, from line {line:,}. Mend the file, "
            "or give --encoding utf-8 (encoding= in Python) to read such bytes as �."
        )
    # A few accents earn little confidence, but are no risk if Windows-1252 reads them the same.
    is_western = start.decode(name, "replace") == start.decode("cp1252", "replace")
    if confidence < _MIN_CONFIDENCE and not is_western:
        raise DocsortError(
            f"It is not UTF-8, and too little shows what it is. Name its encoding with {_OPTION}; "
            "Western European files from Windows are windows-1252."
        )
