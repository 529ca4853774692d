"""Draw what is on a sheet before anyone plays: gridlines, tints and printed words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from kq_rules.lines import SIZE
from kq_vision.arrays import Grey, Points
from tools.synth.designs import DASHES, WHITE, Design, Line
from tools.synth.filling import Caption, Filling
from tools.synth.glyphs import Pen, write
from tools.synth.ink import draw_polylines, stamp, tint
from tools.synth.layouts import FIELD, Box
from tools.synth.paper import ORIGIN, Paper

_SHADES = [(250, 235, 130), (190, 225, 170), (190, 215, 240), (200, 200, 200), (250, 200, 170)]
# A title and a note on the rules: the text, its x and y in cells, and the height of a cell in
# pixels at which the text is set at scale 1.
_MARGIN_TEXTS = [("Kreuz & Quer", 0, -1.3, 70), ("Zwilling 1  Drilling 3", 0, 8.4, 130)]
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_FONT_PX = 22  # the height of that font at scale 1


def _dashes(outlines: list[Points], dash: float, gap: float, cell_px: int) -> list[Points]:
    """Cut outlines into dashes. The lengths of a `dash` and a `gap` are in cells."""
    sides = set()  # a side that two boxes share is dashed only once
    for outline in outlines:
        for start, end in zip(outline, np.roll(outline, 1, axis=0), strict=True):
            sides.add(tuple(sorted([tuple(start), tuple(end)])))
    dashes = []
    for start, end in np.array(sorted(sides)):
        length = np.linalg.norm(end - start) / cell_px
        shares = ((np.arange(0, length, dash + gap)[:, None] + [0, dash]) / length).clip(0, 1)
        dashes += list(start + shares[..., None] * (end - start))
    return dashes


@dataclass(frozen=True)
class Printer:
    """Prints on one piece of paper. Colours and widths that aren't given are chosen at random."""

    paper: Paper
    rng: np.random.Generator
    gridline_contrast: float = 1.0  # below 1, the gridlines are faint

    def print_plain_grid(self, pen: Pen) -> None:
        """Print an ordinary grid, perhaps with shaded bars and a bold border.

        In the layout "hand-drawn", the grid may be drawn with the player's own `pen`.
        """
        paper = self.paper
        rng = self.rng
        outlines = [paper.outline(box) for box in FIELD + paper.boxes_around]
        if paper.layout == "hand-drawn":
            if rng.random() < 0.5:
                self._print_squared_paper()
            colour = pen.colour if rng.random() < 0.6 else (60, 60, 70)
            self._print_lines(outlines, rng.uniform(0.018, 0.045), colour)
            return
        if paper.layout != "plain" and rng.random() < 0.65:
            shade = _SHADES[rng.integers(len(_SHADES))]
            shaded_cells = [cell for cell in outlines[:36] if rng.random() < 0.03]
            for outline in outlines[36:] + shaded_cells:
                cv2.fillConvexPoly(paper.image, outline.astype(np.int32), shade)
        grey = rng.uniform(110, 185) if rng.random() < 0.35 else rng.uniform(0, 70)
        self._print_lines(outlines, rng.uniform(0.01, 0.04 if grey < 100 else 0.025), (grey,) * 3)
        if paper.layout != "plain" and rng.random() < 0.6:
            side = 3 if rng.random() < 0.2 else 6  # bold lines around each quarter, or the whole
            starts = range(0, 6, side)
            blocks = [paper.outline(Box(x, y, "field", side, side)) for x in starts for y in starts]
            self._print_lines(blocks, rng.uniform(0.03, 0.08), (20, 20, 20))

    def print_partial_grid(self, gridlines: str) -> None:
        """Print only the "inner" lines of the grid, or only those between its "rows"."""
        sides: Counter[Line] = Counter()
        for box in FIELD + self.paper.boxes_around:
            right = box.x + box.width
            bottom = box.y + box.height
            sides.update((box.x, y, right, y) for y in (box.y, bottom))
            sides.update((x, box.y, x, bottom) for x in (box.x, right))
        if gridlines == "inner":
            lines = [side for side, boxes in sides.items() if boxes > 1]
        else:
            has_frame = self.rng.random() < 0.6
            lines = [
                (x, y, end_x, end_y)
                for x, y, end_x, end_y in sides
                if y == end_y or (has_frame and not 0 < x < SIZE)
            ]
        grey = self.rng.uniform(0, 130)
        width = self.rng.uniform(0.012, 0.04)
        self._print_lines([self.paper.ends(line) for line in lines], width, (grey,) * 3)

    def print_design(self, design: Design) -> None:
        """Print a grid that was designed in a spreadsheet."""
        paper = self.paper
        rng = self.rng
        extra_boxes = self._boxes_with_room(design.surround)
        cv2.rectangle(paper.image, (0, 0), paper.image.shape[1::-1], design.paper, -1)
        tinted = [(FIELD[cell], colour) for cell, colour in design.tints.items()]
        if design.bar_tint:
            tinted += [(bar, design.bar_tint) for bar in paper.bars]
        for box, colour in tinted:
            cv2.fillConvexPoly(paper.image, paper.outline(box).round().astype(np.int32), colour)
        if design.gridded:
            boxes = [Box(x, y, "heading") for x in range(-2, 9) for y in range(-2, 9)]
            grey = rng.uniform(60, 190)
            self._print_lines([paper.outline(box) for box in boxes], 0.012, (grey,) * 3)
        outlines = [paper.outline(box) for box in FIELD + paper.boxes_around + extra_boxes]
        colour = design.gridline_colour
        self._print_lines(outlines, design.gridline_width, colour, design.gridline_style)
        if design.border:
            self._print_lines([paper.outline(Box(0, 0, "field", 6, 6))], design.border, colour)
        if design.lines:
            grey = rng.uniform(0, 170)
            style = rng.choice(["solid"] * 6 + [*DASHES])
            lines = [paper.ends(line) for line in design.lines]
            self._print_lines(lines, rng.uniform(0.01, 0.035), (grey,) * 3, style)
        self._print_labels(design, extra_boxes)

    def set_type(self, filling: Filling) -> Grey:
        """Make a mask with the headings, the texts in the margin and the filling's caption."""
        paper = self.paper
        mask = paper.blank_mask()
        for box in paper.boxes_around:
            if box.text:
                pen = Pen(height=paper.type_height * box.width, width=0, scatter=0.012)
                ink = write(filling.typeface(box.text), pen, paper.cell_px, self.rng)
                stamp(mask, ink, paper.centre(box))
        for text, x, y, full_scale_px in _MARGIN_TEXTS:
            if self.rng.random() < 0.7:
                start = paper.pixel_at(x, y).astype(int).tolist()
                scale = paper.cell_px / full_scale_px
                cv2.putText(mask, text, start, _FONT, scale, 255, 1, cv2.LINE_AA)
        if filling.caption:
            self._set_caption(mask, filling.caption, filling.typeface(filling.caption.text))
        return mask

    def _set_caption(self, mask: Grey, caption: Caption, glyph: Grey) -> None:
        paper = self.paper
        pen = Pen(height=caption.length, width=0, scatter=0.003)
        ink = write(glyph, pen, paper.cell_px, self.rng)
        room = 0.88 * paper.cell_sides - cv2.boundingRect(ink)[2:]
        for box in paper.bars + [FIELD[cell] for cell in sorted(caption.cells)]:
            stamp(mask, ink, paper.centre(box) + room / 2 * caption.corner)

    def _boxes_with_room(self, boxes: Sequence[Box]) -> list[Box]:
        """Leave out the boxes that would lie on the layout's own bars and headings."""

        def squares(box: Box) -> set[tuple[float, float]]:
            return {(box.x + step, box.y) for step in range(int(box.width))}

        taken = set().union(*map(squares, self.paper.boxes_around))
        return [box for box in boxes if not squares(box) & taken]

    def _print_lines(
        self, outlines: list[Points], width: float, colour: Sequence[float], style: str = "solid"
    ) -> None:
        """Print closed outlines or single lines. `width` is in cells."""
        paper = self.paper
        mask = paper.blank_mask()
        width_px = width * paper.cell_px
        if style in DASHES:
            outlines = _dashes(outlines, *DASHES[style], paper.cell_px)
            width_px = min(width_px, 0.03 * paper.cell_px)
        elif style == "double":
            offset = 0.025 * paper.cell_px
            outlines = [outline + side * offset for outline in outlines for side in (-1, 1)]
            width_px = 1
        draw_polylines(mask, outlines, max(1, round(width_px)), closed=True)
        if tuple(colour) == WHITE:  # the paper is left unprinted between tinted cells
            np.maximum(paper.image, mask[..., None], out=paper.image)
        # A line that is thinner than a pixel is drawn paler instead.
        tint(paper.image, mask, colour, min(1.0, width_px) * self.gridline_contrast)

    def _print_squared_paper(self) -> None:
        """Print the pale squares of an exercise book. The player's grid may or may not follow."""
        rng = self.rng
        sides = self.paper.cell_sides
        step = sides / rng.choice([2, 2, 3, 3, 4, rng.uniform(2, 4)])
        start = ORIGIN * sides % step if rng.random() < 0.6 else rng.random(2) * step
        height, width = self.paper.image.shape[:2]
        lines = [np.array([[x, 0], [x, height]]) for x in np.arange(start[0], width, step[0])]
        lines += [np.array([[0, y], [width, y]]) for y in np.arange(start[1], height, step[1])]
        self._print_lines(lines, 0.012, np.array([185, 195, 210]) + rng.uniform(-15, 30))

    def _print_labels(self, design: Design, extra_boxes: list[Box]) -> None:
        """Print the design's small texts in the cells, the bars and the extra boxes."""
        paper = self.paper
        mask = paper.blank_mask()
        height = self.rng.uniform(0.1, 0.19)
        corner = np.array([0.06, self.rng.choice([0.07 + height, 0.93])])

        def print_label(box: Box, text: str, offset: Points, height: float) -> None:
            if text:
                start = (paper.outline(box)[0] + offset * paper.cell_sides).astype(int).tolist()
                scale = height * paper.cell_px / _FONT_PX
                cv2.putText(mask, text, start, _FONT, scale, 255, 1, cv2.LINE_AA)

        for box in FIELD:
            name = f"{'ABCDEF'[int(box.x)]}{box.y + 1}"
            print_label(
                box, name if design.cell_label == "name" else design.cell_label, corner, height
            )
        for box in paper.bars:
            print_label(box, design.bar_label, corner, height * 1.3)
        for box in extra_boxes:
            print_label(box, box.text, np.array([0.1, 0.65]), 0.3)
        tint(paper.image, mask, (self.rng.uniform(10, 110),) * 3)
