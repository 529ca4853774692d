"""Which 6×6 cells of a lattice are the field, and which way is up.

Every window gets log odds, as a sum of clues that are taken to be independent: what its cells
hold, which of its gridlines are missing or heavy, shading and print in its outer strips, and where
the lattice goes on around it. The digits' votes for each way to lie are added to that. For a
lattice of [rows, columns] cells, a clue is [rows - 5, columns - 5]: one value for each top left
cell. Clues that concern columns are run again on the transposed lattice, for the rows.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kq_rules.lines import SIZE
from kq_vision.arrays import Flags, Floats, Integers, Points
from kq_vision.locate.gridlines import Gridlines, presence
from kq_vision.locate.survey import TURNS, WAYS, Survey, set_upright

# How much likelier each kind of cell is in the field than around it.
DIGIT_ODDS, BLANK_ODDS, CLUTTER_ODDS = 2.0, 0.2, 0.6
BEGUN_DIGITS = (3, 8)  # in the lattice; with fewer the field is blank, and a title is no part of it
HEADING_WEIGHT = -22.0  # for an outer strip of the field that is in type, while the rest is not
NO_BAR_WEIGHT = -0.6  # for each handwritten cell near the field where no bar would be
UNSEEN_WEIGHT = 0.1  # with an empty bar as the other choice, a field rather runs off the photo
CROPPED_WEIGHT = -1.5  # in its place: whoever crops a photo to 6×6 cells means those
UNLINED_WEIGHT = -0.6  # for each side of a cell that has no gridline
BORDER_WEIGHT = 1.5  # for each side of the field that is twice as heavy as the gridlines inside it
SHADED_WEIGHT = -6.0  # for an outer strip of the field that is shaded unlike the next
SHADE_STEP = (0.03, 0.09)  # log brightness: from what light alone does, to plain shading
WAY_SLACK = 1.6  # a weaker vote counts nothing: one hand's 6s and 9s all lean the same way
WAY_FLOOR = 0.03  # the chance that a digit looks turned and isn't
UPRIGHT_WEIGHT = 0.5  # most photos are taken the right way up
MIRRORED_WEIGHT = -5.0  # and few with a front camera
OUT_OF_REACH = 40.0  # log odds behind the likeliest way; no window makes up for so much
# Rows above and below the field, and columns beside it: bars lie below, and mostly right.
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
    "top left": -4.0,  # headings alone; their print has to speak for it
}
OTHER_MARGINS_WEIGHT = -6.0
OWN_GRIDLINES = 1.5  # of a cell's four sides; bare paper beside the field has one, the border


class Window(NamedTuple):
    crossings: Points  # [7, 7, 2]; [0, 0] is the top left as the digits read
    weight: float
    way: int
    cells: Integers  # [6, 6] as the digits read: their numbers in the lattice
    digits: float  # how many of them hold a digit that lies this way
    clutter: float
    margins: tuple[str, ...]  # of "top", "right", "bottom" and "left": where the lattice goes on

    def shared_cells(self, other: "Window") -> int:
        return len(set(self.cells.flat) & set(other.cells.flat))


def _sums(values: Floats, rows: int = SIZE, columns: int = SIZE) -> Floats:
    return np.asarray(sliding_window_view(values, (rows, columns)).sum(axis=(2, 3)))


def digit_counts(cells: Survey, way: int) -> Floats:
    """An 8 looks much the same in a mirror and upside down, so it never gives one way all."""
    return _sums(np.minimum(2 * cells.ways[..., way], cells.digit))


def _is_cropped(seen: Flags) -> bool:
    """Whether the photo shows just 6×6 cells, and ends on all four sides of them."""
    inner = seen[1:-1, 1:-1]
    spans = inner.any(axis=0).sum(), inner.any(axis=1).sum()
    return spans == (SIZE, SIZE) and bool(seen.sum() == inner.sum() == SIZE * SIZE)


def _content_weights(cells: Survey) -> Floats:
    blank = np.interp(cells.digit.sum(), BEGUN_DIGITS, (DIGIT_ODDS, BLANK_ODDS))
    odds = DIGIT_ODDS * cells.digit + blank * cells.blank + CLUTTER_ODDS * cells.clutter
    unseen = CROPPED_WEIGHT if _is_cropped(cells.seen) else UNSEEN_WEIGHT
    return _sums(np.where(cells.seen, np.log(odds + ~cells.seen), unseen))


def _strip_weights(upright: Floats, step: Floats, ordinary: float) -> Floats:
    """From the upright gridlines' strengths [rows, columns + 1] and the steps in shading."""
    missing = np.nan_to_num(1 - presence(upright, ordinary))
    heavy = np.log2(np.clip(np.nan_to_num(upright, nan=ordinary) / ordinary, 1, 2.5))
    # Of each six sides along a gridline, the middle two count, or all but one: glare takes a few.
    borders = np.sort(sliding_window_view(heavy, SIZE, axis=0), axis=2)[..., 2:-2].mean(axis=2)
    steps = np.sort(sliding_window_view(np.nan_to_num(step[:, 1:]), SIZE, axis=0), axis=2)
    shaded = np.interp(np.maximum(steps[..., 1], -steps[..., -2]), SHADE_STEP, (0, 1))
    # Where the field's own strips are tinted in turn, one more step says nothing.
    striped = np.sort(sliding_window_view(shaded, SIZE - 1, axis=1)[..., 1:-1], axis=2)[..., 1]
    outer = shaded[:, : -(SIZE - 2)] + shaded[:, SIZE - 2 :]
    return np.asarray(
        UNLINED_WEIGHT * _sums(missing, SIZE, SIZE + 1)
        + BORDER_WEIGHT * (borders[:, :-SIZE] + borders[:, SIZE:])
        + SHADED_WEIGHT * outer * (1 - striped)
    )


def _heading_weights(printed: Floats) -> Floats:
    """For columns. A neat hand looks printed too, so only a whole strip that stands out counts."""
    strips = np.sort(sliding_window_view(printed, SIZE, axis=0), axis=2)[..., 1]
    outer = np.maximum(strips[:, : 1 - SIZE], strips[:, SIZE - 1 :])
    return np.asarray(HEADING_WEIGHT * (outer - _sums(printed) / SIZE**2).clip(0))


def _strips_around(flags: Flags, top: int, left: int) -> dict[str, Flags]:
    """By side, the flags of the cells next to a window. It lacks a side where the lattice ends."""
    rows, columns = slice(top, top + SIZE), slice(left, left + SIZE)
    strips = {
        "top": flags[max(top - 1, 0) : top, columns],
        "right": flags[rows, left + SIZE : left + SIZE + 1],
        "bottom": flags[top + SIZE : top + SIZE + 1, columns],
        "left": flags[rows, max(left - 1, 0) : left],
    }
    return {side: strip for side, strip in strips.items() if strip.size}


def _in_use(gridlines: Gridlines, ordinary: float, cells: Survey) -> Flags:
    """Flag the cells that are written in or have gridlines of their own."""
    upright, level = (np.nan_to_num(presence(each, ordinary)) for each in gridlines[1:])
    sides = upright[:, :-1] + upright[:, 1:] + level[:-1] + level[1:]
    return np.asarray(cells.seen & ((sides > OWN_GRIDLINES) | (cells.blank < 0.5)))


def _margin_weight(in_use: dict[str, Flags]) -> float:
    """Log odds from the strips around a window. One that isn't in use may be a bar or not."""
    certain = {side for side, strip in in_use.items() if strip.sum() > 2}
    fitting = (
        w for sides, w in _MARGIN_WEIGHTS.items() if certain <= set(sides.split()) <= set(in_use)
    )
    return max(fitting, default=OTHER_MARGINS_WEIGHT)


def _beyond_the_bars(written: Floats) -> Floats:
    """How many cells are written in right above each window, or two strips from its other sides."""
    rows = np.pad(_sums(written, 1, SIZE), ((1, 2), (0, 0)))
    columns = np.pad(_sums(written, SIZE, 1), ((0, 0), (2, 2)))
    return rows[: -SIZE - 2] + rows[SIZE + 2 :] + columns[:, : -SIZE - 3] + columns[:, SIZE + 3 :]


def _way_weights(cells: Survey) -> Floats:
    """[WAYS], from all the lattice's cells: bars and headings lie as the field does."""
    votes = cells.ways + WAY_FLOOR + (1 - cells.digit[..., None]) / 2
    against = np.log(votes / votes.max(axis=2, keepdims=True))
    weights = np.minimum(against + WAY_SLACK, 0).sum(axis=(0, 1))
    return np.asarray(weights + MIRRORED_WEIGHT * (np.arange(WAYS) >= TURNS))


def rank_windows(
    gridlines: Gridlines, ordinary: float, cells: Survey, only_way: int | None = None
) -> list[Window]:
    """The lattice's windows in each way that they may lie, the likeliest first."""
    weights = _content_weights(cells) + _strip_weights(
        gridlines.upright, cells.step_right, ordinary
    )
    weights += _strip_weights(gridlines.level.T, cells.step_down.T, ordinary).T
    weights += _heading_weights(cells.printed) + _heading_weights(cells.printed.T).T
    way_weights, clutter = _way_weights(cells), _sums(cells.clutter)
    likely = np.flatnonzero(way_weights > way_weights.max() - OUT_OF_REACH).tolist()
    numbers = np.arange(cells.seen.size).reshape(cells.seen.shape)
    handwritten, windows = cells.digit * (1 - cells.printed), []
    in_use = _in_use(gridlines, ordinary, cells)
    for way in likely if only_way is None else [only_way]:
        crossings, names = set_upright(gridlines.crossings, way), set_upright(numbers, way)
        digits = digit_counts(cells, way)
        weight, digits, cluttered = (set_upright(part, way) for part in (weights, digits, clutter))
        weight = weight + NO_BAR_WEIGHT * _beyond_the_bars(set_upright(handwritten, way))
        used, down = set_upright(in_use, way), crossings[-1, 0] - crossings[0, 0]
        shared = way_weights[way] + UPRIGHT_WEIGHT * down[1] / np.linalg.norm(down)
        for top, left in np.ndindex(weight.shape):
            strips = _strips_around(used, top, left)
            window = Window(
                crossings=crossings[top : top + SIZE + 1, left : left + SIZE + 1],
                weight=shared + weight[top, left] + _margin_weight(strips),
                way=way,
                cells=names[top : top + SIZE, left : left + SIZE],
                digits=float(digits[top, left]),
                clutter=float(cluttered[top, left]),
                margins=tuple(strips),
            )
            windows.append(window)
    return sorted(windows, key=lambda window: -window.weight)
