"""Bring a home folder up to today's format.

The whole migration is one transaction, so one that is interrupted simply runs again. The old files
stay as copies, such as `answers.version-2`. They are renamed only after that transaction, so the
scorebook notes which files it has taken in. That tells a file that was merely not renamed yet from
one that has appeared since, perhaps because an old release was started again.
"""

import hashlib
import itertools
import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from kq_vision.book import old_stores
from kq_vision.book.backup_reader import copy_from_backup
from kq_vision.book.connections import is_damage, make_tables, opened
from kq_vision.book.database import Database
from kq_vision.book.lessons import renew_lessons
from kq_vision.book.old_stores import OldPage, Tables
from kq_vision.book.salvage import readable_rows, try_rows
from kq_vision.book.schema import BACKUP_STAMP, OLD_STORE, VERSION
from kq_vision.errors import KqError, StoreError, Warn

# Releases 1.0 and 1.1 had these files, and release 1.1 a scorebook of version 1 beside them.
OLD_STORES = ("answers", "hands", "table")
_TABLE_NAMES = "SELECT name FROM sqlite_master WHERE type = 'table'"

# The page of an earlier release stored only its photos, which must be read again. This package may
# not import the code that reads photos, so whoever opens the scorebook passes in a function of this
# type. The `Path` is the home folder.
TakeOldPage = Callable[[Database, OldPage, Path, Warn], None]


def old_files(home: Path) -> list[Path]:
    """Find the stores of earlier releases that have not been migrated yet."""
    paths = [home / f"{name}.sqlite3" for name in OLD_STORES]
    return [path for path in paths if os.path.exists(path)]


def _read_tables(connection: sqlite3.Connection) -> Tables:
    names = connection.execute(_TABLE_NAMES).fetchall()
    return {
        name: connection.execute(f'SELECT * FROM "{name}" ORDER BY rowid').fetchall()
        for (name,) in names
    }


def salvage_tables(source: Database) -> tuple[Tables, bool]:
    """Read what is readable of each table in a damaged file, and tell whether no row was lost."""
    names = try_rows(source, _TABLE_NAMES)
    rows = {name: list(readable_rows(source, f'"{name}"', ["*"])) for (name,) in names or ()}
    tables = {name: [tuple(row) for row in rows[name] if row] for name in rows}
    return tables, bool(names) and all(len(tables[name]) == len(rows[name]) for name in rows)


def _read_old_file(path: Path, warn: Warn) -> Tables:
    """Read all tables of an old store. If it is damaged, only the damaged rows are left out.

    Any other error, such as a locked file, is raised. The migration then runs again next time, and
    loses nothing.
    """
    try:
        with closing(sqlite3.connect(path)) as connection:
            return _read_tables(connection)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    # SQLite also reports a temporary read error as damage. So read the bytes with Python, which
    # raises `OSError` in that case, and salvage the rows from a copy in memory.
    with opened(":memory:") as copy:
        copy.connection.deserialize(path.read_bytes())
        copy.run("PRAGMA writable_schema = ON")  # With this, a file that is cut short opens too.
        tables, is_whole = salvage_tables(copy)
    if not is_whole:
        warn(StoreError("store.old-damaged", path=path))
    return tables


def _copy_version_1(path: Path) -> None:
    """Keep a copy of a scorebook of version 1, because its file is about to be rewritten."""
    partial = path.with_suffix(".partial")
    try:
        partial.touch(0o600)
        with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(partial)) as target:
            source.backup(target)
        partial.replace(path.with_suffix(".version-1"))
    finally:
        partial.unlink(missing_ok=True)


def _retire(path: Path) -> None:
    """Rename an old store, as in `answers.version-2`, so that it isn't migrated again."""
    version = "damaged"
    with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as connection:
        version = connection.execute("PRAGMA user_version").fetchone()[0]
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    names = (path.with_suffix(f".version-{version}{ending}") for ending in endings)
    with suppress(OSError):
        path.rename(next(name for name in names if not name.exists()))


def _mark_of(path: Path) -> str:
    """Return the id of the setting which says that a file with these contents was taken in."""
    return f"{OLD_STORE} {hashlib.sha256(path.read_bytes()).hexdigest()}"


def _note_as_taken_in(db: Database, path: Path) -> None:
    db.put("settings", id=_mark_of(path), value=path.name)


def _was_taken_in(db: Database, path: Path) -> bool:
    """Tell whether the scorebook has noted an old store, or a renamed copy has the same bytes."""
    mark = _mark_of(path)
    copies = path.parent.glob(f"{path.stem}.version-*")
    return bool(db.setting(mark)) or mark in map(_mark_of, copies)


def _add_late_stores(db: Database, home: Path, warn: Warn) -> bool:
    """Add the answers and lessons of old stores that appeared after the migration.

    They are added like those of a back-up, so no kept sheet changes. Returns whether there were
    any such stores.
    """
    with db.connection, opened(":memory:") as converted:
        db.run("BEGIN IMMEDIATE")
        late = [path for path in old_files(home) if not _was_taken_in(db, path)]
        if not late:
            return False
        old: Tables = {}
        for path in late:
            old |= _read_old_file(path, warn)
            _note_as_taken_in(db, path)
        make_tables(converted)
        old_stores.copy_answers(converted, old)
        old_stores.copy_lessons(converted, old)
        renew_lessons(converted)
        copy_from_backup(converted, db, game_ids=[], joining={})
        # Without its stamp, the scorebook gets a new automatic back-up, which has these rows too.
        db.run("DELETE FROM settings WHERE id = ?", BACKUP_STAMP)
    warn(KqError("store.old-appeared", files=", ".join(path.name for path in late), path=home))
    return True


def _clear_away_old_stores(db: Database, home: Path, warn: Warn) -> bool:
    """Rename the old stores, after taking in any that are new. Returns whether there were such."""
    paths = old_files(home)
    if not paths:
        return False
    try:
        has_added = _add_late_stores(db, home, warn)
    except (OSError, sqlite3.OperationalError) as error:
        # The scorebook works without these files, so they can wait for the next command.
        warn(KqError("store.old-waits", path=home, reason=error))
        return False
    for path in paths:
        _retire(path)
    return has_added


def _from_old_stores(
    db: Database, home: Path | None, warn: Warn, take_old_page: TakeOldPage
) -> None:
    """Make today's tables, and fill them with what releases 1.0 and 1.1 stored."""
    old = _read_tables(db.connection)
    for table in old:
        db.run(f'DROP TABLE "{table}"')
    make_tables(db)
    if home:
        for path in old_files(home):
            old |= _read_old_file(path, warn)
            _note_as_taken_in(db, path)
        old_stores.copy_answers(db, old)
        old_stores.copy_lessons(db, old)
        old_stores.copy_games(db, old)
        renew_lessons(db)
        take_old_page(db, old_stores.copy_page_settings(db, old), home, warn)


def _to_version_3(db: Database) -> None:
    """Give the undo log of version 2 what a redo needs. This step is frozen: never change it."""
    db.run("ALTER TABLE steps ADD at REAL")
    db.run("ALTER TABLE steps ADD turn INTEGER NOT NULL DEFAULT 0")
    db.run("ALTER TABLE steps ADD state TEXT NOT NULL DEFAULT 'done'")
    db.run("ALTER TABLE changes ADD outdated INTEGER NOT NULL DEFAULT 0")
    db.run("ALTER TABLE changes ADD fingerprint TEXT")
    db.run("UPDATE steps SET turn = id")
    db.run("UPDATE changes SET outdated = 1 WHERE inverse IS NULL")
    db.run("PRAGMA user_version = 3")


def upgrade(
    db: Database, home: Path | None, warn: Warn, take_old_page: TakeOldPage, on_disk: bool
) -> bool:
    """Migrate a database to today's format, and return whether that changed it.

    The old stores in `home` are taken in too. `on_disk` is True if `db` is the scorebook's real
    file, and False for a copy in memory. Files in `home` are copied or renamed only if it is True.
    """
    is_old = bool(db.value("PRAGMA user_version") < VERSION)
    if is_old:
        if not db.value("PRAGMA page_count"):
            db.run("PRAGMA auto_vacuum = FULL")  # This can only be set while the file is empty.
        with db.connection:
            db.run("BEGIN IMMEDIATE")
            version = db.value("PRAGMA user_version")  # Another command may have been quicker.
            if home and on_disk and version == 1:
                _copy_version_1(home / "scorebook.sqlite3")
            if version < 2:
                _from_old_stores(db, home, warn, take_old_page)
            if version == 2:
                _to_version_3(db)
    if home and on_disk:
        return _clear_away_old_stores(db, home, warn) or is_old
    return is_old
