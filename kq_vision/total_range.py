"""Work out how far a sheet's uncertain cells can move its total."""

import itertools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from kq_rules import Rules, score_line
from kq_rules.sheet import counted_lines

# Up to so many combinations of digits, the total's range is exact. With more, the ranges of the
# single lines are added, which gives a wider one.
MAX_READINGS = 3000


def total_range(
    digits: Sequence[int], options: Mapping[int, Sequence[int]], rules: Rules
) -> tuple[int, int]:
    """Give the lowest and highest total, if each cell in `options` may hold any of its digits."""
    choices = [options.get(cell, [digit]) for cell, digit in enumerate(digits)]
    if math.prod(map(len, choices)) <= MAX_READINGS:
        totals = np.zeros([len(cell_options) for cell_options in options.values()], int)
        for line in counted_lines(rules):
            fixed = [digits[cell] for cell in line if cell not in options]
            varied = itertools.product(*(options[cell] for cell in options if cell in line))
            points = [score_line([*fixed, *combination], rules).points for combination in varied]
            totals += np.reshape(
                points, [len(options[cell]) if cell in line else 1 for cell in options]
            )
        return int(totals.min()), int(totals.max())
    low = high = 0
    for line in counted_lines(rules):
        held: set[tuple[int, ...]] = {()}
        for cell in line:
            held = {
                tuple(sorted((*combination, digit)))
                for combination in held
                for digit in choices[cell]
            }
        points = [score_line(combination, rules).points for combination in held]
        low = low + min(points)
        high = high + max(points)
    return low, high
