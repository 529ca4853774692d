"""Why a game is not decided. docs/games.md lists the codes."""

from collections.abc import Iterator, Mapping, Sequence

from kq_rules.standings import name_key
from kq_vision.sheets import Doubt, Sheet

# The one thing to do comes first: a missing sheet makes every other question moot.
ORDER = (
    "waiting",
    "unread-photo",
    "cut-off-sheet",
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
MISSING_SHEET = ("waiting", "unread-photo", "cut-off-sheet", "lone-sheet")
WAITING = Doubt("waiting")
WHICH_GAME = ("which-game", "stray-sheet", "lone-sheet")


def of_sheets(sheets: Sequence[Sheet], deciding: Mapping[str, list[str]]) -> Iterator[Doubt]:
    """Find the doubts that the sheets of one game raise by themselves."""
    first_of: dict[str, str] = {}
    for sheet in sheets:
        first = sheet.id if sheet.unnamed else first_of.setdefault(name_key(sheet.player), sheet.id)
        if first != sheet.id:
            yield Doubt("same-player", sheet.id, other=first)
        if sheet.total is None:
            yield Doubt("incomplete-sheet", sheet.id, tuple(sheet.uncertain))
        elif "place-in-doubt" in sheet.remarks:
            yield Doubt("place-in-doubt", sheet.id, tuple(deciding[sheet.id]))
        elif sheet.id in deciding:
            yield Doubt("uncertain-cells", sheet.id, tuple(deciding[sheet.id]))
