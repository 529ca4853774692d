"""Why a game is not decided. docs/games.md lists the codes."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from kq_rules.standings import name_key
from kq_vision.games.circumstances import minutes_apart
from kq_vision.games.evidence import Evidence
from kq_vision.imaging.sources import Unread
from kq_vision.sheets import Doubt, Sheet

NEARBY_MINUTES = 60  # a photo may be this late, or from a phone in the next zone
CLEARLY_NEARER = 4  # times: a file that near to one game's photos is not from the next
LEAST_MINUTES = 2  # between photos of one sitting, order means nothing
# The one thing to do comes first: a missing sheet makes every other question moot.
ORDER = (
    "waiting",
    "unread-photo",
    "cut-off-sheet",
    "kept-sheet",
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


def of_sheets(sheets: Sequence[Sheet], deciding: Mapping[str, list[str]]) -> Iterator[Doubt]:
    """For the sheets that count in one game."""
    first_of: dict[str, str] = {}
    for sheet in sheets:
        if "beside-cut-sheet" in sheet.remarks:
            yield Doubt("cut-off-sheet", sheet.id)
        first = sheet.id if sheet.unnamed else first_of.setdefault(name_key(sheet.player), sheet.id)
        if first != sheet.id:
            yield Doubt("same-player", sheet.id, other=first)
        if not sheet.score:
            yield Doubt("incomplete-sheet", sheet.id, tuple(sheet.uncertain))
        elif "place-in-doubt" in sheet.remarks:
            yield Doubt("place-in-doubt", sheet.id, tuple(sheet.uncertain))
        elif sheet.id in deciding:
            yield Doubt("uncertain-cells", sheet.id, tuple(deciding[sheet.id]))


def games_missing(file: Unread, games: Sequence[Sequence[Evidence]]) -> list[int]:
    """The games from which an unread file may be. Each is given as all of its photos."""
    if not file.error.may_hold_sheet:
        return []
    folder = PurePath(file.photo).parent
    here, nearness = [], []
    for photos in games:
        folders = {PurePath(photo.source.label).parent for photo in photos}
        # Where a game's sheets lie in several folders, the one beside them is a further player's.
        here.append(folder in folders or (len(folders) > 1 and folder.parent in _parents(folders)))
        minutes, known = minutes_apart([file.time, *(photo.time for photo in photos)])
        timed = bool(known[0, 1:].any())
        nearness.append((minutes[0, 1:][known[0, 1:] == timed].min(), timed))
    nearest = min((minutes for minutes, exact in nearness if exact), default=NEARBY_MINUTES)
    reach = min(CLEARLY_NEARER * max(nearest, LEAST_MINUTES), NEARBY_MINUTES + LEAST_MINUTES)
    return [
        index
        for index, (minutes, exact) in enumerate(nearness)
        if (
            minutes <= reach
            if exact
            else minutes <= NEARBY_MINUTES and (here[index] or not any(here))
        )
    ]


def _parents(folders: set[PurePath]) -> set[PurePath]:
    return {folder.parent for folder in folders}
