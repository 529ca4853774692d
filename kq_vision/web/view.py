"""The game as the page shows it, already in words."""

from dataclasses import replace

from kq_rules import Rules
from kq_rules.sheet import CELL_NAMES, COLUMN_NAMES, COLUMNS, ROWS, counted_diagonals
from kq_vision.games.scoring import Game, Result
from kq_vision.report import notes, phrases
from kq_vision.report.document import Json
from kq_vision.sheets import digits_by_cell
from kq_vision.words import Words


def with_names(game: Game, words: Words) -> Game:
    """A sheet that nobody has named is called by its number, in the reader's language."""
    named = {
        result: replace(
            result, entry=replace(result.entry, fallback_name=words("web.unnamed", number=number))
        )
        for number, result in enumerate(game.results, 1)
    }
    return replace(
        game,
        results=list(named.values()),
        ranking=[replace(each, result=named[each.result]) for each in game.ranking],
        disagreements=[replace(each, result=named[each.result]) for each in game.disagreements],
    )


def _bars(result: Result, rules: Rules, words: Words) -> Json:
    score = result.sheet.score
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


def _sheet(result: Result, game: Game, rules: Rules, words: Words) -> Json:
    sheet, entry = result.sheet, result.entry
    return {
        "id": sheet.id,
        "player": entry.player,
        "name": entry.name,
        "rank": game.rank_of(result),
        "status": result.status,
        "total": sheet.score and sheet.score.total,
        "range": sheet.total_range,
        "digits": digits_by_cell(sheet),
        "uncertain": sheet.uncertain,
        "unreadable": [
            name for name in sheet.uncertain if entry.is_unreadable(CELL_NAMES.index(name))
        ],
        "corners": sheet.corners,
        "bars": _bars(result, rules, words),
        "notes": notes.sheet_notes(result, game, words),
    }


def game_view(game: Game, rules: Rules, words: Words) -> Json:
    game = with_names(game, words)
    sheets = [_sheet(result, game, rules, words) for result in game.results]
    return {
        "sheets": sorted(sheets, key=lambda sheet: sheet["rank"] or len(sheets) + 1),
        "winner": notes.winner(game, words),
        "notes": [
            *notes.game_notes(game, words),
            *filter(None, [phrases.house_rules(rules, words)]),
        ],
    }
