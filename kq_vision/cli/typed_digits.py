"""Read a sheet's 36 digits from text, as people type them and as spreadsheets save them.

The text is split into lines, and each line into entries. Titles, dates and notes are passed over,
and so are a spreadsheet's column letters and row numbers. The entries that remain must be digits.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from kq_rules.house_rules import decode_text
from kq_rules.lines import SIZE
from kq_rules.sheet import CELLS, COLUMN_NAMES, as_rows
from kq_vision.errors import KqError

MAX_BYTES = 65_536  # That is ample for 36 digits with notes. A larger file is something else.
MAX_QUOTED_LENGTH = 20  # An error message quotes at most this much of a wrong entry.
# A row of digits may have this many letters by mistake, such as an O for a 0. A line with more
# letters is taken for a note.
MAX_STRAY_LETTERS = 2
_THROWS = {"10": 0, "11": 1}  # These throws may be typed in place of their digits.
_JOKER = "12"

# An entry ends at a space, a separator, a quote, a bracket, or an editor's invisible mark.
_ENTRY = re.compile(r"[^\s,;|\"'\[\]\ufeff\u200b\x1a]+")
_DATE_OR_TIME = re.compile(
    r"""\b(
        \d{1,4}([./-])\d{1,2}\2\d{1,4}  # 24.12.2026 or 2026-12-24
        | \d{1,2}\.\d{1,2}\.            # 24.12.
        | \d{1,2}:\d\d                  # 20:15
    )(?![.\d])""",
    re.VERBOSE,
)
_WITH_DECIMAL_ZEROS = re.compile(
    r"""(?<![\d.,])(\d{1,2})[.,]0+(?=\"?\s*(;|\t|$))  # 7,0 or 7.0 at the end of a table's cell
    | (?<![\d.])(\d{1,2})\.0+(?![\d.])                # 7.0 anywhere""",
    re.VERBOSE,
)


class TypedError(KqError):
    """The text doesn't hold 36 digits. The message says where the fault is."""


@dataclass(frozen=True)
class _Line:
    """One line of the text that isn't blank."""

    number: int  # From 1, as an editor counts.
    entries: list[str]
    has_date_or_time: bool

    @cached_property
    def numbers(self) -> list[str]:
        """The entries that consist only of digits."""
        return [entry for entry in self.entries if re.fullmatch("[0-9]+", entry)]

    @property
    def is_row(self) -> bool:
        """True if the line is meant as digits of the sheet, and not as a title or a note.

        A line that is mostly digits counts, even with a slip of the finger in it. That slip is
        then reported, and the row isn't silently passed over.
        """
        if self.has_date_or_time:
            return False
        if self.numbers == self.entries:
            return True
        characters = "".join(self.entries)
        digit_count = sum(map(str.isdecimal, characters))
        letter_count = sum(map(str.isalpha, characters))
        has_one_wrong_entry = sum(len(number) == 1 for number in self.numbers) >= SIZE - 1
        has_stray_letters = (
            digit_count >= SIZE - MAX_STRAY_LETTERS and letter_count <= MAX_STRAY_LETTERS
        )
        return has_one_wrong_entry or has_stray_letters


def _without_decimal_zeros(line: str) -> str:
    """Turn a spreadsheet's 7.0 or 7,0 into 7.

    In a line that is separated only by commas, "7,0" is two digits, and is left as it is.
    """
    if "," in line and not re.search(r"[;\t.]", line):
        return line
    return _WITH_DECIMAL_ZEROS.sub(r"\1\3", line)


def _split_into_lines(text: str) -> list[_Line]:
    """Split a text into its lines and their entries. Blank lines are left out."""
    lines = []
    for number, line in enumerate(unicodedata.normalize("NFKC", text).splitlines(), 1):
        if entries := _ENTRY.findall(_without_decimal_zeros(line)):
            lines.append(_Line(number, entries, bool(_DATE_OR_TIME.search(line))))
    return lines


def _column_letters(lines: list[_Line]) -> str:
    """Find a heading with the letters A to F, in any order. The result is empty without one."""
    for line in lines:
        letters = "".join(line.entries).upper()
        if sorted(letters) == list(COLUMN_NAMES):
            return letters
    return ""


def _begin_with_row_numbers(rows: list[_Line]) -> bool:
    """Tell whether these are six rows that each have their number in front of six entries."""
    first_entries = [row.entries[0] for row in rows]
    return first_entries == list("123456") and all(len(row.entries) == SIZE + 1 for row in rows)


def _digits_of(line: _Line, entries: list[str]) -> list[int]:
    """Read a row's `entries`. Each is either one throw, or several digits run together."""
    numbers = set(line.numbers)
    for entry in entries:
        if entry not in numbers:
            raise TypedError("typed.not-a-digit", line=line.number, entry=entry[:MAX_QUOTED_LENGTH])

    run_together = {entry for entry in entries if len(entry) > 1} - {*_THROWS, _JOKER}
    lengths = {len(entry) for entry in entries}
    # "777 322" and "77 73 22" are groups of digits. But in "7 7 73 2 2", a space may be missing.
    if run_together and (len(lengths) == 1 or min(lengths) > 2):
        return [int(digit) for digit in "".join(entries)]
    for place, entry in enumerate(entries, 1):
        if entry == _JOKER or entry in run_together:
            key = "typed.joker" if entry == _JOKER else "typed.not-a-throw"
            raise TypedError(key, line=line.number, place=place, entry=entry[:MAX_QUOTED_LENGTH])
    return [_THROWS.get(entry, int(entry)) for entry in entries]


def _check_lengths(rows: list[_Line], digits_by_row: list[list[int]]) -> None:
    """Raise unless there are 36 digits: on one line, one on each line, or in whole rows of six."""
    total = sum(map(len, digits_by_row))
    is_one_on_each_line = all(len(digits) == 1 for digits in digits_by_row)
    if len(rows) > 1 and not is_one_on_each_line:
        for row, digits in zip(rows, digits_by_row, strict=True):
            if len(digits) % SIZE:
                raise TypedError(
                    "typed.row-length", line=row.number, count=len(digits), total=total
                )
    if total != CELLS:
        raise TypedError("typed.count", count=total, line=rows[-1].number)


def parse_digits(data: bytes) -> list[list[int]]:
    """Read six rows of six digits. Raises `TypedError`, which says where the fault is."""
    if len(data) > MAX_BYTES:
        raise TypedError("typed.too-large", limit=MAX_BYTES // 1024)
    text = decode_text(data)
    if "\0" in text:
        raise TypedError("typed.not-text")
    lines = _split_into_lines(text)
    rows = [line for line in lines if line.is_row]
    if not rows:
        raise TypedError("typed.nothing")

    letters = _column_letters(lines)
    first_entry = 1 if letters and _begin_with_row_numbers(rows) else 0
    digits_by_row = [_digits_of(row, row.entries[first_entry:]) for row in rows]
    _check_lengths(rows, digits_by_row)

    typed_rows = as_rows([digit for digits in digits_by_row for digit in digits])
    positions = [(letters or COLUMN_NAMES).index(column) for column in COLUMN_NAMES]
    return [[row[position] for position in positions] for row in typed_rows]
