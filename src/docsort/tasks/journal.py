"""The explorer's edits on disk: an SQLite file, so that each is saved whole or not at all."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Any

from docsort.errors import DocsortError

_APPLICATION_ID = int.from_bytes(b"dsrt")
_FORMAT = 2  # Version 1 differs only in its first entry, which `History` migrates.


class Journal:
    """A list of JSON entries. The file appears with the first, and one process holds it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._entries: list[Any] = []  # What this process last read or saved.
        self._left_as: tuple[int, ...] | None = None

    def read(self) -> list[Any]:
        if self.path.exists():
            with self._transaction() as database:
                self._entries = _entries_in(database)
        return self._entries

    def save(self, entries: list[Any]) -> None:
        """Make the file hold `entries`. A deleted file is written again, whole."""
        # An open database goes on accepting writes after its file is deleted or replaced.
        if self._file_state() != self._left_as:
            self.close()
        is_open = self._connection is not None
        with self._transaction() as database:
            held = self._entries if is_open else _entries_in(database)
            if held and held != self._entries:
                raise sqlite3.DatabaseError("another explorer has saved edits there")
            kept = sum(takewhile(bool, map(eq, held, entries)))
            database.execute("DELETE FROM entries WHERE position >= ?", [kept])
            rows = enumerate(map(json.dumps, entries[kept:]), kept)
            database.executemany("INSERT INTO entries VALUES (?, ?)", rows)
            database.execute(f"PRAGMA user_version = {_FORMAT}")
        self._entries = entries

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
            self._left_as = self._file_state()
        except (sqlite3.Error, json.JSONDecodeError) as error:
            self.close()
            is_busy = getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY"
            cause = "another explorer has it open" if is_busy else error
            raise DocsortError(
                f"Cannot keep edits in {self.path}: {cause}. Name another file with --edits."
            ) from error

    def _file_state(self) -> tuple[int, ...] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _claim(self, database: sqlite3.Connection) -> None:
        """Set up a new file, and refuse a database that is not a journal in this format."""
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            database.execute("CREATE TABLE entries (position INTEGER PRIMARY KEY, entry TEXT)")
            database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            database.execute(f"PRAGMA user_version = {_FORMAT}")
        marks = database.execute("SELECT * FROM pragma_application_id, pragma_user_version")
        if marks.fetchone() not in [(_APPLICATION_ID, 1), (_APPLICATION_ID, _FORMAT)]:
            raise sqlite3.DatabaseError("it is not an edits file that this docsort can read")


def _entries_in(database: sqlite3.Connection) -> list[Any]:
    saved = database.execute("SELECT entry FROM entries ORDER BY position")
    return [json.loads(entry) for (entry,) in saved]
