"""Find whose sheet it is: by a person's word, else by its file or folder, else by its handwriting.

Names and games depend on each other. Two sheets by the same player are probably from different
games, and knowing a game's other sheets rules out their players. So the players are first estimated
for each sheet alone, which helps to find the games, and `with_names` then settles them game by
game.
"""

import logging
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from kq_rules.standings import name_key
from kq_vision.arrays import Floats
from kq_vision.games.grouping.file_names import name_in, without_counter
from kq_vision.games.grouping.recognition import (
    STATED,
    SUGGESTED,
    Odds,
    alike_sheets,
    chances_alone,
    chances_in_game,
    recognise,
)
from kq_vision.games.player_sheet import Naming, PlayerSheet
from kq_vision.games.sheet_photo import as_text
from kq_vision.weigh.handwriting import Lesson

log = logging.getLogger(__name__)

# The odds for a player who was recognised when the sheet was kept. They are so high that the name
# stays, unless that player has another sheet in the game.
KEPT_NAME_ODDS = 1e12
NEARBY_GAMES = 2  # so many games before and after a game are likely to have the same players

Games = Sequence[Sequence[PlayerSheet]]  # the sheets of each game


# Before the games are known


def with_file_names(sheets: Sequence[PlayerSheet], players: Iterable[str]) -> list[PlayerSheet]:
    """Note on each sheet the player's names that its file and its folder give.

    `players` are the names of the known players.
    """
    known = set(map(name_key, players)) - {""}
    noted = []
    for sheet in sheets:
        names = []
        for photo in sheet.photos:
            # A file that holds several sheets names none of them, except for a PDF's first page.
            if photo.sheets_in_photo == 1 and (photo.source.page or 1) == 1:
                name = name_in(as_text(PurePath(photo.source.label).stem), known)
                names.append(f"{name} 1" if name and photo.source.page else name)
        file_name = next(filter(None, names), "")
        folder_name = name_in(as_text(_folder(sheet).name), known)
        noted.append(replace(sheet, file_name=file_name, folder_name=folder_name))
    return noted


def with_handwriting(
    sheets: Sequence[PlayerSheet], lessons: Sequence[Lesson]
) -> tuple[list[PlayerSheet], dict[str, Odds]]:
    """Give each sheet the known handwriting in which it is written, if there is one.

    Returns the sheets, and by sheet's id the odds of each known player having written it.
    """
    recognised = []
    odds_by_sheet: dict[str, Odds] = {}
    for sheet, name in zip(sheets, _stated_names(sheets), strict=True):
        if not name and sheet.best.answer("unrecognised"):  # a person said "That isn't Max"
            recognised.append(replace(sheet, handwriting=None))
            odds_by_sheet[sheet.id] = {}
            continue
        handwriting, odds = recognise(sheet, name, lessons)
        recognised.append(replace(sheet, handwriting=handwriting))
        odds_by_sheet[sheet.id] = _favouring_kept_name(sheet, odds)
    return recognised, odds_by_sheet


def player_chances(
    sheets: Sequence[PlayerSheet], odds: Mapping[str, Odds]
) -> list[dict[str, float]]:
    """Give each player's chance for each sheet. A name from a person or a file is certain."""
    return [
        {name: 1.0} if name else chances_alone(odds[sheet.id])
        for sheet, name in zip(sheets, _stated_names(sheets), strict=True)
    ]


def sure_player(chances: Mapping[str, float]) -> str:
    """Pick the player whose chance is high enough to name a sheet, or return an empty string."""
    return next((player for player, chance in chances.items() if chance >= STATED), "")


def same_writer_chances(
    sheets: Sequence[PlayerSheet], chances: Sequence[Mapping[str, float]]
) -> Floats:
    """Give the chance [n, n] that one person wrote both sheets of a pair.

    `chances` are those from `player_chances`. A dropped sheet counts as nobody's.
    """
    keys = dict.fromkeys(name_key(player) for by_player in chances for player in by_player)
    column_of = {key: column for column, key in enumerate(keys)}
    table = np.zeros((len(sheets), len(keys)))
    for row, sheet, by_player in zip(table, sheets, chances, strict=True):
        if not sheet.dropped:
            for player, chance in by_player.items():
                row[column_of[name_key(player)]] = chance
    return np.minimum(table @ table.T, 1)


def _stated_names(sheets: Sequence[PlayerSheet]) -> list[str]:
    """Name each sheet by a person's word or its file, or give an empty string.

    "Oma 1.jpg" is Oma's. But if all files have the same name, their numbers tell players apart.
    """
    from_files = [sheet.file_name for sheet in sheets]
    if len({name_key(without_counter(name)) for name in from_files if name}) > 1:
        from_files = [without_counter(name) for name in from_files]
    return [
        (_settled_naming(sheet) or Naming(from_file)).player
        for sheet, from_file in zip(sheets, from_files, strict=True)
    ]


def _settled_naming(sheet: PlayerSheet) -> Naming | None:
    """Return the name that a person gave a sheet, or that its file gave when it was kept."""
    if name := sheet.best.answer("name"):
        return Naming(name, "person")
    # Until the sheet is pinned, the player "Anna 2" may yet turn out to be Anna in a second game.
    may_lose_counter = not sheet.pinned and sheet.naming.player == sheet.file_name
    if sheet.naming.player and sheet.naming.by == "file" and not may_lose_counter:
        return sheet.naming
    return None


def _favouring_kept_name(sheet: PlayerSheet, odds: Odds) -> Odds:
    """Raise the odds of the player who was recognised when the sheet was kept, if there is one."""
    if sheet.naming.by != "handwriting":
        return odds
    kept_name = sheet.naming.player
    rivals = {player: odds[player] for player in odds if name_key(player) != name_key(kept_name)}
    return rivals | {kept_name: KEPT_NAME_ODDS * max([1, *rivals.values()])}


# Once the games are known


def with_names(
    games: Games, odds: Mapping[str, Odds], lessons: Sequence[Lesson]
) -> list[list[PlayerSheet]]:
    """Name the sheets of each game. `odds` are those from `with_handwriting`.

    If a sheet's handwriting only suggests a player, it is compared again together with the sheets
    of the same writer in the nearby games.
    """
    namings = _name_sheets(games, odds)
    odds = dict(odds)
    handwritings = {sheet.id: sheet.handwriting for game in games for sheet in game}
    for number, game in enumerate(games):
        nearby = games[max(number - NEARBY_GAMES, 0) : number + NEARBY_GAMES + 1]
        other_games = [other for other in nearby if other is not game]
        for sheet in game:
            in_doubt = not namings[sheet.id].player and namings[sheet.id].suggested
            if in_doubt and (alike := alike_sheets(sheet, game, other_games, lessons)):
                handwritings[sheet.id], odds[sheet.id] = recognise(sheet, "", lessons, alike)
    namings = _name_sheets(games, odds)

    def named(sheet: PlayerSheet) -> PlayerSheet:
        naming = namings[sheet.id]
        if naming != sheet.naming:
            log.info("Sheet %s is named %r by its %s", sheet.id, naming.player, naming.by)
        return replace(sheet, naming=naming, handwriting=handwritings[sheet.id])

    return [[named(sheet) for sheet in game] for game in games]


def _name_sheets(games: Games, odds: Mapping[str, Odds]) -> dict[str, Naming]:
    """Name every sheet. Both `odds` and the result go by the sheet's id."""
    player_folders = _player_folders(games)
    namings: dict[str, Naming] = {}
    for game in games:
        stated = dict(zip(game, _named_by_files(game, player_folders), strict=True))
        for dropped in (False, True):  # a dropped sheet takes no name away from one that counts
            sheets = [sheet for sheet in game if sheet.dropped == dropped]
            named = _named_by_handwriting([stated[s] for s in sheets], [odds[s.id] for s in sheets])
            namings.update(zip((sheet.id for sheet in sheets), named, strict=True))
    return namings


def _folder(sheet: PlayerSheet) -> PurePath:
    return PurePath(sheet.photos[0].source.label).parent


def _player_folders(games: Games) -> set[PurePath]:
    """Find the folders that each hold one player's photos.

    Such a folder is named like a player with no counter, never holds two sheets of one game, and
    lies beside another folder of the same kind.
    """
    counts = [Counter(map(_folder, game)) for game in games]
    shared = {folder for game in counts for folder, count in game.items() if count > 1}
    folders = {folder for game in counts if len(game) > 1 for folder in game} - shared
    name_of = {_folder(sheet): sheet.folder_name for game in games for sheet in game}
    folders = {folder for folder in folders if re.fullmatch(r"\D+", name_of[folder])}
    siblings = Counter(folder.parent for folder in folders)
    return {folder for folder in folders if siblings[folder.parent] > 1}


def _named_by_files(
    game: Sequence[PlayerSheet], player_folders: Collection[PurePath]
) -> list[Naming]:
    """Name one game's sheets by a person's word, their files or their folders.

    A counter comes off unless it is needed: in one game, "Enkel 1" and "Enkel 2" are two players.
    """
    namings = [_settled_naming(sheet) or Naming(sheet.file_name) for sheet in game]
    sheets_with = Counter(name_key(without_counter(naming.player)) for naming in namings)
    for index, sheet in enumerate(game):
        short_name = without_counter(namings[index].player)
        if not short_name and _folder(sheet) in player_folders:
            namings[index] = Naming(sheet.folder_name)
        elif not _settled_naming(sheet) and sheets_with[name_key(short_name)] == 1:
            namings[index] = Naming(short_name)
    return namings


def _named_by_handwriting(stated: Sequence[Naming], odds: Sequence[Odds]) -> list[Naming]:
    """Name a game's nameless sheets by their handwriting, and suggest players where that is unsure.

    Both arguments and the result have one item for each sheet.
    """
    taken = {name_key(naming.player) for naming in stated}
    nameless = [index for index, naming in enumerate(stated) if not naming.player]
    in_game = dict(zip(nameless, chances_in_game([odds[n] for n in nameless], taken), strict=True))
    namings = []
    for index, naming in enumerate(stated):
        chances = chances_in_game([odds[index]], ())[0] if naming.player else in_game[index]
        if not naming.player and sure_player(chances):
            namings.append(Naming(sure_player(chances), "handwriting"))
        elif naming.by == "person":
            namings.append(naming)
        else:
            likely = [player for player, chance in chances.items() if chance >= SUGGESTED]
            suggested = tuple(player for player in likely if name_key(player) not in taken)
            namings.append(replace(naming, suggested=suggested))
    return namings
