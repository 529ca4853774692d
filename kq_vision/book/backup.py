"""Write a back-up, which is a copy of the scorebook with the house rules added to it."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from kq_rules.house_rules import decode_text
from kq_vision.book.scorebook import Scorebook
from kq_vision.home import RULES_FILE, rules_path

SQLITE_START = b"SQLite format 3\0"
# "KQBU". It marks a back-up in SQLite's header, because no other database may be overwritten.
APPLICATION_ID = 0x4B514255
_ID_BYTES = slice(68, 72)


def is_database(start: bytes) -> bool:
    """Tell whether a file that starts with these bytes is an SQLite database."""
    return start.startswith(SQLITE_START)


def is_backup(start: bytes) -> bool:
    """Tell whether a file that starts with these bytes was written by `write_backup`."""
    return is_database(start) and int.from_bytes(start[_ID_BYTES]) == APPLICATION_ID


def write_backup(book: Scorebook, path: Path) -> None:
    """Copy the scorebook as it is at one moment into a new file."""
    try:
        with closing(sqlite3.connect(path)) as copy:
            with book.read() as db:
                db.value("SELECT 1 FROM games")  # This waits for a write that is under way.
                db.connection.backup(copy)
            copy.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            copy.execute("PRAGMA secure_delete = ON")
            with copy:
                for table in ("uploads", "changes", "steps"):  # They are large, and not restored.
                    copy.execute(f"DELETE FROM {table}")
                if book.home and os.path.exists(rules_path(book.home)):
                    text = decode_text(rules_path(book.home).read_bytes())
                    copy.execute("REPLACE INTO settings VALUES (?, ?)", (RULES_FILE, text))
    except sqlite3.Error as error:
        raise OSError(str(error)) from error
