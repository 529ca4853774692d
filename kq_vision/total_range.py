"""Work out how far a sheet's uncertain cells can move its total."""

import itertools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from kq_rules import Rules, score_line
from kq_rules.sheet import counted_lines

# If the uncertain cells can be read in at most this many ways, every way is scored and the range is
# exact. With more, each line's lowest and highest points are added up, which can widen the range.
MAX_READINGS = 3000


def total_range(
    digits: Sequence[int], options: Mapping[int, Sequence[int]], rules: Rules
) -> tuple[int, int]:
    """Give the lowest and highest total, if each cell in `options` may hold any of its digits."""
    choices = [options.get(cell, [digit]) for cell, digit in enumerate(digits)]
    if math.prod(map(len, choices)) <= MAX_READINGS:
        # `totals` has an axis for each uncertain cell, and so an entry for each way to read them.
        # A line's points vary only along the axes of its own cells, and broadcast along the others.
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
        # Order doesn't change a line's points, so sorting leaves fewer readings to score.
        readings: set[tuple[int, ...]] = {()}
        for cell in line:
            readings = {
                tuple(sorted((*reading, digit))) for reading in readings for digit in choices[cell]
            }
        points = [score_line(reading, rules).points for reading in readings]
        low = low + min(points)
        high = high + max(points)
    return low, high
