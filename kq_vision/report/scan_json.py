"""The JSON that outside scripts rely on."""

from dataclasses import asdict
from typing import Any

from kq_rules import Rules, SheetScore
from kq_vision.sheets import Game, Problem, ScanResult, Sheet
from kq_vision.words import Words

VERSION = 1
Json = dict[str, Any]
_SHEET_KEYS = """id photo index taken player game duplicate_of status digits confidence uncertain
settled corners score total_range page named_by dropped suggested unreadable miscounted"""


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


def _sheet(sheet: Sheet) -> Json:
    return {key: getattr(sheet, key) for key in _SHEET_KEYS.split()} | {
        "taken": sheet.taken and sheet.taken.isoformat(),
        "score": sheet.score and _score(sheet.score),
    }


def _game(game: Game, sheets: dict[str, Sheet], words: Words) -> Json:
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
                "code": d.code,
                "sheet": d.sheet,
                "cells": d.cells,
                "message": d.describe(sheets, words),
            }
            for d in game.doubts
        ],
        "rules": asdict(game.rules),
        "questions": list(map(asdict, game.questions)),
    }


def scan_document(result: ScanResult, rules: Rules, words: Words) -> Json:
    def problem(each: Problem) -> Json:
        message = each.error.message(words.language)
        return {"photo": each.photo, "code": each.code, "message": message, "page": each.page}

    sheets = {sheet.id: sheet for sheet in result.sheets}
    return {
        "version": VERSION,
        "rules": asdict(rules),
        "sheets": list(map(_sheet, result.sheets)),
        "games": [_game(game, sheets, words) for game in result.games],
        "errors": list(map(problem, result.errors)),
        "skipped": list(map(problem, result.skipped)),
    }
