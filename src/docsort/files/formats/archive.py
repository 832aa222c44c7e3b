"""A zip archive, unpacked into a temporary folder within the limit on expansion."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from docsort.errors import DocsortError
from docsort.files.folders import is_hidden
from docsort.files.streams import check_expansion, checked_archive, opened


@contextmanager
def unpacked(file: IO[bytes]) -> Iterator[Path]:
    """The folder of the archive's files, below any folder that wraps them all."""
    compressed = file.seek(0, io.SEEK_END)
    archive = checked_archive(file)
    with TemporaryDirectory(prefix="docsort-", ignore_cleanup_errors=True) as name:
        seen, size = set(), 0
        for member in archive.infolist():
            member.filename = member.filename.replace("\\", "/")  # as some Windows programs write
            if member.is_dir():
                continue
            path = Path(archive.extract(member, name))  # which keeps every path inside the folder
            if (inode := path.stat().st_ino) in seen:
                raise DocsortError(f"It holds two files called {member.filename!r}.")
            seen.add(inode)
            size += _expanded_size(path)
            check_expansion(size, compressed)
        folder = Path(name)
        while len(inside := [path for path in folder.iterdir() if not is_hidden(path.name)]) == 1:
            if not inside[0].is_dir():
                break
            folder = inside[0]
        yield folder


def _expanded_size(path: Path) -> int:
    """A member may be compressed in its turn, as gzip, xlsx and docx files are."""
    with opened(path) as file:
        size = file.seek(0, io.SEEK_END)
        with suppress(zipfile.BadZipFile):
            size = max(size, sum(part.file_size for part in zipfile.ZipFile(file).infolist()))
    return size
