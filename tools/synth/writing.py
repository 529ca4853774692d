"""Draw what a player writes on a sheet: digits, points, lines, and what is left of a wiped game."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from kq_rules.lines import SIZE, score_line
from kq_vision.arrays import Grey, Points
from tools.synth import habits, spoil
from tools.synth.filling import Filling
from tools.synth.glyphs import Pen, sign_glyph, write
from tools.synth.ink import draw_strokes, stamp, tint
from tools.synth.layouts import FIELD, Box
from tools.synth.paper import ORIGIN, Paper
from tools.synth.strokes import smooth

BAR_POINTS = (0, 1, 1, 1, 1, 2, 2, 3, 3, 5, 5, 6, 7, 10, 10, 20)  # to pick random points from


@dataclass(frozen=True)
class Scribe:
    """Writes one filling on one piece of paper."""

    paper: Paper
    filling: Filling
    rng: np.random.Generator

    def centre(self, box: Box) -> Points:
        """Give the pixel that the player takes for the middle of a box."""
        return np.asarray(self.paper.centre(box) + self.paper.cell_sides * self.filling.ink_shift)

    def draw_ghosts(self) -> None:
        """Draw the faint, smeared digits that are left of the last game."""
        paper = self.paper
        mask = paper.blank_mask()
        pen = self.filling.second_pen or self.filling.pen
        for box in FIELD:
            if self.rng.random() < 0.6:
                glyph = self.filling.handwriting(int(self.rng.integers(10)))
                stamp(mask, write(glyph, pen, paper.cell_px, self.rng), paper.centre(box))
        smeared = cv2.GaussianBlur(mask, (0, 0), paper.cell_px * self.rng.uniform(0.005, 0.03))
        tint(paper.image, smeared, pen.colour, self.filling.ghosts)

    def write_cell(self, mask: Grey, cell: int) -> tuple[Points, bool]:
        """Write a cell into a mask. Give the pixels [n, 2] of its ink, and whether it has any.

        A ring or tick around the digit doesn't count as its ink. For an empty cell, the pixels
        are some near its middle, which tell whether a thumb or a die covers the cell.
        """
        cell_px = self.paper.cell_px
        centre = self.centre(FIELD[cell])
        ink = self._ink_of(cell)
        pixels = None
        if ink is not None:
            pen = self.filling.pen_of(cell)
            if pen.roam and cell not in self.filling.printed:
                digit_sides = pen.height * cell_px * np.array([0.8, 1])
                room = (self.paper.cell_sides - digit_sides).clip(0) / 2
                centre = centre + pen.roam * room * self.rng.uniform(-1, 1, 2)
            pixels = cv2.findNonZero((ink > habits.VISIBLE_INK).astype(np.uint8))
            if (mark := self.filling.marks.get(cell)) in habits.AROUND:
                ink = habits.marked(mark, ink, pen, cell_px, self.rng)
            stamp(mask, ink, centre)
        has_ink = pixels is not None
        if not has_ink:
            pixels = self.rng.normal(cell_px, cell_px / 7, (20, 2))
        return (pixels.reshape(-1, 2) + centre - cell_px).astype(int), has_ink

    def _ink_of(self, cell: int) -> Grey | None:
        """Draw whatever stands in a cell, shaped like the result of `write`."""
        filling = self.filling
        handwriting = filling.handwriting
        cell_px = self.paper.cell_px
        rng = self.rng
        digit = filling.digits[cell]
        pen = filling.pen_of(cell)
        if digit is None:
            return None
        if cell in filling.printed:
            pen = Pen(height=self.paper.type_height, width=0, scatter=0.012)
            return write(filling.typeface(filling.printed[cell]), pen, cell_px, rng)
        if (kind := filling.spoiled.get(cell)) in spoil.INKED:
            return spoil.spoiled_ink(kind, digit, handwriting, filling.pen, cell_px, rng)
        if cell in filling.numbers:
            return habits.number(filling.numbers[cell], handwriting, pen, cell_px, rng)
        if cell in filling.signs:
            return write(sign_glyph(filling.signs[cell], rng), pen, cell_px, rng)
        if cell in filling.back_to_front:
            return write(cv2.flip(handwriting(digit), 1), pen, cell_px, rng)
        if filling.marks.get(cell) == "rewritten":
            return habits.rewritten(digit, handwriting, pen, cell_px, rng)
        return self._digit_ink(cell, digit, pen)

    def _digit_ink(self, cell: int, digit: int, pen: Pen) -> Grey:
        filling = self.filling
        cell_px = self.paper.cell_px
        if filling.marks.get(cell) in ("ring", "box"):  # leave room for the mark
            pen = replace(pen, height=min(pen.height, self.rng.uniform(0.45, 0.75)))
        ink = write(filling.handwriting(digit), pen, cell_px, self.rng)
        if cell in filling.turned:
            turn = cv2.getRotationMatrix2D((cell_px, cell_px), filling.turned[cell], 1)
            ink = cv2.warpAffine(ink, turn, ink.shape)
        # Only the pens of training wobble. The reader must learn that a digit which was gone over
        # twice is still that digit, and not an overwritten one.
        if filling.pen.wobble and self.rng.random() < 0.02:
            again = np.roll(ink, self.rng.integers(-2, 3, 2) * cell_px // 50, axis=(0, 1))
            ink = np.maximum(ink, again)
        return ink

    def write_points(self, mask: Grey) -> None:
        """Write points into all the bars."""
        handwriting = self.filling.handwriting
        cell_px = self.paper.cell_px
        pen = replace(self.filling.pen, scatter=0.03)
        for bar in self.paper.bars:
            tens, ones = divmod(self._points_for(bar), 10)
            if tens:
                ink = spoil.two_digits((tens, ones), handwriting, pen, cell_px, self.rng)
            else:
                ink = write(handwriting(ones), pen, cell_px, self.rng)
            stamp(mask, ink, self.centre(bar))

    def _points_for(self, bar: Box) -> int:
        """Give the points to write into a bar: those of its row or column, or random ones."""
        cells = zip(FIELD, self.filling.digits, strict=True)
        line = [digit for cell, digit in cells if cell.x == bar.x or cell.y == bar.y]
        if self.filling.true_points and len(line) == SIZE:
            return score_line(line).points
        return int(self.rng.choice(BAR_POINTS))

    def draw_lines(self, mask: Grey, pen: Pen) -> None:
        """Draw the filling's lines through the cells freehand, so each strays and bows a little."""
        cell_px = self.paper.cell_px
        stray_px = cell_px * self.rng.uniform(0, 0.09)
        paths = [np.linspace(*self.paper.ends(line), 4) for line in self.filling.lines]
        strokes = [smooth(path + self.rng.normal(0, stray_px, path.shape)) for path in paths]
        draw_strokes(mask, strokes, pen.width * cell_px * self.rng.uniform(0.5, 1.1))

    def strew_specks(self, mask: Grey, pen: Pen) -> None:
        """Strew crumbs of ink over the field."""
        count = self.filling.specks
        starts = (ORIGIN + 6 * self.rng.random((count, 1, 2))) * self.paper.cell_sides
        crumbs = starts + self.rng.normal(0, 0.03 * self.paper.cell_px, (count, 2, 2))
        draw_strokes(mask, list(crumbs), 0.6 * pen.width * self.paper.cell_px)

    def lay_ink(self, mask: Grey, pen: Pen) -> None:
        """Put a finished mask on the paper, with the pen's fine grain and some paler patches."""
        grain_px = self.paper.cell_px / self.rng.uniform(15, 45)
        patch_px = self.paper.cell_px / 4
        for size, strength in ((grain_px, pen.grain), (patch_px, 0.3 * self.rng.random())):
            shape = (int(mask.shape[0] / size), int(mask.shape[1] / size))
            cover = 255 * (1 - strength * 2 * self.rng.random(shape, np.float32) ** 2)
            cover = cv2.resize(cover.clip(0).astype(np.uint8), mask.shape[::-1])
            mask = cv2.multiply(mask, cover, scale=1 / 255)
        tint(self.paper.image, mask, pen.colour, pen.opacity)
