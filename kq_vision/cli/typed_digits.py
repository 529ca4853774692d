"""A sheet's digits, as people type them and spreadsheets save them."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from kq_rules.house_rules import decode_text
from kq_rules.lines import SIZE
from kq_rules.sheet import CELLS, COLUMN_NAMES
from kq_vision.errors import KqError

MAX_BYTES = 65_536
_ENTRY = re.compile(r"[^\s,;|\"'\[\]\ufeff\u200b\x1a]+")
_DATE_OR_TIME = re.compile(
    r"\b(\d{1,4}([./-])\d{1,2}\2\d{1,4}|\d{1,2}\.\d{1,2}\.|\d{1,2}:\d\d)(?![.\d])"
)
_WHOLE_DECIMAL = re.compile(
    r"(?<![\d.,])(\d{1,2})[.,]0+(?=\"?\s*(;|\t|$))|(?<![\d.])(\d{1,2})\.0+(?![\d.])"
)
_THROWS = {"10": 0, "11": 1}
_JOKER = "12"


class TypedError(KqError):
    pass


@dataclass(frozen=True)
class _Line:
    number: int
    entries: list[str]
    dated: bool

    @cached_property
    def numbers(self) -> list[str]:
        return [entry for entry in self.entries if re.fullmatch("[0-9]+", entry)]

    @property
    def is_text(self) -> bool:
        """Whether it is a title or a note, and not a row with a slip of the finger in it."""
        digits = sum(character.isdecimal() for entry in self.entries for character in entry)
        letters = sum(character.isalpha() for entry in self.entries for character in entry)
        lone = sum(len(number) == 1 for number in self.numbers)
        slip = lone >= SIZE - 1 or (digits >= SIZE - 2 and letters <= 2)
        return self.dated or (self.numbers != self.entries and not slip)


def _lines(text: str) -> list[_Line]:
    lines = []
    for number, line in enumerate(unicodedata.normalize("NFKC", text).splitlines(), 1):
        # A spreadsheet may write 7 as 7.0, or between semicolons as 7,0.
        plain = (
            line
            if "," in line and not re.search(r"[;\t.]", line)
            else _WHOLE_DECIMAL.sub(r"\1\3", line)
        )
        if entries := _ENTRY.findall(plain):
            lines.append(_Line(number, entries, bool(_DATE_OR_TIME.search(line))))
    return lines


def _digits(line: _Line, entries: list[str]) -> list[int]:
    numbers = set(line.numbers)
    if strange := [entry for entry in entries if entry not in numbers]:
        raise TypedError("typed.not-a-digit", line=line.number, entry=strange[0][:20])
    runs = {entry for entry in entries if len(entry) > 1 and entry not in (*_THROWS, _JOKER)}
    if runs and (len(set(map(len, entries))) == 1 or min(map(len, entries)) > 2):
        return [int(digit) for digit in "".join(entries)]
    for place, entry in enumerate(entries, 1):
        if entry == _JOKER or entry in runs:
            key = "typed.joker" if entry == _JOKER else "typed.not-a-throw"
            raise TypedError(key, line=line.number, place=place, entry=entry[:20])
    return [_THROWS.get(entry, int(entry)) for entry in entries]


def parse_digits(data: bytes) -> list[list[int]]:
    """Read six rows of six. Raises `TypedError`, which says where the fault is."""
    if len(data) > MAX_BYTES:
        raise TypedError("typed.too-large", limit=MAX_BYTES // 1024)
    text = decode_text(data)
    if "\0" in text:
        raise TypedError("typed.not-text")
    lines = _lines(text)
    rows = [line for line in lines if not line.is_text]
    if not rows:
        raise TypedError("typed.nothing")
    headings = ("".join(line.entries).upper() for line in lines)
    lettered = next((each for each in headings if sorted(each) == list(COLUMN_NAMES)), "")
    numbered = bool(lettered) and [(r.entries[0], len(r.entries)) for r in rows] == [
        (n, SIZE + 1) for n in "123456"
    ]
    found = [_digits(row, row.entries[numbered:]) for row in rows]
    digits = [digit for row in found for digit in row]
    if len(rows) > 1 and set(map(len, found)) != {1}:
        for row, row_digits in zip(rows, found, strict=True):
            if len(row_digits) % SIZE:
                raise TypedError(
                    "typed.row-length", line=row.number, count=len(row_digits), total=len(digits)
                )
    if len(digits) != CELLS:
        raise TypedError("typed.count", count=len(digits), line=rows[-1].number)
    order = [(lettered or COLUMN_NAMES).index(column) for column in COLUMN_NAMES]
    return [[digits[start + place] for place in order] for start in range(0, CELLS, SIZE)]
