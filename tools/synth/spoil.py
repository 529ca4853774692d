"""What makes a cell unreadable: a scribble, two digits in one cell, a thumb or a die."""

from dataclasses import replace

import cv2
import numpy as np

from kq_vision.arrays import Colour, Grey, Points
from tools.synth.glyphs import GlyphSource, Pen, from_strokes, write
from tools.synth.strokes import smooth

INKED = ("scribbled", "overwritten", "two-digits")  # spoiled with the pen
COVERS = ("thumb", "die")  # spoiled by something that lies on the cell
# The pips on each face of a die, as x and y from its middle.
_PIPS = [
    [(0, 0)],
    [(-1, -1), (1, 1)],
    [(-1, -1), (0, 0), (1, 1)],
    [(-1, -1), (1, 1), (-1, 1), (1, -1)],
    [(-1, -1), (1, 1), (-1, 1), (1, -1), (0, 0)],
    [(-1, -1), (1, 1), (-1, 1), (1, -1), (-1, 0), (1, 0)],
]


def _scribble(rng: np.random.Generator) -> Grey:
    """Draw a cross, a tangle or a zigzag, as a glyph."""
    turns = rng.integers(6, 16)
    style = rng.random()
    if style < 0.15:
        cross = np.array([[[0, 0], [1, 1]], [[1, 0], [0, 1]]]) + rng.normal(0, 0.1, (2, 2, 2))
        return from_strokes(list(cross))
    if style < 0.4:
        return from_strokes([smooth(rng.random((turns + 4, 2)))])
    zigzag = np.column_stack([np.arange(turns) % 2, np.linspace(0, rng.uniform(0.7, 1.4), turns)])
    angle = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return from_strokes([(zigzag + rng.normal(0, [0.09, 0.04], zigzag.shape)) @ turn])


def two_digits(
    digits: tuple[int, int],
    handwriting: GlyphSource,
    pen: Pen,
    cell_px: int,
    rng: np.random.Generator,
) -> Grey:
    """Write two small digits side by side. The result is shaped like that of `write`."""
    small = replace(pen, height=min(pen.height, rng.uniform(0.45, 0.7)), aspect=0.8, scatter=0.02)
    step = round(small.height * cell_px * rng.uniform(0.22, 0.38))
    left, right = (write(handwriting(digit), small, cell_px, rng) for digit in digits)
    return np.asarray(np.maximum(np.roll(left, -step, axis=1), np.roll(right, step, axis=1)))


def spoiled_ink(
    kind: str,
    digit: int,
    handwriting: GlyphSource,
    pen: Pen,
    cell_px: int,
    rng: np.random.Generator,
) -> Grey:
    """Spoil a digit in one of the `INKED` ways. The result is shaped like that of `write`."""
    other = int((digit + rng.integers(1, 10)) % 10)
    # Only the pens of training wobble. A digit written over a 0 is easily taken for a ringed
    # digit, so the reader needs to see that more often.
    if pen.wobble and digit and rng.random() < 0.15:
        other = 0
    if kind == "two-digits":
        pair = (1, int(rng.integers(2, 5))) if rng.random() < 0.6 else (max(digit, 2), other)
        return two_digits(pair, handwriting, pen, cell_px, rng)
    over = _scribble(rng) if kind == "scribbled" else handwriting(other)
    first, second = (write(glyph, pen, cell_px, rng) for glyph in (handwriting(digit), over))
    return np.asarray(np.maximum(first, second))


def _paint_thumb(
    image: Colour, centre: Points, angle: float, cell_px: float, rng: np.random.Generator
) -> Grey:
    """Paint a thumb whose tip lies on `centre`, and give the mask of what it hides."""
    mask = np.zeros(image.shape[:2], np.uint8)
    length = cell_px * rng.uniform(0.9, 1.8)
    width = cell_px * rng.uniform(0.42, 0.65)
    along = np.array([np.cos(angle), np.sin(angle)])
    middle = (centre + along * (length - 0.6 * cell_px)).tolist()
    degrees = float(np.degrees(angle))
    cv2.ellipse(mask, (middle, (2 * length, 2 * width), degrees), 255, -1)
    skin = np.array([225, 170, 140]) * rng.uniform(0.4, 1.05)
    for ring in np.linspace(1, 0.3, 8):  # lighter towards the middle, so that it looks round
        oval = (middle, (2 * length * ring, 2 * width * ring), degrees)
        cv2.ellipse(image, oval, (skin * (1.1 - 0.3 * ring**2)).tolist(), -1, cv2.LINE_AA)
    return mask


def _paint_die(
    image: Colour, centre: Points, angle: float, cell_px: float, rng: np.random.Generator
) -> Grey:
    """Paint a die that lies on `centre`, and give the mask of what it hides."""
    mask = np.zeros(image.shape[:2], np.uint8)
    along, across = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    half = cell_px * rng.uniform(0.33, 0.6)
    square = np.array([along + across, along - across, -along - across, across - along]) * half
    colour = np.full(3, rng.uniform(190, 255)) if rng.random() < 0.75 else rng.uniform(0, 200, 3)
    shaded_side = (square + centre + rng.normal(0, 0.12 * half, 2)).astype(np.int32)
    cv2.fillConvexPoly(image, shaded_side, (colour * rng.uniform(0.2, 0.7)).tolist(), cv2.LINE_AA)
    cv2.fillConvexPoly(image, (square + centre).astype(np.int32), colour.tolist(), cv2.LINE_AA)
    cv2.fillConvexPoly(mask, (square + centre).astype(np.int32), 255)
    pip_colour = (20, 20, 20) if colour.mean() > 150 else (240, 240, 240)
    radius = round(half * rng.uniform(0.15, 0.22))
    for u, v in _PIPS[rng.integers(6)]:
        pip = centre + (u * along + v * across) * half * 0.53
        cv2.circle(image, pip.astype(int).tolist(), radius, pip_colour, -1, cv2.LINE_AA)
    return mask


def lay_cover(
    kind: str, image: Colour, centre: Points, cell_px: float, rng: np.random.Generator
) -> Grey:
    """Paint a "thumb" or a "die" into the RGB image, and give the mask of what it hides."""
    angle = rng.uniform(0, 2 * np.pi)
    centre = centre + rng.normal(0, 0.07 * cell_px, 2)
    paint = _paint_thumb if kind == "thumb" else _paint_die
    return paint(image, centre, angle, cell_px, rng)
