"""Draw one filled-in sheet, flat and evenly lit, as a scanner with a lid would see it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from kq_vision.arrays import Colour, Floats, Grey, Points
from tools.synth import spoil
from tools.synth.designs import Design
from tools.synth.filling import Filling
from tools.synth.ink import tint
from tools.synth.layouts import FIELD
from tools.synth.paper import Paper
from tools.synth.printing import Printer
from tools.synth.writing import Scribe


@dataclass(frozen=True)
class Page:
    """The picture of a flat sheet, with the truth about where its cells and their ink are."""

    image: Colour  # uint8 [h, w, 3] RGB
    crossings: Points  # [7, 7, 2] as x, y
    ink_centres: Points  # [36, 2] as x, y
    ink_sizes: Floats  # [36], in cells: the longer side of the ink, or NaN where there is none
    covered: Floats  # [36], the share of each cell's ink under a thumb or a die

    def dark(self) -> "Page":
        """Give the same page as light ink on dark card."""
        return replace(self, image=cv2.convertScaleAbs(~self.image, alpha=0.85, beta=30))


def _fill_in(scribe: Scribe, type_mask: Grey) -> list[tuple[Points, bool]]:
    """Put all type and ink on the paper. Give the result of `write_cell` for each cell."""
    filling = scribe.filling
    if filling.ghosts:
        scribe.draw_ghosts()
    first_mask = scribe.paper.blank_mask()
    second_mask = scribe.paper.blank_mask()
    inks = []
    for cell in range(len(FIELD)):
        pen_mask = first_mask if filling.pen_of(cell) is filling.pen else second_mask
        inks.append(scribe.write_cell(type_mask if cell in filling.printed else pen_mask, cell))
    if filling.bars_filled:
        scribe.write_points(first_mask)
    tint(scribe.paper.image, type_mask, (20, 20, 20), scribe.rng.uniform(0.75, 1))
    last_pen = filling.second_pen or filling.pen
    last_mask = second_mask if filling.second_pen else first_mask
    if filling.lines:
        scribe.draw_lines(last_mask, last_pen)
    if filling.specks:
        scribe.strew_specks(last_mask, last_pen)
    scribe.lay_ink(first_mask, filling.pen)
    if filling.second_pen:
        scribe.lay_ink(second_mask, filling.second_pen)
    return inks


def _lay_covers(scribe: Scribe) -> Grey:
    """Put the filling's thumbs and dice on the paper, and give the mask of what they hide."""
    paper = scribe.paper
    hidden = paper.blank_mask()
    for cell, kind in scribe.filling.spoiled.items():
        if kind in spoil.COVERS:
            centre = scribe.centre(FIELD[cell])
            hidden |= spoil.lay_cover(kind, paper.image, centre, paper.cell_px, scribe.rng)
    return hidden


def draw_page(
    layout: str,
    filling: Filling,
    rng: np.random.Generator,
    cell_px: int = 80,
    aspect: float = 1.0,
    gridline_contrast: float = 1.0,
    design: Design | None = None,
    gridlines: str = "all",
) -> Page:
    """Print a sheet in one of the `layouts.LAYOUTS`, and fill it in.

    `cell_px` is a cell's height, and `aspect` its width over its height. With no `design`, the
    sheet is a plain one. `gridlines` is "all", "inner" for a grid without a border, or "rows" for
    one without lines between its columns; those two take no design.
    """
    paper = Paper(layout, cell_px, aspect, rng)
    printer = Printer(paper, rng, gridline_contrast)
    if gridlines != "all":
        printer.print_partial_grid(gridlines)
    elif design:
        printer.print_design(design)
    else:
        printer.print_plain_grid(filling.pen)
    scribe = Scribe(paper, filling, rng)
    inks, has_ink = zip(*_fill_in(scribe, printer.set_type(filling)), strict=True)
    hidden = _lay_covers(scribe)
    sizes = [(np.ptp(pixels, axis=0) / paper.cell_sides).max() for pixels in inks]
    return Page(
        image=paper.image,
        crossings=paper.crossings(),
        ink_centres=np.array([(pixels.min(axis=0) + pixels.max(axis=0)) / 2 for pixels in inks]),
        ink_sizes=np.where(has_ink, sizes, np.nan),
        covered=np.array([hidden[pixels[:, 1], pixels[:, 0]].mean() / 255 for pixels in inks]),
    )
