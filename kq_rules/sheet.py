"""The lines of a sheet, the names of its cells, and its total."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from kq_rules.house_rules import DEFAULT_RULES, Rules
from kq_rules.lines import SIZE, LineScore, score_line

T = TypeVar("T")
CELLS = SIZE * SIZE
COLUMN_NAMES = "ABCDEF"
# Cells are numbered from 0 to 35 in reading order, so cell 0 is "A1" and cell 6 is "A2".
# A line is the range of its cells' numbers.
CELL_NAMES = tuple(f"{column}{row + 1}" for row in range(SIZE) for column in COLUMN_NAMES)
ROWS = tuple(range(row * SIZE, (row + 1) * SIZE) for row in range(SIZE))
COLUMNS = tuple(range(column, CELLS, SIZE) for column in range(SIZE))
DIAGONALS = {"main": range(0, CELLS, SIZE + 1), "anti": range(SIZE - 1, CELLS - 1, SIZE - 1)}


@dataclass(frozen=True)
class SheetScore:
    """The scores of a sheet's lines.

    `main` is the diagonal A1–F6 and `anti` is F1–A6. A diagonal that doesn't count is None.
    """

    rows: tuple[LineScore, ...]
    columns: tuple[LineScore, ...]
    main: LineScore | None
    anti: LineScore | None

    @property
    def lines(self) -> list[LineScore]:
        """The rows, the columns and the diagonals that count."""
        return [line for line in (*self.rows, *self.columns, self.main, self.anti) if line]

    @property
    def total(self) -> int:
        """The sum of the points of all lines."""
        return sum(line.points for line in self.lines)


def counted_diagonals(rules: Rules) -> dict[str, range]:
    """Return the cells of each diagonal that scores under the rules, by "main" or "anti"."""
    return {name: cells for name, cells in DIAGONALS.items() if rules.diagonals in (name, "both")}


def counted_lines(rules: Rules) -> list[range]:
    """Return the cells of each line that scores, in the order of `SheetScore.lines`."""
    return [*ROWS, *COLUMNS, *counted_diagonals(rules).values()]


def score_sheet(rows: Iterable[Iterable[int]], rules: Rules = DEFAULT_RULES) -> SheetScore:
    """Score six rows of six digits. Raises `ValueError` for anything else."""
    digits = in_reading_order(rows)

    def score(cells: range) -> LineScore:
        return score_line((digits[cell] for cell in cells), rules)

    diagonals = {name: score(cells) for name, cells in counted_diagonals(rules).items()}
    return SheetScore(
        rows=tuple(map(score, ROWS)),
        columns=tuple(map(score, COLUMNS)),
        main=diagonals.get("main"),
        anti=diagonals.get("anti"),
    )


def in_reading_order(rows: Iterable[Iterable[T]]) -> list[T]:
    """Join six rows of six values into one list. Raises `ValueError` for any other shape."""
    grid = [list(row) for row in rows]
    if [len(row) for row in grid] != [SIZE] * SIZE:
        raise ValueError("a sheet is six rows of six digits")
    return [value for row in grid for value in row]


def as_rows(cells: Sequence[T]) -> list[list[T]]:
    """Split 36 values in reading order into six rows of six."""
    return [[cells[cell] for cell in row] for row in ROWS]
