"""The choices that the written rules leave open, and the TOML file that makes them."""

import codecs
import re
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from os import PathLike
from typing import Any

DIAGONAL_CHOICES = ("both", "main", "anti", "none")
MAX_POINTS = 1000
MAX_FILE_BYTES = 65_536
CURLY_QUOTES = (
    "\u201c\u201d\u201e\u2018\u2019\u201a\u00ab\u00bb"  # as editors replace straight ones
)
_PROBLEMS = {
    "key": "unknown key '{key}'; the keys are {detail}",
    "choice": "'{key}' must be one of {detail}",
    "points": "'{key}' must be a whole number from 0 to {detail}",
    "table": "'{key}' must be a table, written [{key}]",
    "syntax": "not valid TOML: {detail}",
    "quotes": 'not valid TOML: it has curly quotes in place of straight ones (")',
    "rich-text": "not valid TOML: it was saved as rich text",
    "size": "larger than {detail} bytes, so not a rules file",
}


class RulesError(ValueError):
    """A rule that cannot be used. `key` names it, where one key is to blame."""

    def __init__(self, problem: str, key: str = "", detail: str = "") -> None:
        super().__init__(problem, key, detail)
        self.key = key

    def __str__(self) -> str:
        problem, key, detail = self.args
        return _PROBLEMS[problem].format(key=key, detail=detail)


@dataclass(frozen=True, kw_only=True)
class Points:
    """What each combination is worth."""

    pair: int = 1
    triple: int = 3
    full_house: int = 5
    four: int = 6
    five: int = 10
    six: int = 20
    short_straight: int = 5
    long_straight: int = 10

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if type(value) is not int or not 0 <= value <= MAX_POINTS:
                raise RulesError("points", f"points.{name}", str(MAX_POINTS))


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The house rules, shaped as their TOML file."""

    diagonals: str = "both"
    pair_with_four: bool = True
    pair_with_straight: bool = False
    points: Points = field(default_factory=Points)

    def __post_init__(self) -> None:
        if self.diagonals not in DIAGONAL_CHOICES:
            raise RulesError("choice", "diagonals", ", ".join(f'"{c}"' for c in DIAGONAL_CHOICES))
        for name in ("pair_with_four", "pair_with_straight"):
            if not isinstance(getattr(self, name), bool):
                raise RulesError("choice", name, "true, false")
        if not isinstance(self.points, Points):
            raise RulesError("table", "points")


DEFAULT_RULES = Rules()


def _refuse_unknown(table: Mapping[str, Any], shape: type[Rules | Points], prefix: str) -> None:
    known = [entry.name for entry in fields(shape)]
    for key in table:
        if key not in known:
            raise RulesError("key", prefix + key, ", ".join(known))


def decode_text(data: bytes) -> str:
    """Text as editors and Excel save it: UTF-8, UTF-16 or Windows-1252, with or without a BOM."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    if b"\0" in data[:2]:
        return data.decode("utf-16-le" if data[0] else "utf-16-be", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def load_rules(path: str | PathLike[str]) -> Rules:
    """Read a TOML file. Raises `RulesError` for its content, and `OSError` as `open` does."""
    with open(path, "rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise RulesError("size", detail=str(MAX_FILE_BYTES))
    text = "\n".join(decode_text(data).splitlines())
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        if text.startswith("{\\rtf"):
            raise RulesError("rich-text") from error
        if re.search(f"=\\s*[{CURLY_QUOTES}]", text):
            raise RulesError("quotes") from error
        raise RulesError("syntax", detail=str(error)) from error
    _refuse_unknown(table, Rules, "")
    if isinstance(table.get("points"), dict):
        _refuse_unknown(table["points"], Points, "points.")
        table["points"] = Points(**table["points"])
    return Rules(**table)
