"""A game's doubts as the page asks them, each with the choices that settle it.

A choice either has a `request` for the page to send, or `opens` a part of a sheet's screen.
"""

from kq_vision.actions.changes import CompleteGame, DropSheet, MarkRetake, MoveSheet
from kq_vision.actions.review.choices import Choice, about_doubt, about_sheet
from kq_vision.report.scan_json import Json
from kq_vision.sheets import OWN, Doubt, Game, ScanResult, Sheet
from kq_vision.words import Words

# Only a look at the sheet settles these doubts. Each button has a text's key, and a part to open.
_BUTTONS_TO_LOOK = {
    "place-in-doubt": {"page.check": "cells", "page.corners": "corners"},
    "uncertain-cells": {"page.check": "cells"},
}


def _game_label(choice: Choice, evening: ScanResult, words: Words) -> str:
    text = choice.describe(evening, words)
    return text[0].upper() + text[1:]


def _label(choice: Choice, doubt: Doubt, game: Game, evening: ScanResult, words: Words) -> str:
    """Write a choice's button, which is shorter than the terminal's text where that is clear."""
    if choice.kind == "retake" and doubt.code == "retake":
        return words("page.two-sheets" if choice.other == OWN else "page.one-sheet")
    if choice.kind != "move":
        return words(f"page.choice.{choice.kind}")
    if choice.other == OWN:
        return words("page.is-next-game")
    is_here = any(sheet.id == choice.other for sheet in game.sheets)
    return words("page.same-game") if is_here else _game_label(choice, evening, words)


def _action(choice: Choice, game: Game) -> Json:
    """Say what the page does when a choice is tapped."""
    match choice.change:
        case MoveSheet(sheet, to):
            return {"request": ["PATCH", f"/api/sheets/{sheet}", {"move": to}]}
        case MarkRetake(photo, of):
            return {"request": ["PATCH", f"/api/sheets/{photo}", {"retake": of}]}
        case DropSheet(sheet):
            return {"request": ["PATCH", f"/api/sheets/{sheet}", {"dropped": True}]}
        case CompleteGame():
            return {"request": ["PATCH", f"/api/book/{game.id}", {"complete": True}]}
    return {"opens": "name" if choice.kind == "name" else "sheet"}


def moves(sheet: Sheet, game: Game, evening: ScanResult, words: Words) -> list[Json]:
    """Offer the evening's other games for a sheet, and a new game."""
    pointless = {other.id for other in game.sheets}
    if len(game.counted) < 2 or not sheet.digits:
        pointless.add(OWN)
    return [
        {"label": _game_label(choice, evening, words), **_action(choice, game)}
        for choice in about_sheet(sheet, evening)
        if choice.kind == "move" and choice.other not in pointless
    ]


def questions(game: Game, evening: ScanResult, words: Words) -> list[Json]:
    """Ask about a game's doubts, beginning with the one that should be answered first."""
    sheets = {sheet.id: sheet for sheet in evening.sheets}
    asked = []
    for doubt in () if game.accepted else game.doubts:
        sheet = sheets.get(doubt.sheet or game.sheets[0].id)
        choices = [
            {"label": _label(choice, doubt, game, evening, words), **_action(choice, game)}
            for choice in (about_doubt(doubt, sheet, evening) if sheet else ())
        ]
        for key, part in _BUTTONS_TO_LOOK.get(doubt.code, {}).items():
            choices.append({"label": words(key), "opens": part})
        message = doubt.describe(sheets, words)
        if doubt.code == "same-player" and sheet:
            message += " " + words("page.same-name-hint", player=sheet.player)
        question = {
            "code": doubt.code,
            "sheet": doubt.sheet,
            "other": doubt.other,
            "cells": doubt.cells,
            "message": message,
            "choices": choices,
        }
        asked.append(question)
    return asked
