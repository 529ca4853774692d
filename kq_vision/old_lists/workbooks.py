"""Read the worksheets of an xlsx, ods or xls file as tables of text.

calamine reads xlsx and ods, after `workbook_survey` has found what calamine doesn't tell. An xls
file is read by xlrd, which reports error cells itself and keeps a repeated text only once.
"""

import io
import itertools
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

import python_calamine

from kq_vision.errors import KqError
from kq_vision.old_lists.tables import MAX_CELLS, MAX_ROWS, Table, text_rows, too_large
from kq_vision.old_lists.workbook_survey import MAX_CHARACTERS, survey_workbook

_ZIP_START = b"PK\x03\x04"  # xlsx and ods are ZIPs.
_XLS_START = b"\xd0\xcf\x11\xe0"
# An xlsx with a password is wrapped up like an xls, and holds a part with this name.
_ENCRYPTED_XLSX = "EncryptedPackage".encode("utf-16-le")


def is_workbook(data: bytes) -> bool:
    """Tell whether a file starts as a spreadsheet does, and so is no CSV."""
    return data.startswith((_ZIP_START, _XLS_START))


def read_workbook(data: bytes) -> list[Table]:
    """Read all worksheets, the hidden ones too. Raises `KqError`."""
    try:
        return list(_xlsx_or_ods(data) if data.startswith(_ZIP_START) else _xls(data))
    except (KqError, KeyboardInterrupt):
        raise
    except BaseException as error:  # A damaged file can make Rust panic, which is no `Exception`.
        raise KqError("list.unreadable") from error


def _table(name: str, lines: Iterable[Iterable[object]], is_alone: bool, hidden: bool) -> Table:
    rows = text_rows(lines, "" if is_alone else name)
    return Table(name, list(itertools.islice(rows, MAX_ROWS + 1)), hidden)


def _xlsx_or_ods(data: bytes) -> Iterator[Table]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        broken_cells = survey_workbook(archive)
    workbook = python_calamine.load_workbook(io.BytesIO(data))
    for about in workbook.sheets_metadata:
        if about.typ != python_calamine.SheetTypeEnum.WorkSheet:
            continue
        lines = workbook.get_sheet_by_name(about.name).to_python(skip_empty_area=False)
        for row, column, text in broken_cells.get(about.name, ()):
            lines += [[] for _ in range(row + 1 - len(lines))]
            lines[row] += [""] * (column + 1 - len(lines[row]))
            lines[row][column] = text
        hidden = about.visible != python_calamine.SheetVisibleEnum.Visible
        yield _table(about.name, lines, len(workbook.sheet_names) == 1, hidden)


def _xls(data: bytes) -> Iterator[Table]:
    import xlrd  # Only the old format needs it.

    if _ENCRYPTED_XLSX in data:
        raise KqError("list.password")
    try:
        workbook = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), ragged_rows=True)
    except xlrd.XLRDError as error:
        raise KqError(
            "list.password" if "encrypted" in str(error) else "list.unreadable"
        ) from error

    def value_of(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        if cell.ctype == xlrd.XL_CELL_DATE:  # It is a number of days, so below 1 it is just a time.
            moment = xlrd.xldate_as_datetime(cell.value, workbook.datemode)
            return moment.time() if cell.value < 1 else moment
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    worksheets = workbook.sheets()
    if sum(worksheet.nrows * worksheet.ncols for worksheet in worksheets) > MAX_CELLS:
        raise KqError("list.far-cell")
    characters = 0
    for worksheet in worksheets:
        lines = [list(map(value_of, row)) for row in worksheet.get_rows()]
        characters += sum(len(str(value)) for value in itertools.chain(*lines))
        if characters > MAX_CHARACTERS:
            raise too_large()
        yield _table(worksheet.name, lines, len(worksheets) == 1, bool(worksheet.visibility))
