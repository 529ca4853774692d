"""A sheet as text, laid out like the real one."""

from collections.abc import Sequence

from rich.text import Text

from kq_rules import LineScore, SheetScore
from kq_rules.lines import SIZE
from kq_rules.sheet import CELL_NAMES, COLUMN_NAMES
from kq_vision.report import phrases
from kq_vision.sheets import Sheet
from kq_vision.words import Words

DOUBT_STYLE, BAR_STYLE, ANSWER_STYLE = "bold yellow", "bold cyan", "bold green"
_INNER_WIDTH = 25


def _bar(line: LineScore | None, words: Words | None) -> Text:
    if line is None:
        return Text()
    label = f"  {phrases.combination(line, words)}" if words else ""
    return Text.assemble((f"{line.points:4}", BAR_STYLE), label.rstrip())


def marked_cell(sheet: Sheet, cell: str) -> tuple[str, str]:
    """Give a cell its text and style. Every mark shows without colour too."""
    label = phrases.cell_label(sheet, cell) or "."
    if cell in sheet.uncertain:
        return label, DOUBT_STYLE
    if cell in phrases.less_sure_cells(sheet):
        return f"{label}~", "underline"
    return (f"{label}!", ANSWER_STYLE) if cell in sheet.answered else (label, "")


def _cell(label: str, style: str, chosen: bool) -> Text:
    if chosen:
        return Text(f"[{label:2}]", "reverse")
    return Text.assemble(" ", (f"{label:2}", style), " ")


def sheet_lines(sheet: Sheet, words: Words | None, cursor: str = "") -> list[Text]:
    """Lay out a sheet with its bars. Without `words`, the combinations are left out."""
    cells = [_cell(*marked_cell(sheet, name), name == cursor) for name in CELL_NAMES]
    return _lines(cells, sheet.score, words)


def grid_lines(digits: Sequence[Sequence[int]], score: SheetScore, words: Words) -> list[Text]:
    """Lay out typed digits with their bars."""
    return _lines([_cell(str(digit), "", False) for row in digits for digit in row], score, words)


def _lines(cells: Sequence[Text], score: SheetScore | None, words: Words | None) -> list[Text]:
    anti, main = (score.anti, score.main) if score else (None, None)
    lines = [
        Text("      " + "   ".join(COLUMN_NAMES), "dim"),
        Text.assemble(f"   ┌{'─' * _INNER_WIDTH}┐{'↗' if anti else ''}", _bar(anti, words)),
    ]
    for number in range(1, SIZE + 1):
        row = cells[(number - 1) * SIZE : number * SIZE]
        bar = Text.assemble(" ", _bar(score.rows[number - 1], words)) if score else ""
        lines.append(Text.assemble((f" {number} ", "dim"), "│ ", *row, "│", bar))
    lines.append(
        Text.assemble(f"   └{'─' * _INNER_WIDTH}┘{'↘' if main else ''}", _bar(main, words))
    )
    if score:
        lines.append(Text.assemble("   ", *(_bar(column, None) for column in score.columns)))
    if score and words:
        named = [index for index, column in enumerate(score.columns) if column.combinations]
        for index in reversed(named):
            stems = "".join("│   " if before in named else "    " for before in range(index))
            label = phrases.combination(score.columns[index], words)
            lines.append(Text.assemble((f"      {stems}└ ", "dim"), label))
    return lines
