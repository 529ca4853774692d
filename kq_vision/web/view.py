"""The evening and the scorebook as the page shows them, already in words."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import datetime

from kq_rules import Rules, SheetScore, score_sheet
from kq_rules.sheet import CELL_NAMES, COLUMN_NAMES, COLUMNS, ROWS, as_rows, counted_diagonals
from kq_rules.standings import name_key
from kq_vision.app.book import book_standings
from kq_vision.app.evening import Scene
from kq_vision.report import notes, phrases
from kq_vision.report.document import Json
from kq_vision.sheets import Game, Sheet, digits_by_cell, winners
from kq_vision.store.scorebook import KeptGame, KeptSheet
from kq_vision.web.questions import questions
from kq_vision.words import Words

MAX_OFFERED = 8  # players' names as buttons; more are quicker typed than found
MAX_RECENT_GAMES = 20  # of the scorebook


def with_names(scene: Scene, words: Words) -> Game:
    """A sheet that nobody has named is called by its number, in the reader's language."""
    sheets = [
        replace(s, player=words("web.unnamed", number=scene.numbers[s.id])) if s.unnamed else s
        for s in scene.game.sheets
    ]
    return replace(scene.game, sheets=sheets)


def without_upcoming(game: Game, upcoming: Sequence[str]) -> Game:
    sheets = [sheet for sheet in game.sheets if (sheet.duplicate_of or sheet.id) not in upcoming]
    return replace(game, sheets=sheets, disagreements=[] if upcoming else game.disagreements)


def file_name(scene: Scene, words: Words, player: str = "") -> str:
    day = (scene.game.played or datetime.now()).date()
    name = f"kreuz-und-quer {day} {words('game', number=len(scene.earlier) + 1).lower()} {player}"
    return re.sub(r"\W+", "-", name).strip("-")


def _bars(score: SheetScore | None, rules: Rules, words: Words) -> Json:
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


def _offered(sheet: Sheet, scene: Scene) -> list[str]:
    """The recognised player first, and last those who have a sheet already."""
    others = (each for each in scene.game.counted if each.id != sheet.id and not each.unnamed)
    taken = {name_key(each.player) for each in others}
    known = sorted(scene.players, key=lambda name: name_key(name) in taken)
    names = [*[sheet.player] * (not sheet.unnamed), *sheet.suggested, *known]
    return list({name_key(name): name for name in names}.values())[:MAX_OFFERED]


def _sheet(sheet: Sheet, game: Game, scene: Scene, words: Words) -> Json:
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
        "bars": _bars(sheet.score, game.rules, words),
        "notes": notes.sheet_notes(sheet, words),
        "named_by": sheet.named_by,
        "offered": _offered(sheet, scene),
        "answered": sheet.answered,
        "twelves": sheet.twelves,
        "duplicate_of": sheet.duplicate_of,
        "dropped": sheet.dropped,
        "upcoming": sheet.id in scene.upcoming,
    }


def _by_rank(sheets: Sequence[Json]) -> list[Json]:
    return sorted(sheets, key=lambda sheet: sheet["rank"] or len(sheets) + 1)


def kept_view(game: KeptGame, scene: Scene, words: Words) -> Json:
    ranks = {each.sheet: each.rank for each in game.ranking}
    won = winners(game.ranking, game.decided)

    def view(sheet: KeptSheet, place: int) -> Json:
        digits = [digit for row in sheet.rows for digit in row]
        written = [digit for digit in digits if digit is not None]
        score = score_sheet(as_rows(written), game.rules) if written == digits else None
        unnamed = words("web.unnamed", number=scene.numbers.get(sheet.id, place))
        return {
            "id": sheet.id,
            "player": sheet.player if sheet.named_by else unnamed,
            "rank": ranks.get(sheet.id),
            "total": sheet.total,
            "won": sheet.id in won,
            "digits": dict(zip(CELL_NAMES, digits, strict=True)),
            "uncertain": list(sheet.options),
            "bars": _bars(score, game.rules, words),
        }

    return {
        "id": game.id,
        "played": game.played.strftime(f"{words('format.date')} %H:%M"),
        "decided": game.decided,
        "sheets": _by_rank([view(sheet, place) for place, sheet in enumerate(game.sheets, 1)]),
    }


def _summary(game: KeptGame, scene: Scene, words: Words) -> Json:
    """Without the digits, as it goes to every phone each second."""
    whole = kept_view(game, scene, words)
    keys = "player", "total", "won"
    return whole | {"sheets": [{key: each[key] for key in keys} for each in whole["sheets"]]}


def book_view(games: Sequence[KeptGame], scene: Scene, words: Words) -> Json:
    return {
        "standings": list(map(asdict, book_standings(games))),
        "games": [_summary(game, scene, words) for game in games[-MAX_RECENT_GAMES:]],
    }


def game_view(scene: Scene, words: Words) -> Json:
    whole = with_names(scene, words)
    game, asked = without_upcoming(whole, scene.upcoming), questions(whole, scene.upcoming, words)
    return {
        "sheets": _by_rank([_sheet(sheet, game, scene, words) for sheet in whole.sheets]),
        "winner": notes.winner(game, words),
        "notes": [
            *notes.game_notes(game, words),
            *filter(None, [phrases.house_rules(game.rules, words)]),
        ],
        "game": scene.key,
        "number": len(scene.earlier) + 1,
        "decided": game.decided,
        "doubts": asked,
        "earlier": [_summary(each, scene, words) for each in scene.earlier],
        "standings": list(map(asdict, scene.standings)),
        "way_back": scene.way_back,
    }
