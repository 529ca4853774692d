"""A game's doubts as questions, each with the choices that settle it.

A choice either has a `request` for the page to send, or `opens` a part of a sheet's screen.
"""

from collections.abc import Sequence

from kq_vision.games.doubts import MISSING_SHEET
from kq_vision.report.document import Json
from kq_vision.sheets import OWN, Doubt, Game
from kq_vision.words import Words


def _next_game(carried: Sequence[str]) -> Json:
    return {"request": ["DELETE", f"/api/game?carry={','.join(dict.fromkeys(carried))}"]}


def _choices(doubt: Doubt, game: Game, upcoming: Sequence[str]) -> dict[str, Json]:
    """By the keys of their labels."""

    def change(**what: object) -> Json:
        return {"request": ["PATCH", f"/api/sheets/{doubt.sheet}", what]}

    if doubt.code in MISSING_SHEET:
        return {"page.everyone": {"request": ["PATCH", "/api/game", {"complete": True}]}}
    strays = [each.sheet for each in game.doubts if each.code == "stray-sheet"]
    fellow = next((sheet.id for sheet in game.counted if sheet.id not in strays), OWN)
    by_code: dict[str, dict[str, Json]] = {
        "kept-sheet": {"page.leave-to-book": _next_game(upcoming)},
        "retake": {
            "page.one-sheet": change(retake=doubt.other),
            "page.two-sheets": change(retake=OWN),
        },
        "same-player": {
            "page.is-retake": change(retake=doubt.other),
            "page.is-next-game": _next_game([*upcoming, str(doubt.sheet)]),
            "page.is-other-person": {"opens": "name"},
        },
        "stray-sheet": {  # another kept game has it, from which a drop would take it too
            "page.same-game": change(move=fellow),
            "page.remove": {"request": ["DELETE", f"/api/sheets/{doubt.sheet}"]},
        },
        "incomplete-sheet": {
            "page.to-sheet": {"opens": "sheet"},
            "page.drop": change(dropped=True),
        },
        "place-in-doubt": {"page.check": {"opens": "cells"}, "page.corners": {"opens": "corners"}},
        "uncertain-cells": {"page.check": {"opens": "cells"}},
    }
    return by_code.get(doubt.code, {"page.to-sheet": {"opens": "sheet"}})


def questions(game: Game, upcoming: Sequence[str], words: Words) -> list[Json]:
    """The one to answer first comes first."""
    sheets = {sheet.id: sheet for sheet in game.sheets}

    def question(doubt: Doubt, message: str, choices: dict[str, Json]) -> Json:
        about = {"code": doubt.code, "sheet": doubt.sheet, "other": doubt.other}
        labelled = [{"label": words(key), **choice} for key, choice in choices.items()]
        return {**about, "cells": doubt.cells, "message": message, "choices": labelled}

    doubts = game.doubts
    if upcoming:  # until that is settled, nothing else can be
        doubts = [d for d in doubts if d.code == "same-player" and [d.sheet] == list(upcoming)]
    if upcoming and not doubts:
        names = ", ".join(sheets[each].player for each in upcoming)
        choices = {
            "page.start-next": _next_game(upcoming),
            "page.same-game": {"request": ["PATCH", "/api/game", {"one_game": True}]},
        }
        message = words("web.upcoming", count=len(upcoming), names=names)
        return [question(Doubt("next-game"), message, choices)]
    return [question(d, d.told(sheets, words), _choices(d, game, upcoming)) for d in doubts]
