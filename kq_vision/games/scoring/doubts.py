"""Find the reasons why a game is not decided. docs/games.md explains each code."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from kq_rules.standings import name_key
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.sheets import Doubt, Sheet

# The order in which a person should settle doubts. While a sheet is missing, no cell matters.
ORDER = (
    "waiting",
    "unread-photo",
    "cut-off-sheet",
    "absent-player",
    "kept-sheet",
    "foreign-sheet",
    "retake",
    "same-player",
    "which-game",
    "stray-sheet",
    "lone-sheet",
    "incomplete-sheet",
    "place-in-doubt",
    "uncertain-cells",
)
# The doubts that a person settles by saying that the game is complete.
MISSING_SHEET = ("waiting", "unread-photo", "cut-off-sheet", "absent-player", "lone-sheet")
# The doubts that a person settles by naming a sheet's game, even the game that it is already in.
WHICH_GAME = ("which-game", "stray-sheet", "lone-sheet")
WAITING = Doubt("waiting")


def in_order(doubts: Iterable[Doubt]) -> list[Doubt]:
    """List each doubt once, with the one to settle first at the front."""
    return sorted(dict.fromkeys(doubts), key=lambda doubt: ORDER.index(doubt.code))


def find_doubts(
    game: UnscoredGame,
    sheets: Sequence[Sheet],
    deciding: Mapping[str, Sequence[str]],
    cross_checked: bool,
) -> list[Doubt]:
    """List all doubts of a game, in order.

    Args:
        game: The game, with the doubts that arose when it was grouped.
        sheets: Its scored sheets, including further photos and dropped sheets.
        deciding: By sheet's id, the cells to ask about before the winners are sure.
        cross_checked: Whether some of the sheets share their throws.
    """
    counted = [sheet for sheet in sheets if not sheet.duplicate_of and not sheet.dropped]
    doubts = [*_still_open(game), *_second_sheets(counted), *_open_cells(counted, deciding)]
    if not cross_checked:  # shared throws prove that the sheets are of this game
        doubts += _foreign_sheets(game)
    return in_order(doubts)


def _still_open(game: UnscoredGame) -> list[Doubt]:
    """Pick those doubts from grouping that no answer and no later sheet has settled."""
    settled = set(MISSING_SHEET if game.closed else ())
    if len(game.sheets) >= game.expected:
        settled |= {"unread-photo", "cut-off-sheet"}
    if len(game.sheets) > 1:
        settled.add("lone-sheet")
    dropped = {sheet.id for sheet in game.sheets if sheet.dropped}
    doubts = [WAITING] if game.waiting else []
    for doubt in game.doubts:
        if doubt.code != "absent-player":
            doubts.append(doubt)
        elif still_absent := game.absent(doubt.names):
            doubts.append(replace(doubt, names=still_absent))
    return [
        doubt
        for doubt in doubts
        if doubt.code not in settled and dropped.isdisjoint([doubt.sheet, doubt.other])
    ]


def _second_sheets(sheets: Sequence[Sheet]) -> Iterator[Doubt]:
    """Raise a doubt for each sheet whose player already has one in the game."""
    first_sheet_of: dict[str, str] = {}
    for sheet in sheets:
        if not sheet.unnamed:
            first = first_sheet_of.setdefault(name_key(sheet.player), sheet.id)
            if first != sheet.id:
                yield Doubt("same-player", sheet.id, other=first)


def _open_cells(sheets: Sequence[Sheet], deciding: Mapping[str, Sequence[str]]) -> Iterator[Doubt]:
    """Raise a doubt for each sheet that has no total, or whose cells could change the winner."""
    for sheet in sheets:
        if sheet.total is None:
            yield Doubt("incomplete-sheet", sheet.id, tuple(sheet.uncertain))
        elif "place-in-doubt" in sheet.remarks:
            yield Doubt("place-in-doubt", sheet.id, tuple(deciding[sheet.id]))
        elif sheet.id in deciding:
            yield Doubt("uncertain-cells", sheet.id, tuple(deciding[sheet.id]))


def _foreign_sheets(game: UnscoredGame) -> Iterator[Doubt]:
    """Raise a doubt for each sheet that may be from some other kind of game.

    A sheet gets no such doubt once a person has dropped it or has said which game it is in.
    """
    for sheet in game.photographed:
        if sheet.best.sighting.foreign and not sheet.dropped and not sheet.best.answer("game"):
            yield Doubt("foreign-sheet", sheet.id)
