"""The piece of paper on which a simulated sheet is drawn, and where its boxes lie."""

import cv2
import numpy as np

from kq_vision.arrays import Colour, Grey, Points
from tools.synth.designs import Line
from tools.synth.layouts import LAYOUTS, Box

ORIGIN = np.array([1.6, 2.0])  # cells from the paper's corner to the field's
PAPER_CELLS = np.array([10.2, 10.6])  # the paper's width and height


class Paper:
    """A sheet while it is being drawn. It turns positions in cells into pixels of its `image`."""

    def __init__(self, layout: str, cell_px: int, aspect: float, rng: np.random.Generator) -> None:
        """Make blank paper for one of the `LAYOUTS`. `aspect` is a cell's width over its height."""
        self.layout = layout
        self.boxes_around = LAYOUTS[layout]
        self.bars = [box for box in self.boxes_around if box.role == "bar"]
        self.cell_px = cell_px
        self.cell_sides = np.array([cell_px * aspect, cell_px])  # width and height in pixels
        width, height = (PAPER_CELLS * self.cell_sides).astype(int)
        self.image: Colour = np.empty((height, width, 3), np.uint8)
        cv2.rectangle(self.image, (0, 0), (width, height), rng.uniform(240, 252, 3).tolist(), -1)
        # Without a ruler, people space their gridlines unevenly, and none is quite upright.
        unsteadiness = rng.uniform(0.01, 0.05) if layout == "hand-drawn" else 0.0
        self.type_height = rng.uniform(0.35, 0.68)  # of printed headings and digits, in cells
        self._line_shifts = rng.normal(0, unsteadiness, (2, 12))
        self._line_leans = rng.normal(0, unsteadiness / 4, (2, 12))

    def blank_mask(self) -> Grey:
        """Make a mask of the paper's size, with no ink in it."""
        return np.zeros(self.image.shape[:2], np.uint8)

    def pixel_at(self, x: float, y: float) -> Points:
        """Give the pixel for a position in cells, counted from the field's top left corner."""
        column = round(x) + 2  # gridlines begin two cells before the field
        row = round(y) + 2
        dx = self._line_shifts[0, column] + self._line_leans[0, column] * (y - 3)
        dy = self._line_shifts[1, row] + self._line_leans[1, row] * (x - 3)
        return np.asarray((ORIGIN + np.array([x + dx, y + dy])) * self.cell_sides)

    def outline(self, box: Box) -> Points:
        """Give a box's four corners in pixels, clockwise from the top left."""
        right = box.x + box.width
        bottom = box.y + box.height
        corners = [(box.x, box.y), (right, box.y), (right, bottom), (box.x, bottom)]
        return np.array([self.pixel_at(x, y) for x, y in corners])

    def centre(self, box: Box) -> Points:
        """Give a box's centre in pixels."""
        return np.asarray(self.outline(box).mean(axis=0))

    def ends(self, line: Line) -> Points:
        """Give a line's two ends in pixels."""
        return np.array([self.pixel_at(*line[:2]), self.pixel_at(*line[2:])])

    def crossings(self) -> Points:
        """Give the pixels [7, 7, 2] at which the field's gridlines cross."""
        return np.array([[self.pixel_at(x, y) for x in range(7)] for y in range(7)])
