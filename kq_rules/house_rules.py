"""The house rules, which settle what the written rules leave open, and their TOML file."""

import codecs
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from os import PathLike
from typing import Any

DIAGONAL_CHOICES = ("both", "main", "anti", "none")
MAX_POINTS = 1000  # For one combination. More is surely a typing slip.
MAX_FILE_BYTES = 65_536  # A real rules file has a few hundred, so a larger file is the wrong one.
# Word processors put these in place of the straight quotes that TOML needs.
CURLY_QUOTES = "\u201c\u201d\u201e\u2018\u2019\u201a\u00ab\u00bb"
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
    """The house rules can't be used. If one key is to blame, `key` names it.

    `args` holds the kind of problem, the key and a detail, so that a caller can word the message
    in another language.
    """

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
    """The house rules. The attributes have the same names as the keys of the TOML file.

    `diagonals` says which diagonals score. With `pair_with_four`, a pair beside four of a kind
    scores too. With `pair_with_straight`, a digit of a short straight may also be half of a pair.
    """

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
    """Raise `RulesError` if the table has a key that is no field of the dataclass `shape`.

    The message names the key with `prefix` in front, as in "points.pair".
    """
    known = [entry.name for entry in fields(shape)]
    for key in table:
        if key not in known:
            raise RulesError("key", prefix + key, ", ".join(known))


def decode_text(data: bytes) -> str:
    """Decode text as editors and Excel save it: UTF-8, UTF-16 or Windows-1252.

    The three can be told apart without guessing. charset-normalizer does guess, even when it is
    limited to them: it takes a short name such as "Jörg" in Windows-1252 for UTF-16.
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    if b"\0" in data[:2]:  # In UTF-16, one of the two bytes of a Latin letter or digit is zero.
        return data.decode("utf-16-le" if data[0] else "utf-16-be", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def load_rules(path: str | PathLike[str]) -> Rules:
    """Read the house rules from a TOML file.

    Raises `RulesError` if the content is faulty, and `OSError` if the file can't be read.
    """
    with open(path, "rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise RulesError("size", detail=str(MAX_FILE_BYTES))
    # TOML doesn't allow every kind of line ending that editors write.
    text = "\n".join(decode_text(data).splitlines())
    # Nor does it allow the no-break spaces that come along with a line copied from a chat.
    text = re.sub(r"[^\S\n\t]", " ", text)
    import tomllib  # Imported late, because it is slow to load and most families have no such file.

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
