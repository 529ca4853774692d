"""The scorebook for programs: the JSON of `kq-book`, and the rows of its CSV."""

from collections.abc import Sequence
from dataclasses import asdict

from kq_rules.sheet import CELL_NAMES
from kq_vision.book.queries import BookView
from kq_vision.games.records import Record
from kq_vision.report import notes, phrases
from kq_vision.report.scan_json import VERSION, Json, questions_of
from kq_vision.report.spreadsheet import cells_of, headings, id_as_text, time_as_text, yes_or_no
from kq_vision.sheets import Game, GameSummary, Sheet
from kq_vision.words import Words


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


def _game(game: GameSummary, rules: Json) -> Json:
    document = {
        "id": game.id,
        "played": game.played and game.played.isoformat(),
        "rules": rules,
        "decided": game.decided,
        "ranking": list(map(vars, game.ranking)),
        "accepted": game.accepted,
        "doubts": [
            {"code": doubt.code, "sheet": doubt.sheet, "cells": doubt.cells}
            for doubt in game.doubts
        ],
        "label": game.label,
        "unsure": [sheet.id for sheet in game.counted if sheet.unsure],
    }
    if isinstance(game, Game):  # Only a game that was asked for has its digits loaded.
        dropped = [sheet for sheet in game.sheets if sheet.dropped and not sheet.duplicate_of]
        document["sheets"] = list(map(_sheet, game.counted + dropped))
        document["questions"] = questions_of(game)
    return document


def _record(record: Record | None) -> Json | None:
    return record and {"player": record.player, "value": record.value, "game": record.game.id}


def book_document(view: BookView) -> Json:
    """Build the JSON of `kq-book`. Sheets are listed only if a particular game was asked for."""
    # Thousands of games share a few sets of rules, and `asdict` is slow, so convert each set once.
    rules_as_json = {rules: asdict(rules) for rules in {game.rules for game in view.games}}
    return {
        "version": VERSION,
        "players": list(map(asdict, view.standings)),
        "games": [_game(game, rules_as_json[game.rules]) for game in view.games],
        "known": [{"player": player, "sheets": count} for player, count in view.known.items()],
        "records": {name: _record(record) for name, record in view.records._asdict().items()},
        "guests": view.guests,
    }


def _row(sheet: Sheet, game: Game, house_rules: str, words: Words) -> list[object]:
    return [
        time_as_text(game.played),
        id_as_text(game.id),
        None if sheet.unnamed else sheet.player,
        game.rank_of(sheet),
        sheet.total,
        yes_or_no(sheet.id in game.winners, words),
        yes_or_no(game.decided, words),
        house_rules,
        id_as_text(sheet.id),
        " ".join(sheet.uncertain),
        *cells_of(sheet),
        game.number,
        None if sheet.total is None else yes_or_no(not sheet.unsure, words),
    ]


def book_rows(games: Sequence[Game], words: Words) -> list[list[object]]:
    """Build the table of `kq-book --csv`: its headings, and a row for each sheet that counts."""
    header: list[object] = [
        *headings(words, "date", "game-id", "player", "rank", "total", "won", "decided"),
        *headings(words, "rules", "id", "open"),
        *CELL_NAMES,
        # New columns go at the end, because people's formulas refer to the others by position.
        *headings(words, "game-of-day", "total-sure"),
    ]
    all_rules = {game.rules for game in games}
    rules_as_text = {rules: phrases.house_rules(rules, words) for rules in all_rules}
    rows = [header]
    for game in games:
        for sheet in notes.counted_in_order(game):
            rows.append(_row(sheet, game, rules_as_text[game.rules], words))
    return rows
