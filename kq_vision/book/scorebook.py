"""Open the scorebook's file for one transaction at a time.

No data is remembered between two transactions, so several programs can use one scorebook at once.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from kq_vision.book import automatic_backups, connections, migration
from kq_vision.book.connections import error_code, has_sound_pages, is_damage
from kq_vision.book.database import Database
from kq_vision.book.schema import VERSION
from kq_vision.errors import DamagedError, KqError, StoreError, Warn

FILE_NAME = "scorebook.sqlite3"


def _connect(path: Path | str) -> sqlite3.Connection:
    """Connect to the scorebook, or to its stand-in in memory."""
    connection = connections.connect(path)
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA temp_store = MEMORY")
    return connection


class Scorebook:
    """The scorebook in a home folder, or an empty one in memory if `home` is None.

    Programs get one from `actions.opening.open_scorebook`. The file is made by the first write.
    If a transaction fails, it raises `StoreError` and has changed nothing. A damaged file raises
    `DamagedError`, and is left as it is until a person asks for `repair.repair_scorebook`.
    """

    def __init__(self, home: Path | None, warn: Warn, take_old_page: migration.TakeOldPage) -> None:
        self.home = home
        self.path = (home or Path()) / FILE_NAME
        # Damage to single values, which doesn't keep the rest of the file from being used.
        self.known_damage: KqError | None = None
        self._warn = warn
        self._warned: set[str] = set()
        self._take_old_page = take_old_page
        self._was_opened = False
        self._seems_damaged = False
        self._memory = None if home else self._copy_to_memory(None)

    def warn(self, warning: KqError) -> None:
        """Pass a warning on to the person, unless it was given before."""
        if str(warning) not in self._warned:
            self._warned.add(str(warning))
            self._warn(warning)

    def forget_warnings(self) -> None:
        """Begin afresh after a repair, so that new trouble is reported again."""
        self._warned.clear()
        self.known_damage = None

    def exists(self) -> bool:
        """Tell whether the home folder has a scorebook, or any files that one can be made from."""
        if not self.home:
            return False
        return os.path.exists(self.path) or bool(
            migration.old_files(self.home) or automatic_backups.newest_first(self.home)
        )

    @contextmanager
    def read(self) -> Iterator[Database]:
        """See the scorebook as it is at one moment."""
        with self._connection(create=False) as connection, connection:
            connection.execute("BEGIN")
            yield self._database(connection)

    @contextmanager
    def write(self, create: bool = True) -> Iterator[Database]:
        """Change the scorebook wholly or not at all, while other writers wait.

        The automatic back-up gets the same change. With `create` False, a missing file is not made,
        and the block gets an empty scorebook in memory. Use that for a change such as an undo,
        which an empty scorebook refuses anyway.
        """
        on_disk = create or self.exists()
        with self._connection(on_disk) as connection, connection, ExitStack() as stack:
            connection.execute("BEGIN IMMEDIATE")
            db = self._database(connection)
            if self.home and on_disk:
                stack.enter_context(automatic_backups.backed_up(db, self.home, self.warn))
            yield db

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
        """Copy the scorebook into memory, for use when its file is damaged or can't be written.

        If the file is damaged, an automatic back-up is copied instead, which still has the players'
        handwriting and all answers. If nothing can be read, the copy is empty.
        """
        copy = Scorebook(None, self.warn, self._take_old_page)
        if not self._seems_damaged:
            with suppress(StoreError), self._connection(create=False) as connection:
                copy._memory = self._copy_to_memory(connection)
        elif self.home:
            for path in automatic_backups.newest_first(self.home):
                with suppress(sqlite3.Error), connections.opened(path) as backup:
                    if backup.value("PRAGMA user_version") == VERSION and has_sound_pages(backup):
                        copy._memory = self._copy_to_memory(backup.connection)
                        break
        return copy

    def _warn_of_bad_row(self) -> None:
        self.known_damage = StoreError("store.bad-value", path=self.path)
        self.warn(self.known_damage)

    def _database(self, connection: sqlite3.Connection) -> Database:
        return Database(connection, self._warn_of_bad_row)

    def _copy_to_memory(self, source: sqlite3.Connection | None) -> sqlite3.Connection:
        """Make a scorebook of today's format in memory: a copy of `source`, or an empty one."""
        copy = _connect(":memory:")
        if source:
            source.backup(copy)
        home = self.home if source else None
        migration.upgrade(self._database(copy), home, self.warn, self._take_old_page, on_disk=False)
        return copy

    def _refuse_lost_file(self, home: Path) -> None:
        """Raise `DamagedError` if the file is missing or empty, although it has had back-ups."""
        # Look for the back-ups first. Another program may be making both files just now.
        if automatic_backups.newest_first(home) and not (
            self.path.exists() and self.path.stat().st_size
        ):
            raise DamagedError("store.lost", path=self.path)

    def _check(self, db: Database) -> None:
        """Raise if the file is from a newer release, or damaged.

        A small file's pages are checked when a program first opens it. After a sign of damage, a
        file of any size is checked. If it passes, the sign was only a temporary read error.
        """
        version = db.value("PRAGMA user_version")
        if version > VERSION:
            raise StoreError("store.newer", path=self.path)
        is_small = self.path.stat().st_size <= connections.QUICKLY_CHECKED_BYTES
        is_due = self._seems_damaged or not version or (is_small and not self._was_opened)
        # Without its version, the file would be taken for a new one, and its tables dropped.
        lacks_version = "SELECT 1 FROM sqlite_master, pragma_user_version WHERE user_version = 0"
        if is_due and (not has_sound_pages(db) or db.value(lacks_version)):
            raise DamagedError("store.damaged", path=self.path)
        self._was_opened = True
        self._seems_damaged = False

    def _open(self, home: Path, create: bool) -> sqlite3.Connection:
        """Connect to the file, and migrate it if it has an older format.

        With `create` False, this connects to a scorebook in memory if the file is missing, or if it
        can't be migrated on disk.
        """
        if not create and not self.exists():
            return self._copy_to_memory(None)
        self._refuse_lost_file(home)
        connection = _connect(":memory:")
        try:
            home.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(0o600)
            connection = _connect(self.path)
            db = self._database(connection)
            self._check(db)
            if migration.upgrade(db, home, self.warn, self._take_old_page, on_disk=True):
                with connection:
                    connection.execute("BEGIN IMMEDIATE")
                    automatic_backups.catch_up(db, home, self.warn)
        except (OSError, sqlite3.DatabaseError, StoreError) as error:
            with closing(connection):
                connection.rollback()
                if not create and not isinstance(error, StoreError) and not is_damage(error):
                    # An old format on a full or read-only disk can still be migrated in memory.
                    return self._copy_to_memory(connection)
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
        except DamagedError:
            self._seems_damaged = True
            raise
        except (OSError, sqlite3.Error) as error:
            if error_code(error) == sqlite3.SQLITE_FULL:
                raise StoreError("store.full", path=self.path) from error
            if is_damage(error):
                self._seems_damaged = True
                raise DamagedError("store.damaged", path=self.path) from error
            raise StoreError("store.unusable", path=self.path, reason=error) from error
