"""Open the scorebook's file for one transaction at a time. Nothing is remembered between two."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from kq_vision.book import migration, steps, uploads
from kq_vision.book.database import Database
from kq_vision.book.editing import Edit
from kq_vision.book.lessons import renew_lessons
from kq_vision.book.matching import Pending
from kq_vision.book.schema import VERSION
from kq_vision.errors import BegunAnewError, KqError, StoreError

FILE_NAME = "scorebook.sqlite3"
BUSY_SECONDS = 120  # another command may be sorting hundreds of sheets into games
Warn = Callable[[KqError], None]


def connect(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, BUSY_SECONDS, isolation_level=None)
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")  # an erased name or photo leaves no trace
    connection.execute("PRAGMA temp_store = MEMORY")
    return connection


def _error_code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _is_damage(error: Exception) -> bool:
    return _error_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Scorebook:
    """The scorebook in a home folder, or without one an empty scorebook in memory.

    Its file is made by the first change. A failure raises `StoreError`, and has changed nothing.
    """

    def __init__(self, home: Path | None = None, warn: Warn = lambda warning: None) -> None:
        self.home, self.path = home, (home or Path()) / FILE_NAME
        self._warn, self._warned = warn, set[str]()
        self._memory = None if home else self._copy(None)

    def warn(self, warning: KqError) -> None:
        """Pass a warning on, but only once."""
        if str(warning) not in self._warned:
            self._warned.add(str(warning))
            self._warn(warning)

    def _database(self, connection: sqlite3.Connection) -> Database:
        return Database(
            connection, lambda: self.warn(StoreError("store.bad-value", path=self.path))
        )

    def _copy(self, source: sqlite3.Connection | None) -> sqlite3.Connection:
        """Copy a scorebook into memory, and bring it up to date there."""
        copy = connect(":memory:")
        if source:
            source.backup(copy)
        migration.upgrade(self._database(copy), self.home if source else None, self.warn, False)
        return copy

    def in_memory(self) -> "Scorebook":
        """Make a copy of what can be read, to go on with where the file can't be written."""
        copy = Scorebook(None, self.warn)
        with suppress(StoreError), self._connection(write=False) as connection:
            copy._memory = self._copy(connection)
        return copy

    def _set_aside_if_damaged(self) -> bool:
        """Rename a damaged file. SQLite is asked, as a failed statement alone proves nothing."""
        with suppress(OSError):  # such as another command having been quicker
            seen = self.path.stat()
            try:
                with closing(connect(self.path)) as connection:
                    if connection.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",):
                        return False
            except sqlite3.Error as error:
                if not _is_damage(error):
                    return False
            stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
            if os.path.samestat(seen, self.path.stat()):
                aside = self.path.rename(self.path.with_suffix(f".damaged-{stamp}"))
                self.warn(StoreError("store.damaged", path=aside))
        return not os.path.exists(self.path)

    def _exists(self) -> bool:
        return bool(self.home and (os.path.exists(self.path) or migration.old_files(self.home)))

    def _open(self, home: Path, write: bool) -> sqlite3.Connection:
        if not write and not self._exists():
            return self._copy(None)
        connection = connect(":memory:")
        try:
            home.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(0o600)
            connection = connect(self.path)
            if connection.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise StoreError("store.newer", path=self.path)
            migration.upgrade(self._database(connection), home, self.warn, True)
        except (OSError, sqlite3.DatabaseError, StoreError) as error:
            with closing(connection):
                connection.rollback()
                if not write and not isinstance(error, StoreError) and not _is_damage(error):
                    return self._copy(connection)  # an old version on a full or read-only disk
            if _is_damage(error) and self._set_aside_if_damaged():
                return self._open(home, write)
            raise
        return connection

    @contextmanager
    def _connection(self, write: bool) -> Iterator[sqlite3.Connection]:
        try:
            if self._memory:
                yield self._memory
            elif self.home:
                with closing(self._open(self.home, write)) as connection:
                    yield connection
        except (OSError, sqlite3.Error) as error:
            if _error_code(error) == sqlite3.SQLITE_FULL:
                raise StoreError("store.full", path=self.path) from error
            if _is_damage(error) and self._set_aside_if_damaged():
                raise BegunAnewError("store.begun-anew") from error
            raise StoreError("store.unusable", path=self.path, reason=error) from error

    @contextmanager
    def read(self) -> Iterator[Database]:
        """See the scorebook as it is at one moment."""
        with self._connection(write=False) as connection, connection:
            connection.execute("BEGIN")
            yield self._database(connection)

    @contextmanager
    def write(self, create: bool = True) -> Iterator[Database]:
        """Change the scorebook whole or not at all, while no other command does.

        A change that needs something to be there already has no reason to `create` the file.
        """
        with self._connection(write=create or self._exists()) as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield self._database(connection)

    @contextmanager
    def edit(self, continues: int | None = None, create: bool = True) -> Iterator[Edit]:
        """Make one step of any edits, which can be undone. It may `continue` the last one."""
        with self.write(create) as db:
            renew_lessons(db)
            with steps.logged(db, continues) as step:
                edit = Edit(db, step)
                yield edit
                edit.settle()
            uploads.tidy(db)

    def undo(self, step: int | None = None) -> steps.Step:
        """Take a step back, by default the last, and return it."""
        with self.write(create=False) as db:
            found = steps.find_step(db, step)
            stale = steps.take_back(db, found.id)
            db.run("DELETE FROM verdicts WHERE id NOT IN (SELECT id FROM games)")
            Edit(db, pending=Pending(edited=stale)).settle()
            uploads.tidy(db)
        return found
