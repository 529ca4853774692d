"""Whose sheet it is: by a person's word, else by its file or folder, else by its hand."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from kq_rules.standings import name_key
from kq_vision.arrays import Floats
from kq_vision.games.grouping.recognition import (
    STATED,
    SUGGESTED,
    Odds,
    chances_alone,
    chances_in_game,
)
from kq_vision.games.player_sheet import Naming, PlayerSheet
from kq_vision.games.sheet_photo import as_text, file_label

KEPT_NAME_ODDS = 1e12  # a name that a hand gave stays, unless its player has another sheet there
# What cameras, chats and scanners call their files and folders, and people their evenings.
_NO_NAME = """img image images bild bilder photo photos foto fotos pic picture pictures dsc dscn
dscf dcim pxl mvimg cimg gopr camera kamera roll apple whatsapp wa signal telegram threema
received messenger fb chat attachment media file datei download downloads screenshot screen shot
bildschirmfoto scan scanned gescanntes camscanner adobe doc document dokument untitled unbenannt
fullsizerender jpg jpeg heic hdr mp burst cover night portrait edit edited bearbeitet original copy
kopie at um am pm vom uhr game spiel round runde evening abend spieleabend table tisch e p"""
_SERIAL = re.compile(r"(?i)(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{8}|(\d[a-z]+){3}")
_COUNTED = re.compile(r"(?i)(.*?[^\W\d_]{2})([\W_]+(game|spiel|round|runde))?[\W_]*\d[\W\d_]*")
# After these, a number tells people apart, and not their games.
_ANYBODY = re.compile(
    r"(?i)player|spieler(in)?|guest|gast|kind|person|sheet|blatt|zettel|bogen|test"
)


def _is_name(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", text).lower())
    return not _SERIAL.search(text) and not set(words) <= set(_NO_NAME.split())


def _name_of_file(entry: PlayerSheet) -> str:
    """The first of the sheet's file names that is a name, with the counter of "Oma 2.jpg" on."""
    for photo in entry.photos:
        alone = photo.sheets_in_photo == 1 and (photo.source.page or 1) == 1
        if alone and _is_name(as_text(PurePath(photo.source.label).stem)):
            return file_label(photo)
    return ""


def _without_counter(name: str) -> str:
    found = _COUNTED.fullmatch(unicodedata.normalize("NFC", name))
    return found[1] if found and not _ANYBODY.fullmatch(found[1]) else name


def _settled_name(entry: PlayerSheet) -> Naming | None:
    """The name that a person gave, or that a file gave when the sheet was kept."""
    if name := entry.best.answer("name"):
        return Naming(name, "person")
    # Until its game is settled, "Anna 2.jpg" may yet turn out to be Anna's second game.
    may_lose_counter = not entry.pinned and entry.naming.player == _name_of_file(entry)
    if entry.naming.player and entry.naming.by == "file" and not may_lose_counter:
        return entry.naming
    return None


def stated_names(entries: Sequence[PlayerSheet]) -> list[Naming]:
    """Name the sheets by a person's word or their files. "Oma 1" is Oma, unless all are so."""
    files = [_name_of_file(entry) for entry in entries]
    if len({name_key(_without_counter(name)) for name in files if name}) > 1:
        files = [_without_counter(name) for name in files]
    return [_settled_name(e) or Naming(name) for e, name in zip(entries, files, strict=True)]


def with_kept_name(entry: PlayerSheet, odds: Odds) -> Odds:
    """Make sure of the player who was recognised when the sheet was kept."""
    if entry.naming.by != "handwriting":
        return odds
    others = {p: o for p, o in odds.items() if name_key(p) != name_key(entry.naming.player)}
    return others | {entry.naming.player: KEPT_NAME_ODDS * max([1, *others.values()])}


def likely_player(name: Naming, odds: Odds) -> str:
    """Whose sheet it is before its game is known, or nothing."""
    sure = [player for player, chance in chances_alone(odds).items() if chance >= STATED]
    return name.player or "".join(sure)


def same_player(
    entries: Sequence[PlayerSheet], names: Sequence[Naming], odds: Sequence[Odds]
) -> Floats:
    """The chance [n, n] that one person wrote both sheets, by their names or else their hands."""
    columns: dict[str, int] = {}
    chances = np.zeros((len(entries), len(entries) + max(map(len, odds), default=0) + 1))
    for row, entry, name, own in zip(chances, entries, names, odds, strict=True):
        if entry.best.dropped:
            continue
        for player, chance in ({name.player: 1.0} if name.player else chances_alone(own)).items():
            row[columns.setdefault(name_key(player), len(columns))] = chance
    return np.minimum(chances @ chances.T, 1)


def _folder(entry: PlayerSheet) -> PurePath:
    return PurePath(entry.best.source.label).parent


def _players_folders(games: Sequence[Sequence[PlayerSheet]]) -> set[PurePath]:
    """Find the folders that each hold one player's photos. A player has one sheet in a game."""
    counts = [Counter(map(_folder, game)) for game in games]
    shared = {folder for game in counts for folder, count in game.items() if count > 1}
    own = {folder for game in counts if len(game) > 1 for folder in game} - shared
    own = {folder for folder in own if _is_name(folder.name) and not re.search(r"\d", folder.name)}
    return {folder for folder in own if sum(folder.parent == each.parent for each in own) > 1}


def _by_files(game: Sequence[PlayerSheet], folders: set[PurePath]) -> list[Naming]:
    """Name one game's sheets by all but their hands. "Enkel 1" and "Enkel 2" are two players."""
    names = [_settled_name(entry) or Naming(_name_of_file(entry)) for entry in game]
    stems = Counter(name_key(_without_counter(name.player)) for name in names)
    for index, (entry, name) in enumerate(zip(game, names, strict=True)):
        short = _without_counter(name.player)
        if not name.player and _folder(entry) in folders:
            names[index] = Naming(as_text(_folder(entry).name))
        elif not _settled_name(entry) and stems[name_key(short)] == 1:
            names[index] = Naming(short)
    return names


def _by_hands(names: Sequence[Naming], odds: Sequence[Odds]) -> list[Naming]:
    """Name those of a game's sheets by their hands that have no name yet, or suggest players."""
    taken = {name_key(name.player) for name in names}
    unnamed = [own for name, own in zip(names, odds, strict=True) if not name.player]
    in_game, found = iter(chances_in_game(unnamed, taken)), []
    for name, own in zip(names, odds, strict=True):
        chances = chances_in_game([own], ())[0] if name.player else next(in_game)
        likely = [player for player, chance in chances.items() if chance >= SUGGESTED]
        if not name.player and likely and chances[likely[0]] >= STATED:
            found.append(Naming(likely[0], "handwriting"))
        elif name.by == "person":
            found.append(name)
        else:
            free = tuple(player for player in likely if name_key(player) not in taken)
            found.append(replace(name, suggested=free))
    return found


def name_sheets(games: Sequence[Sequence[PlayerSheet]], odds: dict[str, Odds]) -> dict[str, Naming]:
    """Name every sheet, now that its game is known. `odds` and the result go by sheet."""
    folders, found = _players_folders(games), dict[str, Naming]()
    for game in games:
        names = dict(zip((entry.id for entry in game), _by_files(game, folders), strict=True))
        for dropped in (False, True):  # a dropped sheet takes nobody's name away
            ids = [entry.id for entry in game if entry.best.dropped == dropped]
            named = _by_hands([names[each] for each in ids], [odds[each] for each in ids])
            found.update(zip(ids, named, strict=True))
    return found
