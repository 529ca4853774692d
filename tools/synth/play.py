"""A simulated player, who puts each throw where it promises the most points."""

from functools import cache

import numpy as np

from kq_rules import Rules, score_line
from kq_rules.dice import DIGIT_CHANCES
from kq_rules.lines import SIZE
from kq_rules.sheet import CELLS, counted_lines

# The points by which the player misjudges what a cell is worth. Such a player totals about 70.
CARELESSNESS = 0.3


@cache
def _worth(digits: tuple[int, ...]) -> float:
    """Give the points to expect of a line with these digits, if the dice fill the rest."""
    if len(digits) == SIZE:
        return score_line(digits).points
    longer = [_worth(tuple(sorted((*digits, digit)))) for digit in range(10)]
    return float(np.dot(DIGIT_CHANCES, longer))


def _gain(sheet: dict[int, int], cell: int, digit: int) -> float:
    """Give the points by which writing `digit` into `cell` raises the sheet's expected total."""
    gain = 0.0
    for line in counted_lines(Rules()):
        if cell in line:
            written = sorted(sheet[other] for other in line if other in sheet)
            gain += _worth(tuple(sorted([*written, digit]))) - _worth(tuple(written))
    return gain


def played(throws: list[int], rng: np.random.Generator) -> list[int]:
    """Place the throws one by one, and give the sheet's digits in reading order."""
    sheet: dict[int, int] = {}
    for digit in throws:
        free = [cell for cell in range(CELLS) if cell not in sheet]
        gains = np.array([_gain(sheet, cell, digit) for cell in free])
        sheet[free[np.argmax(gains + CARELESSNESS * rng.gumbel(size=len(free)))]] = digit
    return [sheet[cell] for cell in range(CELLS)]
