"""Look through the XML of an xlsx or ods file before calamine loads it. There are two reasons.

calamine takes memory for every cell between the first and the last filled one, and copies a text
for each cell that shows it. So a file of a few hundred bytes can ask for gigabytes, which ends the
process with no error to catch. The survey adds up both sizes first.

calamine also reads an error such as #REF!, and a formula without a saved result, as an empty cell.
An empty cell would be taken for a player who was away. The survey notes where the broken cells are.
"""

import re
import zipfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from xml.parsers import expat

from kq_vision.errors import KqError
from kq_vision.old_lists.cells import NO_RESULT, is_broken
from kq_vision.old_lists.tables import MAX_CELLS, MAX_MB, too_large

MAX_UNPACKED_MB = 150  # An ods file takes over 100 bytes of XML for each cell.
MAX_CHARACTERS = MAX_MB * 10**6  # The text of all cells may be as long as the largest CSV.

Attributes = dict[str, str]
# The broken cells by worksheet, each as row, column and text. Rows and columns count from 0.
BrokenCells = dict[str, list[tuple[int, int, str]]]


def survey_workbook(archive: zipfile.ZipFile) -> BrokenCells:
    """Return the broken cells of an xlsx or ods file. Raises `KqError` if it must not be loaded."""
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB * 1e6:
        raise too_large()
    # Programs differ in the case and the slashes of the parts' names.
    parts = {name.lower().replace("\\", "/"): name for name in archive.namelist()}

    def read(part: str) -> bytes:
        return archive.read(parts[part.lower()])

    findings = _Findings()
    if "meta-inf/manifest.xml" in parts and b"encryption-data" in read("meta-inf/manifest.xml"):
        raise KqError("list.password")
    if "xl/workbook.xml" in parts:
        shared_texts = [read(part) for part in parts if part.endswith("sharedstrings.xml")]
        text_lengths = _shared_text_lengths(shared_texts[0]) if shared_texts else []
        for name, part in _xlsx_worksheets(read).items():
            _XlsxWorksheet(findings, name, text_lengths).parse(read(part))
    elif "xl/workbook.bin" in parts:  # This is xlsb, which has no XML to survey.
        raise KqError("list.unreadable")
    if "content.xml" in parts:
        _OdsContent(findings).parse(read("content.xml"))
    return findings.broken_cells


class _Findings:
    """What the survey has met so far. It raises `KqError` as soon as a limit is passed."""

    def __init__(self) -> None:
        self.broken_cells: BrokenCells = defaultdict(list)
        self._spans: dict[str, tuple[int, int]] = {}  # Each worksheet's height and width.
        self._cells = 0
        self._characters = 0

    def add_filled(self, worksheet: str, row: int, column: int, characters: int) -> None:
        """Note that a worksheet reaches at least to this cell, and count the cell's characters."""
        height, width = self._spans.get(worksheet, (0, 0))
        self._cells -= height * width
        height = max(height, row + 1)
        width = max(width, column + 1)
        self._spans[worksheet] = height, width
        self._cells += height * width
        self._characters += characters
        if self._cells > MAX_CELLS:
            raise KqError("list.far-cell")
        if self._characters > MAX_CHARACTERS:
            raise too_large()


def _parse(
    xml: bytes,
    start: Callable[[str, Attributes], None],
    end: Callable[[str], None] | None = None,
    text: Callable[[str], None] | None = None,
) -> None:
    """Go through some XML, and call the functions for each start tag, end tag and piece of text."""
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = text
    parser.Parse(xml, True)


def _without_prefix(tag: str) -> str:
    return tag.rpartition(":")[2]


def _elements(xml: bytes, wanted_tag: str) -> list[Attributes]:
    """Return the attributes of each element with this tag, all without their prefixes."""
    elements = []

    def start(tag: str, attributes: Attributes) -> None:
        if _without_prefix(tag) == wanted_tag:
            elements.append({_without_prefix(key): value for key, value in attributes.items()})

    _parse(xml, start)
    return elements


def _xlsx_worksheets(read: Callable[[str], bytes]) -> dict[str, str]:
    """Return the part of the ZIP that holds each worksheet, by the worksheet's name."""
    links = _elements(read("xl/_rels/workbook.xml.rels"), "Relationship")
    targets = {link["Id"]: link["Target"].removeprefix("/").removeprefix("xl/") for link in links}
    worksheets = _elements(read("xl/workbook.xml"), "sheet")
    return {worksheet["name"]: "xl/" + targets[worksheet["id"]] for worksheet in worksheets}


def _shared_text_lengths(xml: bytes) -> list[int]:
    """Return the length of each text in the table that the cells of an xlsx refer to by number."""
    lengths = []

    def start(tag: str, _attributes: Attributes) -> None:
        if _without_prefix(tag) == "si":
            lengths.append(0)

    def text(characters: str) -> None:
        if lengths:
            lengths[-1] += len(characters)

    _parse(xml, start, text=text)
    return lengths


@dataclass
class _OpenCell:
    """The cell whose element the parser is in."""

    attributes: Attributes
    tags: set[str] = field(default_factory=set)  # Those of the elements inside it.
    text: list[str] = field(default_factory=list)
    spaces: int = 0  # An ods file gives a run of spaces as a number.


class _XlsxWorksheet:
    """The survey of one worksheet of an xlsx.

    A cell is `<c r="B4" t="e"><f>formula</f><v>value</v></c>`. Its type `t` is "e" for an error,
    "s" for the number of a shared text, and "str" for a formula that gave a text, perhaps "".
    """

    def __init__(self, findings: _Findings, name: str, text_lengths: list[int]) -> None:
        self._findings = findings
        self._name = name
        self._text_lengths = text_lengths
        self._row = -1
        self._column = -1
        self._cell = _OpenCell({})
        self._in_value = False

    def parse(self, xml: bytes) -> None:
        """Add the worksheet's cells to the findings."""
        _parse(xml, self._start, self._end, self._text)

    def _start(self, tag: str, attributes: Attributes) -> None:
        tag = _without_prefix(tag)
        self._in_value = tag in ("v", "t")
        if tag == "row":
            self._row = int(attributes["r"]) - 1 if "r" in attributes else self._row + 1
            self._column = -1
        elif tag == "c":
            self._cell = _OpenCell(attributes)
            self._column += 1  # A cell that states no address follows the one before it.
            if "r" in attributes:
                self._row, self._column = _row_and_column(attributes["r"])
        else:
            self._cell.tags.add(tag)

    def _text(self, characters: str) -> None:
        if self._in_value:
            self._cell.text.append(characters)

    def _end(self, tag: str) -> None:
        self._in_value = False
        if _without_prefix(tag) != "c" or not self._cell.tags:
            return
        kind = self._cell.attributes.get("t")
        value = "".join(self._cell.text)
        length = self._text_lengths[int(value)] if kind == "s" and value else len(value)
        self._findings.add_filled(self._name, self._row, self._column, length)
        gave_empty_text = kind == "str" and "v" in self._cell.tags
        if kind == "e" or ("f" in self._cell.tags and not value and not gave_empty_text):
            broken_cell = self._row, self._column, value or NO_RESULT
            self._findings.broken_cells[self._name].append(broken_cell)


def _row_and_column(address: str) -> tuple[int, int]:
    """Convert an address such as "B4" to its row and column, both counted from 0."""
    letters, digits = re.findall(r"[A-Z]+|\d+", address.upper())
    column = 0
    for letter in letters:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(digits) - 1, column - 1


class _OdsContent:
    """The survey of an ods file, in which one element can stand for many equal rows or cells."""

    _CELL_TAGS = ("table:table-cell", "table:covered-table-cell")

    def __init__(self, findings: _Findings) -> None:
        self._findings = findings
        self._name = ""
        self._rows = range(0)  # The rows and columns that the open elements stand for.
        self._columns = range(0)
        self._cell = _OpenCell({})

    def parse(self, xml: bytes) -> None:
        """Add the cells of all worksheets to the findings."""
        _parse(xml, self._start, self._end, lambda text: self._cell.text.append(text))

    def _start(self, tag: str, attributes: Attributes) -> None:
        if tag == "table:table":
            self._name = attributes.get("table:name", "")
            self._rows = range(0)
        elif tag == "table:table-row":
            count = int(attributes.get("table:number-rows-repeated", 1))
            self._rows = range(self._rows.stop, self._rows.stop + count)
            self._columns = range(0)
        elif tag in self._CELL_TAGS:
            count = int(attributes.get("table:number-columns-repeated", 1))
            self._columns = range(self._columns.stop, self._columns.stop + count)
            self._cell = _OpenCell(attributes)
        else:
            self._cell.tags.add(tag)
            if tag == "text:s":
                self._cell.spaces += abs(int(attributes.get("text:c", 1)))

    def _end(self, tag: str) -> None:
        if tag not in self._CELL_TAGS:
            return
        attributes = self._cell.attributes
        values = [value for key, value in attributes.items() if key.startswith("office:")]
        has_formula = "table:formula" in attributes
        if not values and not has_formula:
            return
        text = "".join(self._cell.text).strip()
        length = self._cell.spaces + max(map(len, [text, *values]))
        copies = len(self._rows) * len(self._columns)
        self._findings.add_filled(self._name, self._rows[-1], self._columns[-1], length * copies)
        # A formula that gave an empty text has no value either, but it has an empty paragraph.
        has_no_result = not values and "text:p" not in self._cell.tags
        is_error = attributes.get("calcext:value-type") == "error" or is_broken(text)
        if has_no_result or is_error:
            broken_cells = self._findings.broken_cells[self._name]
            for row in self._rows:
                broken_cells += [(row, column, text or NO_RESULT) for column in self._columns]
