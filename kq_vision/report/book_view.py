"""The part of the scorebook that was asked for, and what its reports share."""

from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

from kq_rules import Rules, SheetScore, score_sheet
from kq_rules.sheet import CELL_NAMES, as_rows
from kq_rules.standings import Standing
from kq_vision.report import phrases
from kq_vision.report.document import VERSION
from kq_vision.sheets import winners
from kq_vision.store.scorebook import NO_DIGIT, KeptGame, KeptSheet
from kq_vision.words import Words, printable


@dataclass(frozen=True)
class BookView:
    games: list[KeptGame]  # the earliest first
    standings: list[Standing]
    known: dict[str, int]  # by player, the sheets from which the hand was learned
    since: date | None = None
    player: str | None = None
    one_game: bool = False
    is_empty: bool = False  # the whole scorebook, and not only this part

    def title(self, words: Words) -> str:
        title = printable(self.player) if self.player else words("book.standings")
        day = self.since and self.since.strftime(words("format.date"))
        return words("book.since", title=title, day=day) if day else title


def score_of(sheet: KeptSheet, rules: Rules) -> SheetScore | None:
    complete = NO_DIGIT not in sheet.digits
    return score_sheet(as_rows(list(map(int, sheet.digits))), rules) if complete else None


def ranked(game: KeptGame) -> list[tuple[int | None, KeptSheet]]:
    """The sheets that count, the best first. An incomplete one has no rank."""
    ranks = {each.sheet: each.rank for each in game.ranking}
    found = [(ranks.get(sheet.id), sheet) for sheet in game.sheets]
    return sorted(found, key=lambda each: each[0] or len(found) + 1)


def label(sheet: KeptSheet) -> str:
    """In brackets where it is nobody's name."""
    return printable(sheet.player if sheet.named_by else f"({sheet.player})")


def average(standing: Standing, words: Words) -> str:
    return f"{standing.average:.1f}".replace(".", words("book.decimal-mark"))


def _sheet(sheet: KeptSheet) -> dict[str, Any]:
    return {
        "id": sheet.id,
        "player": sheet.player,
        "named_by": sheet.named_by or None,
        "digits": sheet.rows,
        "uncertain": list(sheet.options),
        "total": sheet.total,
        "dropped": "dropped" in sheet.said,
    }


def book_document(view: BookView) -> dict[str, Any]:
    rules = {each: asdict(each) for each in {game.rules for game in view.games}}
    games = [
        {
            "id": game.id,
            "played": game.played.isoformat(),
            "rules": rules[game.rules],
            "decided": game.decided,
            "ranking": list(map(vars, game.ranking)),
            "accepted": game.stands,
            "doubts": [{"code": d.code, "sheet": d.sheet, "cells": d.cells} for d in game.doubts],
        }
        | ({"sheets": list(map(_sheet, game.all_sheets))} if view.one_game else {})
        for game in view.games
    ]
    known = [{"player": player, "sheets": count} for player, count in view.known.items()]
    players = list(map(asdict, view.standings))
    return {"version": VERSION, "players": players, "games": games, "known": known}


def book_rows(view: BookView, words: Words) -> list[list[object]]:
    """For a spreadsheet: headings, and a row for each sheet that counts."""
    first = "date", "game-id", "player", "rank", "total", "won", "decided", "rules", "id", "open"
    rows: list[list[object]] = [[*(words(f"column.{name}") for name in first), *CELL_NAMES]]
    rules = {each: phrases.house_rules(each, words) for each in {g.rules for g in view.games}}
    yes_no = words("no"), words("yes")
    for game in view.games:
        won = winners(game.ranking, game.decided)
        rows += (
            [
                game.played.strftime("%Y-%m-%d %H:%M:%S"),
                f"#{game.id}",  # Excel would take 12345e67 for a number
                sheet.player if sheet.named_by else None,
                rank,
                sheet.total,
                yes_no[sheet.id in won],
                yes_no[game.decided],
                rules[game.rules],
                f"#{sheet.id}",
                " ".join(sheet.options),
                *(digit for row in sheet.rows for digit in row),
            ]
            for rank, sheet in ranked(game)
        )
    return rows
