"""The kept games. They hold all that is needed to score them again, and no photo."""

import json
import os
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from kq_rules import Points, Rules
from kq_rules.sheet import CELLS, as_rows
from kq_vision.sheets import Placing, ranking_of
from kq_vision.store.database import Change, Database, StoreError, Warn

FILE_NAME = "scorebook.sqlite3"
NO_DIGIT = "."
MIGRATIONS = [
    [
        # `rules` as in the JSON; `doubts` holds their codes, between spaces.
        "CREATE TABLE games (id TEXT PRIMARY KEY, played TEXT, rules TEXT, doubts TEXT)",
        # The columns are the fields of `KeptSheet`; the last three are JSON.
        "CREATE TABLE sheets (game TEXT, id TEXT PRIMARY KEY, player TEXT, named_by TEXT,"
        " digits TEXT, total INTEGER, options TEXT, answered TEXT, photos TEXT)",
        "CREATE INDEX sheets_by_game ON sheets (game)",
        "CREATE TABLE sightings (id TEXT PRIMARY KEY, game TEXT)",
        "CREATE INDEX sightings_by_game ON sightings (game)",
    ]
]

Place = tuple[str, float, float]  # a photo's digest, and the centre of a field in it


@dataclass(frozen=True)
class KeptSheet:
    id: str
    player: str
    named_by: str  # as in the JSON; nothing where `player` is only a camera's file name
    digits: str  # 36 characters in reading order, with NO_DIGIT for an empty cell
    total: int | None
    options: dict[str, list[int]] = field(default_factory=dict)  # by uncertain cell
    answered: list[str] = field(default_factory=list)
    photos: dict[str, Place] = field(default_factory=dict)  # by sighting; none if it was typed

    @property
    def rows(self) -> list[list[int | None]]:
        return as_rows([None if digit == NO_DIGIT else int(digit) for digit in self.digits])


@dataclass(frozen=True)
class KeptGame:
    id: str
    played: datetime
    rules: Rules
    doubts: tuple[str, ...]  # their codes
    sheets: list[KeptSheet]

    @property
    def ranking(self) -> list[Placing]:
        return ranking_of([(s.id, s.player, s.total) for s in self.sheets if s.total is not None])

    @property
    def decided(self) -> bool:
        return not self.doubts and any(sheet.total is not None for sheet in self.sheets)


@cache
def _rules(text: str) -> Rules:
    values = json.loads(text)
    return Rules(**{**values, "points": Points(**values["points"])})


def _sheet(row: tuple[Any, ...]) -> KeptSheet:
    sheet, player, named_by, digits, total = row[:5]
    if len(digits) != CELLS or digits.strip(f"0123456789{NO_DIGIT}") or not player.strip():
        raise ValueError(row)
    options, answered, photos = json.loads(f"[{','.join(row[5:])}]")
    places = {sighting: (photo, x, y) for sighting, (photo, x, y) in photos.items()}
    total = None if total is None else int(total)
    return KeptSheet(sheet, player, named_by, digits, total, options, answered, places)


class Scorebook:
    def __init__(self, home: Path, warn: Warn) -> None:
        self._database, self._warn = Database(home / FILE_NAME, MIGRATIONS, warn), warn

    @property
    def exists(self) -> bool:
        return os.path.exists(self._database.path)

    def _select(self, where: str, *values: object) -> list[KeptGame]:
        sql = "SELECT * FROM games JOIN sheets ON sheets.game = games.id"
        rows: dict[tuple[Any, ...], list[Any]] = {}
        for row in self._database.read(
            f"{sql} WHERE {where} ORDER BY played, sheets.rowid", *values
        ):
            rows.setdefault(row[:4], []).append(row[5:])
        games = []
        for (game, played, rules, doubts), sheets in rows.items():
            try:
                about = datetime.fromisoformat(played), _rules(rules), tuple(doubts.split())
                games.append(KeptGame(game, *about, list(map(_sheet, sheets))))
            except (ValueError, TypeError, KeyError, AttributeError):
                self._warn(StoreError("store.bad-value", path=self._database.path))
        return games

    def games(
        self, since: datetime = datetime.min, until: datetime = datetime.max
    ) -> list[KeptGame]:
        """The earliest first."""
        return self._select("played BETWEEN ? AND ?", since.isoformat(), until.isoformat())

    def with_ids(self, games: Collection[str]) -> list[KeptGame]:
        return self._select("games.id IN (SELECT value FROM json_each(?))", json.dumps([*games]))

    def with_sightings(self, ids: Collection[str]) -> list[KeptGame]:
        found = "SELECT game FROM sightings WHERE id IN (SELECT value FROM json_each(?))"
        return self._select(f"games.id IN ({found})", json.dumps([*ids]))

    def players(self) -> list[str]:
        """The one who played last comes first."""
        sql = """SELECT player FROM games JOIN sheets ON sheets.game = games.id
            WHERE named_by != '' GROUP BY player ORDER BY max(played) DESC, count(*) DESC"""
        return [str(player) for (player,) in self._database.read(sql)]

    def digits(self) -> list[tuple[str, str, str]]:
        """Each photographed sheet's game, id and digits."""
        sql = "SELECT game, id, digits FROM sheets WHERE photos != '{}' AND length(digits) = ?"
        return self._database.read(sql, CELLS)

    def remove(self, game: str) -> list[Change]:
        columns = {"games": "id", "sheets": "game", "sightings": "game"}
        change = self._database.change
        return [
            change(f"DELETE FROM {t} WHERE {column} = ?", game) for t, column in columns.items()
        ]

    def put(self, game: KeptGame) -> list[Change]:
        """In place of the game with its id. One without sheets is removed."""
        change, changes = self._database.change, self.remove(game.id)
        about = game.played.isoformat(), json.dumps(asdict(game.rules)), " ".join(game.doubts)
        if game.sheets:
            changes.append(change("INSERT INTO games VALUES (?, ?, ?, ?)", game.id, *about))
        for sheet in game.sheets:
            *plain, options, answered, photos = vars(sheet).values()
            row = game.id, *plain, *map(json.dumps, (options, answered, photos))
            changes.append(change("REPLACE INTO sheets VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *row))
            changes += [change("REPLACE INTO sightings VALUES (?, ?)", s, game.id) for s in photos]
        return changes
