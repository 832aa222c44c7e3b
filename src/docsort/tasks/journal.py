"""The explorer's edits on disk: an SQLite file, so that each is saved whole or not at all."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from docsort.errors import DocsortError

_APPLICATION_ID = int.from_bytes(b"dsrt")
_FORMAT = 1


class Journal:
    """A stack of JSON entries. The file appears with the first, and one process holds it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None

    def read(self) -> list[Any]:
        if not self.path.exists():
            return []
        with self._transaction() as database:
            saved = database.execute("SELECT entry FROM entries ORDER BY position")
            return [json.loads(entry) for (entry,) in saved]

    def push(self, position: int, entries: list[Any]) -> None:
        """Save entries from `position` on. A position that is taken is refused, not replaced."""
        with self._transaction() as database:
            rows = enumerate(map(json.dumps, entries), position)
            database.executemany("INSERT INTO entries VALUES (?, ?)", rows)

    def truncate(self, length: int) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM entries WHERE position >= ?", [length])

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self._connection:
                self._connection = sqlite3.connect(self.path, timeout=0, check_same_thread=False)
                self._connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            with self._connection as database:
                database.execute("BEGIN EXCLUSIVE")
                self._claim(database)
                yield database
        except (sqlite3.Error, json.JSONDecodeError) as error:
            cause = {
                "SQLITE_BUSY": "another explorer has it open",
                "SQLITE_CONSTRAINT_PRIMARYKEY": "another explorer has saved edits there",
            }.get(getattr(error, "sqlite_errorname", ""), str(error))
            raise DocsortError(
                f"Cannot keep edits in {self.path}: {cause}. Name another file with --edits."
            ) from error

    def _claim(self, database: sqlite3.Connection) -> None:
        """Set up a new file, and refuse a database that is not a journal in this format."""
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            database.execute("CREATE TABLE entries (position INTEGER PRIMARY KEY, entry TEXT)")
            database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            database.execute(f"PRAGMA user_version = {_FORMAT}")
        marks = database.execute("SELECT * FROM pragma_application_id, pragma_user_version")
        if marks.fetchone() != (_APPLICATION_ID, _FORMAT):
            raise sqlite3.DatabaseError("it is not an edits file that this docsort can read")
