"""Refuse work that cannot fit in memory before it starts, instead of being killed part way."""

import os
from contextlib import suppress
from pathlib import Path

from docsort.errors import DocsortError

LIMIT_VARIABLE = "DOCSORT_MEMORY_MB"
_CONTAINER = Path("/sys/fs/cgroup")
_TRIFLE = 50e6  # Less than Python and its libraries took to start.


def available_memory() -> float:
    """The bytes that this process can still take: DOCSORT_MEMORY_MB if set, or else those free."""
    if given := os.environ.get(LIMIT_VARIABLE):
        if not given.isdecimal():
            raise DocsortError(f"{LIMIT_VARIABLE} must be a whole number, not {given!r}.")
        return int(given) * 1e6
    import psutil

    free = psutil.virtual_memory().available
    # Inside a container, psutil reports the host's memory.
    with suppress(OSError, ValueError):
        limit = int((_CONTAINER / "memory.max").read_text())
        free = min(free, limit - psutil.Process().memory_info().rss)
    return max(free, 0)


def check_memory(needed: float, work: str, way_out: str, available: float | None = None) -> None:
    """Raise unless `needed` more bytes are to be had. `work` is the subject of the message."""
    if needed < _TRIFLE:
        return
    available = available_memory() if available is None else available
    if needed > available:
        raise DocsortError(
            f"{work} needs about {_size(needed)} of memory, and {_size(available)} is available. "
            f"{way_out}"
        )


def _size(n_bytes: float) -> str:
    return f"{n_bytes / 1e9:,.1f} GB" if n_bytes >= 1e9 else f"{n_bytes / 1e6:.0f} MB"
