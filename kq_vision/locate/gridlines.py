"""Trace each gridline of a roughly known lattice, to find where it really runs.

The lattice is first flattened, so that its gridlines are nearly vertical and horizontal. Each line
is then followed from cell to cell with the Viterbi algorithm, so glare only leaves a gap.

A gridline's *strength* is its darkness against the paper. The *ordinary* strength is that of a
typical inner line of the same lattice, and all lines are judged against it.
"""

from typing import NamedTuple

import cv2
import numpy as np

from kq_vision.arrays import Flags, Floats, Grey, Points
from kq_vision.photos.patches import ROUGH_STRIDE, flatten_smoothly

STEP_PX = 30  # A cell's side in the flattened copy. The next three lengths are in its pixels too.
REACH_PX = 8  # A gridline is looked for this far from where it is expected: a quarter of a cell.
RIDGE_PX = 7  # No gridline is as wide as this.
BORDER_PX = STEP_PX // 2  # The margin around the flattened copy.
# Each side of a cell is judged in so many pieces. A gridline runs through all of them, and a
# digit's stroke through only a few.
PIECES = 5
# A step in brightness counts a little, as a faint gridline beside a shaded bar shows only as that.
EDGE_WEIGHT = 0.2
NOISE_WEIGHT = 1.0  # How much of the background's response is subtracted from all responses.
FAINTEST_GRIDLINE = 0.012  # A share of the paper's brightness. Noise reaches about half of it.
# A traced line earns about 1 for each side of a cell on which it is seen, and pays these costs.
BEND_COST = 0.06  # For each squared pixel by which it shifts from one cell to the next.
STRAY_COST = 0.007  # For each squared pixel between it and where it was expected.
_SHIFTS = np.arange(-REACH_PX, REACH_PX + 1)


class Gridlines(NamedTuple):
    """The traced gridlines of a lattice. A strength is NaN where the line is outside the photo."""

    crossings: Points  # [rows + 1, columns + 1, 2] as x, y
    upright: Floats  # [rows, columns + 1]: the strength of each cell's left and right side
    level: Floats  # [rows + 1, columns]: the strength of each cell's top and bottom

    def crop(self, top: int, left: int, rows: int, columns: int) -> "Gridlines":
        """Return the gridlines of a block of cells."""
        return Gridlines(
            self.crossings[top : top + rows + 1, left : left + columns + 1],
            self.upright[top : top + rows, left : left + columns + 1],
            self.level[top : top + rows + 1, left : left + columns],
        )

    def seen_share(self, ordinary: float) -> float:
        """Give the share of the cells' sides that have a gridline, among those in the photo."""
        sides = np.concatenate([self.upright.ravel(), self.level.ravel()])
        seen = presence(sides[~np.isnan(sides)], ordinary)
        return float(seen.mean()) if len(seen) else 0.0

    def turned(self, quarters: int) -> "Gridlines":
        """Rotate the arrays anticlockwise by some quarter turns, as `np.rot90` does."""
        sides = (self.level, self.upright) if quarters % 2 else (self.upright, self.level)
        return Gridlines(*(np.rot90(part, quarters) for part in (self.crossings, *sides)))


def ordinary_strength(*strengths: Floats) -> float:
    """Estimate an inner gridline's strength: a little below the median, as borders are thicker."""
    known = np.concatenate([part.ravel() for part in strengths])
    known = np.sort(known[known > FAINTEST_GRIDLINE])
    return float(known[int(0.4 * len(known))]) if len(known) else 2 * FAINTEST_GRIDLINE


def presence(strength: Floats, ordinary: float) -> Floats:
    """Rate from 0 to 1 whether there is a gridline where these strengths were measured.

    The rating is relative to `ordinary`. So where a field is drawn on squared paper, the paper's
    own faint lines get 0.
    """
    low = max(0.2 * ordinary, FAINTEST_GRIDLINE / 2)
    return np.asarray(np.clip((strength - low) / (0.4 * ordinary), 0, 1))


def inside(points: Points, shape: tuple[int, ...]) -> Flags:
    """Flag the points [..., 2] that lie inside a picture of this shape."""
    x = points[..., 0]
    y = points[..., 1]
    return np.asarray((x >= -0.5) & (y >= -0.5) & (x < shape[1] - 0.5) & (y < shape[0] - 0.5))


def _responses(flat: Floats, crossings: Points, shape: tuple[int, ...]) -> Floats:
    """Measure how much the flattened copy looks like a vertical gridline, near each expected one.

    The result is [rows, columns + 1, shifts], with one value for each sideways shift in `_SHIFTS`.
    It is NaN outside the photo, which has the given `shape`.
    """
    rows = crossings.shape[0] - 1
    gridlines = crossings.shape[1]
    pieces = flat[BORDER_PX:-BORDER_PX].reshape(rows * PIECES, STEP_PX // PIECES, -1).mean(axis=1)
    pieces = np.log(pieces + 8, dtype=np.float32)
    ridge = cv2.morphologyEx(pieces, cv2.MORPH_BLACKHAT, np.ones((1, RIDGE_PX + 2), np.uint8))
    broad = cv2.morphologyEx(pieces, cv2.MORPH_CLOSE, np.ones((1, RIDGE_PX + 2), np.uint8))
    ridge[:, 1:-1] += EDGE_WEIGHT * np.abs(broad[:, 2:] - broad[:, :-2])
    # Gridlines lie between two pixels, and one that leans a little crosses both.
    ridge = cv2.blur(cv2.dilate(ridge, np.ones((1, 2), np.uint8)), (3, 1))
    # Grain and noise respond everywhere. Most pixels hold nothing else, so a low quantile measures
    # them.
    ridge -= NOISE_WEIGHT * np.sort(ridge[::3, ::5], axis=None)[ridge[::3, ::5].size // 3]
    pixel_columns = BORDER_PX + STEP_PX * np.arange(gridlines)[:, None] + _SHIFTS
    responses = ridge[:, pixel_columns].reshape(rows, PIECES, gridlines, -1)
    along = ((np.arange(PIECES) + 0.5) / PIECES)[:, None, None]
    seen = inside(crossings[:-1, None] * (1 - along) + crossings[1:, None] * along, shape)
    responses[~seen] = np.nan
    responses.sort(axis=1)  # NaN goes last.
    # One of the weaker pieces stands for the side, so that a digit's stroke doesn't count.
    weak = (seen.sum(axis=1) // 3)[:, None, :, None]
    return np.asarray(np.take_along_axis(responses, weak, axis=1)[:, 0])


def _trace(responses: Floats, ordinary: float, strongest: float) -> tuple[Floats, Floats]:
    """Find the best smooth path of each gridline through its `_responses`.

    Returns the shift at each crossing in cells, [rows + 1, columns + 1], and the strength on each
    side of a cell, [rows, columns + 1].
    """
    relative = np.nan_to_num(responses) / ordinary
    reward = np.log1p(2 * relative.clip(0, strongest)) - STRAY_COST * _SHIFTS**2
    bend = BEND_COST * (_SHIFTS[:, None] - _SHIFTS) ** 2
    best = reward[0]
    came_from = []
    for step in reward[1:]:
        options = best[:, None, :] - bend
        came_from.append(options.argmax(axis=2))
        best = options.max(axis=2) + step
    path = [best.argmax(axis=1)]
    for choice in reversed(came_from):
        path.append(choice[np.arange(len(choice)), path[-1]])
    chosen = np.array(path[::-1])
    shifts = _SHIFTS[np.vstack([chosen[:1], chosen, chosen[-1:]])] / STEP_PX
    strengths = np.take_along_axis(responses, chosen[..., None], axis=2)[..., 0]
    return (shifts[:-1] + shifts[1:]) / 2, strengths


def follow_gridlines(
    grey: Grey, crossings: Points, ordinary: float | None = None, strongest: float = 4
) -> Gridlines:
    """Move the crossings [rows + 1, columns + 1, 2] onto the nearest gridlines in `grey`.

    `ordinary` is the strength of a typical gridline, and is estimated if it isn't given. A dark
    gridline attracts the crossings more than a faint gridline, but only up to `strongest` times the
    ordinary strength.
    """
    flat = flatten_smoothly(grey, crossings, STEP_PX, BORDER_PX, ROUGH_STRIDE).astype(np.float32)
    upright = _responses(flat, crossings, grey.shape)
    level = _responses(flat.T, crossings.swapaxes(0, 1), grey.shape)
    ordinary = ordinary or ordinary_strength(upright.max(axis=2), level.max(axis=2))
    right, upright = _trace(upright, ordinary, strongest)
    down, level = _trace(level, ordinary, strongest)
    moved = crossings + right[..., None] * np.gradient(crossings, axis=1)
    moved += down.T[..., None] * np.gradient(crossings, axis=0)
    return Gridlines(moved, upright, level.T)
