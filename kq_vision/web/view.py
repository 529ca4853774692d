"""The game as the page shows it, already in words."""

from dataclasses import replace

from kq_rules import Rules
from kq_rules.sheet import CELL_NAMES, COLUMN_NAMES, COLUMNS, ROWS, counted_diagonals
from kq_vision.report import notes, phrases
from kq_vision.report.document import Json
from kq_vision.sheets import Game, Sheet, digits_by_cell
from kq_vision.words import Words


def with_names(game: Game, words: Words) -> Game:
    """A sheet that nobody has named is called by its number, in the reader's language."""
    sheets = [
        replace(sheet, player=words("web.unnamed", number=number)) if sheet.unnamed else sheet
        for number, sheet in enumerate(game.sheets, 1)
    ]
    return replace(game, sheets=sheets)


def _bars(sheet: Sheet, rules: Rules, words: Words) -> Json:
    score = sheet.score
    lines = {
        **{
            f"row-{i}": (words("line.row", name=i + 1), ROWS[i], score and score.rows[i])
            for i in range(6)
        },
        **{
            f"column-{i}": (
                words("line.column", name=COLUMN_NAMES[i]),
                COLUMNS[i],
                score and score.columns[i],
            )
            for i in range(6)
        },
        **{
            name: (words(f"line.{name}"), cells, score and getattr(score, name))
            for name, cells in counted_diagonals(rules).items()
        },
    }
    return {
        key: {
            "label": label,
            "cells": [CELL_NAMES[cell] for cell in cells],
            "points": line.points if line else None,
            "combination": phrases.combination(line, words) if line else "",
        }
        for key, (label, cells, line) in lines.items()
    }


def _sheet(sheet: Sheet, game: Game, rules: Rules, words: Words) -> Json:
    return {
        "id": sheet.id,
        "player": sheet.player,
        "name": sheet.player if sheet.named_by == "person" else "",
        "rank": game.rank_of(sheet),
        "status": "duplicate" if sheet.duplicate_of else sheet.status,
        "total": sheet.score and sheet.score.total,
        "range": sheet.total_range,
        "digits": digits_by_cell(sheet),
        "uncertain": sheet.uncertain,
        "unreadable": sheet.unreadable,
        "corners": sheet.corners,
        "bars": _bars(sheet, rules, words),
        "notes": notes.sheet_notes(sheet, words),
    }


def game_view(game: Game, rules: Rules, words: Words) -> Json:
    game = with_names(game, words)
    sheets = [_sheet(sheet, game, rules, words) for sheet in game.sheets]
    return {
        "sheets": sorted(sheets, key=lambda sheet: sheet["rank"] or len(sheets) + 1),
        "winner": notes.winner(game, words),
        "notes": [
            *filter(None, [notes.next_step(game, game.sheets, words)]),
            *notes.game_notes(game, words),
            *filter(None, [phrases.house_rules(rules, words)]),
        ],
    }
