"""Which 6×6 cells of a table are the field, and which way is up. Weights are log odds."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kq_rules.lines import SIZE
from kq_vision.imaging.patches import Array
from kq_vision.locate.gridlines import Ruling, presence
from kq_vision.locate.survey import Survey

# How much likelier each kind of cell is in the field than around it.
DIGIT_ODDS, EMPTY_ODDS, CLUTTER_ODDS = 2.0, 0.2, 0.6
HEADING_WEIGHT = -22.0  # for an outer strip of the field that is in type, while the rest is not
UNSEEN_WEIGHT = 0.1  # with an empty bar as the other choice, a field rather runs off the photo
UNRULED_WEIGHT = -0.6  # for each side of a cell that has no rule
BORDER_WEIGHT = 1.5  # for each side of the field that is twice as heavy as the rules inside it
SHADED_WEIGHT = -6.0  # for an outer strip of the field that is shaded unlike the next
SHADE_STEP = (0.03, 0.09)  # log brightness: from what light alone does, to plain shading
TURN_SLACK = 1.6  # a weaker vote counts nothing: one hand's 6s and 9s all lean the same way
TURN_FLOOR = 0.03  # the chance that a digit looks turned and isn't
UPRIGHT_WEIGHT = 0.5  # most photos are taken the right way up
# Rows above and below the field, and columns beside it: bars lie below, and mostly right.
_MARGIN_WEIGHTS = {
    "": 0.0,
    "right bottom": 0.0,
    "top right bottom": -0.7,  # a box for the second diagonal, or a title row
    "top right bottom left": -1.0,
    "bottom": -2.5,
    "right": -2.5,
    "bottom left": -3.0,
    "top left": -4.0,  # headings alone; their print has to speak for it
}
OTHER_MARGINS_WEIGHT = -6.0
_SIDES = ("top", "right", "bottom", "left")


@dataclass(frozen=True)
class Window:
    crossings: Array  # [7, 7, 2] as x, y; [0, 0] is the top left as the digits read
    weight: float
    turn: int
    cells: frozenset[int]  # which of the table's cells it takes
    digits: float  # how many of them hold a digit that is this way up
    clutter: float


def _sums(values: Array, rows: int = SIZE, columns: int = SIZE) -> Array:
    return np.asarray(sliding_window_view(values, (rows, columns)).sum(axis=(2, 3)))


def _content_weights(cells: Survey) -> Array:
    odds = DIGIT_ODDS * cells.digit + EMPTY_ODDS * cells.empty + CLUTTER_ODDS * cells.clutter
    weights = np.log(odds + ~cells.seen) + UNSEEN_WEIGHT * ~cells.seen
    return _sums(weights)


def _strip_weights(upright: Array, step: Array, usual: float) -> Array:
    """What the upright rules and the columns' shading say about each window."""
    missing = np.nan_to_num(1 - presence(upright, usual))
    heavy = np.log2(np.clip(np.nan_to_num(upright, nan=usual) / usual, 1, 2.5))
    borders = np.sort(sliding_window_view(heavy, SIZE, axis=0), axis=2)[..., 2:-2].mean(axis=2)
    steps = np.sort(sliding_window_view(np.nan_to_num(step[:, 1:]), SIZE, axis=0), axis=2)
    shaded = np.interp(np.maximum(steps[..., 1], -steps[..., -2]), SHADE_STEP, (0, 1))
    return np.asarray(
        UNRULED_WEIGHT * _sums(missing, SIZE, SIZE + 1)
        + BORDER_WEIGHT * (borders[:, :-SIZE] + borders[:, SIZE:])
        + SHADED_WEIGHT * (shaded[:, : -(SIZE - 2)] + shaded[:, SIZE - 2 :])
    )


def _heading_weights(printed: Array) -> Array:
    """For columns. A neat hand looks printed too, so only a whole strip that stands out counts."""
    strips = np.sort(sliding_window_view(printed, SIZE, axis=0), axis=2)[..., 1]
    outer = np.maximum(strips[:, : 1 - SIZE], strips[:, SIZE - 1 :])
    return np.asarray(HEADING_WEIGHT * (outer - _sums(printed) / SIZE**2).clip(0))


def _margin_weight(seen: Array, top: int, left: int) -> float:
    """A side that lies beyond the photo's edge may have a bar or not."""
    rows, columns = slice(top, top + SIZE), slice(left, left + SIZE)
    strips = (
        seen[max(top - 1, 0) : top, columns],
        seen[rows, left + SIZE : left + SIZE + 1],
        seen[top + SIZE : top + SIZE + 1, columns],
        seen[rows, max(left - 1, 0) : left],
    )
    possible = {side for side, strip in zip(_SIDES, strips, strict=True) if strip.size}
    certain = {side for side, strip in zip(_SIDES, strips, strict=True) if strip.sum() > 2}
    fitting = (
        w for sides, w in _MARGIN_WEIGHTS.items() if certain <= set(sides.split()) <= possible
    )
    return max(fitting, default=OTHER_MARGINS_WEIGHT)


def rank_windows(ruling: Ruling, usual: float, cells: Survey) -> list[Window]:
    """Every window of the table in every turn, the likeliest first."""
    weights = _content_weights(cells) + _strip_weights(ruling.upright, cells.step_right, usual)
    weights += _strip_weights(ruling.level.T, cells.step_down.T, usual).T
    weights += _heading_weights(cells.printed) + _heading_weights(cells.printed.T).T
    votes = cells.turns + TURN_FLOOR + (1 - cells.digit[..., None]) / 2
    against = np.log(votes / votes.max(axis=2, keepdims=True))
    turn_weights = np.minimum(against + TURN_SLACK, 0).sum(axis=(0, 1))
    numbers = np.arange(cells.seen.size).reshape(cells.seen.shape)
    parts = ruling.crossings, numbers, cells.seen, weights, _sums(cells.clutter)
    windows = []
    for turn in range(4):
        crossings, names, seen, weight, clutter = (np.rot90(part, turn) for part in parts)
        digits = np.rot90(_sums(cells.turns[..., turn]), turn)
        across = crossings[0, -1] - crossings[0, 0]
        shared = turn_weights[turn] + UPRIGHT_WEIGHT * across[0] / np.linalg.norm(across)
        windows += [
            Window(
                crossings=crossings[top : top + SIZE + 1, left : left + SIZE + 1],
                weight=shared + weight[top, left] + _margin_weight(seen, top, left),
                turn=turn,
                cells=frozenset(names[top : top + SIZE, left : left + SIZE].ravel().tolist()),
                digits=float(digits[top, left]),
                clutter=float(clutter[top, left]),
            )
            for top, left in np.ndindex(weight.shape)
        ]
    return sorted(windows, key=lambda window: -window.weight)
