"""What a person said about a photo, kept by the photo's content and by a place in it.

A place, not a cell's name: a later finder may turn the sheet, or find another beside it.
"""

import json
import math
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from kq_vision.store.database import Change, Database, StoreError, Warn

FILE_NAME = "answers.sqlite3"
MIGRATIONS = [
    [
        "CREATE TABLE cells (photo TEXT, x REAL, y REAL, value INTEGER, PRIMARY KEY (photo, x, y))",
        "CREATE TABLE names (photo TEXT, x REAL, y REAL, value TEXT, PRIMARY KEY (photo, x, y))",
        "CREATE TABLE corners (photo TEXT PRIMARY KEY, value TEXT)",
    ],
    [
        "CREATE TABLE notes (photo TEXT, x REAL, y REAL, kind TEXT, value, at REAL)",
        "CREATE INDEX notes_by_photo ON notes (photo)",
        "INSERT INTO notes SELECT photo, x, y, 'cell', value, rowid FROM cells",
        "INSERT INTO notes SELECT photo, x, y, 'name', value, rowid FROM names",
        "INSERT INTO notes SELECT photo, 0, 0, 'corners', value, rowid FROM corners",
        "DROP TABLE cells",
        "DROP TABLE names",
        "DROP TABLE corners",
    ],
]


class Note(NamedTuple):
    """One thing that a person said.

    At a cell's centre, a "cell" is 0..9, or 10 for empty. At a field's centre are the kinds of
    `games.evidence.Said`, and "field": its corners from A1 on, as JSON. "corners" are those of
    the photo's only field in any order, and have no place.
    """

    photo: str  # its digest
    x: float
    y: float
    kind: str
    value: Any
    at: float  # of two for one place, the later holds


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _is_sound(note: Note) -> bool:
    if not all(map(_is_number, (note.x, note.y, note.at))):
        return False
    if note.kind == "cell":
        return isinstance(note.value, int) and note.value in range(11)
    if note.kind not in ("corners", "field"):
        return isinstance(note.value, str | int) and bool(note.value)
    try:
        numbers = json.loads(note.value)
        return len(numbers) == 8 and all(map(_is_number, numbers))
    except (ValueError, TypeError):
        return False


class Answers:
    def __init__(self, home: Path, warn: Warn) -> None:
        self._database, self._warn = Database(home / FILE_NAME, MIGRATIONS, warn), warn

    def _select(self, where: str, *values: object) -> list[Note]:
        notes = list(map(Note._make, self._database.read(f"SELECT * FROM notes {where}", *values)))
        sound = list(filter(_is_sound, notes))
        if len(sound) < len(notes):
            self._warn(StoreError("store.bad-value", path=self._database.path))
        return sound

    def about(self, digests: Collection[str]) -> list[Note]:
        return self._select(
            "WHERE photo IN (SELECT value FROM json_each(?))", json.dumps([*digests])
        )

    def of_kinds(self, *kinds: str) -> list[Note]:
        return self._select("WHERE kind IN (SELECT value FROM json_each(?))", json.dumps(kinds))

    def put(self, note: Note) -> Change:
        return self._database.change("INSERT INTO notes VALUES (?, ?, ?, ?, ?, ?)", *note)

    def erase(self, note: Note) -> Change:
        sql = "DELETE FROM notes WHERE (photo, x, y, kind, value, at) = (?, ?, ?, ?, ?, ?)"
        return self._database.change(sql, *note)

    def forget(self, digests: Collection[str]) -> list[Change]:
        """With any note that is not sound."""
        about = "FROM notes WHERE photo IN (SELECT value FROM json_each(?))"
        found = self._database.read(f"SELECT 1 {about} LIMIT 1", json.dumps([*digests]))
        return [self._database.change(f"DELETE {about}", json.dumps([*digests]))] * len(found)
