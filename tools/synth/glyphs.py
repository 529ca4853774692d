"""Glyphs, which are small pictures of single digits, and the pen that puts them on a page.

A glyph is uint8 [64, 64], with bright ink on black. It holds only a digit's shape. The size, the
stroke's width, the slant and the colour come from the `Pen`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from kq_vision.arrays import Floats, Grey, Points
from tools.synth.digit_forms import FORMS, RARE_FORMS, SCRIPT_FORMS
from tools.synth.ink import draw_polylines
from tools.synth.strokes import StrokeWriter

GLYPH_PX = 64
INK_PX = 56  # the longer side of the ink in a glyph
_PIXELS = np.dstack(np.meshgrid(np.arange(GLYPH_PX), np.arange(GLYPH_PX))).astype(np.float32)

# Somebody's handwriting: called with a digit, it gives a fresh glyph of that digit.
GlyphSource = Callable[[int], Grey]
Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


def from_strokes(strokes: list[Points]) -> Grey:
    """Make a glyph from a pen's strokes, each [n, 2] as x, y in any unit."""
    points = np.vstack(strokes)
    low = points.min(axis=0)
    high = points.max(axis=0)
    scale = INK_PX / max((high - low).max(), 1e-6)
    centred = [(stroke - (low + high) / 2) * scale + GLYPH_PX / 2 for stroke in strokes]
    glyph = np.zeros((GLYPH_PX, GLYPH_PX), np.uint8)
    draw_polylines(glyph, centred, thickness=2)
    return glyph


def from_image(image: Grey, squeeze: float = 1.0) -> Grey:
    """Make a glyph from a picture of any size with bright ink. `squeeze` scales its width."""
    x, y, width, height = cv2.boundingRect((image > image.max() // 3).astype(np.uint8))
    scale = INK_PX / max(width * squeeze, height, 1)
    across = scale * squeeze
    shift = GLYPH_PX / 2 - across * (x + width / 2), GLYPH_PX / 2 - scale * (y + height / 2)
    matrix = np.array([[across, 0, shift[0]], [0, scale, shift[1]]])
    glyph = cv2.warpAffine(image, matrix, (GLYPH_PX, GLYPH_PX), flags=cv2.INTER_CUBIC)
    return cv2.convertScaleAbs(glyph, alpha=290 / max(int(glyph.max()), 1))


def from_text(text: str, font: Font) -> Grey:
    """Make a glyph of a printed text."""
    canvas = Image.new("L", (40 + 64 * len(text), 120))
    ImageDraw.Draw(canvas).text((16, 16), text, fill=255, font=font)
    return from_image(np.asarray(canvas))


def invented_handwriting(
    rng: np.random.Generator, sloppiness: float = 1.0, rare: bool = False
) -> GlyphSource:
    """Invent a writer. With `rare`, the writer may also use the less common forms of the digits."""
    forms = {digit: FORMS[digit] + RARE_FORMS[digit] for digit in FORMS} if rare else FORMS
    writer = StrokeWriter(rng, sloppiness, forms)
    return lambda digit: from_strokes(writer.write(digit))


def script_handwriting(rng: np.random.Generator, sloppiness: float = 1.0) -> GlyphSource:
    """Invent a writer of joined-up school script, with loops and curled starts."""
    writer = StrokeWriter(rng, sloppiness, SCRIPT_FORMS)
    return lambda digit: from_strokes(writer.write(digit))


def _random_bend(knots: int, spread_px: float, rng: np.random.Generator) -> Sequence[Floats]:
    """Make the maps with which `cv2.remap` bends a glyph, by moving a net of knots at random."""
    shifts = rng.normal(0, spread_px, (knots, knots, 2)).astype(np.float32)
    sources = _PIXELS + cv2.resize(shifts, (GLYPH_PX, GLYPH_PX), interpolation=cv2.INTER_CUBIC)
    return cv2.split(sources)


def trembling(handwriting: GlyphSource, rng: np.random.Generator) -> GlyphSource:
    """Make a handwriting tremble, so that its strokes waver from side to side."""
    knots = int(rng.integers(7, 17))  # the more there are, the quicker the tremor
    spread_px = rng.uniform(0.2, 0.48) * GLYPH_PX / knots

    def wavering_glyph(digit: int) -> Grey:
        bend = _random_bend(knots, spread_px, rng)
        return np.asarray(cv2.remap(handwriting(digit), *bend, cv2.INTER_LINEAR))

    return wavering_glyph


def sign_glyph(name: str, rng: np.random.Generator) -> Grey:
    """Write one of the `signs.SIGN_FORMS`, tidily or not."""
    return from_strokes(StrokeWriter(rng, rng.uniform(0.2, 1.1)).write(name))


def stroke_width(glyph: Grey) -> float:
    """Estimate the width of a glyph's strokes in pixels, from the ink's area and outline."""
    outline = cv2.morphologyEx(glyph, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    return float(2.4 * cv2.sumElems(glyph)[0] / max(cv2.sumElems(outline)[0], 1))


@dataclass(frozen=True)
class Pen:
    """The pen that a player uses, and how they hold it. Lengths are in cells."""

    height: float = 0.62  # of a digit
    width: float = 0.055  # of a stroke
    aspect: float = 1.0  # above 1, digits are wider than usual
    slant: float = 0.0  # how far a digit's top leans to the right, as a share of its height
    scatter: float = 0.05  # how much digits differ in position, and with that in size and angle
    wobble: float = 0.0  # how far each glyph is bent at random, in its pixels; for training
    colour: tuple[float, float, float] = (25, 45, 150)
    opacity: float = 0.95
    grain: float = 0.0  # how much of the ink is missing, as it beads up or skips over rough paper
    roam: float = 0.0  # how far a digit may stray from the middle; at 1, up to its cell's edge

    @property
    def darkness(self) -> float:
        """How dark the ink is, from 0 for invisible to 1 for black."""
        return self.opacity * (1 - sum(self.colour) / (3 * 255))

    @staticmethod
    def random(rng: np.random.Generator, wobble: float = 0.0) -> "Pen":
        """Choose a marker, a ballpoint or a pencil at random, and a way of holding it."""
        kind = rng.choice(["marker", "ballpoint", "pencil"], p=[0.66, 0.2, 0.14])
        height = rng.triangular(0.33, 0.66, 0.92)
        colours = [(20, 20, 25), (25, 45, 160), (190, 30, 35), (20, 125, 60), (110, 40, 150)]
        colours += [(20, 20, 25), (30, 60, 170), (235, 120, 20), (230, 80, 150), (40, 150, 210)]
        colour = np.clip(colours[rng.integers(len(colours))] + rng.normal(0, 12, 3), 0, 255)
        pencil = kind == "pencil"
        boldness = rng.uniform(0.06, 0.16) if kind == "marker" else rng.uniform(0.04, 0.085)
        return Pen(
            height=height,
            width=height * boldness,
            aspect=float(np.exp(rng.normal(0, 0.14))),
            slant=rng.normal(0.03, 0.11),
            scatter=rng.uniform(0.02, 0.09),
            wobble=wobble,
            colour=(50, 50, 55) if pencil else (colour[0], colour[1], colour[2]),
            opacity=rng.uniform(0.38, 0.85) if pencil else rng.triangular(0.6, 1, 1),
            grain=rng.uniform(0.1, 0.5) if pencil or rng.random() < 0.3 else 0.0,
        )


def write(glyph: Grey, pen: Pen, cell_px: int, rng: np.random.Generator) -> Grey:
    """Write a glyph with a pen, a little differently each time.

    The result is a mask that is two cells wide and high, with the cell's centre in its middle.
    """
    if pen.wobble:
        glyph = cv2.remap(glyph, *_random_bend(4, pen.wobble * rng.random(), rng), cv2.INTER_LINEAR)
    looseness = pen.scatter / Pen.scatter  # 1 for an ordinary writer
    scale = pen.height * cell_px / INK_PX * np.exp(rng.normal(0, 0.05 * looseness))
    growth = round(pen.width * cell_px / scale - stroke_width(glyph))
    glyph = cv2.copyMakeBorder(glyph, 4, 4, 4, 4, cv2.BORDER_CONSTANT)
    if growth > 0:
        glyph = cv2.dilate(glyph, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (growth + 1,) * 2))
    if scale < 0.8:  # or thin strokes would break up when the glyph shrinks
        glyph = cv2.GaussianBlur(glyph, (3, 3), 0.35 / scale)
    angle, slant, stretch = rng.normal(0, [0.05, 0.05, 0.06]) * looseness
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = scale * turn @ np.array([[pen.aspect * np.exp(stretch), -pen.slant - slant], [0, 1]])
    centre = cell_px * (1 + np.clip(rng.normal(0, pen.scatter, 2), -0.24, 0.24))
    matrix = np.column_stack([linear, centre - linear @ np.full(2, len(glyph) / 2)])
    return cv2.warpAffine(glyph, matrix, (2 * cell_px, 2 * cell_px))
