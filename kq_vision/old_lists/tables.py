"""Tables of text, and how a CSV file becomes one."""

import csv
import io
import itertools
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from kq_rules.house_rules import decode_text
from kq_vision.errors import KqError
from kq_vision.old_lists.headings import is_header
from kq_vision.parsing import INVISIBLE

# For comparison, 3,000 games in the scorebook's own CSV are 2 MB, 12,000 rows and 550,000 cells.
MAX_MB = 10
MAX_ROWS = 50_000  # Empty rows don't count.
MAX_COLUMNS = 200  # In a list with its players down the side, this limits the rows instead.
MAX_CELLS = 3_000_000  # All cells count, from A1 to the last filled row and column.
SEPARATORS = ";\t,"
HEADER_WITHIN_ROWS = 50  # To find the separator, a header is looked for in so many rows.
_END_OF_FILE = "\x1a"  # Old programs write this mark.
_TO_REMOVE = str.maketrans("", "", INVISIBLE + _END_OF_FILE)


class Row(NamedTuple):
    """A row of a table that is not empty."""

    number: int  # Counted from 1, as a spreadsheet shows it.
    worksheet: str  # This is "" in a file that has only one worksheet.
    cells: list[str]  # Empty cells at the end are left out.

    def cell(self, column: int | None) -> str:
        """Return the text in a column, or "" if the row or the list has no such column."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    @property
    def label(self) -> str:
        """The row as messages name it: "7", or "7 (2025)" in the worksheet "2025"."""
        return f"{self.number} ({self.worksheet})" if self.worksheet else str(self.number)


class Table(NamedTuple):
    """A worksheet, or a whole CSV file."""

    name: str
    rows: list[Row]
    hidden: bool = False


def too_large() -> KqError:
    """Make the error for a file that is over one of the limits."""
    return KqError("list.too-large", megabytes=MAX_MB, rows=MAX_ROWS, columns=MAX_COLUMNS)


def column_letters(column: int) -> str:
    """Return a column's name in a spreadsheet: "A" for 0, and "AA" for 26."""
    rest, letter = divmod(column, 26)
    return (column_letters(rest - 1) if rest else "") + chr(ord("A") + letter)


def text_rows(lines: Iterable[Iterable[object]], worksheet: str = "") -> Iterator[Row]:
    """Turn lines of any values into rows of tidy text, and leave out the empty ones."""
    for number, line in enumerate(lines, 1):
        cells = [_text(value) if value != "" else "" for value in line]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(number, worksheet, cells)


def _text(value: object) -> str:
    """Return a cell's value as tidy text. A real date or time comes out in its ISO form."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = str(value)
    if not text.isascii() or not text.isprintable():
        text = unicodedata.normalize("NFC", text.translate(_TO_REMOVE))
    # An apostrophe in front marks text, and keeps Excel from taking it for a formula.
    return " ".join(text.split()).removeprefix("'")


def read_csv(data: bytes) -> Table:
    """Read a CSV file with any usual separator and encoding. Raises `KqError`."""
    text = decode_text(data)
    if "\0" in text:
        raise KqError("list.unreadable")
    if sum(map(text.count, SEPARATORS + "\n")) > MAX_CELLS:
        raise too_large()
    rows = text_rows(_csv_lines(text, _separator(text)))
    return Table("", list(itertools.islice(rows, MAX_ROWS + 1)))


def _csv_lines(text: str, separator: str) -> Iterator[list[str]]:
    file = io.StringIO(text, newline="")
    lines_read = 0
    try:
        # Be strict, since a quote that is never closed would swallow all the rows after it.
        for line in csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True):
            lines_read += 1
            yield line
    except csv.Error as error:
        raise KqError("list.quote", row=lines_read + 1) from error


def _separator(text: str) -> str:
    """Return the separator that splits some row into a header, or else the most frequent one."""
    for separator in SEPARATORS:
        with suppress(KqError):
            start = itertools.islice(text_rows(_csv_lines(text, separator)), HEADER_WITHIN_ROWS)
            if any(is_header(row.cells) for row in start):
                return separator
    return max(SEPARATORS, key=text.count)
