"""Follow each gridline of a roughly known lattice, to where it really runs."""

from typing import NamedTuple

import cv2
import numpy as np

from kq_vision.arrays import Flags, Floats, Grey, Points
from kq_vision.photos.patches import ROUGH_STRIDE, flatten_smoothly

STEP_PX = 30  # a cell's side in the flattened copy; the lengths below are in its pixels
REACH_PX = 8  # how far from its expected place a gridline is looked for: over a quarter of a cell
RIDGE_PX = 7  # wider than any gridline
BORDER_PX = STEP_PX // 2
PIECES = 5  # for each side of a cell; a gridline runs through all, a digit's stroke through few
EDGE_WEIGHT = 0.2  # a faint gridline beside a shaded bar shows only as a step in brightness
NOISE_WEIGHT = 1.0  # times the response that a third of all places stay under
FAINTEST_GRIDLINE = 0.012  # share of the paper's brightness; noise reaches about half of it
# Costs, against a reward of about 1 for each side on which a gridline is seen.
BEND_COST = 0.06  # for each squared pixel by which a gridline shifts from one cell to the next
STRAY_COST = 0.007  # for each squared pixel from the expected place
_SHIFTS = np.arange(-REACH_PX, REACH_PX + 1)


class Gridlines(NamedTuple):
    """Strengths are darkness against the paper, and NaN outside the photo."""

    crossings: Points  # [rows + 1, columns + 1, 2] as x, y
    upright: Floats  # [rows, columns + 1]: the strength of each cell's left and right side
    level: Floats  # [rows + 1, columns]: of its top and bottom

    def crop(self, top: int, left: int, rows: int, columns: int) -> "Gridlines":
        return Gridlines(
            self.crossings[top : top + rows + 1, left : left + columns + 1],
            self.upright[top : top + rows, left : left + columns + 1],
            self.level[top : top + rows + 1, left : left + columns],
        )

    def seen_share(self, ordinary: float) -> float:
        """Of the cells' sides that are in the photo, how many have a gridline."""
        sides = np.concatenate([self.upright.ravel(), self.level.ravel()])
        seen = presence(sides[~np.isnan(sides)], ordinary)
        return float(seen.mean()) if len(seen) else 0.0

    def turned(self, quarters: int) -> "Gridlines":
        """Counter-clockwise, as `np.rot90`."""
        sides = (self.level, self.upright) if quarters % 2 else (self.upright, self.level)
        return Gridlines(*(np.rot90(part, quarters) for part in (self.crossings, *sides)))


def ordinary_strength(*strengths: Floats) -> float:
    """Of an ordinary gridline. Below the median, as borders are often thicker."""
    known = np.concatenate([part.ravel() for part in strengths])
    known = np.sort(known[known > FAINTEST_GRIDLINE])
    return float(known[int(0.4 * len(known))]) if len(known) else 2 * FAINTEST_GRIDLINE


def presence(strength: Floats, ordinary: float) -> Floats:
    """0..1: whether there is a gridline. Squared paper's own lines fall below the ramp."""
    low = max(0.2 * ordinary, FAINTEST_GRIDLINE / 2)
    return np.asarray(np.clip((strength - low) / (0.4 * ordinary), 0, 1))


def inside(points: Points, shape: tuple[int, ...]) -> Flags:
    x, y = points[..., 0], points[..., 1]
    return np.asarray((x >= -0.5) & (y >= -0.5) & (x < shape[1] - 0.5) & (y < shape[0] - 0.5))


def _responses(flat: Floats, crossings: Points, shape: tuple[int, ...]) -> Floats:
    """[rows, columns + 1, shifts]: how much each place looks like an upright gridline."""
    rows, gridlines = crossings.shape[0] - 1, crossings.shape[1]
    pieces = flat[BORDER_PX:-BORDER_PX].reshape(rows * PIECES, STEP_PX // PIECES, -1).mean(axis=1)
    pieces = np.log(pieces + 8, dtype=np.float32)
    ridge = cv2.morphologyEx(pieces, cv2.MORPH_BLACKHAT, np.ones((1, RIDGE_PX + 2), np.uint8))
    broad = cv2.morphologyEx(pieces, cv2.MORPH_CLOSE, np.ones((1, RIDGE_PX + 2), np.uint8))
    ridge[:, 1:-1] += EDGE_WEIGHT * np.abs(broad[:, 2:] - broad[:, :-2])
    # Gridlines lie between two pixels, and one that leans a little crosses both.
    ridge = cv2.blur(cv2.dilate(ridge, np.ones((1, 2), np.uint8)), (3, 1))
    # Grain and noise answer everywhere; most places hold nothing else.
    ridge -= NOISE_WEIGHT * np.sort(ridge[::3, ::5], axis=None)[ridge[::3, ::5].size // 3]
    places = BORDER_PX + STEP_PX * np.arange(gridlines)[:, None] + _SHIFTS
    found = ridge[:, places].reshape(rows, PIECES, gridlines, -1)
    along = ((np.arange(PIECES) + 0.5) / PIECES)[:, None, None]
    seen = inside(crossings[:-1, None] * (1 - along) + crossings[1:, None] * along, shape)
    found[~seen] = np.nan
    found.sort(axis=1)  # NaN goes last
    weak = (seen.sum(axis=1) // 3)[:, None, :, None]
    return np.asarray(np.take_along_axis(found, weak, axis=1)[:, 0])


def _trace(responses: Floats, ordinary: float, strongest: float) -> tuple[Floats, Floats]:
    """Each gridline's best smooth path (Viterbi): shifts at its crossings, and its strengths."""
    relative = np.nan_to_num(responses) / ordinary
    reward = np.log1p(2 * relative.clip(0, strongest)) - STRAY_COST * _SHIFTS**2
    bend = BEND_COST * (_SHIFTS[:, None] - _SHIFTS) ** 2
    best, came_from = reward[0], []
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
    """Move crossings [rows + 1, columns + 1, 2] onto the gridlines nearest to them.

    A line that is more than `strongest` times as dark as an ordinary one draws them no further.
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
