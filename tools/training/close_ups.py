"""Photograph just the field of a simulated page, and cut its cells out as the scanner would.

That is much quicker than making a whole photo and searching it for the field.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from kq_vision.arrays import Colour, Floats, Grey, Patches, Points
from kq_vision.photos.patches import cell_centres, cell_size, cut_patches, ink_grey
from tools.synth import camera, wear
from tools.synth.designs import Design
from tools.synth.filling import Filling
from tools.synth.glyphs import Pen
from tools.synth.layouts import LAYOUTS
from tools.synth.page import Page, draw_page
from tools.synth.worn_sheets import worn_photo

PAGE_CELL_PX = 64
DIGIT_PX = 13  # a smaller digit in a photo isn't legible
PHOTO_FIELDS = 1.4  # a close-up's side, in sides of the field
# Up to the first share of a digit's ink may be covered, and it is still readable. Beyond the second
# it is unreadable. In between it is arguable. The same goes for the contrast that glare takes.
COVERED_READABLE = 0.1
COVERED_UNREADABLE = 0.3
GLARE_READABLE = 0.8
GLARE_UNREADABLE = 0.94


@dataclass(frozen=True)
class CloseUp:
    """The 36 cells of a photographed page."""

    patches: Patches  # [36, 96, 96]
    glare: Floats  # [36]: the share of contrast that glare took from each cell
    inks: Floats  # [36, 3]: where each cell's ink is, as `framing.find_ink` should give it


def random_page(filling: Filling, rng: np.random.Generator, designed_share: float = 0.45) -> Page:
    """Draw a filling in a random layout. `designed_share` of the pages get a random design."""
    design = Design.random(rng) if rng.random() < designed_share else None
    layout = str(rng.choice(list(LAYOUTS)))
    if not design and rng.random() < 0.2:
        layout = "hand-drawn"
    aspect = float(np.exp(rng.triangular(-0.3, 0.1, 1.1))) if rng.random() < 0.3 else 1.0
    if aspect > 1.3:  # in a wide cell, people don't keep to the middle
        filling = replace(filling, pen=replace(filling.pen, roam=max(filling.pen.roam, 0.3)))
    return draw_page(layout, filling, rng, PAGE_CELL_PX, aspect, design=design)


def _random_glare(centres: Points, cell_px: float, rng: np.random.Generator) -> camera.Glare:
    """Put a reflection on one of the cells: a small one that burns it out, or a wide, soft one."""
    burnt = rng.random() < 0.45
    radius = cell_px * (rng.uniform(0.45, 0.9) if burnt else rng.uniform(0.5, 1.8))
    return camera.Glare(
        centre=centres[rng.integers(36)] + rng.normal(0, cell_px * (0.12 if burnt else 0.5), 2),
        radii=(radius, radius * rng.uniform(0.55, 1.2)),
        angle=rng.uniform(0, np.pi),
        strength=rng.uniform(1, 2.2) if burnt else rng.uniform(0.3, 1.1),
        edge=rng.uniform(1, 3) if burnt else 1,
    )


def _flash_spot(centres: Points, cell_px: float, rng: np.random.Generator) -> camera.Glare:
    """Put a bright spot on one of the cells. It is too small to hide more than a stroke."""
    radius = cell_px * rng.uniform(0.08, 0.2)
    offset = rng.normal(0, 0.25 * cell_px, 2)
    return camera.Glare(centres[rng.integers(36)] + offset, (radius, radius), 0, 1.6, 1.5)


def _as_scanner_sees(photo: Colour, rng: np.random.Generator) -> Grey:
    """Store a photo as a JPEG of random quality, and load it again in grey."""
    jpeg = np.frombuffer(camera.as_jpeg(photo, int(rng.integers(45, 96))), np.uint8)
    return ink_grey(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))[..., ::-1])


def _as_located(crossings: Points, cell_sides: Points, rng: np.random.Generator) -> Points:
    """Disturb the true crossings [49, 2], as locating is never exact, and sometimes well off."""
    error = cell_sides * (0.07 if rng.random() < 0.1 else 0.018)
    located = crossings + rng.normal(0, error, (49, 2)) + rng.normal(0, error / 2, 2)
    return np.asarray(located.reshape(7, 7, 2))


def close_up(
    page: Page,
    rng: np.random.Generator,
    crowded: bool = False,
    blur: float = 1,
    wear_kind: str = "",
    pen: Pen | None = None,
) -> CloseUp:
    """Photograph a page's field at a random size, at which its digits are still legible.

    `crowded` says that some cells hold two digits, which are then smaller. `blur` scales the usual
    blur. A `wear_kind` of `worn_sheets.WEAR_KINDS` needs the `pen` that filled in the page.
    """
    digit_cells = max(np.nanmedian([*page.ink_sizes, 0.6]) * (0.6 if crowded else 1), 0.25)
    cell_px = rng.uniform(20, 40) if rng.random() < 0.16 else rng.uniform(40, 72)
    cell_px = max(cell_px, DIGIT_PX / digit_cells)
    scale = cell_px / cell_size(page.crossings)
    width, height = (np.ptp(page.crossings, axis=(0, 1)) * scale * PHOTO_FIELDS).astype(int)
    pose = camera.Pose(
        centre=(0.56 * width, 0.54 * height),  # of the paper, so that the field is in the middle
        scale=scale,
        turn=rng.normal(0, 2),
        tilt=rng.uniform(0, 25),
        curl=rng.uniform(0, 5),
    )
    scene = np.full((height, width, 3), 230, np.uint8)
    is_dark = rng.random() < 0.04
    points = np.vstack([page.crossings.reshape(-1, 2), page.ink_centres])
    points = camera.lay_page(scene, (page.dark() if is_dark else page).image, points, pose, rng)
    crossings, centres = np.split(points, [49])

    glares = [_random_glare(centres, cell_px, rng) for _ in range(rng.choice([0, 0, 0, 1, 1, 2]))]
    spots = [_flash_spot(centres, cell_px, rng) for _ in range(3 if rng.random() < 0.08 else 0)]
    blur *= cell_px * min(1.6 * digit_cells, 1) * (0.005 + 0.035 * rng.random() ** 2.5)
    photo = camera.expose(scene, glares + spots, blur, 0.5 + 5 * rng.random() ** 2, rng)
    if pen:
        photo = worn_photo(photo, wear_kind, pen, cell_px, rng)
    if wear_kind == "sleeve-glints":
        photo = wear.washed_out(photo, wear.sleeve_glints(photo.shape[:2], centres, cell_px, rng))
    grey = _as_scanner_sees(photo, rng)

    cell_sides = np.array([width, height]) / (6 * PHOTO_FIELDS)
    crossings = _as_located(crossings, cell_sides, rng)
    lost = 1 - np.prod([np.ones(36), *(1 - glare.at(centres) for glare in glares)], axis=0)
    offsets = (centres - cell_centres(crossings).reshape(36, 2)) / cell_sides
    inks = np.column_stack([offsets, page.ink_sizes])
    # Where there is no ink to see, the reader should get the whole cell.
    hidden = (page.covered > COVERED_READABLE) | (lost > GLARE_UNREADABLE)
    inks[np.isnan(page.ink_sizes) | hidden] = 0, 0, 1
    patches = cut_patches(~grey if is_dark else grey, crossings, large=True)
    return CloseUp(patches, lost, inks.astype(np.float32))
