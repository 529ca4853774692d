"""A real digit, written once more by a quicker hand.

A warp of the picture keeps every loop and joint as it is. A hand errs along the pen's way, so its
loops open or collapse, and its strokes stop short or miss each other.
"""

import cv2
import numpy as np

from kq_vision.arrays import Grey, Points
from tools.synth.glyphs import GLYPH_PX, from_strokes

# All lengths are in glyph pixels.
STEP_PX = 4
KNOT_PX = 30  # of the pen's way, over which its speed and heading drift
SPEED_SPREAD, HEADING_SPREAD = 0.2, 0.13  # log of the speed; radians
PLACE_SPREAD_PX = 1.3  # of a stroke against the others
END_SPREAD_PX = 4
WAIST_SPREAD_PX = 5
TAPER_SPREAD = 0.2  # log of the width at the top against that in the middle
_NEAR = [complex(x, y) for x in range(-2, 3) for y in range(-2, 3)]
_AHEAD = [complex(x, y) for x in range(-6, 7) for y in range(-6, 7) if 0 < x * x + y * y <= 36]


def _follow(way: list[complex], left: set[complex]) -> None:
    """Lengthen `way` over the ink that is `left`, and go straight on at crossings."""
    while True:
        here, heading = way[-1], way[-1] - way[-min(len(way), 3)]
        left.difference_update([here + near for near in _NEAR])
        heading = heading.conjugate() / (abs(heading) or 1)
        steps = [step for step in _AHEAD if here + step in left]
        if not steps:
            return
        way.append(here + max(steps, key=lambda s: (s * heading).real / abs(s) - 0.1 * abs(s)))


def trace(glyph: Grey) -> list[Points]:
    """The strokes that a pen may have taken."""
    from skimage.morphology import skeletonize  # late: only training has it

    y, x = np.nonzero(skeletonize(cv2.GaussianBlur(glyph, (0, 0), 0.8) > 75))
    pixels, strokes = (x + 1j * y).tolist(), []
    left = set(pixels)
    for start in pixels:
        if start in left:
            _follow(way := [start], left)
            way.reverse()
            _follow(way, left)
            for _ in range(2):  # an end joins the ink that it ran into
                passed = [*(point for stroke in strokes for point in stroke), *way[:-5]]
                nearest = min(passed, key=lambda point: abs(point - way[-1]), default=way[-1])
                way += [nearest] * (0 < abs(nearest - way[-1]) <= 1.7 * STEP_PX)
                way.reverse()
            strokes.append(way)
    return [np.array(way).view(float).reshape(-1, 2) for way in strokes if len(way) > 2]


def _drift(lengths: Points, spread: float, rng: np.random.Generator) -> Points:
    places = lengths / KNOT_PX + rng.random()
    knots = rng.normal(0, spread, int(places[-1]) + 2)
    return np.asarray(np.interp(places, np.arange(len(knots)), knots))


def _hurried(stroke: Points, haste: float, rng: np.random.Generator) -> Points:
    way = stroke @ np.array([1, 1j])
    if way[0] == way[-1]:  # a loop may have been begun anywhere, most likely near its top
        way = np.roll(way[:-1], rng.integers(-3, 4))
        way = np.append(way, way[0])
    moves = np.diff(way)
    lengths = np.cumsum(abs(moves))
    drift = _drift(lengths, SPEED_SPREAD, rng) + 1j * _drift(lengths, HEADING_SPREAD, rng)
    new = np.append(0, np.cumsum(moves * np.exp(haste * drift)))
    new += (way - new).mean() + haste * complex(*rng.normal(0, PLACE_SPREAD_PX, 2))
    for _ in range(2):
        steps = min(round(rng.normal(0, haste * END_SPREAD_PX) / STEP_PX), len(new) // 4)
        onward = new[0] + (new[0] - new[1]) * np.arange(-steps, 0, -1)
        new = np.append(onward, new[max(steps, 0) :])[::-1]
    for _ in range(rng.poisson(haste)):  # corners round off, and small loops shrink
        new[1:-1] = (new[:-2] + 2 * new[1:-1] + new[2:]) / 4
    return np.column_stack([new.real, new.imag])


def retraced(glyph: Grey, haste: float, rng: np.random.Generator) -> Grey:
    strokes = [_hurried(stroke, haste, rng) for stroke in trace(glyph)]
    return from_strokes(strokes) if strokes else glyph


def reproportioned(glyph: Grey, rng: np.random.Generator) -> Grey:
    """With a larger or smaller head against its belly."""
    rows, middle = np.arange(GLYPH_PX), GLYPH_PX / 2
    waist = middle + rng.normal(0, WAIST_SPREAD_PX)
    y = np.interp(rows, [0, waist, GLYPH_PX], [0, middle, GLYPH_PX])
    narrowing = np.exp(rng.normal(0, TAPER_SPREAD) * (rows / middle - 1))
    x = middle + np.outer(narrowing / narrowing.min(), rows - middle)
    places = np.dstack(np.broadcast_arrays(x, y[:, None])).astype(np.float32)
    return np.asarray(cv2.remap(glyph, places[..., 0], places[..., 1], cv2.INTER_LINEAR))
