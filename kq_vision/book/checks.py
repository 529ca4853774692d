"""Check that stored rows make sense, and that they add up to whole games.

SQLite can tell whether a file's pages fit together, but not whether a long value has lost its end,
or whether another program wrote a word where a total belongs. These checks can. They must accept
all that any release has stored, because what they refuse is left out of a restore or a repair.
"""

import hashlib
import io
import json
import math
import sqlite3
from collections.abc import Callable, Mapping
from datetime import date, datetime, timedelta
from functools import cache
from typing import Any, NamedTuple
from zipfile import ZipFile

from kq_rules.sheet import CELLS
from kq_vision.book.answers import is_valid
from kq_vision.book.connections import is_damage, make_tables, opened
from kq_vision.book.database import BAD_ROW_ERRORS, Database
from kq_vision.book.sighting_format import UNPACKING_ERRORS
from kq_vision.book.sightings import DIGITS, decode_time
from kq_vision.book.undo_log import RULES
from kq_vision.book.verdicts import decode_rules, load_games
from kq_vision.games.answers import Answer

Row = Mapping[str, Any]  # Keyed by the names of the columns.

# The most that a reading may take when unpacked. A real one with many candidates takes a tenth.
MAX_READING_BYTES = 2_000_000
GAMES_AT_ONCE = 200  # A check loads this many games at a time, to limit its memory.
_PYTHON_TYPES = {"TEXT": str, "INTEGER": int, "REAL": float, "BLOB": bytes, "": object}
# Each of these finds the games that lack a part, or parts that lack their game.
_GAMES_LACKING_A_PART = (
    "SELECT id FROM games WHERE id NOT IN (SELECT id FROM verdicts)",
    "SELECT id FROM games WHERE id NOT IN (SELECT game FROM sheets)",
    "SELECT id FROM verdicts WHERE id NOT IN (SELECT id FROM games)",
    "SELECT game FROM sheets WHERE game NOT IN (SELECT id FROM games)",
    "SELECT game FROM sheets WHERE total IS NULL AND id NOT IN (SELECT id FROM sightings)",
    "SELECT game FROM sheets WHERE player IS NULL AND label IS NULL",
    "SELECT game FROM sheets WHERE player NOT IN (SELECT id FROM players)",
)


class Column(NamedTuple):
    """What the schema says of one column."""

    type: type
    is_required: bool


@cache
def columns_by_table() -> dict[str, dict[str, Column]]:
    """Read the names of today's tables, and their columns, from the schema."""
    sql = """SELECT tables.name, columns.name, columns.type, "notnull" OR pk
        FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
        WHERE tables.type = 'table' AND tables.name != 'sqlite_sequence'"""
    tables: dict[str, dict[str, Column]] = {}
    with opened(":memory:") as db:
        make_tables(db)
        for table, column, declared, is_required in db.rows(sql):
            tables.setdefault(table, {})[column] = Column(_PYTHON_TYPES[declared], is_required)
    return tables


def _fits(value: object, column: Column) -> bool:
    if value is None:
        return not column.is_required
    return isinstance(value, column.type) and (not isinstance(value, float) or math.isfinite(value))


def _is_whole_jpeg(data: bytes) -> bool:
    return data.startswith(b"\xff\xd8") and data.endswith(b"\xff\xd9")


def _is_grids(text: str) -> bool:
    """Tell whether a text holds the stored digits of one or more whole fields."""
    return bool(text) and len(text) % CELLS == 0 and set(text) <= set(DIGITS)


def _is_whole_reading(data: bytes) -> bool:
    """Check a packed reading against its ZIP checksums, which is quicker than loading it."""
    with ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        return 0 < size <= MAX_READING_BYTES and archive.testzip() is None


def _is_sound_game(row: Row) -> bool:
    decode_rules(row["rules"])
    times = [datetime.fromisoformat(row[column]) for column in ("played", "entered")]
    return (
        all(time.tzinfo is None and date.min.year < time.year < date.max.year for time in times)
        and date.fromisoformat(row["day"]).isoformat() == row["day"]
        and abs(timedelta(seconds=row["zone"] or 0)) < timedelta(days=1)
    )


def _is_sound_sighting(row: Row) -> bool:
    decode_time(row["time"])
    has_corners = all(math.isfinite(x + y) for x, y in json.loads(row["corners"]))
    return has_corners and _is_grids(row["digits"]) and _is_whole_reading(row["reading"])


def _is_sound_answer(row: Row) -> bool:
    names_a_row = row["kind"] != "name" or isinstance(row["value"], int)
    return names_a_row and is_valid(Answer(*(row[name] for name in Answer._fields)))


def _is_sound_verdict(row: Row) -> bool:
    # Import this late, because a scan that keeps nothing shouldn't wait for msgspec to load.
    from kq_vision.book.verdict_check import is_sound_verdict

    return is_sound_verdict(row)


_CHECKS: dict[str, Callable[[Row], bool]] = {
    "games": _is_sound_game,
    "sightings": _is_sound_sighting,
    "pictures": lambda row: _is_whole_jpeg(row["jpeg"]),
    "answers": _is_sound_answer,
    "verdicts": _is_sound_verdict,
    "lessons": lambda row: _is_grids(row["labels"]) and _is_whole_jpeg(row["picture"]),
    "uploads": lambda row: hashlib.sha256(row["data"]).hexdigest() == row["id"],
    "changes": lambda row: row["tbl"] == RULES or "\0" not in (row["inverse"] or ""),
}


def is_sound_row(table: str, row: Row) -> bool:
    """Tell whether all values of a row have the right type and make sense."""
    if not all(_fits(row[name], column) for name, column in columns_by_table()[table].items()):
        return False
    try:
        return table not in _CHECKS or _CHECKS[table](row)
    # A ZIP with an unknown method or a password raises RuntimeError, and so does nested JSON.
    except (*BAD_ROW_ERRORS, *UNPACKING_ERRORS, OverflowError, RuntimeError):
        return False


def broken_games(db: Database) -> set[str]:
    """Find the ids of the games that lack a part, or can't be loaded with all their sheets.

    Call this only on a database whose rows have all passed `is_sound_row`.
    """
    broken = {game_id for sql in _GAMES_LACKING_A_PART for game_id in db.column(sql)}
    sheet_counts = dict(db.rows("SELECT game, count(*) FROM sheets GROUP BY game"))
    game_ids = db.column("SELECT id FROM games ORDER BY day")
    quiet = Database(db.connection, warn_of_bad_row=lambda: None)
    whole = set()
    for start in range(0, len(game_ids), GAMES_AT_ONCE):
        for game in load_games(quiet, game_ids[start : start + GAMES_AT_ONCE]):
            if sum(not sheet.duplicate_of for sheet in game.sheets) == sheet_counts.get(game.id):
                whole.add(game.id)
    return broken | (set(game_ids) - whole)


def is_sound(db: Database) -> bool:
    """Check a whole scorebook or back-up of today's format: its pages, its rows and its games."""
    try:
        if db.value("PRAGMA integrity_check(1)") != "ok":
            return False
        for table, columns in columns_by_table().items():
            for row in db.named_rows(f"SELECT {', '.join(columns)} FROM {table}"):
                if not is_sound_row(table, row):
                    return False
        return not broken_games(db)
    except sqlite3.Error as error:
        if is_damage(error):
            return False
        raise
