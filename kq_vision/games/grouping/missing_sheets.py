"""Find the games that lack a sheet, as its photo was unread or cut off."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

from kq_vision.games.grouping.circumstances import minutes_apart
from kq_vision.games.sheet_photo import SheetPhoto, as_text
from kq_vision.games.unscored_game import SAME_EVENING, UnscoredGame
from kq_vision.photos.sources import UnreadFile
from kq_vision.sheets import Doubt

NEARBY_MINUTES = 60  # a photo may be this late, or from a phone in the next zone
CLEARLY_NEARER = 4  # times: a file that near to one game's photos is not from the next
LEAST_MINUTES = 2  # between photos of one sitting, order means nothing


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


def with_missing_sheets(
    games: Sequence[UnscoredGame], unread: Sequence[UnreadFile]
) -> list[UnscoredGame]:
    """Let the games with a new sheet expect those that an unread or cut-off photo may show."""
    played = [game for game in games if game.photographed]
    photos = [[photo for entry in game.photographed for photo in entry.photos] for game in played]
    files: dict[UnscoredGame, list[str]] = {game: [] for game in games}
    for file in unread:
        for number in games_missing(file, photos):
            files[played[number]].append(as_text(PurePath(file.photo).name))
    found = []
    for game in games:
        new = [entry for entry in game.photographed if not entry.game]
        names = tuple(dict.fromkeys(files[game]))
        missing = [Doubt("cut-off-sheet", e.id) for e in new if e.best.sighting.beside_cut_sheet]
        count = len(missing) + len(names)
        if names:
            missing.append(Doubt("unread-photo", names=names))
        if new and missing:
            doubts = tuple(dict.fromkeys([*game.doubts, *missing]))
            game = replace(
                game, doubts=doubts, expected=max(game.expected, len(game.sheets) + count)
            )
        found.append(game)
    return found
