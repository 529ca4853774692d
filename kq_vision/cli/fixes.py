"""Corrections by flag: apply --fix and --name, and say which --fix to type."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from kq_vision.cli.request import Request
from kq_vision.digits.reader import EMPTY
from kq_vision.errors import UsageError
from kq_vision.games.entry import Entry
from kq_vision.games.scoring import Game
from kq_vision.sheets import digits_by_cell
from kq_vision.store.answers import Corrections, clean_name
from kq_vision.words import Words, printable


def _find(sheet: str, entries: dict[str, Entry]) -> str:
    """The id of the sheet that the person means."""

    def plain(name: str) -> str:
        return unicodedata.normalize("NFC", name).strip().casefold()

    if plain(sheet).lstrip("#") in entries:
        return plain(sheet).lstrip("#")
    meant = [e for e in entries.values() if not sheet or plain(sheet) == plain(e.player)]
    if len({(entry.digest, entry.index) for entry in meant}) != 1:
        listed = ", ".join(f"{e.id} ({e.player})" for e in (meant or list(entries.values()))[:12])
        key = "error.sheet-unknown" if not meant else "error.sheet-unclear"
        raise UsageError(key, sheet=sheet, sheets=listed)
    return meant[0].id


def apply_flags(request: Request, entries: dict[str, Entry], store: Corrections) -> None:
    """Stores nothing unless every flag is understood."""
    names = {_find(each.sheet, entries): clean_name(each.name) for each in request.names}
    renamed = {
        key: replace(entry, name=names.get(key, entry.name)) for key, entry in entries.items()
    }
    fixes = []
    for fix in request.fixes:
        try:
            fixes.append((_find(fix.sheet, renamed), fix))
        except UsageError:
            fixes.append((_find(fix.sheet, entries), fix))
    for key, name in names.items():
        entries[key] = store.set_name(entries[key], name)
    for key, fix in fixes:
        entries[key] = store.set_cell(
            entries[key], fix.cell, EMPTY if fix.digit is None else fix.digit
        )
    changed = {
        (entries[key].digest, entries[key].index): entries[key] for key in (*names, *dict(fixes))
    }
    for key, entry in entries.items():  # a copy of the same file shares the answers
        if source := changed.get((entry.digest, entry.index)):
            entries[key] = replace(entry, name=source.name, answers=source.answers)


def fix_hints(games: Sequence[Game], words: Words) -> list[str]:
    hints = []
    for result in (r for game in games for r in game.distinct):
        digits = digits_by_cell(result.sheet)
        values = {
            cell: words("empty") if digits[cell] is None else digits[cell]
            for cell in result.sheet.uncertain
        }
        if values:
            flags = " ".join(
                f"--fix {result.sheet.id}:{cell}={value}" for cell, value in values.items()
            )
            hints.append(f"  {printable(result.entry.player)}:  {flags}")
    return [words("fix-hint"), *hints] if hints else []
