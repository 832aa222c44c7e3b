"""The private folder for what an encoder has worked out. All of it can be worked out again."""

import hashlib
import os
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_dir

from docsort.errors import DocsortError
from docsort.files.atomic import atomic_path

# Graphs and input tables take 10 to 100 MB a model, and under a second to make again.
_PREPARED_BYTES = 500_000_000
_PREPARED_FILES = 200


def cache_folder() -> Path:
    return Path(os.environ.get("DOCSORT_CACHE") or user_cache_dir("docsort")).expanduser()


def make_private(folder: Path) -> None:
    """Create a folder inside the cache that only this user can open, or raise OSError."""
    cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    if hasattr(os, "getuid") and folder.stat().st_uid != os.getuid():
        raise PermissionError(f"{folder} belongs to another user")
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)


def prepared(name: str, make: Callable[[], bytes]) -> bytes:
    """What `make` gives, kept on disk under `name`. A damaged or unusable cache only costs time."""
    folder = cache_folder() / "prepared"
    with suppress(OSError):
        make_private(folder)
        kept = (folder / name).read_bytes()
        if kept[:4] == checksum(content := kept[4:]):
            return content
    content = make()
    with suppress(OSError, DocsortError):
        make_private(folder)
        with atomic_path(folder / name) as temporary:
            temporary.chmod(0o600)
            temporary.write_bytes(checksum(content) + content)
        _prune(folder)
    return content


def stamp(files: Iterable[Path]) -> str:
    """Differs after any write to the files: a copy can keep their mtime, but not their ctime."""
    found = [(str(file), file.stat()) for file in files]
    facts = [(name, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in found]
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4, "little")


def _prune(folder: Path) -> None:
    total = 0
    newest_first = sorted(folder.iterdir(), key=lambda file: -file.stat().st_mtime_ns)
    for place, file in enumerate(newest_first):
        total += file.stat().st_size
        if place and (total > _PREPARED_BYTES or place >= _PREPARED_FILES):
            file.unlink()
