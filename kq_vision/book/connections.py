"""Connect to a file in the scorebook's format, and tell damage from other trouble."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kq_vision.book.database import Database
from kq_vision.book.schema import STATEMENTS, VERSION

# How long to wait for another program's write, which may be grouping hundreds of sheets.
BUSY_SECONDS = 120
# A file up to this size is checked for damage without anyone asking, as that takes only some 20 ms.
# A scorebook of that size has about a hundred games.
QUICKLY_CHECKED_BYTES = 20_000_000
# SQLite stores no checksums, so a damaged text is noticed only when it is used. The error's message
# then contains one of these phrases.
_COMPLAINTS_OF_RUINED_TEXT = ("Could not decode to UTF-8", "malformed JSON", "null character")


def connect(path: Path | str) -> sqlite3.Connection:
    """Connect to a database. What is deleted from it leaves no trace in the file."""
    connection = sqlite3.connect(path, BUSY_SECONDS, isolation_level=None)
    connection.execute("PRAGMA secure_delete = ON")
    return connection


def _refuse_bad_row() -> None:
    raise ValueError("a row makes no sense")


@contextmanager
def opened(path: Path | str) -> Iterator[Database]:
    """Open a file other than the scorebook itself. A row that makes no sense raises `ValueError`.

    The path is never turned into a URI, because SQLite refuses that of a network drive.
    """
    with closing(connect(path)) as connection:
        yield Database(connection, _refuse_bad_row)


def make_tables(db: Database) -> None:
    """Give an empty database today's tables."""
    for statement in STATEMENTS:
        db.run(statement)
    db.run(f"PRAGMA user_version = {VERSION}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an empty file that only its owner can read. After the block it replaces `path`.

    The caller must hold a lock that keeps other programs from doing the same.
    """
    partial = path.with_suffix(".partial")
    partial.unlink(missing_ok=True)  # A program that was killed may have left it.
    try:
        partial.touch(0o600)
        yield partial
        # SQLite would apply the old file's journal to the new file, and so ruin it.
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def error_code(error: BaseException) -> int:
    """Return SQLite's primary code for an error, or 0 if the error isn't from SQLite."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_damage(error: BaseException) -> bool:
    """Tell whether an error says that a file is damaged.

    SQLite reports a temporary read error in the same way, so the file may yet be sound.
    """
    if error_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return True
    return any(complaint in str(error) for complaint in _COMPLAINTS_OF_RUINED_TEXT)


def has_sound_pages(db: Database) -> bool:
    """Have SQLite check that all pages of a file fit together. It doesn't look at the values."""
    return bool(db.value("PRAGMA quick_check(1)") == "ok")
