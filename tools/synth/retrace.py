"""Make new samples from a real digit, by writing it once more as someone in a hurry would.

Bending the picture of a digit keeps every loop and joint as it is. A real writer errs along the
pen's path, so loops open or collapse, and strokes stop short or miss each other. So this module
finds the strokes in a glyph, disturbs them, and draws them again.

Points are complex numbers here, x + iy, so that one multiplication both turns and stretches a step.
"""

import cv2
import numpy as np

from kq_vision.arrays import Grey, Points
from tools.synth.glyphs import GLYPH_PX, from_strokes

# All lengths are in glyph pixels, and a spread is a standard deviation.
STEP_PX = 4  # the usual distance between two points of a traced stroke
KNOT_PX = 30  # the length of stroke over which speed and direction drift
SPEED_SPREAD = 0.2  # of the logarithm of the pen's speed
HEADING_SPREAD = 0.13  # of the pen's direction, in radians
POSITION_SPREAD_PX = 1.3  # of a stroke's position against the other strokes
END_SPREAD_PX = 4  # how far a stroke stops short or overshoots
WAIST_SPREAD_PX = 5  # how far a digit's middle moves up or down
TAPER_SPREAD = 0.2  # log of the width at the top against that in the middle
_NEAR = [complex(x, y) for x in range(-2, 3) for y in range(-2, 3)]
_AHEAD = [complex(x, y) for x in range(-6, 7) for y in range(-6, 7) if 0 < x * x + y * y <= 36]


def _follow(path: list[complex], unvisited: set[complex]) -> None:
    """Lengthen a `path` along the `unvisited` ink, going straight on where strokes cross."""
    while True:
        here = path[-1]
        heading = here - path[-min(len(path), 3)]
        unvisited.difference_update([here + near for near in _NEAR])
        heading = heading.conjugate() / (abs(heading) or 1)
        steps = [step for step in _AHEAD if here + step in unvisited]
        if not steps:
            return
        # Prefer the step that turns least, and of those the shortest.
        scores = [(step * heading).real / abs(step) - 0.1 * abs(step) for step in steps]
        path.append(here + steps[scores.index(max(scores))])


def trace(glyph: Grey) -> list[Points]:
    """Find the strokes with which a glyph may have been written, each [n, 2] as x, y."""
    from skimage.morphology import skeletonize  # only installed for training and tests

    y, x = np.nonzero(skeletonize(cv2.GaussianBlur(glyph, (0, 0), 0.8) > 75))
    pixels = (x + 1j * y).tolist()
    strokes: list[list[complex]] = []
    unvisited = set(pixels)
    for start in pixels:
        if start in unvisited:
            path = [start]
            _follow(path, unvisited)
            path.reverse()
            _follow(path, unvisited)
            for _ in range(2):  # an end joins the ink that it ran into
                passed = [*(point for stroke in strokes for point in stroke), *path[:-5]]
                nearest = min(passed, key=lambda point: abs(point - path[-1]), default=path[-1])
                if 0 < abs(nearest - path[-1]) <= 1.7 * STEP_PX:
                    path.append(nearest)
                path.reverse()
            strokes.append(path)
    return [np.array(path).view(float).reshape(-1, 2) for path in strokes if len(path) > 2]


def _drift(lengths: Points, spread: float, rng: np.random.Generator) -> Points:
    """Give a random value that changes slowly, for points at these `lengths` along a stroke."""
    positions = lengths / KNOT_PX + rng.random()
    knots = rng.normal(0, spread, int(positions[-1]) + 2)
    return np.asarray(np.interp(positions, np.arange(len(knots)), knots))


def _hurried(stroke: Points, haste: float, rng: np.random.Generator) -> Points:
    """Write a stroke again, with a drifting speed and direction, and with careless ends."""
    path = stroke @ np.array([1, 1j])
    if path[0] == path[-1]:  # a loop may have been begun anywhere, most likely near its top
        path = np.roll(path[:-1], rng.integers(-3, 4))
        path = np.append(path, path[0])
    moves = np.diff(path)
    lengths = np.cumsum(abs(moves))
    drift = _drift(lengths, SPEED_SPREAD, rng) + 1j * _drift(lengths, HEADING_SPREAD, rng)
    new = np.append(0, np.cumsum(moves * np.exp(haste * drift)))
    new += (path - new).mean() + haste * complex(*rng.normal(0, POSITION_SPREAD_PX, 2))
    for _ in range(2):  # shorten or lengthen each end in turn
        steps = min(round(rng.normal(0, haste * END_SPREAD_PX) / STEP_PX), len(new) // 4)
        onward = new[0] + (new[0] - new[1]) * np.arange(-steps, 0, -1)
        new = np.append(onward, new[max(steps, 0) :])[::-1]
    for _ in range(rng.poisson(haste)):  # corners round off, and small loops shrink
        new[1:-1] = (new[:-2] + 2 * new[1:-1] + new[2:]) / 4
    return np.column_stack([new.real, new.imag])


def retraced(glyph: Grey, haste: float, rng: np.random.Generator) -> Grey:
    """Write a glyph again. `haste` scales all errors; 1 is an ordinary hurry."""
    strokes = [_hurried(stroke, haste, rng) for stroke in trace(glyph)]
    return from_strokes(strokes) if strokes else glyph


def reproportioned(glyph: Grey, rng: np.random.Generator) -> Grey:
    """Make a glyph's upper half larger or smaller than its lower half, at random."""
    rows = np.arange(GLYPH_PX)
    middle = GLYPH_PX / 2
    waist = middle + rng.normal(0, WAIST_SPREAD_PX)
    y = np.interp(rows, [0, waist, GLYPH_PX], [0, middle, GLYPH_PX])
    narrowing = np.exp(rng.normal(0, TAPER_SPREAD) * (rows / middle - 1))
    x = middle + np.outer(narrowing / narrowing.min(), rows - middle)
    positions = np.dstack(np.broadcast_arrays(x, y[:, None])).astype(np.float32)
    return np.asarray(cv2.remap(glyph, positions[..., 0], positions[..., 1], cv2.INTER_LINEAR))
