"""A versioned SQLite file that survives kills and parallel runs, and is never overwritten."""

import os
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from kq_vision.errors import KqError

BUSY_SECONDS = 10  # another run holds the lock for milliseconds
# SQLITE_ERROR is "no such table": a database, but not ours.
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)

Statement = tuple[str, Sequence[object]]
Warn = Callable[[KqError], None]


class StoreError(KqError):
    pass


class Database:
    """`migrations[n]` holds the statements that lead from version n to n + 1."""

    def __init__(self, path: Path, migrations: Sequence[Sequence[str]], warn: Warn) -> None:
        self.path, self._migrations, self._warn = path, migrations, warn

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(self._migrations):
            raise StoreError("store.newer", path=self.path)
        return version

    def _transact(self, statements: Sequence[Statement], writing: bool) -> list[Any]:
        with closing(sqlite3.connect(self.path, BUSY_SECONDS, isolation_level=None)) as connection:
            connection.execute("PRAGMA secure_delete = ON")
            if self._version(connection) < len(self._migrations):
                connection.execute("PRAGMA auto_vacuum = FULL")
                writing = True
            connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            # Asked again under the lock, as another run may have migrated meanwhile.
            for version in range(self._version(connection), len(self._migrations)):
                for step in (*self._migrations[version], f"PRAGMA user_version = {version + 1}"):
                    connection.execute(step)
            rows = [row for sql, values in statements for row in connection.execute(sql, values)]
            connection.execute("COMMIT")
            return rows

    def _set_aside(self, seen: os.stat_result) -> None:
        aside = self.path.with_suffix(
            f".damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
        )
        with suppress(FileNotFoundError):  # another run was quicker
            if os.path.samestat(seen, self.path.stat()):
                self.path.rename(aside)
                self._warn(StoreError("store.damaged", path=aside))

    def _attempt(self, statements: Sequence[Statement], writing: bool) -> list[Any] | None:
        """None where the file was damaged, and is now out of the way."""
        if not self.path.exists():
            if not writing:
                return []
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch(0o600)
        seen = self.path.stat()
        try:
            return self._transact(statements, writing)
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGE:
                raise
        self._set_aside(seen)
        return None

    def _run(self, statements: Sequence[Statement], writing: bool) -> list[Any]:
        try:
            rows = self._attempt(statements, writing)
            return (self._attempt(statements, writing) or []) if rows is None else rows
        except (OSError, sqlite3.Error) as error:
            raise StoreError("store.unusable", path=self.path, reason=error) from error

    def read(self, sql: str, *values: object) -> list[Any]:
        return self._run([(sql, values)], writing=False)

    def write(self, *statements: Statement) -> list[Any]:
        """All of them or none. Returns the rows that they give."""
        return self._run(statements, writing=True)
