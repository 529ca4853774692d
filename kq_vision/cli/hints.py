"""Without a review: which flags to type, to answer what is open."""

from collections.abc import Sequence

from kq_vision.sheets import Game, Sheet, digits_by_cell
from kq_vision.words import Words, printable

_ONE_OF = {
    "waiting": "--complete {any}",
    "unread-photo": "--complete {any}",
    "cut-off-sheet": "--complete {sheet}",
    "retake": "--retake {sheet}={other} | --retake {sheet}=none",
    "same-player": "--retake {sheet}={other} | --move {sheet}=new | --name {sheet}=…",
    "which-game": "--move {sheet}={other} | --move {sheet}={fellow}",
    "stray-sheet": "--move {sheet}={fellow} | --move {sheet}=new",
    "incomplete-sheet": "--drop {sheet}",
}


def _fixes(sheet: Sheet, words: Words) -> str:
    """A cell that nobody saw gets no guess, so that pasting the line can't confirm one."""
    digits = digits_by_cell(sheet)

    def value(cell: str) -> object:
        if cell in sheet.unreadable or cell in sheet.twelves:
            return "?"
        return words("empty") if digits[cell] is None else digits[cell]

    return " ".join(f"--fix {sheet.id}:{cell}={value(cell)}" for cell in sheet.uncertain)


def hints(games: Sequence[Game], words: Words) -> list[str]:
    sheets = {sheet.id: sheet for game in games for sheet in game.counted}
    choices = []
    for number, game in enumerate(games, 1):
        if game.doubts and (doubt := game.doubts[0]).code in _ONE_OF and game.counted:
            own = games[sheets[doubt.sheet].game] if doubt.sheet else game
            fellow = next((each.id for each in own.counted if each.id != doubt.sheet), "new")
            flags = _ONE_OF[doubt.code].format(**vars(doubt), fellow=fellow, any=game.counted[0].id)
            choices.append(f"  {words('game', number=number)}:  {flags}")
    fixes = [
        f"  {printable(s.player)}:  {_fixes(s, words)}" for s in sheets.values() if s.uncertain
    ]
    return [
        *([words("game-hint"), *choices] if choices else []),
        *([words("fix-hint"), *fixes] if fixes else []),
    ]
