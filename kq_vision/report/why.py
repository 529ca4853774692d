"""Why a sheet scored: the cells behind each line's points, for its picture and for the page."""

from kq_rules import Rules
from kq_rules.explain import ExplainedLine, explain_lines
from kq_rules.sheet import as_rows
from kq_vision.report.spreadsheet import cells_of
from kq_vision.sheets import Sheet


def explained_lines(sheet: Sheet, rules: Rules) -> dict[str, ExplainedLine]:
    """Explain a sheet's lines, by their names. A sheet without a score has none.

    A line with an unknown cell is left out, because marking its cells would show a blind guess.
    """
    if not sheet.score:
        return {}
    return {line.name: line for line in explain_lines(as_rows(cells_of(sheet)), rules)}


def marks(line: ExplainedLine) -> dict[int, int]:
    """Give each scoring cell (0 to 35) the number of its combination in the line: 0, 1 or 2.

    A house rule lets a pair share a cell with a straight. That cell is marked as the pair's, so
    that both of the pair's cells can be seen.
    """
    return {
        cell: number
        for number, combination in enumerate(line.combinations)
        for cell in combination.cells
    }


def as_sum(line: ExplainedLine) -> str:
    """Write how a line's points add up, as in "6+1=7". A single combination is just "6"."""
    if len(line.combinations) < 2:
        return str(line.points)
    parts = "+".join(str(combination.points) for combination in line.combinations)
    return f"{parts}={line.points}"
