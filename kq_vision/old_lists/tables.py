"""A CSV file or a spreadsheet as rows of text."""

import csv
import io
import itertools
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import python_calamine

from kq_rules.house_rules import decode_text
from kq_vision.errors import KqError
from kq_vision.old_lists.headings import is_header
from kq_vision.old_lists.ranges import cells_spanned

# 3,000 games in the scorebook's own CSV are 2 MB, 12,000 rows and 550,000 cells.
MAX_MB = 10
MAX_ROWS = 50_000  # that are not empty
MAX_COLUMNS = 200
MAX_CELLS = 3_000_000  # from A1 to the last filled row and column
MAX_UNPACKED_MB = 150  # an ods file takes over 100 bytes for a cell
SEPARATORS = ";\t,"
HEADER_WITHIN = 50  # rows that are tried with each separator
_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff\x1a"))


class Row(NamedTuple):
    number: int  # from 1, as a spreadsheet shows it
    worksheet: str  # "" in a file that has only one
    cells: list[str]  # without the empty ones at the end

    def cell(self, column: int | None) -> str:
        """The text in a column, or "" if the row or the list has no such column."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    @property
    def label(self) -> str:
        """The row as messages name it: "7", or "7 (2025)" in the worksheet "2025"."""
        return f"{self.number} ({self.worksheet})" if self.worksheet else str(self.number)


class Table(NamedTuple):
    name: str
    rows: list[Row]  # without the empty ones
    hidden: bool = False


def _too_large() -> KqError:
    return KqError("list.too-large", megabytes=MAX_MB, rows=MAX_ROWS, columns=MAX_COLUMNS)


def _text(value: object) -> str:
    """A cell as tidy text. A real date or time comes out in its ISO form."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = str(value)
    if not text.isascii() or not text.isprintable():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    # An apostrophe in front marks text, and keeps Excel from taking it for a formula.
    return " ".join(text.split()).removeprefix("'")


def _rows(lines: Iterable[Iterable[object]], worksheet: str = "") -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        cells = [_text(value) if value != "" else "" for value in line]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(number, worksheet, cells)


def _csv_lines(text: str, separator: str) -> Iterator[list[str]]:
    file, count = io.StringIO(text, newline=""), 0
    try:
        # Strict, since a quote that is never closed would swallow all the rows after it.
        for line in csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True):
            count += 1
            yield line
    except csv.Error as error:
        raise KqError("list.quote", row=count + 1) from error


def _separator(text: str) -> str:
    """The separator under which a header shows, or else the most frequent one."""
    for separator in SEPARATORS:
        with suppress(KqError):
            start = itertools.islice(_rows(_csv_lines(text, separator)), HEADER_WITHIN)
            if any(is_header(row.cells) for row in start):
                return separator
    return max(SEPARATORS, key=text.count)


def _csv_table(data: bytes) -> Table:
    text = decode_text(data)
    if "\0" in text:
        raise KqError("list.unreadable")
    if sum(map(text.count, SEPARATORS + "\n")) > MAX_CELLS:
        raise _too_large()
    rows = _rows(_csv_lines(text, _separator(text)))
    return Table("", list(itertools.islice(rows, MAX_ROWS + 1)))


def _check_packed(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB * 1e6:
            raise _too_large()
        if any(name.endswith("workbook.bin") for name in archive.namelist()):
            raise KqError("list.unreadable")  # xlsb, whose range can't be told beforehand
        if cells_spanned(archive) > MAX_CELLS:
            raise KqError("list.far-cell")


def _worksheets(data: bytes) -> Iterator[Table]:
    if data.startswith(_ZIP):
        _check_packed(data)
    workbook = python_calamine.load_workbook(io.BytesIO(data))
    cells = 0
    for about in workbook.sheets_metadata:
        if about.typ != python_calamine.SheetTypeEnum.WorkSheet:
            continue
        worksheet = workbook.get_sheet_by_name(about.name)
        last_row, last_column = worksheet.end or (0, 0)
        cells += (last_row + 1) * (last_column + 1)
        if cells > MAX_CELLS:
            raise KqError("list.far-cell")
        name = about.name if len(workbook.sheet_names) > 1 else ""
        rows = _rows(worksheet.to_python(skip_empty_area=False), name)
        hidden = about.visible != python_calamine.SheetVisibleEnum.Visible
        yield Table(about.name, list(itertools.islice(rows, MAX_ROWS + 1)), hidden)


def _spreadsheet_tables(data: bytes) -> list[Table]:
    try:
        return list(_worksheets(data))
    except (KqError, KeyboardInterrupt):
        raise
    except python_calamine.PasswordError as error:
        raise KqError("list.password") from error
    except BaseException as error:  # a damaged file can make Rust panic, which is no `Exception`
        raise KqError("list.unreadable") from error


def read_tables(data: bytes) -> list[Table]:
    """The worksheets of an xlsx, xls or ods file, or a CSV file's one table. Raises `KqError`."""
    if len(data) > MAX_MB * 1e6:
        raise _too_large()
    tables = _spreadsheet_tables(data) if data.startswith((_ZIP, _XLS)) else [_csv_table(data)]
    widths = [len(row.cells) for table in tables for row in table.rows]
    if len(widths) > MAX_ROWS or max(widths, default=0) > MAX_COLUMNS:
        raise _too_large()
    return [table for table in tables if table.rows]
