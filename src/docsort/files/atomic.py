"""Write a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from docsort.errors import DocsortError


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn the system's refusals, such as a full disk, into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise DocsortError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A temporary path that replaces `path` once the block succeeds, and is removed otherwise.

    It is hidden and ends in `.partial`, so what a killed process leaves never looks finished.
    """
    target = Path(path).resolve()  # write through a symbolic link, not over it
    if target.exists() and not target.is_file():
        raise DocsortError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    temporary = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.partial")
    try:
        with writing(path):
            temporary.touch(exist_ok=False)
            if target.exists():
                shutil.copymode(target, temporary)
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            temporary.replace(target)
    finally:
        with suppress(OSError):
            temporary.unlink()
