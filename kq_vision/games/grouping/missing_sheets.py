"""Find the games that may be missing a sheet: a photo was unread or cut off, or never taken."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import PurePath

from kq_rules.standings import name_key
from kq_vision.games.grouping.circumstances import minutes_apart
from kq_vision.games.sheet_photo import as_text
from kq_vision.games.unscored_game import SAME_EVENING, UnscoredGame
from kq_vision.photos.sources import UnreadFile
from kq_vision.sheets import Doubt

log = logging.getLogger(__name__)

# An unread file may belong to a game whose photos are this far from it in time. It may have been
# taken late, or by a phone in the next time zone.
NEARBY_MINUTES = 60
CLEARLY_NEARER = 4  # a file that is so many times nearer to one game is not from another
# A shorter gap counts as this long, since the order of photos taken in one go means nothing.
SHORTEST_GAP_MINUTES = 2


def with_missing_sheets(
    games: Sequence[UnscoredGame], unread: Sequence[UnreadFile]
) -> list[UnscoredGame]:
    """Give each game that has a new sheet its doubts about sheets that may be missing.

    The game then expects a further sheet for each unread file of its time, and for each new sheet
    whose photo also shows a sheet that can't be scored.
    """
    unread_names: dict[UnscoredGame, list[str]] = {game: [] for game in games}
    for file in unread:
        for game in _games_of_file(file, [game for game in games if game.photographed]):
            unread_names[game].append(as_text(PurePath(file.photo).name))

    result = []
    for game in games:
        new_sheets = [sheet for sheet in game.photographed if not sheet.game]
        beside_unread = [sheet for sheet in new_sheets if sheet.best.sighting.beside_unread_sheet]
        names = tuple(dict.fromkeys(unread_names[game]))
        doubts = [Doubt("cut-off-sheet", sheet.id) for sheet in beside_unread]
        if names:
            doubts.append(Doubt("unread-photo", names=names))
        if new_sheets and doubts:
            log.info("The game of sheet %s may be missing a sheet", new_sheets[0].id)
            expected = len(game.sheets) + len(beside_unread) + len(names)
            game = replace(
                game,
                doubts=tuple(dict.fromkeys([*game.doubts, *doubts])),
                expected=max(game.expected, expected),
            )
        result.append(game)
    return result


def with_absent_players(games: Sequence[UnscoredGame]) -> list[UnscoredGame]:
    """Raise a doubt where a player is in the games before and after a game, but not in it.

    Their sheet may have been blurred, or forgotten. The `games` are in the order played. Only a
    game with a new sheet gets the doubt, so that a later photo never unsettles a kept game.
    """
    result = list(games)
    for index in range(1, len(games) - 1):
        before, game, after = games[index - 1 : index + 2]
        has_new_sheet = any(not sheet.game for sheet in game.photographed)
        if not has_new_sheet or not _same_evening(before, game) or not _same_evening(game, after):
            continue
        later = {name_key(sheet.naming.player) for sheet in after.sheets if not sheet.dropped}
        earlier = [sheet.naming.player for sheet in before.sheets if not sheet.dropped]
        regulars = tuple(player for player in earlier if name_key(player) in later)
        if absent := game.absent(regulars):
            log.info("%s played before and after a game, but not in it", absent)
            doubts = [doubt for doubt in game.doubts if doubt.code != "absent-player"]
            result[index] = replace(game, doubts=(*doubts, Doubt("absent-player", names=absent)))
    return result


def _same_evening(first: UnscoredGame, second: UnscoredGame) -> bool:
    """Tell whether the second game is known to follow the first on one evening."""
    if not first.played or not second.played:
        return False
    return timedelta(0) <= second.played - first.played < SAME_EVENING


def _games_of_file(file: UnreadFile, games: Sequence[UnscoredGame]) -> list[UnscoredGame]:
    """Find the games whose sheet an unread file may show."""
    if not file.error.may_be_missed:
        return []
    minutes_to: dict[UnscoredGame, float] = {}
    without_exact_time = []
    for game in games:
        minutes, exact = minutes_apart([file.time], [photo.time for photo in game.photos])
        if exact.any():
            minutes_to[game] = minutes[exact].min()
        elif minutes.min() <= NEARBY_MINUTES:
            without_exact_time.append(game)
    nearest = max(min(minutes_to.values(), default=0), SHORTEST_GAP_MINUTES)
    reach = min(CLEARLY_NEARER * nearest, NEARBY_MINUTES + SHORTEST_GAP_MINUTES)
    by_time = [game for game, minutes in minutes_to.items() if minutes <= reach]
    return by_time + _games_by_path(PurePath(file.photo), without_exact_time)


def _games_by_path(file: PurePath, games: Sequence[UnscoredGame]) -> list[UnscoredGame]:
    """Pick the games that a file may be from, where times can't be compared.

    These are the games in the file's folder. A camera roll holds many evenings in one folder, so
    only the evenings of the two photos next to the file, by name, are picked.
    """
    games = [game for game in games if _lies_among_photos(file, game)] or games
    photos = [photo for game in games for photo in game.photos]
    time_of = {PurePath(photo.source.label).name: photo.taken for photo in photos if photo.taken}
    file_name = file.name.lstrip(".")  # a cloud's placeholder for a photo is a hidden file
    before = sorted(name for name in time_of if name < file_name)
    after = sorted(name for name in time_of if name > file_name)
    neighbour_times = [time_of[name] for name in before[-1:] + after[:1]]

    def fits(taken: datetime | None) -> bool:
        return not taken or any(abs(taken - time) < SAME_EVENING for time in neighbour_times)

    return [game for game in games if any(fits(photo.taken) for photo in game.photos)]


def _lies_among_photos(file: PurePath, game: UnscoredGame) -> bool:
    """Tell whether a file lies in a game's folder, or in a folder beside those of its players."""
    folders = {PurePath(photo.source.label).parent for photo in game.photos}
    beside = len(folders) > 1 and any(file.parent.parent == folder.parent for folder in folders)
    return file.parent in folders or beside
