"""The kept games. They hold all that is needed to score them again, and no photo."""

import json
import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from kq_rules import Points, Rules
from kq_rules.sheet import CELL_NAMES, CELLS, as_rows
from kq_rules.standings import name_key
from kq_vision.sheets import Doubt, Placing, ranking_of
from kq_vision.store.database import Change, Database, StoreError, Warn

FILE_NAME = "scorebook.sqlite3"
NO_DIGIT = "."
MIGRATIONS = [
    [
        # The columns are the fields of `KeptGame` and `KeptSheet`. Those without a type are JSON.
        "CREATE TABLE games (id TEXT PRIMARY KEY, played TEXT, entered TEXT, stands INTEGER,"
        " rules, doubts)",
        "CREATE TABLE sheets (game TEXT, id TEXT PRIMARY KEY, player TEXT, named_by TEXT,"
        " digits TEXT, total INTEGER, options, photos, said)",
        "CREATE INDEX sheets_by_game ON sheets (game)",
        "CREATE TABLE sightings (id TEXT PRIMARY KEY, game TEXT)",
        "CREATE INDEX sightings_by_game ON sightings (game)",
    ]
]
_ANY_OF = "IN (SELECT value FROM json_each(?))"
_CELLS = frozenset(CELL_NAMES)
_key = cache(name_key)  # a few names come thousands of times

Place = tuple[str, float, float]  # a photo's digest, and the centre of a field in it
Origin = tuple[float, list[str]]  # when a person said something, and about which sightings


@dataclass(frozen=True)
class KeptSheet:
    id: str
    player: str
    named_by: str  # as in the JSON; nothing where `player` only tells the sheet from others
    digits: str  # 36 characters in reading order, with NO_DIGIT for an empty cell
    total: int | None
    options: dict[str, list[int]] = field(default_factory=dict)  # by uncertain cell
    photos: dict[str, Place] = field(default_factory=dict)  # by sighting; none if it was typed
    said: dict[str, Origin] = field(default_factory=dict)  # by cell, "name", "game" and "dropped"

    @property
    def rows(self) -> list[list[int | None]]:
        return as_rows([None if digit == NO_DIGIT else int(digit) for digit in self.digits])


@dataclass(frozen=True)
class KeptGame:
    id: str
    played: datetime
    rules: Rules
    doubts: tuple[Doubt, ...]  # with a code, a sighting and cells, and nobody's name
    sheets: list[KeptSheet]  # those that count
    dropped: list[KeptSheet] = field(default_factory=list)
    entered: datetime = field(default_factory=datetime.now)  # into the scorebook
    stands: bool = False  # a person accepted the ranking, whatever is in doubt

    @cached_property
    def ranking(self) -> list[Placing]:
        return ranking_of([(s.id, s.player, s.total) for s in self.sheets if s.total is not None])

    @property
    def decided(self) -> bool:
        return bool(self.ranking) and (self.stands or not self.doubts)

    @property
    def all_sheets(self) -> list[KeptSheet]:
        return self.sheets + self.dropped

    def sheets_of(self, player: str, with_dropped: bool = False) -> list[KeptSheet]:
        among = self.all_sheets if with_dropped else self.sheets
        return [s for s in among if s.named_by and _key(s.player) == _key(player)]

    def doubted(self, doubt: Doubt) -> KeptSheet | None:
        return next((s for s in self.sheets if doubt.sheet in (s.id, *s.photos)), None)

    def without(self, settled: Callable[[Doubt], bool]) -> "KeptGame":
        return replace(self, doubts=tuple(doubt for doubt in self.doubts if not settled(doubt)))

    def holding(self, sheets: Iterable[KeptSheet]) -> "KeptGame":
        """With these in place of all its sheets."""
        every = list(sheets)
        dropped = [sheet for sheet in every if "dropped" in sheet.said]
        return replace(self, sheets=[s for s in every if s not in dropped], dropped=dropped)


@cache
def _rules(text: str) -> Rules:
    values = json.loads(text)
    return Rules(**{**values, "points": Points(**values["points"])})


def _sheet(row: tuple[Any, ...]) -> KeptSheet:
    sheet, player, named_by, digits, total = row[:5]
    options, photos, said = json.loads(f"[{','.join(row[5:])}]")
    sound = len(digits) == CELLS and not digits.strip(f"0123456789{NO_DIGIT}")
    if not (sound and isinstance(player, str) and options.keys() <= _CELLS):
        raise ValueError(row)
    places = {sighting: (photo, x, y) for sighting, (photo, x, y) in photos.items()}
    origins = {key: (at, sightings) for key, (at, sightings) in said.items()}
    total = None if total is None else int(total)
    return KeptSheet(sheet, player, named_by, digits, total, options, places, origins)


def _game(row: tuple[Any, ...], sheets: list[KeptSheet]) -> KeptGame:
    game, played, entered, stands, rules, doubts = row
    return KeptGame(
        id=game,
        played=datetime.fromisoformat(played),
        rules=_rules(rules),
        doubts=tuple(Doubt(code, sheet, tuple(cells)) for code, sheet, cells in json.loads(doubts)),
        sheets=[sheet for sheet in sheets if "dropped" not in sheet.said],
        dropped=[sheet for sheet in sheets if "dropped" in sheet.said],
        entered=datetime.fromisoformat(entered),
        stands=bool(stands),
    )


class Scorebook:
    """Games come in the order in which they were played."""

    def __init__(self, home: Path, warn: Warn) -> None:
        self._database, self._warn = Database(home / FILE_NAME, MIGRATIONS, warn), warn

    @property
    def exists(self) -> bool:
        return os.path.exists(self._database.path)

    def _select(self, where: str, *values: object) -> list[KeptGame]:
        sql = f"""SELECT * FROM games JOIN sheets ON sheets.game = games.id
            WHERE {where} ORDER BY played, entered, sheets.rowid"""
        rows: dict[tuple[Any, ...], list[Any]] = {}
        for row in self._database.read(sql, *values):
            rows.setdefault(row[:6], []).append(row[7:])
        games = []
        for game, sheets in rows.items():
            try:
                games.append(_game(game, list(map(_sheet, sheets))))
            except (ValueError, TypeError, KeyError, AttributeError):
                self._warn(StoreError("store.bad-value", path=self._database.path))
        return games

    def everything(self) -> list[KeptGame]:
        """Also the games whose sheets were all dropped."""
        return self._select("1")

    def games(
        self, since: datetime = datetime.min, until: datetime = datetime.max
    ) -> list[KeptGame]:
        within = "played BETWEEN ? AND ? OR julianday(played) IS NULL"  # that one is warned of
        found = self._select(within, since.isoformat(), until.isoformat())
        return [game for game in found if game.sheets]

    def with_ids(self, games: Collection[str]) -> list[KeptGame]:
        return self._select(f"games.id {_ANY_OF}", json.dumps([*games]))

    def with_sightings(self, ids: Collection[str]) -> list[KeptGame]:
        found = f"SELECT game FROM sightings WHERE id {_ANY_OF}"
        return self._select(f"games.id IN ({found})", json.dumps([*ids]))

    def doubting(self, sightings: Collection[str]) -> list[KeptGame]:
        found = "SELECT 1 FROM json_each(?) WHERE instr(doubts, json_quote(value))"
        return self._select(f"doubts != '[]' AND EXISTS ({found})", json.dumps([*sightings]))

    def players(self) -> list[str]:
        """The one who played last comes first."""
        sql = """SELECT player FROM games JOIN sheets ON sheets.game = games.id
            WHERE named_by != '' GROUP BY player ORDER BY max(played) DESC, count(*) DESC"""
        return [str(player) for (player,) in self._database.read(sql)]

    def digits(self) -> list[tuple[str, str, str]]:
        """Each sheet's game, id and digits."""
        sql = "SELECT game, id, digits FROM sheets WHERE typeof(digits) = 'text'"
        return self._database.read(f"{sql} AND length(digits) = ?", CELLS)

    def remove(self, game: str) -> list[Change]:
        columns = {"games": "id", "sheets": "game", "sightings": "game"}
        change = self._database.change
        return [
            change(f"DELETE FROM {t} WHERE {column} = ?", game) for t, column in columns.items()
        ]

    def put(self, *games: KeptGame) -> list[Change]:
        """In place of the games with their ids. One without sheets is removed."""
        # All go out before any comes in, as a sheet may pass from one to another.
        removals = [change for game in games for change in self.remove(game.id)]
        return removals + [change for game in games for change in self._insert(game)]

    def _insert(self, game: KeptGame) -> list[Change]:
        change, changes = self._database.change, []
        if game.all_sheets:
            times = game.played.isoformat(), game.entered.isoformat()
            doubts = [(doubt.code, doubt.sheet, doubt.cells) for doubt in game.doubts]
            about = game.id, *times, game.stands, *map(json.dumps, (asdict(game.rules), doubts))
            changes.append(change("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?)", *about))
        for sheet in game.all_sheets:
            *plain, options, photos, said = vars(sheet).values()
            row = game.id, *plain, *map(json.dumps, (options, photos, said))
            changes.append(change("REPLACE INTO sheets VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *row))
            changes += [change("REPLACE INTO sightings VALUES (?, ?)", s, game.id) for s in photos]
        return changes
