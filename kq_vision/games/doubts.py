"""Why a game is not decided. docs/games.md lists the codes."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from kq_rules.standings import name_key
from kq_vision.games.circumstances import SAME_EVENING, minutes_apart
from kq_vision.games.evidence import SheetPhoto
from kq_vision.photos.sources import UnreadFile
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


def _lies_among(file: PurePath, photos: Sequence[SheetPhoto]) -> bool:
    """Whether a file lies in a game's folder, or beside its players' folders."""
    folders = {PurePath(photo.source.label).parent for photo in photos}
    beside = len(folders) > 1 and any(file.parent.parent == each.parent for each in folders)
    return file.parent in folders or beside


def _without_time(file: PurePath, games: Mapping[int, Sequence[SheetPhoto]]) -> list[int]:
    """Pick the games in a file's folder; of a camera roll, the evenings next to it by name."""
    games = {n: photos for n, photos in games.items() if _lies_among(file, photos)} or games
    timed = {
        PurePath(p.source.label).name: p.taken for each in games.values() for p in each if p.taken
    }
    own = file.name.lstrip(".")  # a placeholder is a hidden file
    before, after = [name for name in timed if name < own], [name for name in timed if name > own]
    near = [timed[name] for name in (*sorted(before)[-1:], *sorted(after)[:1])]
    return [
        number
        for number, photos in games.items()
        if any(
            not p.taken or any(abs(p.taken - time) < SAME_EVENING for time in near) for p in photos
        )
    ]


def games_missing(file: UnreadFile, games: Sequence[Sequence[SheetPhoto]]) -> list[int]:
    """Find the games from which an unread file may be. Each is given as all of its photos."""
    if not file.error.may_hold_sheet:
        return []
    timed, vague = dict[int, float](), dict[int, Sequence[SheetPhoto]]()
    for number, photos in enumerate(games):
        minutes, exact = minutes_apart([file.time, *(photo.time for photo in photos)])
        if exact[0, 1:].any():
            timed[number] = minutes[0, 1:][exact[0, 1:]].min()
        elif minutes[0, 1:].min() <= NEARBY_MINUTES:
            vague[number] = photos
    nearest = max(min(timed.values(), default=0), LEAST_MINUTES)
    reach = min(CLEARLY_NEARER * nearest, NEARBY_MINUTES + LEAST_MINUTES)
    found = [number for number, minutes in timed.items() if minutes <= reach]
    return found + _without_time(PurePath(file.photo), vague)
