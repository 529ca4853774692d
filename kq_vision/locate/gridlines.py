"""Follow each rule of a roughly known lattice, to where it really runs."""

from dataclasses import dataclass

import cv2
import numpy as np

from kq_vision.imaging.patches import ROUGH_STRIDE, Array, flatten_smoothly

STEP_PX = 30  # a cell's side in the flattened copy; the lengths below are in its pixels
REACH_PX = 8  # how far from its expected place a rule is looked for: over a quarter of a cell
RIDGE_PX = 7  # wider than any rule
MARGIN_PX = STEP_PX // 2
PIECES = 5  # for each side of a cell; a rule runs through all, a digit's stroke through few
EDGE_WEIGHT = 0.2  # a faint rule beside a shaded bar shows only as a step in brightness
NOISE_WEIGHT = 1.0  # times the response that a third of all places stay under
FAINTEST_RULE = 0.012  # share of the paper's brightness; noise reaches about half of it
# Costs, against a reward of about 1 for each side on which a rule is seen.
BEND_COST = 0.06  # for each squared pixel by which a rule shifts from one cell to the next
STRAY_COST = 0.007  # for each squared pixel from the expected place
_SHIFTS = np.arange(-REACH_PX, REACH_PX + 1)


@dataclass(frozen=True)
class Ruling:
    """Strengths are darkness against the paper, and NaN outside the photo."""

    crossings: Array  # [rows + 1, columns + 1, 2] as x, y
    upright: Array  # [rows, columns + 1]: the strength of each cell's left and right side
    level: Array  # [rows + 1, columns]: of its top and bottom

    def crop(self, top: int, left: int, rows: int, columns: int) -> "Ruling":
        return Ruling(
            self.crossings[top : top + rows + 1, left : left + columns + 1],
            self.upright[top : top + rows, left : left + columns + 1],
            self.level[top : top + rows + 1, left : left + columns],
        )

    def ruled_share(self, usual: float) -> float:
        """Of the cells' sides that are in the photo, how many have a rule."""
        sides = np.concatenate([self.upright.ravel(), self.level.ravel()])
        seen = presence(sides[~np.isnan(sides)], usual)
        return float(seen.mean()) if len(seen) else 0.0

    def turned(self, quarters: int) -> "Ruling":
        """Counter-clockwise, as `np.rot90`."""
        sides = (self.level, self.upright) if quarters % 2 else (self.upright, self.level)
        return Ruling(*(np.rot90(part, quarters) for part in (self.crossings, *sides)))


def usual_strength(*strengths: Array) -> float:
    """Of an ordinary rule. Below the median, as borders are often thicker."""
    known = np.concatenate([part.ravel() for part in strengths])
    known = np.sort(known[known > FAINTEST_RULE])
    return float(known[int(0.4 * len(known))]) if len(known) else 2 * FAINTEST_RULE


def presence(strength: Array, usual: float) -> Array:
    """0..1: whether there is a rule. Squared paper's own lines fall below the ramp."""
    low = max(0.2 * usual, FAINTEST_RULE / 2)
    return np.asarray(np.clip((strength - low) / (0.4 * usual), 0, 1))


def inside(points: Array, shape: tuple[int, ...]) -> Array:
    x, y = points[..., 0], points[..., 1]
    return np.asarray((x >= -0.5) & (y >= -0.5) & (x < shape[1] - 0.5) & (y < shape[0] - 0.5))


def _responses(flat: Array, crossings: Array, shape: tuple[int, ...]) -> Array:
    """[rows, columns + 1, shifts]: how much each place looks like an upright rule."""
    rows, rules = crossings.shape[0] - 1, crossings.shape[1]
    pieces = flat[MARGIN_PX:-MARGIN_PX].reshape(rows * PIECES, STEP_PX // PIECES, -1).mean(axis=1)
    pieces = np.log(pieces + 8, dtype=np.float32)
    ridge = cv2.morphologyEx(pieces, cv2.MORPH_BLACKHAT, np.ones((1, RIDGE_PX + 2), np.uint8))
    broad = cv2.morphologyEx(pieces, cv2.MORPH_CLOSE, np.ones((1, RIDGE_PX + 2), np.uint8))
    ridge[:, 1:-1] += EDGE_WEIGHT * np.abs(broad[:, 2:] - broad[:, :-2])
    # Rules lie between two pixels, and one that leans a little crosses both.
    ridge = cv2.blur(cv2.dilate(ridge, np.ones((1, 2), np.uint8)), (3, 1))
    # Grain and noise answer everywhere; most places hold nothing else.
    ridge -= NOISE_WEIGHT * np.sort(ridge[::3, ::5], axis=None)[ridge[::3, ::5].size // 3]
    places = MARGIN_PX + STEP_PX * np.arange(rules)[:, None] + _SHIFTS
    found = ridge[:, places].reshape(rows, PIECES, rules, -1)
    along = ((np.arange(PIECES) + 0.5) / PIECES)[:, None, None]
    seen = inside(crossings[:-1, None] * (1 - along) + crossings[1:, None] * along, shape)
    found[~seen] = np.nan
    found.sort(axis=1)  # NaN goes last
    weak = (seen.sum(axis=1) // 3)[:, None, :, None]
    return np.asarray(np.take_along_axis(found, weak, axis=1)[:, 0])


def _trace(responses: Array, usual: float) -> tuple[Array, Array]:
    """The best smooth path of each rule (Viterbi): shifts at its crossings, and its strengths."""
    relative = np.nan_to_num(responses) / usual
    reward = np.log1p(2 * relative.clip(0, 4)) - STRAY_COST * _SHIFTS**2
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


def follow_rules(grey: Array, crossings: Array, usual: float | None = None) -> Ruling:
    """Move crossings [rows + 1, columns + 1, 2] onto the rules nearest to them."""
    flat = flatten_smoothly(grey, crossings, STEP_PX, MARGIN_PX, ROUGH_STRIDE).astype(np.float32)
    upright = _responses(flat, crossings, grey.shape)
    level = _responses(flat.T, crossings.swapaxes(0, 1), grey.shape)
    usual = usual or usual_strength(upright.max(axis=2), level.max(axis=2))
    (right, upright), (down, level) = _trace(upright, usual), _trace(level, usual)
    moved = crossings + right[..., None] * np.gradient(crossings, axis=1)
    moved += down.T[..., None] * np.gradient(crossings, axis=0)
    return Ruling(moved, upright, level.T)
