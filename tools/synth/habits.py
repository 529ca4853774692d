"""What people do with a pen besides writing a plain digit: rings, ticks, corrections, a full "10".

Unlike in `spoil.py`, the digit stays readable. Each piece of ink is a mask that is two cells wide
and high, as `glyphs.write` makes it.
"""

from dataclasses import replace

import cv2
import numpy as np

from kq_vision.arrays import Grey, Points
from tools.synth.glyphs import GlyphSource, Pen, write
from tools.synth.ink import draw_strokes
from tools.synth.strokes import smooth

AROUND = ("ring", "box", "underline", "tick", "dot", "star")  # marks around or beside a digit
MARKS = (*AROUND, "rewritten")
VISIBLE_INK = 60  # the level in a mask from which a pixel counts as inked


def _extent(ink: Grey) -> tuple[Points, Points]:
    """Give the ink's centre, and half its width and height, in pixels."""
    x, y, width, height = cv2.boundingRect((ink > VISIBLE_INK).astype(np.uint8))
    return np.array([x + width / 2, y + height / 2]), np.array([width, height]) / 2


def _moved(ink: Grey, centre: Points) -> Grey:
    """Move the ink so that its middle is at `centre`."""
    return np.roll(ink, (centre - _extent(ink)[0]).round().astype(int), axis=(1, 0))


def _ring(half: Points, cell_px: int, rng: np.random.Generator) -> list[Points]:
    """Make a ring around a digit. `half` is half the digit's width and height, in pixels."""
    radii = np.maximum(half, 0.7 * half.max()) * rng.uniform(1.1, 1.45) + 0.04 * cell_px
    if rng.random() < 0.4:  # as large as the cell, whatever the digit's size
        radii = cell_px * rng.uniform(0.38, 0.5, 2)
    angles = rng.uniform(0, 7) + np.linspace(0, rng.uniform(5.7, 7.4), 12)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    bumps = rng.normal(1, 0.05 * rng.random(), (12, 1))
    return [smooth(circle * bumps * radii + rng.normal(0, 0.03 * cell_px, 2))]


def _box(half: Points, cell_px: int, rng: np.random.Generator) -> list[Points]:
    """Make a freehand box around a digit."""
    square = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]) + rng.normal(0, 0.07, (5, 2))
    return [square * (np.maximum(half, 0.7 * half.max()) + cell_px * rng.uniform(0.06, 0.14))]


def _underline(half: Points, cell_px: int, rng: np.random.Generator) -> list[Points]:
    """Make one or two lines under a digit."""
    reach = cell_px * rng.uniform(0.18, 0.42)
    below = half[1] + cell_px * rng.uniform(0.04, 0.14)
    line = np.array([[-reach, below], [0, below], [reach, below]])
    line += rng.normal(0, [0.03 * cell_px, 0.015 * cell_px], (3, 2))
    count = rng.choice([1, 1, 1, 2])
    return [smooth(np.add(line, (0, 0.09 * cell_px * index))) for index in range(count)]


def _small_mark(kind: str, half: Points, cell_px: int, rng: np.random.Generator) -> list[Points]:
    """Make a tick, a dot or a star, beside the digit or in a corner of its cell."""
    star = [[[-1, -1], [1, 1]], [[1, -1], [-1, 1]], [[0, -1.2], [0, 1.2]]]
    shapes = {
        "tick": [[[-1, 0], [-0.4, 0.8], [1, -1.2]]],
        "dot": [[[0, 0], [0.15, 0.1]]],
        "star": star[: rng.integers(2, 4)],
    }
    size = cell_px * rng.uniform(0.06, 0.15 if kind == "tick" else 0.1)
    side = np.array([rng.choice([1, 1, 1, -1]), rng.choice([1, -1])])
    centre = side * np.array([half[0] + size + 0.04 * cell_px, half[1] * rng.uniform(0.3, 1.1)])
    if rng.random() < 0.4:
        centre = side * cell_px * rng.uniform(0.28, 0.38, 2)
    strokes = shapes[kind]
    return [centre + size * (stroke + rng.normal(0, 0.12, np.shape(stroke))) for stroke in strokes]


def _strokes_around(
    kind: str, half: Points, cell_px: int, rng: np.random.Generator
) -> list[Points]:
    """Make a mark's strokes, in pixels from the centre of a digit whose `half` sides are given."""
    large_marks = {"ring": _ring, "box": _box, "underline": _underline}
    if kind in large_marks:
        return large_marks[kind](half, cell_px, rng)
    return _small_mark(kind, half, cell_px, rng)


def marked(kind: str, ink: Grey, pen: Pen, cell_px: int, rng: np.random.Generator) -> Grey:
    """Add one of the marks in `AROUND` to the ink of a digit."""
    centre, half = _extent(ink)
    strokes = [centre + stroke for stroke in _strokes_around(kind, half, cell_px, rng)]
    with_mark = ink.copy()
    draw_strokes(with_mark, strokes, pen.width * cell_px * rng.uniform(0.6, 1.1))
    return with_mark


def _strike(rng: np.random.Generator) -> list[Points]:
    """Make the strokes that cross out a digit which reaches from -1 to 1 in x and y."""
    style = rng.random()
    if style < 0.2:
        return list(
            np.array([[[-1, -1], [1, 1]], [[1, -1], [-1, 1]]]) + rng.normal(0, 0.17, (2, 2, 2))
        )
    if style < 0.45:
        turns = rng.integers(5, 12)
        zigzag = np.column_stack([np.arange(turns) % 2 * 2 - 1, np.linspace(-1, 1, turns)])
        return [(zigzag + rng.normal(0, 0.15, zigzag.shape))[:, :: rng.choice([1, -1])]]
    rise = rng.choice([0.2, 0.9, 0.9, 0.9, -0.9])
    count = rng.choice([1, 2, 2, 3, 3, 4])
    line = np.array([[-1.15, rise], [1.15, -rise]])
    steps = (np.arange(count) - (count - 1) / 2) * rng.uniform(0.15, 0.45)
    return [np.add(line, (0, step)) + rng.normal(0, 0.12, (2, 2)) for step in steps]


def rewritten(
    digit: int, handwriting: GlyphSource, pen: Pen, cell_px: int, rng: np.random.Generator
) -> Grey:
    """Write a wrong digit, strike it out, and squeeze the right `digit` in beside it."""
    height = min(pen.height, 0.7)
    old_pen = replace(pen, height=height * rng.uniform(0.7, 1), scatter=0.03)
    old = write(handwriting(int((digit + rng.integers(1, 10)) % 10)), old_pen, cell_px, rng)
    side = rng.choice([1, 1, 1, -1])  # the new digit is mostly on the right
    old_offset = np.array([-side * rng.uniform(0.03, 0.24), rng.normal(0.04, 0.05)])
    old = _moved(old, cell_px * (1 + old_offset))
    centre, half = _extent(old)
    reach = np.maximum(half, 0.65 * half.max())
    draw_strokes(old, [centre + stroke * reach for stroke in _strike(rng)], pen.width * cell_px)

    new_height = max(height * rng.uniform(0.5, 0.95), 0.27)
    new_pen = replace(old_pen, height=new_height, width=min(pen.width, 0.15 * new_height))
    new = write(handwriting(digit), new_pen, cell_px, rng)
    new_half = _extent(new)[1]
    room = 0.53 * cell_px - new_half
    across = side * (centre[0] - cell_px) + half[0] + new_half[0]
    across = min(across + cell_px * rng.uniform(-0.03, 0.12), room[0] + 0.05 * cell_px)
    down = room[1] * rng.triangular(-1, -0.5, 0.9)
    return np.maximum(old, _moved(new, cell_px + np.array([side * across, down])))


def number(
    value: int, handwriting: GlyphSource, pen: Pen, cell_px: int, rng: np.random.Generator
) -> Grey:
    """Write a number of two digits, which may touch or stand well apart."""
    height = min(pen.height, rng.uniform(0.45, 0.75))
    narrow = replace(pen, height=height, aspect=pen.aspect * rng.uniform(0.65, 1), scatter=0.03)
    narrow = replace(narrow, width=min(pen.width, 0.14 * height))
    left, right = (write(handwriting(digit), narrow, cell_px, rng) for digit in divmod(value, 10))
    left_half = _extent(left)[1][0]
    right_half = _extent(right)[1][0]
    gap = height * cell_px * rng.uniform(-0.04, 0.13)
    gap = min(gap, max(0.52 * cell_px - left_half - right_half, -0.03 * cell_px))
    middle = cell_px * (1 + rng.normal(0, 0.035, 2))
    across = np.array([1, 0])
    left = _moved(left, middle - across * (right_half + gap))
    right = _moved(right, middle + across * (left_half + gap))
    return np.maximum(left, np.roll(right, round(rng.normal(0, 0.025 * cell_px)), axis=0))
