"""Whose sheet it is: by a person's word, else by its file or folder, else by its hand."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

import numpy as np

from kq_rules.standings import name_key
from kq_vision.arrays import Floats
from kq_vision.games.evidence import Evidence
from kq_vision.games.recognition import STATED, SUGGESTED, Odds, chances_alone, chances_in_game
from kq_vision.games.retakes import Retakes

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


@dataclass(frozen=True)
class Naming:
    player: str
    by: str = "file"  # or "person", or "handwriting"
    unnamed: bool = False  # `player` only tells the sheet from others
    suggested: list[str] = field(default_factory=list)


def _is_name(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text.lower())
    return not _SERIAL.search(text) and not set(words) <= set(_NO_NAME.split())


def file_label(photo: Evidence) -> str:
    """The file's stem, numbered where it holds several sheets."""
    numbers = [photo.source.page, None if photo.alone else photo.sighting.index + 1]
    return " ".join(
        [PurePath(photo.source.label).stem.strip() or photo.id, *map(str, filter(None, numbers))]
    )


def _by_file(sheet: Retakes) -> Naming:
    """With the counter of "Oma 2.jpg" still on."""
    for photo in sheet.all:
        stem = unicodedata.normalize("NFC", file_label(photo))
        if photo.alone and (photo.source.page or 1) == 1 and _is_name(stem):
            return Naming(file_label(photo))
    return Naming(file_label(sheet.best), unnamed=True)


def _uncounted(name: str) -> str:
    found = _COUNTED.fullmatch(unicodedata.normalize("NFC", name))
    return found[1] if found and not _ANYBODY.fullmatch(found[1]) else name


def stated_names(sheets: Sequence[Retakes]) -> list[Naming]:
    """By the person or the file. "Oma 1" is Oma, unless all files are numbered like that."""
    names = [_by_file(sheet) for sheet in sheets]
    several = len({name_key(_uncounted(each.player)) for each in names if not each.unnamed}) > 1
    return [
        Naming(sheet.best.told("name"), "person")
        if sheet.best.told("name")
        else Naming(_uncounted(name.player))
        if several and not name.unnamed
        else name
        for sheet, name in zip(sheets, names, strict=True)
    ]


def same_player(sheets: Sequence[Retakes], names: Sequence[Naming], odds: Sequence[Odds]) -> Floats:
    """[n, n]: the chance that one person wrote both sheets, by their names or else their hands."""
    columns: dict[str, int] = {}
    chances = np.zeros((len(sheets), len(sheets) + max(map(len, odds), default=0) + 1))
    for row, sheet, name, own in zip(chances, sheets, names, odds, strict=True):
        players = chances_alone(own) if name.unnamed else {name.player: 1.0}
        for player, chance in players.items() if not sheet.best.told("dropped") else ():
            row[columns.setdefault(name_key(player), len(columns))] = chance
    return np.minimum(chances @ chances.T, 1)


def _folder(sheet: Retakes) -> PurePath:
    return PurePath(sheet.best.source.label).parent


def _by_hand(names: Sequence[Naming], odds: Sequence[Odds]) -> Iterator[Naming]:
    """For one game's sheets. A hand replaces only a camera's name, and never a person's word."""
    taken = {name_key(name.player) for name in names if not name.unnamed}
    unnamed = [own for name, own in zip(names, odds, strict=True) if name.unnamed]
    found = iter(chances_in_game(unnamed, taken))
    for name, own in zip(names, odds, strict=True):
        chances = next(found) if name.unnamed else chances_in_game([own], ())[0]
        likely = [player for player, chance in chances.items() if chance >= SUGGESTED]
        if name.unnamed and likely and chances[likely[0]] >= STATED:
            yield Naming(likely[0], "handwriting")
        else:
            others = [player for player in likely if name_key(player) not in taken]
            yield replace(name, suggested=others * (name.by != "person"))


def names_in_games(
    sheets: Sequence[Retakes],
    names: Sequence[Naming],
    odds: Sequence[Odds],
    games: Sequence[Sequence[int]],
) -> list[Naming]:
    """A player has one sheet in a game. So what never comes twice in one can be a player."""
    folders = [Counter(_folder(sheets[index]) for index in game) for game in games]
    shared = {folder for game in folders for folder, count in game.items() if count > 1}
    own = {folder for game in folders if len(game) > 1 for folder in game} - shared
    own = {folder for folder in own if _is_name(folder.name) and not re.search(r"\d", folder.name)}
    own = {folder for folder in own if sum(folder.parent == each.parent for each in own) > 1}
    found = list(names)
    for game in games:
        stems = Counter(name_key(_uncounted(names[index].player)) for index in game)
        for index in game:
            name, short = names[index], _uncounted(names[index].player)
            if name.unnamed and _folder(sheets[index]) in own:
                found[index] = Naming(_folder(sheets[index]).name)
            elif name.by == "file" and not name.unnamed:
                found[index] = (
                    Naming(short) if stems[name_key(short)] == 1 else _by_file(sheets[index])
                )
        for dropped in (False, True):
            seats = [index for index in game if bool(sheets[index].best.told("dropped")) == dropped]
            named = _by_hand([found[seat] for seat in seats], [odds[seat] for seat in seats])
            for seat, name in zip(seats, named, strict=True):
                found[seat] = name
    return found
