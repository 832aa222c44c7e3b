"""Keep encoded vectors on disk, under a hash of the model and the tokens. The oldest go first."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress

import numpy as np

from docsort.errors import DocsortError
from docsort.progress import notice
from docsort.representation.cache_folder import cache_folder, checksum, make_private
from docsort.threads import blocks

_MEGABYTES = 500  # About 300,000 vectors of the default models.
_KEYS_A_QUERY = 500
_BUSY_SECONDS = 5
_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB);
"""


class VectorCache:
    """A cache that cannot be used says so once, and from then on holds nothing."""

    def __init__(self) -> None:
        self._path = cache_folder() / "vectors" / "vectors.sqlite"
        megabytes = os.environ.get("DOCSORT_CACHE_MB") or str(_MEGABYTES)
        if not megabytes.isdecimal():
            raise DocsortError(f"DOCSORT_CACHE_MB must be a whole number, not {megabytes!r}.")
        self._limit = int(megabytes) * 1_000_000

    def read(self, keys: Sequence[bytes]) -> dict[bytes, np.ndarray]:
        found = {}
        if self._limit:
            with self._forgiving(), closing(self._connect()) as database:
                for block in blocks(len(keys), _KEYS_A_QUERY):
                    marks = ",".join("?" * len(keys[block]))
                    query = f"SELECT key, vector FROM vectors WHERE key IN ({marks})"
                    for key, entry in database.execute(query, keys[block]):
                        if isinstance(entry, bytes) and entry[:4] == checksum(key + entry[4:]):
                            found[key] = np.frombuffer(entry, np.float32, offset=4)
        return found

    def write(self, vectors: Mapping[bytes, np.ndarray]) -> None:
        if self._limit:
            rows = [
                (key, checksum(key + vector.tobytes()) + vector.tobytes())
                for key, vector in vectors.items()
            ]
            with self._forgiving(), closing(self._connect()) as database, database:
                database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
                self._evict(database)

    def _connect(self) -> sqlite3.Connection:
        make_private(self._path.parent)
        if not self._path.exists():
            self._path.touch(mode=0o600)
            # An earlier cache lay here, with no bound on its size and open to other users.
            (cache_folder() / "vectors.sqlite").unlink(missing_ok=True)
        database = sqlite3.connect(self._path, timeout=_BUSY_SECONDS)
        # Checksums catch what a power cut damages, so no write waits for the disk.
        database.execute("PRAGMA synchronous = OFF")
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            database.executescript(_SCHEMA)
        return database

    def _evict(self, database: sqlite3.Connection) -> None:
        size = """SELECT (page_count - freelist_count) * page_size
            FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        oldest_tenth = """DELETE FROM vectors WHERE rowid IN (SELECT rowid FROM vectors
            ORDER BY rowid LIMIT (SELECT count(*) / 10 + 1 FROM vectors))"""
        while database.execute(size).fetchone()[0] > self._limit:
            if not database.execute(oldest_tenth).rowcount:
                break

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            self._limit = 0
            notice(f"Vectors are not cached, because {self._path.parent} cannot be used: {error}")
        except sqlite3.DatabaseError:  # The file is damaged: start a new one.
            with suppress(OSError):
                self._path.unlink()
