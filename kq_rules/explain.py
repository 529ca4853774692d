"""Which cells earn each line's points, for showing a player why a row gives 7."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kq_rules.house_rules import DEFAULT_RULES, Rules
from kq_rules.lines import score_line
from kq_rules.sheet import COLUMN_NAMES, COLUMNS, ROWS, counted_diagonals, in_reading_order


@dataclass(frozen=True)
class CombinationCells:
    """A combination such as "full_house", and its cells, numbered 0 to 35 in reading order."""

    name: str
    points: int
    cells: tuple[int, ...]


@dataclass(frozen=True)
class ExplainedLine:
    """A line with its points, and the combinations that earn them, the most valuable first.

    `name` is "1" to "6" for a row, "A" to "F" for a column, and "main" or "anti" for a diagonal.
    `cells` are all six cells of the line, whether they score or not.
    """

    name: str
    cells: tuple[int, ...]
    points: int
    combinations: tuple[CombinationCells, ...]


def explain_lines(
    rows: Iterable[Iterable[int | None]], rules: Rules = DEFAULT_RULES
) -> list[ExplainedLine]:
    """Tell which cells earn the points of each row, column and diagonal that counts.

    `rows` is six rows of six digits. A cell may be None, and then its lines are left out.
    """
    digits = in_reading_order(rows)
    lines = {str(number): cells for number, cells in enumerate(ROWS, start=1)}
    lines |= dict(zip(COLUMN_NAMES, COLUMNS, strict=True))
    lines |= counted_diagonals(rules)
    return [
        _explain_line(name, cells, digits, rules)
        for name, cells in lines.items()
        if all(digits[cell] is not None for cell in cells)
    ]


def _explain_line(
    name: str, cells: range, digits: Sequence[int | None], rules: Rules
) -> ExplainedLine:
    score = score_line((digit for cell in cells if (digit := digits[cell]) is not None), rules)
    # A cell goes to the back of the queue once it is used, so unused cells are always taken first.
    # A cell is used twice only for a pair that shares a digit with a straight.
    queue = list(cells)
    combinations = []
    for combination in score.combinations:
        used = []
        for digit in combination.digits:
            cell = next(cell for cell in queue if digits[cell] == digit)
            queue.remove(cell)
            queue.append(cell)
            used.append(cell)
        combinations.append(
            CombinationCells(combination.name, combination.points, tuple(sorted(used)))
        )
    return ExplainedLine(name, tuple(cells), score.points, tuple(combinations))
