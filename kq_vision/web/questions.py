"""A game's doubts as the page asks them, each with the choices that settle it.

A choice either has a `request` for the page to send, or `opens` a part of a sheet's screen.
"""

from kq_vision.report.scan_json import Json
from kq_vision.review.choices import Choice, about_doubt, about_sheet
from kq_vision.sheets import OWN, Doubt, Game, ScanResult, Sheet
from kq_vision.words import Words

_OPENING = {  # by the doubts that only a look at the sheet settles
    "place-in-doubt": {"page.check": "cells", "page.corners": "corners"},
    "uncertain-cells": {"page.check": "cells"},
}


def _game_label(choice: Choice, evening: ScanResult, words: Words) -> str:
    text = choice.describe(evening, words)
    return text[0].upper() + text[1:]


def _label(choice: Choice, doubt: Doubt, game: Game, evening: ScanResult, words: Words) -> str:
    if choice.kind == "retake" and doubt.code == "retake":
        return words("page.two-sheets" if choice.other == OWN else "page.one-sheet")
    if choice.kind != "move":
        return words(f"page.choice.{choice.kind}")
    if choice.other == OWN:
        return words("page.is-next-game")
    is_here = any(sheet.id == choice.other for sheet in game.sheets)
    return words("page.same-game") if is_here else _game_label(choice, evening, words)


def _action(choice: Choice, game: Game) -> Json:
    changes: dict[str, Json] = {
        "move": {"move": choice.other},
        "confirm": {"move": choice.other},
        "retake": {"retake": choice.other},
        "drop": {"dropped": True},
    }
    if choice.kind in changes:
        return {"request": ["PATCH", f"/api/sheets/{choice.sheet}", changes[choice.kind]]}
    if choice.kind == "complete":
        return {"request": ["PATCH", f"/api/book/{game.id}", {"complete": True}]}
    return {"opens": "name" if choice.kind == "name" else "sheet"}


def moves(sheet: Sheet, game: Game, evening: ScanResult, words: Words) -> list[Json]:
    """Offer the evening's other games for a sheet, and one of its own."""
    here = {each.id for each in game.sheets}
    if len(game.counted) < 2 or not sheet.digits:
        here.add(OWN)
    return [
        {"label": _game_label(choice, evening, words), **_action(choice, game)}
        for choice in about_sheet(sheet, evening)
        if choice.kind == "move" and choice.other not in here
    ]


def questions(game: Game, evening: ScanResult, words: Words) -> list[Json]:
    """Ask about a game's doubts, the one to answer first before the others."""
    sheets, found = {sheet.id: sheet for sheet in evening.sheets}, []
    for doubt in () if game.accepted else game.doubts:
        sheet = sheets.get(doubt.sheet or game.sheets[0].id)
        choices = [
            {"label": _label(choice, doubt, game, evening, words), **_action(choice, game)}
            for choice in (about_doubt(doubt, sheet, evening) if sheet else ())
        ]
        opening = _OPENING.get(doubt.code, {})
        choices += [{"label": words(key), "opens": part} for key, part in opening.items()]
        about = {
            "code": doubt.code,
            "sheet": doubt.sheet,
            "other": doubt.other,
            "cells": doubt.cells,
        }
        found.append(about | {"message": doubt.describe(sheets, words), "choices": choices})
    return found
