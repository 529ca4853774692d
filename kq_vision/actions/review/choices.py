"""The answers that a person can pick from, when a doubt about a game is asked."""

from dataclasses import dataclass
from pathlib import PurePath

from kq_vision.actions.changes import (
    CompleteGame,
    DropSheet,
    MarkRetake,
    MoveSheet,
    RestoreSheet,
    SeparatePhoto,
)
from kq_vision.actions.step import Change
from kq_vision.sheets import OWN, Doubt, Game, ScanResult, Sheet
from kq_vision.words import Words

MAX_CHOICES = 9  # A choice is picked with one of the keys 1 to 9.
NEARBY_GAMES = 5  # This many games are offered for a move, which leaves keys for the other choices.


@dataclass(frozen=True)
class Choice:
    """One answer that a person can pick."""

    kind: str  # Its text has the key "choice." followed by this.
    sheet: str
    # What picking it does. Without a change, it leads to another question: for the sheet's "name",
    # for the sheet that it "repeats", or for the cells to "fill".
    change: Change[None] | None = None
    other: str = ""  # The other sheet that its text speaks of, or OWN.

    def describe(self, result: ScanResult, words: Words) -> str:
        """Put the choice into words."""
        sheets = {sheet.id: sheet for sheet in result.sheets}
        if self.kind == "confirm":
            return words("choice.confirm")
        if self.other == OWN:
            return words(f"choice.{self.kind}-own")
        if self.other not in sheets:
            return words("choice.retake-unknown" if self.other else f"choice.{self.kind}")
        other = sheets[self.other]
        players = [s.player for s in result.games[other.game].counted if s.id != self.sheet]
        return words(
            f"choice.{self.kind}",
            photo=PurePath(sheets[self.sheet].photo).name,
            game=other.game + 1,
            players=", ".join(players),
            other=other.player,
        )


def _move(sheet: Sheet, to: str, kind: str = "move") -> Choice:
    """Offer to move a sheet into the game of the sheet `to`."""
    return Choice(kind, sheet.id, MoveSheet(sheet.id, to), to)


def _retake(sheet: Sheet, of: str) -> Choice:
    """Offer to call a sheet's photo a retake of the sheet `of`."""
    return Choice("retake", sheet.id, MarkRetake(sheet.id, of), of)


def _drop(sheet: Sheet) -> Choice:
    """Offer to leave a sheet out of its game."""
    return Choice("drop", sheet.id, DropSheet(sheet.id))


def _companion(sheet: Sheet, game: Game) -> str:
    """Return the id of another sheet in a game, or OWN if the game has no other.

    A move names its target by a sheet, because a game that isn't kept has no lasting id.
    """
    return next((other.id for other in game.counted if other.id != sheet.id), OWN)


def _moves(sheet: Sheet, games: list[Game], count: int, favourite: int = -1) -> list[Choice]:
    """Offer the `count` nearest games and a new one. The game at index `favourite` is among them.

    They come in the order played, so that a choice's key is mostly its game's number.
    """
    nearest = sorted(range(len(games)), key=lambda n: (n != favourite, abs(n - sheet.game)))
    targets = [_companion(sheet, games[number]) for number in sorted(nearest[:count])]
    return [_move(sheet, target) for target in dict.fromkeys([*targets, OWN])]


def about_sheet(sheet: Sheet, result: ScanResult) -> list[Choice]:
    """Offer all that can be said about where a sheet belongs."""
    retakes = [other for other in result.sheets if other.duplicate_of == sheet.id][:1]
    choices = _moves(sheet, result.games, NEARBY_GAMES - len(retakes))
    if not sheet.dropped:
        choices.append(_drop(sheet))
    if originals(sheet, result):
        choices.append(Choice("repeats", sheet.id))
    choices += [Choice("part", photo.id, SeparatePhoto(photo.id), sheet.id) for photo in retakes]
    return [*choices, Choice("restore", sheet.id, RestoreSheet(sheet.id))]


def originals(sheet: Sheet, result: ScanResult) -> list[Choice]:
    """Offer the sheets that this one may be another photo of. Those of its own game come first."""
    counted = [other for game in result.games for other in game.counted]
    others = [other for other in counted if other.digits and other.id != sheet.id]
    others.sort(key=lambda other: abs(other.game - sheet.game))
    return [_retake(sheet, other.id) for other in others[:MAX_CHOICES]]


def about_doubt(
    doubt: Doubt, sheet: Sheet, result: ScanResult, games: int = NEARBY_GAMES
) -> list[Choice]:
    """Offer what settles a doubt. The list is empty where only answers on cells can help.

    `sheet` is the doubt's own sheet, or any sheet of its game if it has none. `games` is the
    most games that are offered for a move.
    """
    favourite = next((other.game for other in result.sheets if other.id == doubt.other), -1)
    moves = _moves(sheet, result.games, games, favourite)
    same_sheet = [_retake(sheet, doubt.other)] if doubt.other and sheet.digits else []
    match doubt.code:
        case "waiting" | "unread-photo" | "cut-off-sheet" | "absent-player":
            return [Choice("complete", sheet.id, CompleteGame(sheet.id))]
        case "retake":
            return [*same_sheet, _retake(sheet, OWN)]
        case "same-player":
            here = {other.id for other in result.games[sheet.game].counted}
            elsewhere = [move for move in moves if move.other not in here]
            return [*(same_sheet or [_drop(sheet)]), *elsewhere, Choice("name", sheet.id)]
        case "which-game" | "stray-sheet" | "lone-sheet":
            return [*moves, _drop(sheet)]
        case "foreign-sheet":  # Moving the sheet to where it is says that it belongs there.
            companion = _companion(sheet, result.games[sheet.game])
            return [_move(sheet, companion, "confirm"), _drop(sheet)]
        case "incomplete-sheet":
            return [Choice("fill", sheet.id), _drop(sheet)]
    return []
