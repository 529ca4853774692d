"""What people do with a pen besides writing a digit. The digit stays readable in each."""

from dataclasses import replace

import cv2
import numpy as np

from kq_vision.arrays import Grey, Points
from tools.synth.glyphs import GlyphSource, Pen, write
from tools.synth.ink import draw_strokes
from tools.synth.strokes import smooth

AROUND = ("ring", "box", "underline", "tick", "dot", "star")
MARKS = (*AROUND, "rewritten")


VISIBLE_INK = 60  # the level in a mask from which a pixel counts as inked


def _extent(ink: Grey) -> tuple[Points, Points]:
    """The ink's centre, and half its width and height, in pixels."""
    x, y, width, height = cv2.boundingRect((ink > VISIBLE_INK).astype(np.uint8))
    return np.array([x + width / 2, y + height / 2]), np.array([width, height]) / 2


def _moved(ink: Grey, centre: Points) -> Grey:
    return np.roll(ink, (centre - _extent(ink)[0]).round().astype(int), axis=(1, 0))


def _strokes_around(
    kind: str, half: Points, cell_px: int, rng: np.random.Generator
) -> list[Points]:
    """From the digit's centre."""
    if kind == "ring":
        radii = np.maximum(half, 0.7 * half.max()) * rng.uniform(1.1, 1.45) + 0.04 * cell_px
        radii = cell_px * rng.uniform(0.38, 0.5, 2) if rng.random() < 0.4 else radii
        angles = rng.uniform(0, 7) + np.linspace(0, rng.uniform(5.7, 7.4), 12)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        unsteady = rng.normal(1, 0.05 * rng.random(), (12, 1))
        return [smooth(circle * unsteady * radii + rng.normal(0, 0.03 * cell_px, 2))]
    if kind == "box":
        square = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]) + rng.normal(
            0, 0.07, (5, 2)
        )
        return [square * (np.maximum(half, 0.7 * half.max()) + cell_px * rng.uniform(0.06, 0.14))]
    if kind == "underline":
        reach, below = (
            cell_px * rng.uniform(0.18, 0.42),
            half[1] + cell_px * rng.uniform(0.04, 0.14),
        )
        line = np.array([[-reach, below], [0, below], [reach, below]])
        line += rng.normal(0, [0.03 * cell_px, 0.015 * cell_px], (3, 2))
        return [
            smooth(np.add(line, (0, 0.09 * cell_px * n))) for n in range(rng.choice([1, 1, 1, 2]))
        ]
    shapes = {
        "tick": [[[-1, 0], [-0.4, 0.8], [1, -1.2]]],
        "dot": [[[0, 0], [0.15, 0.1]]],
        "star": [[[-1, -1], [1, 1]], [[1, -1], [-1, 1]], [[0, -1.2], [0, 1.2]]][
            : rng.integers(2, 4)
        ],
    }
    size = cell_px * rng.uniform(0.06, 0.15 if kind == "tick" else 0.1)
    side = np.array([rng.choice([1, 1, 1, -1]), rng.choice([1, -1])])
    place = side * np.array([half[0] + size + 0.04 * cell_px, half[1] * rng.uniform(0.3, 1.1)])
    place = side * cell_px * rng.uniform(0.28, 0.38, 2) if rng.random() < 0.4 else place
    return [place + size * (s + rng.normal(0, 0.12, np.shape(s))) for s in shapes[kind]]


def marked(kind: str, ink: Grey, pen: Pen, cell_px: int, rng: np.random.Generator) -> Grey:
    """`ink` as `write` gives it, with one of `AROUND`."""
    centre, half = _extent(ink)
    strokes, out = _strokes_around(kind, half, cell_px, rng), ink.copy()
    draw_strokes(out, [centre + s for s in strokes], pen.width * cell_px * rng.uniform(0.6, 1.1))
    return out


def _strike(rng: np.random.Generator) -> list[Points]:
    """Over a digit that reaches from -1 to 1 each way."""
    style = rng.random()
    if style < 0.2:
        return list(
            np.array([[[-1, -1], [1, 1]], [[1, -1], [-1, 1]]]) + rng.normal(0, 0.17, (2, 2, 2))
        )
    if style < 0.45:
        turns = rng.integers(5, 12)
        zigzag = np.column_stack([np.arange(turns) % 2 * 2 - 1, np.linspace(-1, 1, turns)])
        return [(zigzag + rng.normal(0, 0.15, zigzag.shape))[:, :: rng.choice([1, -1])]]
    rise, count = rng.choice([0.2, 0.9, 0.9, 0.9, -0.9]), rng.choice([1, 2, 2, 3, 3, 4])
    line = np.array([[-1.15, rise], [1.15, -rise]])
    steps = (np.arange(count) - (count - 1) / 2) * rng.uniform(0.15, 0.45)
    return [np.add(line, (0, step)) + rng.normal(0, 0.12, (2, 2)) for step in steps]


def rewritten(
    digit: int, hand: GlyphSource, pen: Pen, cell_px: int, rng: np.random.Generator
) -> Grey:
    """Another digit struck out, and this one beside it."""
    height = min(pen.height, 0.7)
    first = replace(pen, height=height * rng.uniform(0.7, 1), scatter=0.03)
    old = write(hand(int((digit + rng.integers(1, 10)) % 10)), first, cell_px, rng)
    side = rng.choice([1, 1, 1, -1])
    old = _moved(
        old, cell_px * (1 + np.array([-side * rng.uniform(0.03, 0.24), rng.normal(0.04, 0.05)]))
    )
    centre, half = _extent(old)
    reach = np.maximum(half, 0.65 * half.max())
    draw_strokes(old, [centre + s * reach for s in _strike(rng)], pen.width * cell_px)
    size = max(height * rng.uniform(0.5, 0.95), 0.27)
    second = replace(first, height=size, width=min(pen.width, 0.15 * size))
    new = write(hand(digit), second, cell_px, rng)
    room = 0.53 * cell_px - _extent(new)[1]
    across = side * (centre[0] - cell_px) + half[0] + _extent(new)[1][0]
    across = min(across + cell_px * rng.uniform(-0.03, 0.12), room[0] + 0.05 * cell_px)
    down = room[1] * rng.triangular(-1, -0.5, 0.9)
    return np.maximum(old, _moved(new, cell_px + np.array([side * across, down])))


def number(value: int, hand: GlyphSource, pen: Pen, cell_px: int, rng: np.random.Generator) -> Grey:
    """Two digits side by side, from touching to well apart."""
    height = min(pen.height, rng.uniform(0.45, 0.75))
    narrow = replace(pen, height=height, aspect=pen.aspect * rng.uniform(0.65, 1), scatter=0.03)
    narrow = replace(narrow, width=min(pen.width, 0.14 * height))
    left, right = (write(hand(digit), narrow, cell_px, rng) for digit in divmod(value, 10))
    first, second = _extent(left)[1][0], _extent(right)[1][0]
    gap = height * cell_px * rng.uniform(-0.04, 0.13)
    gap = min(gap, max(0.52 * cell_px - first - second, -0.03 * cell_px))
    middle, across = cell_px * (1 + rng.normal(0, 0.035, 2)), np.array([1, 0])
    left, right = (
        _moved(left, middle - across * (second + gap)),
        _moved(right, middle + across * (first + gap)),
    )
    return np.maximum(left, np.roll(right, round(rng.normal(0, 0.025 * cell_px)), axis=0))
