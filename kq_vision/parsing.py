"""Read what a person types, on the command line or on the page."""

import math
import re
import unicodedata
from collections.abc import Sequence
from pathlib import PurePath

from kq_rules.standings import name_key
from kq_vision.errors import UsageError
from kq_vision.sheets import Sheet
from kq_vision.words import printable

MAX_NAME_LENGTH = 40  # Characters. A longer name fits no table.
MAX_LISTED = 12  # An error message lists at most this many sheets to choose from.
# Marks that come along when a name is copied from a chat, and "letters" that show nothing.
INVISIBLE = "\u00ad\u200b\u200e\u200f\u2060\ufeff\u115f\u1160\u2800\u3164\uffa0"


def parse_corners(text: str) -> list[float]:
    """Read the eight numbers of four corners. Commas, spaces and brackets may separate them."""
    try:
        numbers = [float(part) for part in re.findall(r"[^\s,;()\[\]]+", text)]
    except ValueError:
        numbers = []
    if len(numbers) != 8 or not all(map(math.isfinite, numbers)):
        raise UsageError("error.corners", value=text)
    return numbers


def clean_name(name: str) -> str:
    """Tidy a player's name. Raises `UsageError` if it is blank or too long."""
    visible = "".join(character for character in name if character not in INVISIBLE)
    name = printable(unicodedata.normalize("NFC", " ".join(visible.split())))
    # The categories are letters, numbers, punctuation and symbols. An emoji is a symbol.
    shows_something = any(unicodedata.category(character)[0] in "LNPS" for character in name)
    if len(name) > MAX_NAME_LENGTH or not shows_something:
        raise UsageError("error.name", limit=MAX_NAME_LENGTH)
    return name


def parse_total(text: str) -> int:
    """Read a number of points. Whether a game can give so many depends on that game's rules."""
    if not re.fullmatch(r"[0-9]{1,9}", text.strip()):
        raise UsageError("error.total", value=text)
    return int(text)


def _file_names(sheet: Sheet) -> set[str]:
    """Return the `name_key` of each name by which a person may refer to a sheet's file.

    These are the path, the file's name with and without its suffix, and a numbered form such as
    "table2" for the second sheet in table.jpg.
    """
    path = PurePath(sheet.photo)
    names = sheet.photo, path.name, path.stem, f"{path.stem}{sheet.index + 1}"
    return set(map(name_key, names))


def _first_copy(sheet_id: str) -> str:
    """Remove the "-2" or "-3" that an id gets if the same photo is in the scan more than once."""
    return sheet_id.partition("-")[0]


def find_scanned_sheet(text: str, sheets: Sequence[Sheet]) -> str:
    """Return the id of the sheet that a person means by an id, a player or a file's name.

    If there is only one sheet, an empty text means that one. Raises `UsageError` unless exactly one
    sheet fits.
    """
    key = name_key(text)
    if key.lstrip("#") in (sheet.id for sheet in sheets):
        return _first_copy(key.lstrip("#"))
    by_player = [sheet for sheet in sheets if key == name_key(sheet.player)]
    matches = by_player or [sheet for sheet in sheets if not key or key in _file_names(sheet)]
    if len({sheet.duplicate_of or sheet.id for sheet in matches}) != 1:
        listed = [f"{sheet.id} ({sheet.player})" for sheet in (matches or sheets)[:MAX_LISTED]]
        problem = "error.sheet-unclear" if matches else "error.sheet-unknown"
        raise UsageError(problem, sheet=text, sheets=", ".join(listed))
    return _first_copy(matches[0].id)
