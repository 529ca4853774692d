"""Write a back-up, which is a copy of the scorebook with the house rules added to it."""

import sqlite3
from pathlib import Path

from kq_vision.book.backup_format import mark_as_backup
from kq_vision.book.checks import is_sound
from kq_vision.book.connections import is_damage, opened
from kq_vision.book.scorebook import Scorebook
from kq_vision.errors import DamagedError, KqError


def write_backup(book: Scorebook, path: Path) -> None:
    """Copy the scorebook as it is at one moment into a new file, and check that file in full.

    Only its owner can read the file. Raises `DamagedError` if the scorebook is damaged, and
    another `KqError` or `OSError` if the file can't be written. After an error, the caller must
    delete the file.
    """
    path.touch(0o600)
    try:
        with opened(path) as copy:
            with book.read() as db:
                db.value("SELECT 1 FROM games")  # This waits for a write that is under way.
                try:
                    db.connection.backup(copy.connection)
                # Name the back-up's folder in the error. Otherwise it would name the scorebook.
                except sqlite3.OperationalError as error:
                    raise KqError("error.cannot-write", path=path.parent, reason=error) from error
            with copy.connection:
                copy.run("BEGIN")
                for table in ("uploads", "changes", "steps"):  # They are large, and not restored.
                    copy.run(f"DELETE FROM {table}")
                mark_as_backup(copy, book.home)
        with opened(path) as written:  # A new connection reads the file, and not a cache of it.
            if is_sound(written):
                return
    except sqlite3.Error as error:
        if not is_damage(error):
            raise OSError(str(error)) from error
    with book.read() as db:
        if not is_sound(db):
            book.known_damage = DamagedError("store.damaged", path=book.path)
            raise book.known_damage
    raise KqError("backup.differs")
