"""Keep encoded vectors on disk, under a hash of the model and the text."""

import hashlib
import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np

from docsort.errors import import_extra
from docsort.progress import notice, stage
from docsort.text.tokenizer import utf8
from docsort.threads import blocks

_BATCH = 256  # What an interrupted run can lose.


def _connect() -> sqlite3.Connection:
    default = import_extra("platformdirs", "encoder").user_cache_dir("docsort")
    folder = Path(os.environ.get("DOCSORT_CACHE", default))
    schema = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = sqlite3.connect(folder / "vectors.sqlite", timeout=60)
        database.execute(schema)
    except (OSError, sqlite3.Error) as error:
        notice(f"Vectors are not cached, because {folder} cannot be used: {error}")
        database = sqlite3.connect(":memory:")
        database.execute(schema)
    return database


def cached_vectors(
    model: bytes, texts: list[str], encode: Callable[[list[str]], list[np.ndarray]]
) -> np.ndarray:
    """A vector for each text, calling `encode` only for those not seen before."""
    keys = {text: hashlib.sha256(model + utf8(text)).digest() for text in texts or [""]}
    vectors: dict[str, np.ndarray] = {}
    with closing(_connect()) as database:
        for text, key in keys.items():
            for (found,) in database.execute("SELECT vector FROM vectors WHERE key = ?", (key,)):
                vectors[text] = np.frombuffer(found, np.float32)
        missing = [text for text in keys if text not in vectors]
        for block in blocks(len(missing), _BATCH):
            stage(f"Encoding documents: {10 * block.start // len(missing) * 10}%")
            batch = missing[block]
            vectors.update(zip(batch, encode(batch), strict=True))
            rows = [(keys[text], vectors[text].tobytes()) for text in batch]
            try:
                with database:
                    database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
            except sqlite3.Error as error:
                notice(f"Some vectors were not cached: {error}")
    width = len(next(iter(vectors.values())))
    return np.array([vectors[text] for text in texts], np.float32).reshape(len(texts), width)
