"""Whose sheet it is: by a person's word, else by its file or folder, else by its hand."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

import numpy as np

from kq_rules.standings import name_key
from kq_vision.arrays import Floats
from kq_vision.games.evidence import Evidence
from kq_vision.games.retakes import Retakes

# What cameras, chats and scanners call their files and folders, and people their evenings.
_NO_NAME = re.compile(
    r"""(?ix) ( img | image s? | bild(er)? | [pf]h?oto s? | pic(ture)?s? | dsc[nf]? | dcim | pxl
    | mvimg | cimg | gopr | camera | kamera | roll | apple | whats\ ?app | wa | signal | telegram
    | threema | received | messenger | fb | chat | attachment | media | file | datei | download s?
    | screen\ ?shot | bildschirmfoto | scan(ned)? | gescanntes | camscanner | adobe | do[ck](ument)?
    | untitled | unbenannt | fullsizerender | jpe?g | heic | hdr | mp | burst | cover | night
    | portrait | edit(ed)? | bearbeitet | original | copy | kopie | at | um | am | pm | vom | uhr
    | game | spiel | round | runde | evening | (spiele)?abend | table | tisch | e | p | \W | _ | \d
    )*+""",
)
_SERIAL = re.compile(r"(?i)[0-9a-f]{8}|\d{4}[a-z]|[a-z]\d{4}|(\d[a-z]+){3}")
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
    words = re.findall(r"[^\W\d_]+", text.replace("WhatsApp", ""))
    return not _SERIAL.search(text) and not all(map(_NO_NAME.fullmatch, words))


def file_label(photo: Evidence) -> str:
    """The file's stem, numbered where it holds several sheets."""
    numbers = [photo.source.page, None if photo.alone else photo.sighting.index + 1]
    return " ".join([PurePath(photo.source.label).stem, *map(str, filter(None, numbers))]).strip()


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


def same_player(sheets: Sequence[Retakes], names: Sequence[Naming]) -> Floats:
    """[n, n]: the chance that one person wrote both sheets, as far as a person would call it."""
    keys = np.array([name_key(name.player) for name in names])
    counts = np.array(
        [not n.unnamed and not s.best.told("dropped") for s, n in zip(sheets, names, strict=True)]
    )
    return np.asarray(np.equal.outer(keys, keys) & np.logical_and.outer(counts, counts), float)


def _folder(sheet: Retakes) -> PurePath:
    return PurePath(sheet.best.source.label).parent


def names_in_games(
    sheets: Sequence[Retakes], names: Sequence[Naming], games: Sequence[Sequence[int]]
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
    return found
