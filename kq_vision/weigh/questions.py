"""Choose which cells to ask about, and work out how many points depend on each answer."""

from collections.abc import Sequence

import numpy as np

from kq_rules import Rules, score_line
from kq_rules.sheet import counted_lines
from kq_vision.arrays import Chances, middle_value
from kq_vision.digits.reader import UNREADABLE, Reading

# Questions are asked until the chance that any other cell of the sheet is wrong is below this. Most
# sheets stay far below it. On harsh simulated sheets of held-out writers, lowering this to 0.03
# gives 10% more questions, and 12% fewer sheets with an error that isn't asked about.
SHEET_RISK = 0.04
SMALLEST_SHARE = 0.25  # A question that removes less of that risk isn't worth a person's time.
# A cell's *doubt* is the chance that its guess is wrong. Beyond the two likeliest digits, a digit
# counts as likely only if its chance is above this share of the doubt.
LIKELY_SHARE = 0.03
# One digit written over another can look almost like a single digit. A cell is suspected of being
# overwritten if its chance of being unreadable is this many times the sheet's median chance. With
# this rule, the scanner misses a third fewer overwritten cells of held-out writers, and asks one
# more question in 15 sheets.
STANDS_OUT = 200
OVERWRITTEN_DOUBT = 0.008  # A suspected cell with less doubt than this isn't asked about.


def doubtful_cells(chances: Chances, risk: float = SHEET_RISK) -> set[int]:
    """Pick the fewest cells whose answers bring the sheet's chance of an error down to `risk`.

    A cell with very little doubt is never picked, so many such cells can leave a higher chance.
    """
    doubt = 1 - chances.max(axis=1)
    order = np.argsort(doubt)
    risk_so_far = 1 - np.cumprod(1 - doubt[order])
    return set(order[(risk_so_far > risk) & (doubt[order] > SMALLEST_SHARE * risk)].tolist())


def uncertain_cells(reading: Reading, chances: Chances, risk: float = SHEET_RISK) -> set[int]:
    """Find the `doubtful_cells`, and add those in which one digit may be written over another.

    `reading` is from before the weighing, and `chances` [36, 11] are from after it.
    """
    unreadable = reading.chances[:, UNREADABLE]
    stands_out = unreadable > STANDS_OUT * middle_value(unreadable)
    # Before the weighing, an overwritten cell's doubt is about its chance of being unreadable. If
    # the doubt after the weighing is below half of that chance, bars or other sheets have settled
    # the cell.
    is_unsettled = 1 - chances.max(axis=1) > np.maximum(unreadable / 2, OVERWRITTEN_DOUBT)
    may_be_overwritten = stands_out & is_unsettled
    return doubtful_cells(chances, risk) | set(np.flatnonzero(may_be_overwritten).tolist())


def likely_digits(chances: Chances) -> list[int]:
    """List at least two digits that a cell with these chances [11] may hold, likeliest first."""
    order = np.argsort(-chances[:10], kind="stable").tolist()
    floor = LIKELY_SHARE * (1 - chances.max())
    return [*order[:2], *(digit for digit in order[2:] if chances[digit] > floor)]


def points_with(digits: Sequence[int], cell: int, digit: int, rules: Rules) -> int:
    """Add up the points of the lines through `cell`, supposing that it holds `digit`."""
    return sum(
        score_line((digit if other == cell else digits[other] for other in line), rules).points
        for line in counted_lines(rules)
        if cell in line
    )


def stake(cell: int, chances: Chances, rules: Rules) -> float:
    """Give the expected error of the total, in points, that comes from this cell's guess."""
    guesses = chances[:, :10].argmax(axis=1).tolist()
    now = points_with(guesses, cell, guesses[cell], rules)
    likely = likely_digits(chances[cell])
    shifts = [abs(points_with(guesses, cell, digit, rules) - now) for digit in likely]
    return float(chances[cell, likely] @ shifts)
