"""Notice that an outer row or column of a located field is really a filled-in bar.

If the first row is covered, lies outside the photo or was lost to a scanner's streak, the other
five rows and the bars below them look just like a whole field. What they hold gives them away:

- The last strip holds the points of its lines, and not throws.
- The bars along the side fit five lines, and the sixth is really the bars' empty corner.
- No further bars fit the lines that end in that strip.

This module weighs those signs for each side of a field. All weights are log odds.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kq_rules.dice import DIGIT_CHANCES
from kq_rules.lines import SIZE, score_line
from kq_vision.arrays import Chances, Floats, Points
from kq_vision.digits.bars import ENTRIES, LARGER, NOTHING, UNCLEAR, entries_of
from kq_vision.digits.reader import EMPTY, Reading
from kq_vision.locate.field import FieldPosition
from kq_vision.locate.lattice import extend
from kq_vision.locate.survey import hidden_share

# The weight of a bar on each side of the field, before anything is read. A strip is seldom
# hidden, and bars mostly lie below the field and to its right.
SIDE_WEIGHTS = {"bottom": -6.0, "right": -6.0, "left": -7.5, "top": -9.0}
OPPOSITE = {"bottom": "top", "top": "bottom", "right": "left", "left": "right"}
OUTSIDE_WEIGHT = 2.5  # The missing strip would lie outside the photo, so nothing has to cover it.
OUTSIDE_SHARE = 0.5  # That holds if more of the strip than this lies outside.
GOES_ON_WEIGHT = -3.5  # The grid goes on beyond the strip, so the real bars are probably there.
# A player who fills in the bars of one side nearly always fills in the other side's too.
SIDE_BARS_WEIGHT = 2.5  # The bars along the side are filled in, but none beyond the strip.
NO_SIDE_BARS_WEIGHT = -3.5  # No bars were found along the side. They can be missed.
NO_SIDE_GRID_WEIGHT = -2.0  # There aren't even boxes for them, which is a rare design.
FEWEST_NUMBERS = 3  # With fewer, a strip is empty or unfinished, and not a filled-in bar.
BARS_FIT = 2.0  # With this much evidence, a side's entries are taken for its lines' points.
# Only a strip that looks at least this much like points in general is compared with its lines.
# Most rows of throws are far below it, which saves scoring their lines.
WORTH_COMPARING = -6.0
# A side with less weight after that comparison is dropped, as no further sign could make up for it.
HOPELESS = -8.0
SLIPS = 0.15  # The share of written points that are miscounted, misread or follow a house rule.
COLLECTED = 0.4  # The chance that a line's hidden digit was chosen to match another in the line.
# The chance that the bar of a line without points is left empty. The same chance is given to a dash
# that is read as unclear.
DASHES = 0.15


def _entry_chances(numbers: Sequence[float], nothing: float, unclear: float) -> Floats:
    """Scale the frequencies of the entries to chances [ENTRIES] that add up to 1.

    `numbers` has the frequencies of the numbers 0 to 12, and then that of any larger number.
    """
    chances = np.array([*numbers, nothing, unclear])
    return np.asarray(chances / chances.sum())


# How often each entry is read in a cell of the field, in a bar, and in the bars' corner.
IN_FIELD = _entry_chances([*DIGIT_CHANCES, 0.004, 0.002, 0.006, 0.002], 0.02, 0.04)
IN_BAR = _entry_chances([6, 20, 14, 14, 1, 16, 10, 4, 1, 1, 5, 0.2, 0.2, 1.5], 3, 6)
# The corner is empty, or holds the total or a diagonal's points.
IN_CORNER = 0.65 * _entry_chances([0] * LARGER + [10], 75, 15) + 0.35 * IN_BAR


class Shift(NamedTuple):
    """A field moved by one strip, away from the bar that was mistaken for part of it."""

    side: str  # Where that bar lies: "top", "right", "bottom" or "left".
    crossings: Points  # [7, 7, 2] in the photo
    new_cells: list[int]  # The six cells of the moved field that weren't part of the old one.
    weight: float  # The log odds of the moved field against the old one.


def _bar_chances(cells: Chances) -> Floats:
    """Give the chance of each entry [ENTRIES] in the bar of a line.

    `cells` [n, 12] has the chances of the line's six cells, or of five if one is hidden.
    """
    digits = cells[:, :EMPTY].argmax(axis=1).tolist()
    points = np.zeros(ENTRIES)
    if len(digits) == SIZE:
        points[min(score_line(digits).points, LARGER)] = 1
    else:
        matching = np.bincount(digits, minlength=EMPTY) / len(digits)
        hidden = (1 - COLLECTED) * np.array(DIGIT_CHANCES) + COLLECTED * matching
        for digit, chance in enumerate(hidden):
            points[min(score_line([*digits, digit]).points, LARGER)] += chance
    points[[NOTHING, UNCLEAR]] = DASHES * points[0]
    points[0] *= 1 - 2 * DASHES
    trust = (1 - SLIPS) * cells[:, :EMPTY].max(axis=1).prod()
    return np.asarray(trust * points + (1 - trust) * IN_BAR)


def _is_filled(entries: Chances) -> bool:
    """Tell whether enough of these entries [n, ENTRIES] are numbers to say anything."""
    return bool((entries.argmax(axis=1) <= LARGER).sum() >= FEWEST_NUMBERS)


def _evidence(entries: Chances, one: Floats, other: Floats) -> float:
    """Give the log odds that entries [..., ENTRIES] are distributed as `one` and not as `other`."""
    return float(np.log((entries * one).sum(axis=-1) / (entries * other).sum(axis=-1)).sum())


def _fit(entries: Chances, lines: Chances) -> float:
    """Give the log odds that the entries are the points of these lines, and not throws.

    `entries` is [n, ENTRIES], and `lines` is [n, cells, 12].
    """
    return _evidence(entries, np.array([_bar_chances(line) for line in lines]), IN_FIELD)


def _bottom_row_weight(cells: Chances, row: Chances, beside: Chances, below: Chances) -> float:
    """Weigh the signs that the bottom row of `cells` [6, 6, 12] is a bar.

    The other arguments are entries [6, ENTRIES]. `row` is what the bottom row holds, `beside` is
    the bars of the rows, and `below` is the bars of the columns.
    """
    columns = cells.swapaxes(0, 1)
    weight = _fit(row, columns[:, :-1])
    if _is_filled(below):
        weight -= max(_fit(below, columns), 0)
    if not _is_filled(beside[:-1]) or _fit(beside[:-1], cells[:-1]) < BARS_FIT:
        return weight + NO_SIDE_BARS_WEIGHT
    return weight + SIDE_BARS_WEIGHT + _evidence(beside[-1], IN_CORNER, _bar_chances(cells[-1]))


def _turned(grid: Floats, side: str) -> Floats:
    """Transpose and flip a grid [6, 6, ...] so that this side is at the bottom."""
    grid = grid.swapaxes(0, 1) if side in ("left", "right") else grid
    return grid[::-1] if side in ("left", "top") else grid


def _moved(crossings: Points, side: str) -> Points:
    """Move a field by one strip, away from this side."""
    wider = extend(crossings, 1, 1, 1, 1)
    wider[1:-1, 1:-1] = crossings
    top, left = {"bottom": (0, 1), "top": (2, 1), "right": (1, 0), "left": (1, 2)}[side]
    return wider[top : top + SIZE + 1, left : left + SIZE + 1]


def _is_outside(crossings: Points, side: str, strip: int, photo_size: tuple[int, int]) -> bool:
    """Tell whether one of a field's strips lies outside the photo.

    Strip 0 is the furthest from `side`, and strip -1 lies along it.
    """
    hidden = _turned(hidden_share(crossings, photo_size[::-1]), side)
    return bool(hidden[strip].mean() > OUTSIDE_SHARE)


def likeliest_shift(
    position: FieldPosition, reading: Reading, bars: Chances | None, photo_size: tuple[int, int]
) -> Shift | None:
    """Find the side of a field that is likeliest to be a bar, or None if no side looks like one.

    `reading` and `bars` are what was read at this position.
    """
    cells = reading.chances.reshape(SIZE, SIZE, -1)
    entries = entries_of(reading).reshape(SIZE, SIZE, ENTRIES)
    if bars is None:
        bars = np.eye(ENTRIES)[[NOTHING] * 2 * SIZE]
    shifts = []
    for side, weight in SIDE_WEIGHTS.items():
        strip = _turned(entries, side)[-1]
        if not _is_filled(strip) or _evidence(strip, IN_BAR, IN_FIELD) < WORTH_COMPARING:
            continue
        beside, below = bars[:SIZE], bars[SIZE : 2 * SIZE]
        flanks = {"left", "right"}
        if side in flanks:
            beside, below = below, beside
            flanks = {"top", "bottom"}
        if not _is_filled(beside) and flanks.isdisjoint(position.margins):
            weight += NO_SIDE_GRID_WEIGHT
        if side in ("left", "top"):
            beside = beside[::-1]
        weight += _bottom_row_weight(_turned(cells, side), strip, beside, below)
        if weight < HOPELESS:
            continue
        moved = _moved(position.crossings, side)
        # If the photo ends just beyond the supposed bar, it may have been cropped to the field.
        # Then what lies around the field is no evidence.
        beyond = _moved(position.crossings, OPPOSITE[side])
        if not _is_outside(beyond, side, -1, photo_size):
            weight += OUTSIDE_WEIGHT * _is_outside(moved, side, 0, photo_size)
            weight += GOES_ON_WEIGHT * (side in position.margins)
        numbers = np.arange(SIZE * SIZE, dtype=float).reshape(SIZE, SIZE)
        shifts.append(Shift(side, moved, _turned(numbers, side)[0].astype(int).tolist(), weight))
    return max(shifts, key=lambda shift: shift.weight, default=None)
