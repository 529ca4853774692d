"""The JSON that outside scripts rely on. Loads neither OpenCV nor NumPy."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from kq_rules import Rules, SheetScore

if TYPE_CHECKING:
    from kq_vision.games.scoring import Game, Result
    from kq_vision.imaging.folders import Failure

VERSION = 1
Json = dict[str, Any]


def _score(score: SheetScore) -> Json:
    diagonals = {"main": score.main, "anti": score.anti}
    return {
        "rows": [line.points for line in score.rows],
        "columns": [line.points for line in score.columns],
        "diagonals": {name: line.points if line else None for name, line in diagonals.items()},
        "total": score.total,
    }


def typed_document(digits: list[list[int]], score: SheetScore, rules: Rules) -> Json:
    return {"version": VERSION, "rules": asdict(rules), "digits": digits, "score": _score(score)}


def _sheet(result: "Result", game: int) -> Json:
    sheet = result.sheet
    return {
        "id": sheet.id,
        "photo": result.entry.photo,
        "index": sheet.index,
        "taken": sheet.taken and sheet.taken.isoformat(),
        "player": result.entry.player,
        "game": game,
        "duplicate_of": result.duplicate_of,
        "status": sheet.status,
        "digits": sheet.digits,
        "confidence": sheet.confidence,
        "uncertain": sheet.uncertain,
        "settled": sheet.settled,
        "corners": sheet.corners,
        "score": sheet.score and _score(sheet.score),
        "total_range": sheet.total_range,
    }


def _game(game: "Game") -> Json:
    return {
        "ranking": [
            {
                "rank": s.rank,
                "sheet": s.result.sheet.id,
                "player": s.result.entry.player,
                "total": s.total,
            }
            for s in game.ranking
        ],
        "cross_checked": game.cross_checked,
        "disagreements": [
            {"sheet": found.result.sheet.id, "extra": found.extra, "missing": found.missing}
            for found in game.disagreements
        ],
    }


def scan_document(
    order: Sequence[str],
    games: Sequence["Game"],
    failures: Sequence["Failure"],
    rules: Rules,
    language: str,
) -> Json:
    """`order` holds the sheets' ids as their photos were given."""
    sheets = {
        r.sheet.id: _sheet(r, number) for number, game in enumerate(games) for r in game.results
    }
    return {
        "version": VERSION,
        "rules": asdict(rules),
        "sheets": [sheets[sheet_id] for sheet_id in order],
        "games": [_game(game) for game in games],
        "errors": [
            {"photo": each.photo, "code": each.error.code, "message": each.error.message(language)}
            for each in failures
        ],
    }
