"""A sheet's digits as text, laid out like the real sheet with its bars.

     A   B   C   D   E   F
  ┌─────────────────────────┐↗   1  Pair
1 │  7   7   7   7   2?  2  │    7  Four of a kind + Pair
"""

from collections.abc import Iterator, Sequence

from rich.text import Text

from kq_rules import LineScore, SheetScore
from kq_rules.lines import SIZE
from kq_rules.sheet import CELL_NAMES, COLUMN_NAMES, as_rows
from kq_vision.report import phrases
from kq_vision.sheets import Sheet
from kq_vision.words import Words

DOUBT_STYLE = "bold yellow"
BAR_STYLE = "bold cyan"
ANSWER_STYLE = "bold green"
_CELL_WIDTH = 4  # characters
_BORDER = "─" * (SIZE * _CELL_WIDTH + 1)


def marked_cell(sheet: Sheet, cell: str) -> tuple[str, str]:
    """Return a cell's text and its style.

    Each style has a sign too, so that it shows without colour: "?" for an uncertain digit, "~" for
    a less sure one, and "!" for one that a person set. An empty cell is a dot.
    """
    label = phrases.cell_label(sheet, cell) or "."
    if cell in sheet.uncertain:
        return label, DOUBT_STYLE
    if cell in phrases.less_sure_cells(sheet):
        return f"{label}~", "underline"
    if cell in sheet.answered:
        return f"{label}!", ANSWER_STYLE
    return label, ""


def sheet_lines(sheet: Sheet, words: Words | None, cursor: str = "") -> list[Text]:
    """Lay out a scanned sheet with its bars.

    Without `words`, the names of the combinations are left out, which makes the lines narrower.
    `cursor` names a cell to highlight.
    """
    cells = [_cell(*marked_cell(sheet, name), has_cursor=name == cursor) for name in CELL_NAMES]
    return _lay_out(cells, sheet.score, words)


def grid_lines(digits: Sequence[Sequence[int]], score: SheetScore, words: Words) -> list[Text]:
    """Lay out six rows of typed digits with their bars."""
    return _lay_out([_cell(str(digit)) for row in digits for digit in row], score, words)


def _cell(label: str, style: str = "", has_cursor: bool = False) -> Text:
    if has_cursor:
        return Text(f"[{label:2}]", "reverse")
    return Text.assemble(" ", (f"{label:2}", style), " ")


def _bar(line: LineScore | None, words: Words | None) -> Text:
    """Write a line's points. With `words`, the name of its combination follows."""
    if line is None:
        return Text()
    label = f"  {phrases.combination(line, words)}" if words else ""
    return Text.assemble((f"{line.points:{_CELL_WIDTH}}", BAR_STYLE), label.rstrip())


def _column_labels(columns: Sequence[LineScore], words: Words) -> Iterator[Text]:
    """Name each column's combination on a line of its own, with a stem up to the column.

    The rightmost column comes first, so that no name crosses another's stem.
    """
    scoring = [index for index, column in enumerate(columns) if column.combinations]
    for index in reversed(scoring):
        stems = "".join("│   " if earlier in scoring else "    " for earlier in range(index))
        label = phrases.combination(columns[index], words)
        yield Text.assemble((f"      {stems}└ ", "dim"), label)


def _lay_out(cells: Sequence[Text], score: SheetScore | None, words: Words | None) -> list[Text]:
    """Put 36 finished cells into a frame, with the bars around it if there is a `score`."""
    anti = score.anti if score else None
    main = score.main if score else None
    lines = [
        Text("      " + "   ".join(COLUMN_NAMES), "dim"),
        Text.assemble(f"   ┌{_BORDER}┐{'↗' if anti else ''}", _bar(anti, words)),
    ]
    for index, row in enumerate(as_rows(cells)):
        bar = Text.assemble(" ", _bar(score.rows[index], words)) if score else ""
        lines.append(Text.assemble((f" {index + 1} ", "dim"), "│ ", *row, "│", bar))
    lines.append(Text.assemble(f"   └{_BORDER}┘{'↘' if main else ''}", _bar(main, words)))
    if score:
        lines.append(Text.assemble("   ", *(_bar(column, None) for column in score.columns)))
    if score and words:
        lines += _column_labels(score.columns, words)
    return lines
