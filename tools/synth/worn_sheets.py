"""Apply the kinds of wear by their names, both for whole photos and for training."""

from dataclasses import replace

import numpy as np

from kq_vision.arrays import Colour
from tools.synth import players, wear
from tools.synth.filling import Filling
from tools.synth.glyphs import Pen, script_handwriting, trembling
from tools.synth.page import Page

WEAR_KINDS = (
    "shaken",
    "sleeve-glints",
    "sleeve-slipped",
    "trembling",
    "scanner-app",
    "stained",
    "turned-digits",
    "askew",
    "school-script",
    "overwritten",
)


def worn_filling(filling: Filling, kind: str, rng: np.random.Generator) -> Filling:
    """Change what is written on a sheet, if this kind of wear does so."""
    match kind:
        case "sleeve-slipped":
            return players.slipped_in_sleeve(filling, rng)
        case "trembling":
            return replace(filling, handwriting=trembling(filling.handwriting, rng))
        case "turned-digits":
            return players.written_from_another_seat(filling, rng)
        case "askew":
            return players.written_askew(filling, rng)
        case "school-script":
            return replace(filling, handwriting=script_handwriting(rng))
        case "overwritten":
            cells = rng.permutation(36)[:3].tolist()
            return replace(filling, spoiled=dict.fromkeys(cells, "overwritten"))
        case "scanner-app":  # only a broad stroke can turn hollow
            width = max(filling.pen.width, filling.pen.height * rng.uniform(0.04, 0.2))
            return replace(filling, pen=replace(filling.pen, width=width))
    return filling


def worn_page(page: Page, kind: str, pen: Pen, rng: np.random.Generator) -> Page:
    """Change a page that was filled in with `pen`, if this kind of wear does so."""
    if kind == "stained":
        return wear.stained(page, pen.darkness, rng)
    return page


def worn_photo(
    pixels: Colour, kind: str, pen: Pen, cell_px: float, rng: np.random.Generator
) -> Colour:
    """Change the photo of a page that was filled in with `pen`, if this kind of wear does so."""
    match kind:
        case "shaken":
            return wear.shaken(pixels, pen.height * cell_px, rng)
        case "scanner-app":
            return wear.through_scanner_app(pixels, pen.width * cell_px, pen.darkness, rng)
    return pixels
