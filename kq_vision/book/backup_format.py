"""What sets a back-up apart from the scorebook: a mark, the house rules, and no token."""

from collections import Counter
from pathlib import Path

from kq_vision.book.database import Database
from kq_vision.book.rules_file import read_rules_text
from kq_vision.book.schema import TOKEN
from kq_vision.home import RULES_FILE

SQLITE_START = b"SQLite format 3\0"
# The letters "KQBU", which mark a back-up in SQLite's header. Saving a back-up may overwrite an
# older back-up, but no other database, so the two must be told apart.
APPLICATION_ID = 0x4B514255
_ID_BYTES = slice(68, 72)


def is_database(start: bytes) -> bool:
    """Tell whether a file that starts with these bytes is an SQLite database."""
    return start.startswith(SQLITE_START)


def is_backup(start: bytes) -> bool:
    """Tell whether a file that starts with these bytes is a back-up of a scorebook."""
    return is_database(start) and int.from_bytes(start[_ID_BYTES]) == APPLICATION_ID


def mark_as_backup(copy: Database, home: Path | None) -> None:
    """Turn a copy of the scorebook into a back-up, with the house rules of the home folder."""
    copy.run(f"PRAGMA application_id = {APPLICATION_ID}")
    copy.run("DELETE FROM settings WHERE id IN (?, ?)", TOKEN, RULES_FILE)
    if home and (text := read_rules_text(home)) is not None:
        copy.put("settings", id=RULES_FILE, value=text)


def count_lacking_games(older: Database, newer: Database) -> int:
    """Count the games of an older back-up that a newer one lacks, or has with fewer sheets."""
    sql = "SELECT game FROM sheets"
    return len(Counter(older.column(sql)) - Counter(newer.column(sql)))
