"""Draw grids that are not a sheet of this game: another game's score pad, a calendar, a form."""

import cv2
import numpy as np

from kq_vision.arrays import Colour
from tools.synth import habits
from tools.synth.glyphs import GlyphSource, Pen, write
from tools.synth.ink import stamp, tint
from tools.synth.page import Page

FORM_KINDS = ("score pad", "small score pad", "calendar", "marks")
# Pads that come closer to a sheet: about its size, and with few numbers of two digits.
PAD_KINDS = ("minigolf", "tricks", "begun score pad", "small sudoku", "penalties")
CELL_PX = 70


def _pad_values(kind: str, rng: np.random.Generator) -> list[list[int | None]]:
    """Make up the rows of one of the `PAD_KINDS`. None is an empty cell."""
    if kind == "small sudoku":
        return (rng.permutation(6)[np.add.outer([0, 3, 1, 4, 2, 5], range(6)) % 6] + 1).tolist()
    rows = rng.integers(6, 14)
    columns = rng.integers(6, 8)
    played = rng.integers(5, rows + 1)
    players = rng.integers(3, columns + 1)
    if kind == "minigolf":
        points = 1 + rng.binomial(6, rng.uniform(0.25, 0.45), (rows, columns))
    elif kind == "tricks":
        points = rng.poisson(rng.uniform(1, 3), (rows, columns))
    elif kind == "penalties":
        points = rng.geometric(rng.uniform(0.12, 0.3), (rows, columns)) - 1
    else:  # a pad for counting ones, twos and so on, which was only begun
        points = (np.arange(rows)[:, None] % 6 + 1) * rng.integers(0, 4, (rows, columns))
    return [
        [int(n) if row < played and column < players else None for column, n in enumerate(line)]
        for row, line in enumerate(points.clip(0, 99))
    ]


def _form_values(kind: str, rng: np.random.Generator) -> list[list[int | None]]:
    """Make up the rows of one of the `FORM_KINDS`. None is an empty cell."""
    if kind == "calendar":
        days = np.arange(42) - rng.integers(7)
        return [[int(day % 31) + 1 for day in week] for week in days.reshape(6, 7)]
    if kind == "marks":  # single digits, but far more than a sheet has
        return rng.integers(1, 7, (rng.integers(10, 15), rng.integers(6, 8))).tolist()
    is_small = kind == "small score pad"
    rows = 7 if is_small else rng.integers(10, 17)
    played = 6 if is_small else rng.integers(3, 7)
    points = [
        (row + 1) * rng.integers(1, 5, 6) if row < 6 else rng.integers(5, 60, 6)
        for row in range(rows)
    ]
    return [[int(n) if game < played else None for game, n in enumerate(row)] for row in points]


def draw_form(kind: str, handwriting: GlyphSource, pen: Pen, rng: np.random.Generator) -> Page:
    """Draw and fill in one of the `FORM_KINDS` or `PAD_KINDS`. The page's truth means nothing."""
    values = _pad_values(kind, rng) if kind in PAD_KINDS else _form_values(kind, rng)
    rows = len(values)
    columns = len(values[0])
    cell_sides = np.array([rng.uniform(1, 1.6), 1]) * CELL_PX
    width, height = (cell_sides * (columns + 2, rows + 2)).astype(int)
    image: Colour = np.full((height, width, 3), 245, np.uint8)
    ink = np.zeros((height, width), np.uint8)
    for row, column in np.ndindex(rows, columns):
        corner = cell_sides * (column + 1, row + 1)
        start = corner.astype(int).tolist()
        end = (corner + cell_sides).astype(int).tolist()
        cv2.rectangle(image, start, end, (40, 40, 40), 2)
        if (value := values[row][column]) is not None:
            written = (
                habits.number(value, handwriting, pen, CELL_PX, rng)
                if value > 9
                else write(handwriting(value), pen, CELL_PX, rng)
            )
            stamp(ink, written, corner + cell_sides / 2)
    tint(image, ink, pen.colour, pen.opacity)
    crossings = (np.indices((7, 7))[::-1].transpose(1, 2, 0) + 1) * cell_sides
    return Page(image, crossings, np.zeros((36, 2)), np.full(36, np.nan), np.zeros(36))
