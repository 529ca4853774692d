"""The answers that a doubt about a game can get, and the edits that they make."""

from dataclasses import dataclass, replace
from pathlib import PurePath

from kq_vision.book import edits
from kq_vision.book.editing import Edit
from kq_vision.sheets import OWN, Doubt, Game, ScanResult, Sheet
from kq_vision.words import Words

MAX_CHOICES = 9  # each has a digit's key
NEARBY_GAMES = 5  # with these, all other choices for a sheet still find a key


@dataclass(frozen=True)
class Choice:
    """One answer that a person can pick."""

    kind: str  # also the end of its text's key
    sheet: str
    other: str = ""  # a sheet, or OWN

    def describe(self, result: ScanResult, words: Words) -> str:
        sheets = {sheet.id: sheet for sheet in result.sheets}
        if self.kind == "confirm":
            return words("choice.confirm")
        if self.other == OWN:
            return words(f"choice.{self.kind}-own")
        if self.other not in sheets:
            return words("choice.retake-unknown" if self.other else f"choice.{self.kind}")
        other = sheets[self.other]
        players = (s.player for s in result.games[other.game].counted if s.id != self.sheet)
        about = {"game": other.game + 1, "players": ", ".join(players), "other": other.player}
        return words(f"choice.{self.kind}", photo=PurePath(sheets[self.sheet].photo).name, **about)


def _moves(sheet: Sheet, games: list[Game], count: int, favourite: int = -1) -> list[Choice]:
    """Offer the nearest games, in their order, so that a key is mostly the game's number."""
    nearest = sorted(range(len(games)), key=lambda n: (n != favourite, abs(n - sheet.game)))
    targets = [
        next((other.id for other in games[number].counted if other.id != sheet.id), OWN)
        for number in sorted(nearest[:count])
    ]
    return [Choice("move", sheet.id, other) for other in dict.fromkeys([*targets, OWN])]


def about_sheet(sheet: Sheet, result: ScanResult) -> list[Choice]:
    """Offer all that can be said about where a sheet belongs."""
    further = [each for each in result.sheets if each.duplicate_of == sheet.id][:1]
    choices = _moves(sheet, result.games, NEARBY_GAMES - len(further))
    if not sheet.dropped:
        choices.append(Choice("drop", sheet.id))
    if originals(sheet, result):
        choices.append(Choice("repeats", sheet.id))
    choices += [Choice("part", each.id, sheet.id) for each in further]
    return [*choices, Choice("restore", sheet.id)]


def originals(sheet: Sheet, result: ScanResult) -> list[Choice]:
    """Offer the sheets of which it may be another photo, those of its own game first."""
    others = [each for game in result.games for each in game.counted if each.digits]
    others = [each for each in others if each.id != sheet.id]
    others.sort(key=lambda each: abs(each.game - sheet.game))
    return [Choice("retake", sheet.id, each.id) for each in others[:MAX_CHOICES]]


def about_doubt(
    doubt: Doubt, sheet: Sheet, result: ScanResult, games: int = NEARBY_GAMES
) -> list[Choice]:
    """Offer what settles a doubt, or nothing where only cells can help.

    `sheet` is the doubt's own, or else any of its game.
    """
    favourite = next((each.game for each in result.sheets if each.id == doubt.other), -1)
    moves, drop = _moves(sheet, result.games, games, favourite), Choice("drop", sheet.id)
    retake = Choice("retake", sheet.id, doubt.other or "")
    match doubt.code:
        case "waiting" | "unread-photo" | "cut-off-sheet":
            return [Choice("complete", sheet.id)]
        case "retake":
            own = Choice("retake", sheet.id, OWN)
            return [retake, own] if doubt.other else [own]
        case "same-player":
            here = {each.id for each in result.games[sheet.game].counted}
            elsewhere = [move for move in moves if move.other not in here]
            same = [retake] if doubt.other and sheet.digits else [drop]
            return [*same, *elsewhere, Choice("name", sheet.id)]
        case "which-game" | "stray-sheet" | "lone-sheet":
            return [*moves, drop]
        case "foreign-sheet":  # a move to where it is says that it belongs there
            return [replace(_moves(sheet, result.games, 1)[0], kind="confirm"), drop]
        case "incomplete-sheet":
            return [Choice("fill", sheet.id), drop]
    return []


def complete(edit: Edit, sheet: str, result: ScanResult) -> None:
    """Say that no sheet is missing from this sheet's game."""
    game = next(game for game in result.games if sheet in (each.id for each in game.sheets))
    edits.complete(edit, [each.id for each in game.counted])


def apply(edit: Edit, choice: Choice, result: ScanResult) -> None:
    """Make the edit that a choice stands for."""
    match choice.kind:
        case "move" | "confirm":
            edits.move(edit, choice.sheet, choice.other)
        case "retake":
            edits.retake(edit, choice.sheet, choice.other)
        case "part":
            edits.retake(edit, choice.sheet, OWN)
            edits.retake(edit, choice.other, None)
        case "drop":
            edits.drop(edit, choice.sheet)
        case "complete":
            complete(edit, choice.sheet, result)
        case "restore":
            edits.restore(edit, choice.sheet)
