"""The JSON of `kq-scan` and `kq-score`. Outside scripts rely on it; see docs/programs.md."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from kq_rules import Rules, SheetScore
from kq_vision.sheets import Game, Problem, ScanResult, Sheet
from kq_vision.words import Words

VERSION = 1  # New keys may be added within a version, but none may change or go.
Json = dict[str, Any]


def questions_of(game: Game) -> list[Json]:
    """List a game's questions about single cells, and then its checks of new players' digits."""
    cells = [{**asdict(question), "kind": "cells"} for question in game.questions]
    return cells + [{**asdict(check), "kind": "digit-check"} for check in game.digit_checks]


def _score(score: SheetScore) -> Json:
    diagonals = {"main": score.main, "anti": score.anti}
    return {
        "rows": [line.points for line in score.rows],
        "columns": [line.points for line in score.columns],
        "diagonals": {name: line.points if line else None for name, line in diagonals.items()},
        "total": score.total,
    }


def typed_document(digits: list[list[int]], score: SheetScore, rules: Rules) -> Json:
    """Build the JSON of `kq-score`, for one sheet whose digits were typed."""
    return {"version": VERSION, "rules": asdict(rules), "digits": digits, "score": _score(score)}


def _sheet(sheet: Sheet) -> Json:
    return {
        "id": sheet.id,
        "photo": sheet.photo,
        "index": sheet.index,
        "taken": sheet.taken and sheet.taken.isoformat(),
        "player": sheet.player,
        "game": sheet.game,
        "duplicate_of": sheet.duplicate_of,
        "status": sheet.status,
        "digits": sheet.digits,
        "confidence": sheet.confidence,
        "uncertain": sheet.uncertain,
        "settled": sheet.settled,
        "corners": sheet.corners,
        "score": sheet.score and _score(sheet.score),
        "total_range": sheet.total_range,
        "page": sheet.page,
        "named_by": sheet.named_by,
        "dropped": sheet.dropped,
        "suggested": sheet.suggested,
        "unreadable": sheet.unreadable,
        "miscounted": sheet.miscounted,
        "unchecked_bars": sheet.unchecked_bars,
    }


def _game(game: Game, sheets_by_id: Mapping[str, Sheet], words: Words) -> Json:
    return {
        "ranking": list(map(asdict, game.ranking)),
        "cross_checked": game.cross_checked,
        "disagreements": list(map(asdict, game.disagreements)),
        "id": game.id,
        "played": game.played and game.played.isoformat(),
        "kept": game.kept,
        "decided": game.decided,
        "doubts": [
            {
                "code": doubt.code,
                "sheet": doubt.sheet,
                "cells": doubt.cells,
                "message": doubt.describe(sheets_by_id, words),
            }
            for doubt in game.doubts
        ],
        "rules": asdict(game.rules),
        "questions": questions_of(game),
    }


def _problem(problem: Problem, words: Words) -> Json:
    return {
        "photo": problem.photo,
        "code": problem.code,
        "message": problem.error.message(words.language),
        "page": problem.page,
    }


def scan_document(result: ScanResult, rules: Rules, words: Words) -> Json:
    """Build the JSON of `kq-scan`. Only its messages depend on the language of `words`."""
    sheets_by_id = {sheet.id: sheet for sheet in result.sheets}
    return {
        "version": VERSION,
        "rules": asdict(rules),
        "sheets": list(map(_sheet, result.sheets)),
        "games": [_game(game, sheets_by_id, words) for game in result.games],
        "errors": [_problem(problem, words) for problem in result.errors],
        "skipped": [_problem(problem, words) for problem in result.skipped],
    }
