"""Store a game's verdict, and load kept games as every program shows them."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from datetime import date, datetime
from functools import cache
from typing import Any

from kq_rules import Points, Rules, score_sheet
from kq_vision.book.database import ANY, Database
from kq_vision.book.players import player_id
from kq_vision.book.sightings import decode_time
from kq_vision.games.scoring.doubts import WAITING
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.sheets import Disagreement, Doubt, Game, OpenCells, Sheet, total_only

# The fields of a sheet that weighing gives. The others are in `sheets` and `sightings`.
_WEIGHED = """id digits confidence uncertain settled duplicate_of dropped answered unreadable
twelves options remarks known_total total_range bars miscounted settled_hidden settled_by_bars"""
NONSENSE = (ValueError, TypeError, KeyError, IndexError, AttributeError)  # from a row's JSON
# Each game's number on its day. One without a zone is taken to be before the clocks went back.
_NUMBERED = f"""SELECT *, row_number() OVER (PARTITION BY day
        ORDER BY julianday(played) - coalesce(zone, usual, 0) / 86400, entered, id) AS number
    FROM (SELECT *, max(zone) OVER (PARTITION BY day) AS usual FROM games
        WHERE day IN (SELECT day FROM games WHERE id {ANY}))"""


def encode_rules(rules: Rules) -> str:
    return json.dumps(asdict(rules))


@cache
def decode_rules(text: str) -> Rules:
    values = json.loads(text)
    return Rules(**{**values, "points": Points(**values["points"])})


def _encode_doubts(doubts: Sequence[Doubt]) -> list[object]:
    return [[each.code, each.sheet, each.cells, each.other, each.names] for each in doubts]


def decode_doubts(rows: list[Any]) -> list[Doubt]:
    return [
        Doubt(code, sheet, tuple(cells), other, tuple(names))
        for code, sheet, cells, other, names in rows
    ]


def _weighed(db: Database, sheet: Sheet) -> dict[str, object]:
    values = {name: getattr(sheet, name) for name in _WEIGHED.split()}
    return values | {"suggested": [player_id(db, name) for name in sheet.suggested]}


def put_verdict(db: Database, lineup: UnscoredGame, game: Game) -> None:
    """Store what scoring gave. A game that is decided keeps its sheets from then on."""
    sheets = [sheet for sheet in game.sheets if not sheet.duplicate_of]
    lines = [line.points for sheet in game.counted if sheet.score for line in sheet.score.lines]
    matching = {
        "prior": lineup.prior,
        "cross_checked": game.cross_checked,
        "expected": lineup.expected,
        "doubts": _encode_doubts([WAITING, *lineup.doubts] if lineup.waiting else lineup.doubts),
        "placed": [entry.id for entry in lineup.photographed if entry.pinned or game.winners],
    }
    details = {
        "sheets": [_weighed(db, sheet) for sheet in game.sheets if sheet.digits],
        "disagreements": list(map(asdict, game.disagreements)),
        "questions": list(map(asdict, game.questions)),
    }
    db.put(
        "verdicts",
        id=game.id,
        best_line=max(lines, default=0),
        totals=[[sheet.id, sheet.total, sheet.total_range, sheet.dropped] for sheet in sheets],
        doubts=_encode_doubts(game.doubts),
        matching=json.dumps(matching),
        details=json.dumps(details),
    )


def with_acceptance(db: Database, game: Game) -> Game:
    """Let a game stay accepted while its digits and totals are those that a person accepted."""
    sql = "SELECT totals, details FROM games JOIN verdicts USING (id) WHERE id = ? AND accepted"
    for totals, details in db.rows(sql, game.id):
        digits = {each["id"]: each["digits"] for each in json.loads(details)["sheets"]}
        before = [
            f"{digits.get(s, [])} {total}" for s, total, _, out in json.loads(totals) if not out
        ]
        now = [f"{sheet.digits} {sheet.total}" for sheet in game.counted]
        return replace(game, accepted=sorted(before) == sorted(now))
    return game


def _with_digits(db: Database, game: Game) -> Game:
    """Fill in the game's sheets, and add their further photos."""
    ((matching, details),) = db.rows("SELECT matching, details FROM verdicts WHERE id = ?", game.id)
    details, players = json.loads(details), dict(db.rows("SELECT id, name FROM players"))
    columns = "file, page, place, time, corners"
    sheets = []
    for sheet in game.sheets:
        own = [each for each in details["sheets"] if sheet.id in (each["id"], each["duplicate_of"])]
        if not own:
            sheets.append(sheet)
        for values in own:
            ((file, page, index, time, corners),) = db.rows(
                f"SELECT {columns} FROM sightings WHERE id = ?", values["id"]
            )
            complete = values["total_range"] is not None
            time = decode_time(time)
            values |= {
                "photo": file,
                "page": page,
                "index": index,
                "taken": time.taken if time else None,
                "corners": json.loads(corners),
                "score": score_sheet(values["digits"], game.rules) if complete else None,
                "total_range": tuple(values["total_range"]) if complete else None,
                "suggested": list(filter(None, map(players.get, values["suggested"]))),
            }
            sheets.append(replace(sheet, **values))
    return replace(
        game,
        sheets=sheets,
        cross_checked=json.loads(matching)["cross_checked"],
        disagreements=[Disagreement(**each) for each in details["disagreements"]],
        questions=[OpenCells(**each) for each in details["questions"]],
    )


def _summary(row: tuple[Any, ...], names: dict[str, Any]) -> Game:
    key, played, day, rules, accepted, number, totals, doubts = row
    sheets = []
    for sheet, total, reach, dropped in json.loads(totals):
        player, named_by, label = names[sheet]
        sheets.append(
            total_only(
                sheet,
                total,
                player=player or label,
                named_by=named_by,
                unnamed=not player,
                dropped=dropped,
                total_range=reach and tuple(reach),
            )
        )
    return Game(
        id=key,
        played=datetime.fromisoformat(played),
        rules=decode_rules(rules),
        sheets=sheets,
        cross_checked=False,
        disagreements=[],
        doubts=decode_doubts(json.loads(doubts)),
        kept=True,
        accepted=bool(accepted),
        day=date.fromisoformat(day),
        number=number,
    )


def load_games(db: Database, ids: Collection[str], digits: bool = True) -> list[Game]:
    """Load kept games in the order played. Without `digits`, their sheets have only totals."""
    rows = db.rows(
        f"""SELECT id, played, day, rules, accepted, number, totals, doubts
        FROM ({_NUMBERED}) JOIN verdicts USING (id) WHERE id {ANY} ORDER BY day, number""",
        ids,
        ids,
    )
    named = db.rows(
        f"""SELECT sheets.id, name, named_by, label FROM sheets
        LEFT JOIN players ON players.id = player WHERE game {ANY}""",
        ids,
    )
    names, games = {sheet: rest for sheet, *rest in named}, []
    for row in rows:
        try:
            game = _summary(row, names)
            games.append(_with_digits(db, game) if digits else game)
        except NONSENSE:
            db.pass_over()
    return games
