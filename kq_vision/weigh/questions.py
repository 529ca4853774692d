"""Which cells to ask about, in which order, and how far they can move the total."""

import itertools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from kq_rules import Rules, score_line
from kq_rules.sheet import counted_lines
from kq_vision.arrays import Chances

# The chance of a wrong cell that may stay on a sheet without a question. Most sheets stay far below
# it. 0.02 asks a sixth more and 0.06 a quarter less, with about half and twice the silent errors.
SHEET_RISK = 0.03
SMALLEST_SHARE = 0.25  # of that risk; a question that removes less isn't worth a person's time
LIKELY_SHARE = 0.03  # of a cell's doubt; a digit with less doesn't count for the total's range
MAX_READINGS = 3000  # up to here the range is exact; beyond, it is each line's own, so wider


def doubtful_cells(chances: Chances, risk: float = SHEET_RISK) -> set[int]:
    """The fewest cells whose answers bring the sheet's chance of an error down to `risk`."""
    doubt = 1 - chances.max(axis=1)
    order = np.argsort(doubt)
    left = 1 - np.cumprod(1 - doubt[order])
    return set(order[(left > risk) & (doubt[order] > SMALLEST_SHARE * risk)].tolist())


def likely_digits(chances: Chances) -> list[int]:
    """For one cell's chances [11], the likeliest first."""
    order = np.argsort(-chances[:10], kind="stable").tolist()
    floor = LIKELY_SHARE * (1 - chances.max())
    return [*order[:2], *(digit for digit in order[2:] if chances[digit] > floor)]


def points_with(digits: Sequence[int], cell: int, digit: int, rules: Rules) -> int:
    """Of the lines through `cell`, if it held `digit`."""
    return sum(
        score_line((digit if other == cell else digits[other] for other in line), rules).points
        for line in counted_lines(rules)
        if cell in line
    )


def stake(cell: int, chances: Chances, rules: Rules) -> float:
    """The points by which this cell's guess is expected to put the total off."""
    guesses = chances[:, :10].argmax(axis=1).tolist()
    now, likely = points_with(guesses, cell, guesses[cell], rules), likely_digits(chances[cell])
    shifts = [abs(points_with(guesses, cell, digit, rules) - now) for digit in likely]
    return float(chances[cell, likely] @ shifts)


def total_range(
    digits: Sequence[int], options: Mapping[int, Sequence[int]], rules: Rules
) -> tuple[int, int]:
    """The lowest and highest total, where each cell in `options` may take any of its digits."""
    choices = [options.get(cell, [digit]) for cell, digit in enumerate(digits)]
    if math.prod(map(len, choices)) <= MAX_READINGS:
        totals = np.zeros([len(each) for each in options.values()], int)
        for line in counted_lines(rules):
            fixed = [digits[cell] for cell in line if cell not in options]
            varied = itertools.product(*(options[cell] for cell in options if cell in line))
            points = [score_line([*fixed, *some], rules).points for some in varied]
            totals += np.reshape(points, [len(options[c]) if c in line else 1 for c in options])
        return int(totals.min()), int(totals.max())
    low = high = 0
    for line in counted_lines(rules):
        held: set[tuple[int, ...]] = {()}
        for cell in line:
            held = {tuple(sorted((*some, digit))) for some in held for digit in choices[cell]}
        points = [score_line(some, rules).points for some in held]
        low, high = low + min(points), high + max(points)
    return low, high
