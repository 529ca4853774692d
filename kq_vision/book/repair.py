"""Rebuild a damaged scorebook from what can be read of it, and from the automatic back-ups."""

import logging
import secrets
import sqlite3
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import filelock

from kq_vision.book import automatic_backups, migration, salvage
from kq_vision.book.checks import is_sound
from kq_vision.book.connections import BUSY_SECONDS, make_tables, opened, replacing
from kq_vision.book.database import Database
from kq_vision.book.salvage import LASTING_TABLES, LostGame, opened_leniently
from kq_vision.book.schema import BACKUP_STAMP, VERSION
from kq_vision.book.scorebook import Scorebook
from kq_vision.errors import DamagedError, StoreError
from kq_vision.home import RULES_FILE

log = logging.getLogger(__name__)

LOCK_NAME = "scorebook.lock"


@dataclass
class Repair:
    """What a repair found, and what it couldn't bring back."""

    damaged_file: Path | None = None  # Where the damaged scorebook is now, if there was a file.
    lost_games: list[LostGame] = field(default_factory=list)
    # The tables that lost rows, and for which no back-up had a sound copy.
    damaged_tables: set[str] = field(default_factory=set)
    # The time of the oldest back-up that rows were taken from. Later changes may be lost. It is
    # None if no back-up was needed, or only one that was up to date.
    backup_time: datetime | None = None


def _is_healthy(book: Scorebook) -> bool:
    try:
        with book.read() as db:
            return is_sound(db)
    except DamagedError:
        return False


def _fill_gaps(new: Database, home: Path, repair: Repair) -> None:
    """Add the rows that the damaged tables lack, from the newest back-ups that have them.

    An undamaged table takes nothing from an older back-up, which would bring removed games back.
    """
    stamp = new.setting(BACKUP_STAMP)
    for path in automatic_backups.newest_first(home):
        with opened_leniently(path) as backup:
            is_up_to_date = bool(stamp) and salvage.try_setting(backup, BACKUP_STAMP) == stamp
            wanted = set(automatic_backups.COPIED_TABLES)
            if not is_up_to_date:
                wanted &= repair.damaged_tables
            log.info("Taking %s from %s", sorted(wanted), path)
            repair.damaged_tables -= wanted - salvage.copy_sound_rows(backup, new, wanted)
        if wanted and not is_up_to_date:
            repair.backup_time = datetime.fromtimestamp(path.stat().st_mtime)


def _rebuild(damaged: Database, new: Database, home: Path) -> Repair:
    """Fill an empty database with all that is left. The undo log isn't carried over."""
    make_tables(new)
    repair = Repair(damaged_tables=salvage.copy_sound_rows(damaged, new, LASTING_TABLES))
    salvage.copy_sound_rows(damaged, new, ["uploads"])
    _fill_gaps(new, home, repair)
    repair.lost_games = salvage.keep_whole_games(new)
    # Without its stamp, the new scorebook gets a new automatic back-up.
    new.run("DELETE FROM settings WHERE id IN (?, ?)", BACKUP_STAMP, RULES_FILE)
    if not is_sound(new):
        raise StoreError("backup.differs")
    return repair


def _rebuild_version_1(damaged: Database, new: Database) -> Repair:
    """Copy the readable rows of a scorebook that was damaged before it could be migrated."""
    tables, is_whole = migration.salvage_tables(damaged)
    for table in ("games", "sheets"):
        if rows := tables.get(table):
            columns = [f"column_{number}" for number in range(len(rows[0]))]
            new.run(f"CREATE TABLE {table} ({', '.join(columns)})")
            insert = f"INSERT INTO {table} VALUES ({', '.join('?' for _ in columns)})"
            new.connection.executemany(insert, rows)
    new.run("PRAGMA user_version = 1")
    return Repair(damaged_tables=set() if is_whole else {"games"})


def _replace_file(path: Path, home: Path) -> Repair:
    """Put a rebuilt scorebook in the place of the damaged one, which is kept under another name."""
    path.touch(0o600)  # It may be missing altogether.
    with replacing(path) as partial:
        with opened_leniently(path) as damaged, opened(partial) as new, new.connection:
            salvage.try_rows(damaged, "BEGIN IMMEDIATE")  # Nobody may write to it from now on.
            version = salvage.try_version(damaged) or 0
            new.run("PRAGMA auto_vacuum = FULL")
            new.run("BEGIN")
            awaits_migration = migration.old_files(home) and version not in range(2, VERSION + 1)
            if version == 1 or (awaits_migration and not automatic_backups.newest_first(home)):
                repair = _rebuild_version_1(damaged, new)
            else:
                repair = _rebuild(damaged, new, home)
        if path.stat().st_size:
            suffix = f".damaged-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
            repair.damaged_file = path.rename(path.with_suffix(suffix))
    return repair


def repair_scorebook(book: Scorebook) -> Repair | None:
    """Check the scorebook in full, and rebuild it if it is damaged. Returns None if it isn't.

    Either way, the latest automatic back-up is checked too, and made anew if need be.
    """
    if not book.home or not book.exists():
        return None
    try:
        # Two people may tap on Repair at once. The second then finds a healthy scorebook.
        with filelock.FileLock(book.home / LOCK_NAME, BUSY_SECONDS):
            repair = None if _is_healthy(book) else _replace_file(book.path, book.home)
    except (OSError, sqlite3.Error) as error:
        raise StoreError("repair.failed", path=book.path, reason=error) from error
    book.forget_warnings()
    with book.write() as db:
        automatic_backups.catch_up(db, book.home, book.warn, thorough=repair is None)
    return repair
