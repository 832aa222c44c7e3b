"""Whether documents are read whole or streamed, and whether whole ones fit in memory."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from docsort.errors import DocsortError
from docsort.files.documents import Documents
from docsort.memory import check_memory
from docsort.progress import counted

if TYPE_CHECKING:
    from docsort.files.shards import Shards


def is_streamed(source: Any, scheduler: Any, obstacle: str | None) -> bool:
    """Shards and schedulers always stream. A large path does unless there is an `obstacle`."""
    if scheduler is None and isinstance(source, Documents | list):
        return False  # Without importing Polars.
    from docsort.files.shards import Shards, is_large

    if scheduler is None and not isinstance(source, Shards):
        return obstacle is None and is_large(source)
    if obstacle:
        raise DocsortError(
            f"{obstacle} needs every document in one machine's memory, so it cannot run on shards "
            "or with a scheduler."
        )
    return True


def open_documents(
    source: str | os.PathLike[str],
    scheduler: Any,
    obstacle: str | None,
    *columns: Any,
    **reading: Any,
) -> "Documents | Shards":
    """`read` or `read_shards`, as `is_streamed` decides. The other arguments are theirs."""
    from docsort.files.read import read
    from docsort.files.shards import read_shards

    reader = read_shards if is_streamed(source, scheduler, obstacle) else read
    return reader(source, *columns, **reading)


def check_texts_fit(texts: Sequence[str], bytes_per_character: float, work: str) -> None:
    check_memory(
        bytes_per_character * sum(map(len, texts)),
        f"{work} {counted(len(texts), 'document')} in one piece",
        "Use fewer, or give the path of a file and a method that can stream it: see docs/scale.md.",
    )
