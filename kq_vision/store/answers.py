"""The person's answers, kept by the photo's content and by their place in the photo.

A place, not a cell's name: a later finder may turn the sheet, or find another beside it.
"""

import json
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from kq_vision.errors import UsageError
from kq_vision.games.entry import Entry
from kq_vision.imaging.patches import Array, cell_centres, cell_size
from kq_vision.store.database import Database, Statement, StoreError, Warn
from kq_vision.words import printable

FILE_NAME = "answers.sqlite3"
MAX_NAME_LENGTH = 40
CELL_REACH = 0.4  # cells from a stored place to a cell's centre; below half, so one cell at most
SHEET_REACH = 2.0  # cells from a stored place to a field's centre; two fields lie six apart
MIGRATIONS = [
    [
        # value: 0..9, or 10 for an empty cell. Of two rows for one place, the later one holds.
        "CREATE TABLE cells (photo TEXT, x REAL, y REAL, value INTEGER, PRIMARY KEY (photo, x, y))",
        "CREATE TABLE names (photo TEXT, x REAL, y REAL, value TEXT, PRIMARY KEY (photo, x, y))",
        "CREATE TABLE corners (photo TEXT PRIMARY KEY, value TEXT)",
    ]
]


def clean_name(name: str) -> str:
    name = printable(unicodedata.normalize("NFC", " ".join(name.split())))
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise UsageError("error.name", limit=MAX_NAME_LENGTH)
    return name


def lies_at(entry: Entry, x: float, y: float) -> bool:
    return bool(np.linalg.norm(entry.centre - (x, y)) < SHEET_REACH * cell_size(entry.crossings))


class Corrections:
    """A store that can't be used never stops the scoring: `warn` is told once, and that is all."""

    def __init__(self, home: Path, warn: Warn) -> None:
        self._database = Database(home / FILE_NAME, MIGRATIONS, warn)
        self._warn, self._warned = warn, False

    def _failed(self, error: StoreError) -> None:
        if not self._warned:
            self._warn(error)
        self._warned = True

    def _read(self, table: str, columns: str, digest: str) -> list[Any]:
        try:
            return self._database.read(
                f"SELECT {columns} FROM {table} WHERE photo = ? ORDER BY rowid", digest
            )
        except StoreError as error:
            self._failed(error)
            return []

    def _write(self, *statements: Statement) -> None:
        try:
            self._database.write(*statements)
        except StoreError as error:
            self._failed(error)

    def _put(self, table: str, entry: Entry, place: Array, value: object) -> None:
        row = entry.digest, *place.round(1).tolist(), value
        self._write((f"REPLACE INTO {table} VALUES (?, ?, ?, ?)", row))

    def recall(self, entry: Entry) -> Entry:
        """The entry with the answers and the name that were given at its place."""
        centres = cell_centres(entry.crossings).reshape(-1, 2)
        answers = {}
        for x, y, value in self._read("cells", "x, y, value", entry.digest):
            distances = np.linalg.norm(centres - (x, y), axis=1)
            if distances.min() < CELL_REACH * cell_size(entry.crossings):
                answers[int(distances.argmin())] = value
        names = self._read("names", "x, y, value", entry.digest)
        name = next((value for x, y, value in reversed(names) if lies_at(entry, x, y)), "")
        return replace(entry, answers=answers, name=name)

    def set_cell(self, entry: Entry, cell: int, value: int) -> Entry:
        self._put("cells", entry, cell_centres(entry.crossings).reshape(-1, 2)[cell], value)
        return replace(entry, answers={**entry.answers, cell: value})

    def set_name(self, entry: Entry, name: str) -> Entry:
        name = clean_name(name)
        self._put("names", entry, entry.centre, name)
        return replace(entry, name=name)

    def corners(self, digest: str) -> list[float] | None:
        return next(
            (json.loads(value) for (value,) in self._read("corners", "value", digest)), None
        )

    def set_corners(self, digest: str, corners: Sequence[float]) -> None:
        self._write(("REPLACE INTO corners VALUES (?, ?)", (digest, json.dumps(list(corners)))))

    def forget(self, digest: str) -> None:
        tables = [
            table for table in ("cells", "names", "corners") if self._read(table, "1", digest)
        ]
        if tables:
            self._write(*((f"DELETE FROM {table} WHERE photo = ?", (digest,)) for table in tables))
