"""What is learned of each player's hand: pictures of a few sheets' cells, and their digits."""

import json
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from kq_rules.standings import name_key
from kq_vision.store.database import Change, Database, Warn

FILE_NAME = "hands.sqlite3"
MIGRATIONS = [
    [
        # The fields of `Learned`, then the 36 cells as one JPEG, six by six.
        "CREATE TABLE lessons (sheet TEXT PRIMARY KEY, photo TEXT, player TEXT, kept INTEGER,"
        " at REAL, labels TEXT, model TEXT, shapes BLOB, picture BLOB)"
    ]
]


class Learned(NamedTuple):
    sheet: str
    photo: str  # its digest
    player: str
    kept: bool  # the name was confirmed by keeping the game, and not given
    at: float  # the newest are held on to
    labels: str  # 36 characters: the digit, or "." for a cell that teaches nothing
    model: str  # the hash of the model that made the `shapes`
    shapes: bytes  # float16 [36, m]; only a cache of what the model sees in the picture


class Hands:
    def __init__(self, home: Path, warn: Warn) -> None:
        self._database = Database(home / FILE_NAME, MIGRATIONS, warn)

    def all(self) -> list[Learned]:
        sql = f"SELECT {', '.join(Learned._fields)} FROM lessons"
        return list(map(Learned._make, self._database.read(sql)))

    def picture(self, sheet: str) -> bytes:
        rows = self._database.read("SELECT picture FROM lessons WHERE sheet = ?", sheet)
        return bytes(rows[0][0]) if rows else b""

    def put(self, learned: Learned, picture: bytes) -> Change:
        sql = "REPLACE INTO lessons VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        return self._database.change(sql, *learned, picture)

    def erase(self, sheets: Collection[str]) -> list[Change]:
        sql = "DELETE FROM lessons WHERE sheet IN (SELECT value FROM json_each(?))"
        return [self._database.change(sql, json.dumps([*sheets]))] if sheets else []

    def _players(self) -> dict[str, str]:
        """By sheet, the newest first."""
        rows = self._database.read("SELECT sheet, player FROM lessons ORDER BY at DESC")
        return {sheet: str(player) for sheet, player in rows}

    def _sheets_of(self, player: str) -> list[str]:
        return [s for s, own in self._players().items() if name_key(own) == name_key(player)]

    def players(self) -> dict[str, int]:
        """How many sheets are learned of each."""
        names = list(self._players().values())
        spelling = {name_key(name): name for name in reversed(names)}
        return dict(Counter(spelling[name_key(name)] for name in names))

    def rename(self, old: str, new: str) -> list[Change]:
        sql = "UPDATE lessons SET player = ? WHERE sheet = ?"
        return [self._database.change(sql, new, sheet) for sheet in self._sheets_of(old)]

    def forget_player(self, player: str) -> list[Change]:
        return self.erase(self._sheets_of(player))
