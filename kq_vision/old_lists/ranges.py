"""How many cells a spreadsheet spans, found out before it is loaded.

calamine takes memory for every cell between the first and the last that is filled. One stray
value in the far corner asks for 500 GB, and ends the process with no error to catch. An xls file
needs no check, as it ends at 65,536 rows of 256 cells.
"""

import re
import zipfile
from xml.parsers import expat

# A cell that has content, so one that isn't written as <c r="A1" s="3"/>.
_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]+)(\d+)["'][^<>]*(?<!/)>(?!</)""")


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _xlsx_cells(worksheet: bytes) -> int:
    columns, height = set(), 0
    for found in _XLSX_CELL.finditer(worksheet):
        columns.add(found[1])
        height = max(height, int(found[2]))
    return height * max(map(_column_number, columns), default=0)


class _OdsCounter:
    """Follows the rows and cells of an ods file, where one element can stand for many."""

    def __init__(self) -> None:
        self.spans: list[tuple[int, int]] = []  # each worksheet's height and width
        self._row = self._column = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.spans.append((0, 0))
            self._row = 0
        elif tag == "table:table-row":
            self._row += int(attributes.get("table:number-rows-repeated", 1))
            self._column = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                self.spans[-1] = self._row, max(self._column, self.spans[-1][1])


def _ods_cells(content: bytes) -> int:
    counter, parser = _OdsCounter(), expat.ParserCreate()
    parser.StartElementHandler = counter.start
    parser.Parse(content, True)
    return sum(height * width for height, width in counter.spans)


def cells_spanned(archive: zipfile.ZipFile) -> int:
    """The cells from A1 to the last filled row and column, in all worksheets of an xlsx or ods."""
    names = archive.namelist()
    if "content.xml" in names:
        return _ods_cells(archive.read("content.xml"))
    return sum(_xlsx_cells(archive.read(name)) for name in names if name.endswith(".xml"))
