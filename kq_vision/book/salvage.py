"""Copy the sound rows out of a file that may be damaged, for a restore or a repair."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from kq_vision.book.checks import broken_games, columns_by_table, is_sound_row
from kq_vision.book.connections import error_code, opened
from kq_vision.book.database import ANY, Database

# All tables but those of the undo log and of tonight's uploads.
LASTING_TABLES = (
    *("players", "games", "sheets", "sightings", "pictures"),
    *("answers", "verdicts", "lessons", "settings"),
)
# A table is given up after this many unreadable rows in succession. That is enough to get past
# several ruined pages, as one page holds a few hundred rows at most.
MAX_UNREADABLE_ROWS = 3000
MAX_ROWID = 2**63 - 1
_ACCESS_ERROR_CODES = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_CANTOPEN)


class LostGame(NamedTuple):
    """What is still known of a game that couldn't be read whole."""

    id: str
    day: date | None
    players: list[str]


def try_rows(source: Database, sql: str, *values: object) -> list[Any] | None:
    """Return the rows of a query, or None if the file is too damaged to answer it."""
    try:
        return source.rows(sql, *values)
    except sqlite3.DatabaseError as error:
        if error_code(error) in _ACCESS_ERROR_CODES:
            raise
        return None


def try_setting(source: Database, name: str) -> str:
    """Return a value from the table `settings`, or an empty text if it can't be read."""
    rows = try_rows(source, "SELECT value FROM settings WHERE id = ?", name)
    return rows[0][0] if rows and isinstance(rows[0][0], str) else ""


def try_version(source: Database) -> int | None:
    """Return the version of a file's format, or None if it can't be read."""
    rows = try_rows(source, "PRAGMA user_version")
    return int(rows[0][0]) if rows else None


@contextmanager
def opened_leniently(path: Path) -> Iterator[Database]:
    """Open a file that may be damaged, for reading."""
    with opened(path) as source:
        # With this, SQLite also reads a file that is cut short, or whose schema is partly ruined.
        source.run("PRAGMA writable_schema = ON")
        yield source


def readable_rows(source: Database, table: str, columns: Sequence[str]) -> Iterator[Any]:
    """Yield the values of each row that can be read, and None in place of any other row.

    Each row is asked for on its own, so a ruined page costs only the rows that lie on it.
    """
    sql = f"SELECT rowid, {', '.join(columns)} FROM {table} WHERE rowid >= ? ORDER BY rowid LIMIT 1"
    if try_rows(source, f"EXPLAIN {sql}", 0) is None:  # The table or one of its columns is missing.
        yield None
        return
    position = 0
    failures = 0
    while failures < MAX_UNREADABLE_ROWS and position <= MAX_ROWID:
        rows = try_rows(source, sql, position)
        if rows == []:
            return
        if rows and isinstance(rows[0][0], int) and rows[0][0] >= position:
            position, *values = rows[0]
            failures = 0
            yield values
        else:
            failures += 1
            yield None
        position += 1


def copy_sound_rows(source: Database, target: Database, tables: Collection[str]) -> set[str]:
    """Copy the sound rows that the target lacks, and return the tables that are damaged.

    A table is damaged if any of its rows in the source is unreadable or makes no sense.
    """
    damaged = set()
    for table in tables:
        columns = list(columns_by_table()[table])
        insert = f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' for _ in columns)})"
        for values in readable_rows(source, table, columns):
            if values and is_sound_row(table, dict(zip(columns, values, strict=True))):
                target.connection.execute(insert, values)
            else:
                damaged.add(table)
    return damaged


def _lost_game(db: Database, game_id: str) -> LostGame:
    day = db.value("SELECT day FROM games WHERE id = ?", game_id)
    sql = "SELECT name FROM sheets JOIN players ON players.id = player WHERE game = ?"
    return LostGame(game_id, day and date.fromisoformat(day), db.column(sql, game_id))


def keep_whole_games(db: Database) -> list[LostGame]:
    """Delete the games that lack a part, with their sheets and photos. Returns those games.

    A game is not deleted just because a player's row is lost. That player gets a name such as "?1",
    and can be renamed.
    """
    db.run(
        """INSERT OR IGNORE INTO players (id, name) SELECT player, '?' || player FROM (
            SELECT player FROM sheets WHERE player IS NOT NULL UNION SELECT player FROM lessons
            UNION SELECT value FROM answers WHERE kind = 'name')"""
    )
    broken = broken_games(db)
    lost = [_lost_game(db, game_id) for game_id in broken]
    db.run(f"DELETE FROM games WHERE id {ANY}", broken)
    db.run(f"DELETE FROM verdicts WHERE id {ANY}", broken)
    db.run(f"DELETE FROM sheets WHERE game {ANY}", broken)
    db.run("DELETE FROM sightings WHERE sheet NOT IN (SELECT id FROM sheets)")
    db.run("DELETE FROM pictures WHERE id NOT IN (SELECT id FROM sightings)")
    return sorted(lost, key=lambda game: (game.day or date.max, game.id))
