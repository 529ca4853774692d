"""Versioned SQLite files that survive kills and parallel runs, and are never overwritten."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from kq_vision.errors import KqError

BUSY_SECONDS = 10  # another run holds the lock for milliseconds
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

Warn = Callable[[KqError], None]


class StoreError(KqError):
    pass


def _connect(path: Path | str) -> "closing[sqlite3.Connection]":
    return closing(sqlite3.connect(path, BUSY_SECONDS, isolation_level=None))


def _is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE


class Database:
    """`migrations[n]` holds the statements that lead from version n to n + 1.

    The file is made by the first change. No two files have a table of the same name.
    """

    def __init__(self, path: Path, migrations: Sequence[Sequence[str]], warn: Warn) -> None:
        self.path, self._migrations, self._warn = path, migrations, warn

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(self._migrations):
            raise StoreError("store.newer", path=self.path)
        return version

    def _copy_aside(self, version: int) -> None:
        copy = self.path.with_suffix(f".version-{version}")
        partial = copy.with_suffix(".partial")
        try:
            partial.touch(0o600)
            with _connect(self.path) as source, _connect(partial) as target:
                source.backup(target)
            partial.replace(copy)
        finally:
            partial.unlink(missing_ok=True)

    def _migrate(self, connection: sqlite3.Connection, on_disk: bool = True) -> None:
        if self._version(connection) == len(self._migrations):
            return
        connection.execute("PRAGMA secure_delete = ON")
        if not self._version(connection):
            connection.execute("PRAGMA auto_vacuum = FULL")
        connection.execute("BEGIN IMMEDIATE")
        found = self._version(connection)  # under the lock: another run may have been quicker
        if on_disk and 0 < found < len(self._migrations):
            self._copy_aside(found)
        for version in range(found, len(self._migrations)):
            for step in (*self._migrations[version], f"PRAGMA user_version = {version + 1}"):
                connection.execute(step)
        connection.execute("COMMIT")

    def _set_aside_if_damaged(self) -> bool:
        """SQLite is asked first, since a failed statement alone says nothing about the file."""
        with suppress(OSError):  # such as another run having been quicker
            seen = self.path.stat()
            try:
                with _connect(self.path) as connection:
                    if connection.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",):
                        return False
            except sqlite3.Error as error:
                if not _is_damage(error):
                    return False
            stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
            if os.path.samestat(seen, self.path.stat()):
                aside = self.path.rename(self.path.with_suffix(f".damaged-{stamp}"))
                self._warn(StoreError("store.damaged", path=aside))
            return True
        return not os.path.exists(self.path)

    def _query(self, sql: str, values: Sequence[object]) -> list[Any]:
        if not os.path.exists(self.path):
            return []
        with _connect(self.path) as connection:
            try:
                self._migrate(connection)
            except (OSError, sqlite3.OperationalError):
                # A full or read-only disk: the old version is still read, through a copy.
                connection.rollback()
                with _connect(":memory:") as copy:
                    connection.backup(copy)
                    self._migrate(copy, on_disk=False)
                    return copy.execute(sql, values).fetchall()
            return connection.execute(sql, values).fetchall()

    def read(self, sql: str, *values: object) -> list[Any]:
        with _as_store_error([self]):
            try:
                return self._query(sql, values)
            except sqlite3.DatabaseError as error:
                if _is_damage(error) and self._set_aside_if_damaged():
                    return []
                raise

    def change(self, sql: str, *values: object) -> "Change":
        """For `write`."""
        return Change(self, sql, values)


class Change(NamedTuple):
    database: Database
    sql: str
    values: Sequence[object]


@contextmanager
def _as_store_error(databases: Sequence[Database]) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        path = databases[0].path.parent if databases[1:] else databases[0].path
        if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL:
            raise StoreError("store.full", path=path) from error
        raise StoreError("store.unusable", path=path, reason=error) from error


def _transact(databases: Sequence[Database], changes: Sequence[Change]) -> None:
    for database in databases:
        database.path.parent.mkdir(parents=True, exist_ok=True)
        if not database.path.exists():
            database.path.touch(0o600)
        with _connect(database.path) as connection:
            database._migrate(connection)
    with _connect(databases[0].path) as connection:
        for number, database in enumerate(databases[1:]):
            connection.execute(f"ATTACH ? AS other{number}", [os.fsencode(database.path)])
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("BEGIN IMMEDIATE")
        for change in changes:
            connection.execute(change.sql, change.values)
        connection.execute("COMMIT")


def write(changes: Sequence[Change]) -> None:
    """All of them or none, also across files. Raises `StoreError` where it is none."""
    # In one order everywhere, so that two runs never wait for each other.
    by_path = {change.database.path: change.database for change in changes}
    databases = [by_path[path] for path in sorted(by_path)]
    if not databases:
        return
    with _as_store_error(databases):
        try:
            _transact(databases, changes)
        except sqlite3.DatabaseError as error:
            damaged = [d for d in databases if _is_damage(error) and d._set_aside_if_damaged()]
            if not damaged:
                raise
            _transact(databases, changes)
