"""Save a back-up, and repair the scorebook."""

import itertools
import os
from datetime import date
from pathlib import Path

from kq_vision.book.backup import write_backup
from kq_vision.book.backup_reader import count_games_only_in
from kq_vision.book.queries import game_ids
from kq_vision.book.scorebook import Scorebook
from kq_vision.errors import KqError
from kq_vision.report import files
from kq_vision.report.losses import GAME_TABLES, losses
from kq_vision.words import Words


def _free_name_beside(path: Path) -> Path:
    """Name an older back-up after the day on which it was written, as in usb-2026-11-07.kq."""
    stem = f"{path.stem}-{date.fromtimestamp(path.stat().st_mtime)}"
    numbers = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (path.with_name(f"{stem}{number}{path.suffix}") for number in numbers)
    return next(path for path in paths if not os.path.lexists(path))


def save_backup(book: Scorebook, path: Path) -> list[KqError]:
    """Write a checked back-up to a file, and return any remarks for the person.

    A file that is there already is replaced only if nothing is lost by that. If it has games that
    the new one lacks, or can't be read, it is kept under another name. If the scorebook is empty
    in that case, or is damaged, this raises a `KqError`, and the file stays as it is.
    """
    remarks = []

    def write_and_make_room(partial: Path) -> None:
        write_backup(book, partial)
        older = Path(os.path.realpath(path))
        if not older.is_file() or not older.stat().st_size:
            return
        count = count_games_only_in(older, partial)
        if count == 0:
            return
        with book.read() as db:
            if not game_ids(db):
                raise KqError("backup.book-empty", path=path)
        kept = older.rename(_free_name_beside(older))
        key = "backup.unreadable-kept" if count is None else "backup.older-kept"
        remarks.append(KqError(key, count=count, path=kept))

    files.write_whole(path, write_and_make_room)
    return remarks


def repair(book: Scorebook, words: Words) -> list[str]:
    """Repair the scorebook if it is damaged, and return the sentences that say how that went."""
    # Import this late, because its file lock is slow to load and hardly ever needed.
    from kq_vision.book.repair import repair_scorebook

    done = repair_scorebook(book)
    if done is None:
        return [words("repair.healthy")]
    with book.read() as db:
        lines = [words("repair.done", count=len(game_ids(db)))]
    if not (done.lost_games or done.backup_time or done.damaged_tables & set(GAME_TABLES)):
        lines.append(words("repair.nothing-lost"))
    lines += losses(done.lost_games, done.damaged_tables, words)
    if done.backup_time:
        day = done.backup_time.date()
        lines.append(words("repair.from-backup", day=day, time=f"{done.backup_time:%H:%M}"))
    lines.append(words("repair.no-undo"))
    if done.damaged_file:
        lines.append(words("repair.damaged-file", path=done.damaged_file))
    return lines
