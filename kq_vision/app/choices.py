"""The answers that a doubt about a game can get, for the review and for the flags to suggest."""

from dataclasses import dataclass
from pathlib import PurePath

from kq_vision.sheets import OWN, Doubt, Game, ScanResult, Sheet
from kq_vision.words import Words

MAX_CHOICES = 9  # each has a digit's key
NEARBY_GAMES = 5  # with these, all other choices for a sheet still find a key


@dataclass(frozen=True)
class Choice:
    kind: str  # also the end of its text's key
    sheet: str
    other: str = ""  # a sheet, or OWN

    def told(self, result: ScanResult, words: Words) -> str:
        sheets = {sheet.id: sheet for sheet in result.sheets}
        if self.other in (OWN, ""):
            return words(f"choice.{self.kind}{'-own' * bool(self.other)}")
        other = sheets[self.other]
        players = (s.player for s in result.games[other.game].counted if s.id != self.sheet)
        about = {"game": other.game + 1, "players": ", ".join(players), "other": other.player}
        return words(f"choice.{self.kind}", photo=PurePath(sheets[self.sheet].photo).name, **about)


def _moves(sheet: Sheet, games: list[Game], count: int, favourite: int = -1) -> list[Choice]:
    """In the games' order, so that the key is mostly the game's number."""
    nearest = sorted(range(len(games)), key=lambda n: (n != favourite, abs(n - sheet.game)))
    fellows = (
        [s.id for s in games[n].counted if s.id != sheet.id] for n in sorted(nearest[:count])
    )
    others = dict.fromkeys([*(ids[0] if ids else OWN for ids in fellows), OWN])
    return [Choice("move", sheet.id, other) for other in others]


def about_sheet(sheet: Sheet, result: ScanResult) -> list[Choice]:
    """All that can be said about where it belongs."""
    further = [each for each in result.sheets if each.duplicate_of == sheet.id]
    return [
        *_moves(sheet, result.games, NEARBY_GAMES - len(further[:1])),
        *[Choice("drop", sheet.id)] * (not sheet.dropped),
        *[Choice("repeats", sheet.id)] * bool(originals(sheet, result)),
        *(Choice("part", each.id, sheet.id) for each in further[:1]),
        Choice("restore", sheet.id),
    ]


def originals(sheet: Sheet, result: ScanResult) -> list[Choice]:
    """The sheets of which it may be another photo, those of its own game first."""
    others = [each for game in result.games for each in game.counted if each.id != sheet.id]
    others.sort(key=lambda each: abs(each.game - sheet.game))
    return [Choice("retake", sheet.id, each.id) for each in others[:MAX_CHOICES]]


def about_doubt(
    doubt: Doubt, sheet: Sheet, result: ScanResult, games: int = NEARBY_GAMES
) -> list[Choice]:
    """`sheet` is the doubt's own, or else any of its game. Nothing where only cells can help."""
    favourite = next((each.game for each in result.sheets if each.id == doubt.other), -1)
    moves, drop = _moves(sheet, result.games, games, favourite), Choice("drop", sheet.id)
    retake = Choice("retake", sheet.id, doubt.other or "")
    match doubt.code:
        case "waiting" | "unread-photo" | "cut-off-sheet":
            return [Choice("complete", sheet.id)]
        case "retake":
            return [retake, Choice("retake", sheet.id, OWN)]
        case "same-player":
            here = {each.id for each in result.games[sheet.game].counted}
            return [retake, *(m for m in moves if m.other not in here), Choice("name", sheet.id)]
        case "which-game" | "stray-sheet" | "lone-sheet":
            return [*moves, drop]
        case "incomplete-sheet":
            return [Choice("fill", sheet.id), drop]
    return []
