"""What a person types, on the command line or the page."""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from pathlib import PurePath

from kq_rules.standings import name_key
from kq_vision.errors import UsageError
from kq_vision.sheets import Sheet
from kq_vision.words import printable

MAX_NAME_LENGTH = 40
MAX_LISTED = 12  # sheets in a message
# What comes along when a name is copied from a chat, and "letters" that show nothing.
_INVISIBLE = "\u00ad\u200b\u200e\u200f\u2060\ufeff\u115f\u1160\u2800\u3164\uffa0"


def parse_corners(text: str) -> list[float]:
    try:
        numbers = [float(part) for part in re.findall(r"[^\s,;()\[\]]+", text)]
    except ValueError:
        numbers = []
    if len(numbers) != 8 or not all(map(math.isfinite, numbers)):
        raise UsageError("error.corners", value=text)
    return numbers


def clean_name(name: str) -> str:
    """Tidy a player's name. Raises `UsageError` for one that is blank or too long."""
    visible = "".join(c for c in name if c not in _INVISIBLE)
    name = printable(unicodedata.normalize("NFC", " ".join(visible.split())))
    if len(name) > MAX_NAME_LENGTH or not any(unicodedata.category(c)[0] in "LNPS" for c in name):
        raise UsageError("error.name", limit=MAX_NAME_LENGTH)
    return name


def as_day(text: str) -> date | None:
    """Read 2026-11-20 or 20.11.2026. With slashes, nobody knows which is the month."""
    plain = "".join(unicodedata.normalize("NFKC", text).split())
    for form in ("%Y-%m-%d", "%d.%m.%Y", "%d.%m.%y"):
        with suppress(ValueError):
            return datetime.strptime(plain, form).date()
    return None


def parse_day(text: str, flag: str) -> date:
    if day := as_day(text):
        return day
    raise UsageError("error.day", flag=flag, value=text)


def parse_total(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,5}", text.strip()):
        raise UsageError("error.total", value=text)
    return int(text)


def find_sheet(text: str, sheets: Sequence[Sheet]) -> str:
    """Find the scanned sheet that a person means: by id, player or file. With one, by nothing."""
    key = name_key(text)
    if key.lstrip("#") in (sheet.id for sheet in sheets):
        return key.lstrip("#").partition("-")[0]  # a second copy of a file is the same photo

    def files(sheet: Sheet) -> set[str]:
        path = PurePath(sheet.photo)
        return set(
            map(name_key, (sheet.photo, path.name, path.stem, f"{path.stem}{sheet.index + 1}"))
        )

    meant = [sheet for sheet in sheets if not key or key in files(sheet)]
    meant = [sheet for sheet in sheets if key == name_key(sheet.player)] or meant
    if len({sheet.duplicate_of or sheet.id for sheet in meant}) != 1:
        listed = ", ".join(f"{s.id} ({s.player})" for s in (meant or sheets)[:MAX_LISTED])
        problem = "error.sheet-unclear" if meant else "error.sheet-unknown"
        raise UsageError(problem, sheet=text, sheets=listed)
    return meant[0].id.partition("-")[0]
