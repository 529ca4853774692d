"""Decide which 6×6 cells of a lattice are the field, and which way is up.

A *window* is any block of 6×6 cells in the lattice. Every window gets a *weight* in log odds, which
is a sum of clues that are taken to be independent: what its cells hold, which of its gridlines are
missing or heavy, shading and print in its outer strips, and on which sides the lattice goes on
around it. The digits' votes for each orientation are added to that.

For a lattice of [rows, columns] cells, a clue is an array [rows - 5, columns - 5], with one value
for each window's top left cell. Clues about columns are computed again on the transposed lattice,
which gives the same clue for the rows.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kq_rules.lines import SIZE
from kq_vision.arrays import Flags, Floats, Integers, Points
from kq_vision.locate.gridlines import Gridlines, presence
from kq_vision.locate.survey import TURNS, WAYS, Survey, set_upright

# How much likelier each kind of cell is inside the field than around it.
DIGIT_ODDS = 2.0
BLANK_ODDS = 0.2
CLUTTER_ODDS = 0.6
# Between these numbers of digits in the lattice, the sheet goes from blank to begun. On a blank
# sheet, blank cells speak for a window, so that a title isn't taken into the field.
BEGUN_DIGITS = (3, 8)

# The weights of the other clues, in log odds.
HEADING_WEIGHT = -22.0  # An outer strip of the window is printed, while the rest is not.
NO_BAR_WEIGHT = -0.6  # For each handwritten cell near the window where no bar would be.
# For each cell beyond the photo's edge. It is above 0 so that a window which runs off the photo
# beats a window which includes an empty bar.
UNSEEN_WEIGHT = 0.1
# This replaces UNSEEN_WEIGHT in a photo that is cropped to 6×6 cells: those cells are the field.
CROPPED_WEIGHT = -1.5
UNLINED_WEIGHT = -0.6  # For each side of a cell that has no gridline.
BORDER_WEIGHT = 1.5  # For each side of the window that is twice as heavy as an ordinary line.
SHADED_WEIGHT = -6.0  # An outer strip of the window is shaded differently from the next strip.
# Steps in log brightness. Uneven light can cause a step up to the first, and a step from the second
# on is surely shading.
SHADE_STEP = (0.03, 0.09)

# Choosing the orientation. A cell's vote against a way is ignored up to WAY_SLACK log odds, because
# one writer's 6s and 9s all lean the same way, and would add up.
WAY_SLACK = 1.6
WAY_FLOOR = 0.03  # The chance that a digit looks turned although it isn't.
UPRIGHT_WEIGHT = 0.5  # Most photos are taken the right way up.
MIRRORED_WEIGHT = -5.0  # Few photos are taken with a front camera, which mirrors them.
OUT_OF_REACH = 40.0  # A way so many log odds behind the best is dropped: no window makes up for it.

# A window's *margins* are the sides on which the lattice goes on. These are the log odds of each
# set of margins. Bars usually lie below the field and to its right.
_MARGIN_WEIGHTS = {
    "": 0.0,
    "right bottom": 0.0,
    "top right bottom": -0.7,  # a box for the second diagonal, or a title row
    "top right bottom left": -1.0,
    "bottom": -2.5,
    "right": -2.5,
    "bottom left": -3.0,
    "right bottom left": -2.5,  # on a pile, a strip of the sheet below may show on any side
    "left": -4.0,
    "top": -4.0,
    # Headings without bars. HEADING_WEIGHT makes up for this if they are printed.
    "top left": -4.0,
}
OTHER_MARGINS_WEIGHT = -6.0
# A cell with gridlines on more of its sides than this is a real cell. Bare paper beside the field
# has one lined side, which is the field's border.
OWN_GRIDLINES = 1.5


class Window(NamedTuple):
    """A block of 6×6 cells of a lattice, in one orientation."""

    crossings: Points  # [7, 7, 2], where [0, 0] is the top left when the digits are upright
    weight: float  # Its log odds. Only differences between windows have a meaning.
    way: int  # Its orientation, as in `survey.WAYS`.
    cells: Integers  # [6, 6], upright: each cell's running number in the lattice
    digits: float  # How many of its cells hold a digit that lies this way.
    clutter: float  # How many hold something other than a digit.
    margins: tuple[str, ...]  # Where the lattice goes on: "top", "right", "bottom" or "left".

    def shared_cells(self, other: "Window") -> int:
        """Count the cells that this window has in common with another."""
        return len(set(self.cells.flat) & set(other.cells.flat))


def _sums(values: Floats, rows: int = SIZE, columns: int = SIZE) -> Floats:
    """Sum the values in every block of the given size."""
    return np.asarray(sliding_window_view(values, (rows, columns)).sum(axis=(2, 3)))


def digit_counts(cells: Survey, way: int) -> Floats:
    """Count the digits in every window that lie in this way.

    An 8 looks much the same in a mirror and upside down, so no single way gets all of its chance.
    That is why a chance of one half already counts as a whole digit.
    """
    return _sums(np.minimum(2 * cells.ways[..., way], cells.digit))


def _is_cropped(seen: Flags) -> bool:
    """Tell whether the photo shows exactly 6×6 cells, and ends on all four sides of them."""
    inner = seen[1:-1, 1:-1]
    spans = inner.any(axis=0).sum(), inner.any(axis=1).sum()
    return spans == (SIZE, SIZE) and bool(seen.sum() == inner.sum() == SIZE * SIZE)


def _content_weights(cells: Survey) -> Floats:
    """Weigh every window by what its cells hold: digits, nothing, or clutter."""
    blank = np.interp(cells.digit.sum(), BEGUN_DIGITS, (DIGIT_ODDS, BLANK_ODDS))
    odds = DIGIT_ODDS * cells.digit + blank * cells.blank + CLUTTER_ODDS * cells.clutter
    unseen = CROPPED_WEIGHT if _is_cropped(cells.seen) else UNSEEN_WEIGHT
    return _sums(np.where(cells.seen, np.log(odds + ~cells.seen), unseen))


def _strip_weights(upright: Floats, step: Floats, ordinary: float) -> Floats:
    """Weigh every window by its missing lines, its heavy borders and its shaded outer columns.

    `upright` has the strengths of the vertical gridlines, [rows, columns + 1], and `step` the steps
    in brightness from each cell's left neighbour, [rows, columns].
    """
    missing = np.nan_to_num(1 - presence(upright, ordinary))
    heavy = np.log2(np.clip(np.nan_to_num(upright, nan=ordinary) / ordinary, 1, 2.5))
    # Glare spoils a few of the six sides along a gridline. So a border is judged by their median,
    # and a step in shading by what all but one of them show.
    borders = np.sort(sliding_window_view(heavy, SIZE, axis=0), axis=2)[..., 2:-2].mean(axis=2)
    steps = sliding_window_view(np.nan_to_num(step[:, 1:]), SIZE, axis=0)
    both_ways = np.array([steps, -steps])
    all_but_one = np.sort(both_ways, axis=3)[..., 1]
    # Tinted diagonals end in a column's first and last cell, which then look like the bar beside.
    # So the four steps between them count too, if they are even. Those of a shadow are not.
    middle_four = both_ways[..., 1:-1].min(axis=3) - np.ptp(steps[..., 1:-1], axis=2)
    shaded = np.interp(np.maximum(all_but_one, middle_four).max(axis=0), SHADE_STEP, (0, 1))
    # Where the field's own strips are tinted in turn, one more step says nothing.
    striped = np.sort(sliding_window_view(shaded, SIZE - 1, axis=1)[..., 1:-1], axis=2)[..., 1]
    outer = shaded[:, : -(SIZE - 2)] + shaded[:, SIZE - 2 :]
    return np.asarray(
        UNLINED_WEIGHT * _sums(missing, SIZE, SIZE + 1)
        + BORDER_WEIGHT * (borders[:, :-SIZE] + borders[:, SIZE:])
        + SHADED_WEIGHT * outer * (1 - striped)
    )


def _heading_weights(printed: Floats) -> Floats:
    """Weigh against every window whose first or last column is printed, as headings are.

    Neat handwriting looks printed too, so only a whole column that stands out from the rest counts.
    """
    strips = np.sort(sliding_window_view(printed, SIZE, axis=0), axis=2)[..., 1]
    outer = np.maximum(strips[:, : 1 - SIZE], strips[:, SIZE - 1 :])
    return np.asarray(HEADING_WEIGHT * (outer - _sums(printed) / SIZE**2).clip(0))


def _strips_around(flags: Flags, top: int, left: int) -> dict[str, Flags]:
    """Pick out the flags of the cells next to a window, by side.

    A side is left out where the lattice ends there.
    """
    rows = slice(top, top + SIZE)
    columns = slice(left, left + SIZE)
    strips = {
        "top": flags[max(top - 1, 0) : top, columns],
        "right": flags[rows, left + SIZE : left + SIZE + 1],
        "bottom": flags[top + SIZE : top + SIZE + 1, columns],
        "left": flags[rows, max(left - 1, 0) : left],
    }
    return {side: strip for side, strip in strips.items() if strip.size}


def _in_use(gridlines: Gridlines, ordinary: float, cells: Survey) -> Flags:
    """Flag the cells that are written in or have gridlines of their own."""
    upright, level = (np.nan_to_num(presence(strengths, ordinary)) for strengths in gridlines[1:])
    sides = upright[:, :-1] + upright[:, 1:] + level[:-1] + level[1:]
    return np.asarray(cells.seen & ((sides > OWN_GRIDLINES) | (cells.blank < 0.5)))


def _margin_weight(in_use: dict[str, Flags]) -> float:
    """Weigh a window by its margins, given which cells of the strips around it are in use.

    A strip that isn't in use may be an empty bar or bare paper, whichever suits the window better.
    """
    certain = {side for side, strip in in_use.items() if strip.sum() > 2}
    fitting = (
        weight
        for sides, weight in _MARGIN_WEIGHTS.items()
        if certain <= set(sides.split()) <= set(in_use)
    )
    return max(fitting, default=OTHER_MARGINS_WEIGHT)


def _beyond_the_bars(written: Floats) -> Floats:
    """Count the written cells around every window that lie where no bar would be.

    Those are the strip just above the window, and the second strip on its other three sides.
    """
    rows = np.pad(_sums(written, 1, SIZE), ((1, 2), (0, 0)))
    columns = np.pad(_sums(written, SIZE, 1), ((0, 0), (2, 2)))
    return rows[: -SIZE - 2] + rows[SIZE + 2 :] + columns[:, : -SIZE - 3] + columns[:, SIZE + 3 :]


def _way_weights(cells: Survey) -> Floats:
    """Give the log odds of each orientation, [WAYS].

    All the lattice's cells vote, since bars and headings lie the same way as the field.
    """
    votes = cells.ways + WAY_FLOOR + (1 - cells.digit[..., None]) / 2
    against = np.log(votes / votes.max(axis=2, keepdims=True))
    weights = np.minimum(against + WAY_SLACK, 0).sum(axis=(0, 1))
    return np.asarray(weights + MIRRORED_WEIGHT * (np.arange(WAYS) >= TURNS))


def rank_windows(
    gridlines: Gridlines, ordinary: float, cells: Survey, only_way: int | None = None
) -> list[Window]:
    """List the lattice's windows in every plausible orientation, the likeliest first.

    `only_way` fixes the orientation, for when a person has given it.
    """
    weights = _content_weights(cells) + _strip_weights(
        gridlines.upright, cells.step_right, ordinary
    )
    weights += _strip_weights(gridlines.level.T, cells.step_down.T, ordinary).T
    weights += _heading_weights(cells.printed) + _heading_weights(cells.printed.T).T
    way_weights = _way_weights(cells)
    clutter = _sums(cells.clutter)
    likely = np.flatnonzero(way_weights > way_weights.max() - OUT_OF_REACH).tolist()
    numbers = np.arange(cells.seen.size).reshape(cells.seen.shape)
    handwritten = cells.digit * (1 - cells.printed)
    windows = []
    in_use = _in_use(gridlines, ordinary, cells)
    for way in likely if only_way is None else [only_way]:
        crossings = set_upright(gridlines.crossings, way)
        upright_numbers = set_upright(numbers, way)
        digits = digit_counts(cells, way)
        weight, digits, cluttered = (set_upright(part, way) for part in (weights, digits, clutter))
        weight = weight + NO_BAR_WEIGHT * _beyond_the_bars(set_upright(handwritten, way))
        used = set_upright(in_use, way)
        down = crossings[-1, 0] - crossings[0, 0]
        way_weight = way_weights[way] + UPRIGHT_WEIGHT * down[1] / np.linalg.norm(down)
        for top, left in np.ndindex(weight.shape):
            strips = _strips_around(used, top, left)
            window = Window(
                crossings=crossings[top : top + SIZE + 1, left : left + SIZE + 1],
                weight=way_weight + weight[top, left] + _margin_weight(strips),
                way=way,
                cells=upright_numbers[top : top + SIZE, left : left + SIZE],
                digits=float(digits[top, left]),
                clutter=float(cluttered[top, left]),
                margins=tuple(strips),
            )
            windows.append(window)
    return sorted(windows, key=lambda window: -window.weight)
