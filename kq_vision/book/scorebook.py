"""Open the scorebook's file for one transaction at a time.

Nothing is remembered between two transactions, so several programs can use one scorebook at once.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from kq_vision.book import migration
from kq_vision.book.database import Database
from kq_vision.book.schema import VERSION
from kq_vision.errors import BegunAnewError, KqError, StoreError

FILE_NAME = "scorebook.sqlite3"
BUSY_SECONDS = 120  # To wait for another command, which may be sorting hundreds of sheets.


def connect(path: Path | str) -> sqlite3.Connection:
    """Connect to a database, with the settings that the scorebook relies on."""
    connection = sqlite3.connect(path, BUSY_SECONDS, isolation_level=None)
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")  # An erased name or photo leaves no trace.
    connection.execute("PRAGMA temp_store = MEMORY")
    return connection


def error_code(error: Exception) -> int:
    """Return SQLite's primary code for an error, or 0 if the error isn't from SQLite."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _is_damage(error: Exception) -> bool:
    return error_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Scorebook:
    """The scorebook in a home folder, or an empty one in memory if `home` is None.

    Programs get one from `actions.opening.open_scorebook`. The file is made by the first write.
    If a transaction fails, it raises `StoreError` and has changed nothing.
    """

    def __init__(
        self, home: Path | None, warn: migration.Warn, take_old_page: migration.TakeOldPage
    ) -> None:
        self.home = home
        self.path = (home or Path()) / FILE_NAME
        self._warn = warn
        self._warned: set[str] = set()
        self._take_old_page = take_old_page
        self._memory = None if home else self._copy_to_memory(None)

    def warn(self, warning: KqError) -> None:
        """Pass a warning on to the person, unless it was given before."""
        if str(warning) not in self._warned:
            self._warned.add(str(warning))
            self._warn(warning)

    @contextmanager
    def read(self) -> Iterator[Database]:
        """See the scorebook as it is at one moment."""
        with self._connection(create=False) as connection, connection:
            connection.execute("BEGIN")
            yield self._database(connection)

    @contextmanager
    def write(self, create: bool = True) -> Iterator[Database]:
        """Change the scorebook wholly or not at all, while other writers wait.

        Without `create`, a missing file is not made. That suits a change which needs something to
        be in the scorebook already, and so is going to be refused.
        """
        with self._connection(create or self._exists()) as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield self._database(connection)

    @contextmanager
    def trial(self) -> Iterator[Database]:
        """Write to the scorebook and look at the result, then take everything back."""
        with self._connection(create=False) as connection:
            # Hold all changed pages in memory, so that a trial never writes to the disk.
            connection.execute("PRAGMA journal_mode = MEMORY")
            connection.execute("PRAGMA cache_spill = OFF")
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield self._database(connection)
            finally:
                connection.rollback()

    def in_memory(self) -> "Scorebook":
        """Copy what can be read into memory, to go on with where the file can't be written."""
        copy = Scorebook(None, self.warn, self._take_old_page)
        with suppress(StoreError), self._connection(create=False) as connection:
            copy._memory = self._copy_to_memory(connection)
        return copy

    def _database(self, connection: sqlite3.Connection) -> Database:
        return Database(
            connection, lambda: self.warn(StoreError("store.bad-value", path=self.path))
        )

    def _copy_to_memory(self, source: sqlite3.Connection | None) -> sqlite3.Connection:
        """Make a scorebook of today's format in memory: a copy of `source`, or an empty one."""
        copy = connect(":memory:")
        if source:
            source.backup(copy)
        home = self.home if source else None
        migration.upgrade(self._database(copy), home, self.warn, self._take_old_page, on_disk=False)
        return copy

    def _set_aside_if_damaged(self) -> bool:
        """Rename the file if it is damaged, and return whether it is now out of the way.

        One failed statement proves nothing, so SQLite is asked to check the whole file.
        """
        with suppress(OSError):  # Another command may have renamed the file just now.
            checked_file = self.path.stat()
            try:
                with closing(connect(self.path)) as connection:
                    if connection.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",):
                        return False
            except sqlite3.Error as error:
                if not _is_damage(error):
                    return False
            stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
            if os.path.samestat(checked_file, self.path.stat()):
                aside = self.path.rename(self.path.with_suffix(f".damaged-{stamp}"))
                self.warn(StoreError("store.damaged", path=aside))
        return not os.path.exists(self.path)

    def _exists(self) -> bool:
        """Tell whether the home folder has a scorebook, or the files of a release before it."""
        return bool(self.home and (os.path.exists(self.path) or migration.old_files(self.home)))

    def _open(self, home: Path, create: bool) -> sqlite3.Connection:
        """Connect to the file and bring it up to date. Without `create`, memory may stand in."""
        if not create and not self._exists():
            return self._copy_to_memory(None)
        connection = connect(":memory:")
        try:
            home.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(0o600)
            connection = connect(self.path)
            if connection.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise StoreError("store.newer", path=self.path)
            db = self._database(connection)
            migration.upgrade(db, home, self.warn, self._take_old_page, on_disk=True)
        except (OSError, sqlite3.DatabaseError, StoreError) as error:
            with closing(connection):
                connection.rollback()
                if not create and not isinstance(error, StoreError) and not _is_damage(error):
                    # An old format on a full or read-only disk can still be migrated in memory.
                    return self._copy_to_memory(connection)
            if _is_damage(error) and self._set_aside_if_damaged():
                return self._open(home, create)
            raise
        return connection

    @contextmanager
    def _connection(self, create: bool) -> Iterator[sqlite3.Connection]:
        """Yield a connection, and turn all that goes wrong with the file into a `StoreError`."""
        try:
            if self._memory:
                yield self._memory
            elif self.home:
                with closing(self._open(self.home, create)) as connection:
                    yield connection
        except (OSError, sqlite3.Error) as error:
            if error_code(error) == sqlite3.SQLITE_FULL:
                raise StoreError("store.full", path=self.path) from error
            if _is_damage(error) and self._set_aside_if_damaged():
                raise BegunAnewError("store.begun-anew") from error
            raise StoreError("store.unusable", path=self.path, reason=error) from error
