"""Keep back-ups in the home folder without being asked.

The *latest* back-up has all that the scorebook has, except the pictures, the undo log and tonight's
uploads. Each write to the scorebook copies just the rows that it changed, so the cost doesn't grow
with the years. Both files then get the same random *stamp*. If the stamps differ, a write was
missed or a file was exchanged, and the latest back-up is made anew.

Before a month's first write, the latest back-up is also copied as a *monthly* one. That helps if
the scorebook and the latest back-up are both damaged.

All of this happens while the scorebook is locked for writing, so no two programs do it at once.
"""

import logging
import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date
from pathlib import Path

from kq_vision.book import players
from kq_vision.book.backup_format import count_lacking_games, mark_as_backup
from kq_vision.book.checks import columns_by_table, is_sound, is_sound_row
from kq_vision.book.connections import (
    QUICKLY_CHECKED_BYTES,
    has_sound_pages,
    is_damage,
    make_tables,
    opened,
    replacing,
)
from kq_vision.book.database import ANY, Database
from kq_vision.book.salvage import LASTING_TABLES, copy_sound_rows, try_rows
from kq_vision.book.schema import BACKUP_STAMP, TOKEN, VERSION
from kq_vision.errors import KqError, StoreError, Warn

log = logging.getLogger(__name__)


STEM = "automatic-backup"
# How many monthly back-ups are kept. Damage is unlikely to go unnoticed for more months.
MONTHLY_BACKUPS = 3
COPIED_TABLES = tuple(table for table in LASTING_TABLES if table != "pictures")


def latest_path(home: Path) -> Path:
    """Return the path of the back-up that follows each write. The file need not exist."""
    return home / f"{STEM}.sqlite3"


def _monthly_paths(home: Path) -> list[Path]:
    return sorted(home.glob(f"{STEM}-????-??.sqlite3"), reverse=True)


def newest_first(home: Path) -> list[Path]:
    """List the automatic back-ups from which the scorebook can be repaired."""
    return [*home.glob(latest_path(home).name), *_monthly_paths(home)]


def _last_written(path: Path) -> date:
    return date.fromtimestamp(path.stat().st_mtime)


@contextmanager
def _errors_as_warnings(home: Path, warn: Warn) -> Iterator[None]:
    """Turn errors with a back-up into warnings, so that they never stop a game from being kept."""
    try:
        yield
    except StoreError as error:
        warn(error)
    except (OSError, sqlite3.Error) as error:
        warn(StoreError("backup.automatic-failed", path=latest_path(home), reason=error))


def _is_up_to_date(path: Path, stamp: str, thorough: bool) -> bool:
    """Tell whether the latest back-up is undamaged, and has the scorebook's stamp.

    A large back-up has its SQLite pages checked only once a day. With `thorough`, the pages and all
    values are checked, whatever the size.
    """
    if not path.exists():
        return False
    try:
        with opened(path) as backup:
            backup.run("BEGIN IMMEDIATE")  # The last writer may not be done with it yet.
            version = backup.value("PRAGMA user_version")
            if version != VERSION or backup.setting(BACKUP_STAMP) != stamp:
                return False
            if thorough:
                return is_sound(backup)
            is_large = path.stat().st_size > QUICKLY_CHECKED_BYTES
            return (is_large and _last_written(path) == date.today()) or has_sound_pages(backup)
    except sqlite3.Error as error:
        if is_damage(error):
            return False
        raise


def _day_of_last_write(db: Database, home: Path) -> date:
    """Find the day on which the latest back-up was written, or the scorebook if there is none."""
    if latest_path(home).exists():
        return _last_written(latest_path(home))
    return _last_written(Path(db.value("SELECT file FROM pragma_database_list")))


def _keep_monthly(home: Path, last_write: date) -> None:
    """Copy the latest back-up if the last write was in an earlier month, and delete old copies."""
    month = f"{last_write:%Y-%m}"
    path = home / f"{STEM}-{month}.sqlite3"
    if month == f"{date.today():%Y-%m}" or path.exists():
        return
    with replacing(path) as partial, opened(latest_path(home)) as latest, opened(partial) as copy:
        latest.connection.backup(copy.connection)
        if not has_sound_pages(copy):
            raise StoreError("backup.differs")
    for old_path in _monthly_paths(home)[MONTHLY_BACKUPS:]:
        old_path.unlink()


def _set_aside_if_it_has_more(path: Path, db: Database, warn: Warn) -> None:
    """Rename a back-up that has games which the scorebook lacks, so that nothing replaces it."""
    with opened(path) as older:
        is_readable = try_rows(older, "SELECT game FROM sheets") is not None
        count = count_lacking_games(older, db) if is_readable else 0
    if count:
        name = f"{STEM}-set-aside-{_last_written(path)}-{secrets.token_hex(2)}.sqlite3"
        warn(KqError("backup.older-kept", count=count, path=path.rename(path.with_name(name))))


def _mark_with_rules(backup: Database, home: Path) -> None:
    with suppress(StoreError):  # Back the games up even if the rules can't be read.
        mark_as_backup(backup, home)


def _make_anew(db: Database, home: Path, warn: Warn) -> None:
    """Write the latest back-up again from all rows of the scorebook.

    If some rows are damaged and a back-up exists already, that back-up stays, and this raises
    `StoreError`.
    """
    path = latest_path(home)
    log.info("Making %s anew", path)
    with replacing(path) as partial:
        with opened(partial) as backup, backup.connection:
            backup.run("BEGIN")
            make_tables(backup)
            damaged_tables = copy_sound_rows(db, backup, COPIED_TABLES)
            _mark_with_rules(backup, home)
        with opened(partial) as written:
            if not has_sound_pages(written):
                raise StoreError("backup.differs")
        if damaged_tables:
            db.warn_of_bad_row()
        if path.exists():
            if damaged_tables:
                raise StoreError("backup.book-damaged")
            _set_aside_if_it_has_more(path, db, warn)


def _renew_stamp(db: Database) -> None:
    db.put("settings", id=BACKUP_STAMP, value=secrets.token_hex(8))


def catch_up(db: Database, home: Path, warn: Warn, thorough: bool = False) -> bool:
    """Bring the latest back-up up to date with the scorebook, and return whether that worked.

    With `thorough`, every value in the back-up is checked first.
    """
    if not db.setting(BACKUP_STAMP):
        _renew_stamp(db)
    stamp = db.setting(BACKUP_STAMP)
    is_up_to_date = False
    with _errors_as_warnings(home, warn):
        last_write = _day_of_last_write(db, home)  # Ask first, as a new back-up has today's date.
        if not _is_up_to_date(latest_path(home), stamp, thorough):
            _make_anew(db, home, warn)
        is_up_to_date = True
        _keep_monthly(home, last_write)
    return is_up_to_date


def _note_changed_rows(db: Database) -> None:
    """Have triggers list each row that is written, for as long as the connection lasts."""
    db.run("CREATE TEMP TABLE changed_rows (tbl, row)")
    for table in COPIED_TABLES:
        for event, row in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old")):
            db.run(
                f"""CREATE TEMP TRIGGER note_{table}_{event} AFTER {event} ON {table}
                BEGIN INSERT INTO changed_rows VALUES ('{table}', {row}.id); END"""
            )


def _copy_changed_rows(db: Database, backup: Database, table: str) -> None:
    """Copy a table's changed rows to the back-up, and delete the rows that are gone.

    If a changed row is not sound, the back-up keeps its older version of that row.
    """
    changed = set(db.column("SELECT row FROM changed_rows WHERE tbl = ?", table))
    columns = columns_by_table()[table]
    sql = f"SELECT {', '.join(columns)} FROM {table} WHERE id {ANY} ORDER BY rowid"
    for row in db.named_rows(sql, changed):
        changed.remove(row["id"])
        if not is_sound_row(table, row):
            db.warn_of_bad_row()
        elif (table, row["id"]) != ("settings", TOKEN):
            backup.put(table, **row)
    backup.run(f"DELETE FROM {table} WHERE id {ANY}", changed)


@contextmanager
def backed_up(db: Database, home: Path, warn: Warn) -> Iterator[None]:
    """Commit the scorebook's transaction after the block, and copy its changes to the back-up."""
    is_up_to_date = catch_up(db, home, warn)
    _note_changed_rows(db)
    yield
    if not db.value("SELECT 1 FROM changed_rows"):
        return
    _renew_stamp(db)
    if not is_up_to_date:
        return
    with ExitStack() as stack:
        written = None
        with _errors_as_warnings(home, warn):
            backup = stack.enter_context(opened(latest_path(home)))
            backup.run("BEGIN IMMEDIATE")
            for table in COPIED_TABLES:
                _copy_changed_rows(db, backup, table)
            _mark_with_rules(backup, home)
            written = backup
        # The scorebook goes first, so that the back-up never has a change that was refused.
        db.connection.commit()
        if written:
            with _errors_as_warnings(home, warn):
                written.connection.commit()


def _erase_player_in(path: Path, traces: players.Traces) -> bool:
    """Erase a player from one back-up. Returns False if the file is too damaged for that."""
    try:
        with opened(path) as backup, backup.connection:
            backup.run("BEGIN IMMEDIATE")
            if not backup.value("PRAGMA user_version") or not has_sound_pages(backup):
                return False
            for name in players.former_names(backup, traces):
                players.erase_player(backup, name)
    except sqlite3.Error as error:
        if is_damage(error):
            return False
        raise
    return True


def erase_player(home: Path, traces: players.Traces) -> None:
    """Erase a player from every automatic back-up. One that is too damaged for that is deleted."""
    for path in home.glob(f"{STEM}*.sqlite3"):
        before = path.stat()
        if _erase_player_in(path, traces):
            # Keep the file's time, because it tells how recent the back-up's games are.
            os.utime(path, (before.st_atime, before.st_mtime))
        else:
            path.unlink()
