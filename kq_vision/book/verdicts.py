"""Store what scoring a game gave, and load kept games as every program shows them.

A verdict is stored, and not worked out again on loading. So no later release, lesson or house rule
changes who won last year.
"""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, fields
from datetime import date, datetime
from functools import cache
from typing import Any

from kq_rules import Points, Rules, score_sheet
from kq_vision.book.database import ANY, BAD_ROW_ERRORS, Database
from kq_vision.book.players import player_id
from kq_vision.book.sightings import decode_time
from kq_vision.games.scoring.doubts import WAITING
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.sheets import (
    Disagreement,
    Doubt,
    Game,
    GameSummary,
    OpenCells,
    Sheet,
    SheetSummary,
    total_only,
)

# A verdict stores each field of a `Sheet` under its name, except for these. They are in the tables
# `sheets` and `sightings`, or follow from the digits and the game.
_NOT_IN_VERDICT = (
    *("player", "named_by", "unnamed", "game"),
    *("photo", "page", "index", "taken", "corners"),
    *("score", "rules"),
)
# This query numbers the games of each day from 1, for all days on which one of the given games was
# played. It orders them by UTC, which matters on the night when the clocks go back. A game with no
# time zone is given the day's highest offset, which is the one from before that change.
_NUMBERED_GAMES = f"""SELECT *, row_number() OVER (PARTITION BY day
        ORDER BY julianday(played) - coalesce(zone, usual, 0) / 86400, entered, id) AS number
    FROM (SELECT *, max(zone) OVER (PARTITION BY day) AS usual FROM games
        WHERE day IN (SELECT day FROM games WHERE id {ANY}))"""


def encode_rules(rules: Rules) -> str:
    """Write house rules in the form in which a game stores them."""
    return json.dumps(asdict(rules))


@cache  # Thousands of games share a few texts, and making `Rules` checks each value.
def decode_rules(text: str) -> Rules:
    """Read the house rules that a game has stored."""
    values = json.loads(text)
    return Rules(**{**values, "points": Points(**values["points"])})


def _encode_doubts(doubts: Sequence[Doubt]) -> list[object]:
    return [[doubt.code, doubt.sheet, doubt.cells, doubt.other, doubt.names] for doubt in doubts]


def decode_doubts(rows: list[Any]) -> list[Doubt]:
    """Make doubts from the lists that a verdict's JSON holds."""
    return [
        Doubt(code, sheet, tuple(cells), other, tuple(names))
        for code, sheet, cells, other, names in rows
    ]


def _encode_sheet(db: Database, sheet: Sheet) -> dict[str, object]:
    names = [field.name for field in fields(sheet) if field.name not in _NOT_IN_VERDICT]
    values = {name: getattr(sheet, name) for name in names}
    # Store the players' ids, so that a name can be changed or erased in one place.
    return values | {"suggested": [player_id(db, name) for name in sheet.suggested]}


def put_verdict(db: Database, unscored: UnscoredGame, scored: Game) -> None:
    """Store a game's verdict. Once a game has a winner, its sheets are pinned to it."""
    sheets = [sheet for sheet in scored.sheets if not sheet.duplicate_of]
    scores = [sheet.score for sheet in scored.counted if sheet.score]
    grouping_doubts = [WAITING, *unscored.doubts] if unscored.waiting else unscored.doubts
    grouping = {
        "prior": unscored.prior,
        "cross_checked": scored.cross_checked,
        "expected": unscored.expected,
        "doubts": _encode_doubts(grouping_doubts),
        "placed": [sheet.id for sheet in unscored.photographed if sheet.pinned or scored.winners],
    }
    details = {
        "sheets": [_encode_sheet(db, sheet) for sheet in scored.sheets if sheet.digits],
        "disagreements": list(map(asdict, scored.disagreements)),
        "questions": list(map(asdict, scored.questions)),
        "digit_checks": list(map(asdict, scored.digit_checks)),
    }
    db.put(
        "verdicts",
        id=scored.id,
        best_line=max((line.points for score in scores for line in score.lines), default=0),
        totals=[[sheet.id, sheet.total, sheet.total_range, sheet.dropped] for sheet in sheets],
        doubts=_encode_doubts(scored.doubts),
        matching=json.dumps(grouping),
        details=json.dumps(details),
    )


def set_accepted(db: Database, game_id: str, accepted: bool) -> None:
    """Store whether a person lets a game's ranking stand in spite of its doubts."""
    db.run("UPDATE games SET accepted = ? WHERE id = ?", accepted, game_id)


def is_as_accepted(db: Database, scored: Game) -> bool:
    """Tell whether a person accepted this game, and its digits and totals are still the same."""
    sql = "SELECT totals, details FROM games JOIN verdicts USING (id) WHERE id = ? AND accepted"
    for totals, details in db.rows(sql, scored.id):
        digits = {sheet["id"]: sheet["digits"] for sheet in json.loads(details)["sheets"]}
        before = []
        for sheet_id, total, _, dropped in json.loads(totals):
            if not dropped:
                before.append(f"{digits.get(sheet_id, [])} {total}")
        now = [f"{sheet.digits} {sheet.total}" for sheet in scored.counted]
        return sorted(before) == sorted(now)
    return False


def games_doubting(db: Database, photo_id: str) -> list[str]:
    """Find the games that have a doubt about this photo, whichever game holds it."""
    return db.column("SELECT id FROM verdicts WHERE instr(doubts, json_quote(?))", photo_id)


def _decode_photo(
    db: Database, summary: SheetSummary, values: dict[str, Any], rules: Rules
) -> Sheet:
    """Make the scored sheet of one photo, from the verdict's `values` and the sighting's row."""
    ((file, page, index, time, corners),) = db.rows(
        "SELECT file, page, place, time, corners FROM sightings WHERE id = ?", values["id"]
    )
    is_complete = values["total_range"] is not None
    photo_time = decode_time(time)
    names = [db.value("SELECT name FROM players WHERE id = ?", row) for row in values["suggested"]]
    decoded = {
        "player": summary.player,
        "named_by": summary.named_by,
        "unnamed": summary.unnamed,
        "photo": file,
        "page": page,
        "index": index,
        "taken": photo_time.taken if photo_time else None,
        "corners": json.loads(corners),
        "rules": rules,
        "score": score_sheet(values["digits"], rules) if is_complete else None,
        "total_range": tuple(values["total_range"]) if is_complete else None,
        "suggested": [name for name in names if name],
    }
    return Sheet(**(values | decoded))


def _with_digits(db: Database, game: GameSummary) -> Game:
    """Load the rest of a game: its sheets' digits, their further photos, and its questions."""
    ((matching, details),) = db.rows("SELECT matching, details FROM verdicts WHERE id = ?", game.id)
    details = json.loads(details)
    sheets = []
    for sheet in game.sheets:
        photos = [
            _decode_photo(db, sheet, values, game.rules)
            for values in details["sheets"]
            if sheet.id in (values["id"], values["duplicate_of"])
        ]
        sheets += photos or [
            total_only(sheet.id, sheet.total, "" if sheet.unnamed else sheet.player)
        ]
    return Game(
        id=game.id,
        played=game.played,
        rules=game.rules,
        doubts=game.doubts,
        accepted=game.accepted,
        day=game.day,
        number=game.number,
        sheets=sheets,
        kept=True,
        cross_checked=json.loads(matching)["cross_checked"],
        disagreements=[Disagreement(**values) for values in details["disagreements"]],
        questions=[OpenCells(**values) for values in details["questions"]],
        digit_checks=[OpenCells(**values) for values in details.get("digit_checks", [])],
    )


def _decode_summary(row: tuple[Any, ...], names: dict[str, Any]) -> GameSummary:
    game_id, played, day, rules, accepted, number, totals, doubts = row
    sheets = []
    for sheet_id, total, total_range, dropped in json.loads(totals):
        player, named_by, label = names[sheet_id]
        sheet = SheetSummary(
            id=sheet_id,
            player=player or label,
            named_by=named_by,
            unnamed=not player,
            dropped=dropped,
            known_total=total,
            total_range=total_range and tuple(total_range),
        )
        sheets.append(sheet)
    return GameSummary(
        id=game_id,
        played=datetime.fromisoformat(played),
        rules=decode_rules(rules),
        sheets=sheets,
        doubts=decode_doubts(json.loads(doubts)),
        accepted=bool(accepted),
        day=date.fromisoformat(day),
        number=number,
    )


def load_summaries(db: Database, game_ids: Collection[str]) -> list[GameSummary]:
    """Load games without their digits, in the order played. This is quick even for thousands."""
    rows = db.rows(
        f"""SELECT id, played, day, rules, accepted, number, totals, doubts
        FROM ({_NUMBERED_GAMES}) JOIN verdicts USING (id) WHERE id {ANY} ORDER BY day, number""",
        game_ids,
        game_ids,
    )
    sheet_rows = db.rows(
        f"""SELECT sheets.id, name, named_by, label FROM sheets
        LEFT JOIN players ON players.id = player WHERE game {ANY}""",
        game_ids,
    )
    names = {sheet_id: naming for sheet_id, *naming in sheet_rows}
    summaries = []
    for row in rows:
        try:
            summaries.append(_decode_summary(row, names))
        except BAD_ROW_ERRORS:
            db.warn_of_bad_row()
    return summaries


def load_games(db: Database, game_ids: Collection[str]) -> list[Game]:
    """Load games with their digits and all their photos, in the order played."""
    games = []
    for summary in load_summaries(db, game_ids):
        try:
            games.append(_with_digits(db, summary))
        except BAD_ROW_ERRORS:
            db.warn_of_bad_row()
    return games
