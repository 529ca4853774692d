"""The scorebook for programs and spreadsheets: its JSON, and the rows of its CSV."""

from collections.abc import Sequence
from dataclasses import asdict

from kq_rules.sheet import CELL_NAMES
from kq_vision.book.queries import BookView
from kq_vision.book.records import Record
from kq_vision.report import notes, phrases
from kq_vision.report.scan_json import VERSION, Json
from kq_vision.report.spreadsheet import cells_of
from kq_vision.sheets import Game, Sheet
from kq_vision.words import Words

_COLUMNS = "date", "game-id", "player", "rank", "total", "won", "decided", "rules", "id", "open"
_LATER_COLUMNS = "game-of-day", "total-sure"


def _sheet(sheet: Sheet) -> Json:
    return {
        "id": sheet.id,
        "player": sheet.player,
        "named_by": None if sheet.unnamed else sheet.named_by,
        "digits": sheet.digits or None,
        "uncertain": sheet.uncertain,
        "total": sheet.total,
        "dropped": sheet.dropped,
        "unreadable": sheet.unreadable,
    }


def _game(game: Game, rules: Json, with_sheets: bool) -> Json:
    found = {
        "id": game.id,
        "played": game.played and game.played.isoformat(),
        "rules": rules,
        "decided": game.decided,
        "ranking": list(map(vars, game.ranking)),
        "accepted": game.accepted,
        "doubts": [{"code": d.code, "sheet": d.sheet, "cells": d.cells} for d in game.doubts],
        "label": game.label,
        "unsure": [sheet.id for sheet in game.counted if sheet.unsure],
    }
    if with_sheets:
        dropped = [sheet for sheet in game.sheets if sheet.dropped and not sheet.duplicate_of]
        found["sheets"] = list(map(_sheet, game.counted + dropped))
        found["questions"] = list(map(asdict, game.questions))
    return found


def _record(record: Record | None) -> Json | None:
    return record and {"player": record.player, "value": record.value, "game": record.game.id}


def book_document(view: BookView) -> Json:
    rules = {each: asdict(each) for each in {game.rules for game in view.games}}
    return {
        "version": VERSION,
        "players": list(map(asdict, view.standings)),
        "games": [_game(g, rules[g.rules], view.filter.game is not None) for g in view.games],
        "known": [{"player": player, "sheets": count} for player, count in view.known.items()],
        "records": {name: _record(record) for name, record in view.records._asdict().items()},
        "guests": view.guests,
    }


def book_rows(games: Sequence[Game], words: Words) -> list[list[object]]:
    """Make a spreadsheet's headings, and a row for each sheet that counts."""
    first, later = ([words(f"column.{name}") for name in own] for own in (_COLUMNS, _LATER_COLUMNS))
    rows: list[list[object]] = [[*first, *CELL_NAMES, *later]]
    rules = {each: phrases.house_rules(each, words) for each in {game.rules for game in games}}
    yes_no = {True: words("yes"), False: words("no")}
    for game in games:
        rows += (
            [
                game.played and game.played.strftime("%Y-%m-%d %H:%M:%S"),
                f"#{game.id}",  # Excel would take 12345e67 for a number
                None if sheet.unnamed else sheet.player,
                game.rank_of(sheet),
                sheet.total,
                yes_no[sheet.id in game.winners],
                yes_no[game.decided],
                rules[game.rules],
                f"#{sheet.id}",
                " ".join(sheet.uncertain),
                *cells_of(sheet),
                game.number,
                None if sheet.total is None else yes_no[not sheet.unsure],
            ]
            for sheet in notes.in_order(game)
            if not sheet.dropped
        )
    return rows
