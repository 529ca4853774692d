"""Photos in which the field's first row or column can't be seen, or only in part.

When the bars are filled in, the five other rows and a bar look much like a whole field.
"""

from dataclasses import replace

import cv2
import numpy as np

from kq_vision.photos.patches import cell_size
from tools.synth.camera import Shot
from tools.synth.page import Page

# The two strips of cells. Each value is also the axis, x or y, that runs across its strip.
FIRST_COLUMN = 0
FIRST_ROW = 1


def cells_of(strip: int) -> range:
    """Give the cells of the `FIRST_ROW` or the `FIRST_COLUMN`."""
    return range(6) if strip == FIRST_ROW else range(0, 36, 6)


def covered(page: Page, strip: int, rng: np.random.Generator) -> Page:
    """Lay a blank piece of paper over the first row or column, with a shadow along its edge."""
    cell = cell_size(page.crossings)
    height, width = page.image.shape[:2]
    edge = page.crossings[1, 1, strip] + cell * rng.uniform(-0.15, 0.08)
    positions = np.meshgrid(np.arange(width), np.arange(height))
    along = positions[1 - strip] - page.crossings[3, 3, 1 - strip]
    past_edge = (positions[strip] - edge - rng.normal(0, 0.012) * along)[..., None]
    shadow = rng.uniform(0.05, 0.4) * np.exp(-abs(past_edge) / (cell * rng.uniform(0.01, 0.06)))
    paper = rng.uniform(225, 252) if rng.random() < 0.75 else rng.uniform(60, 240, 3)
    image = np.where(past_edge < 0, paper, page.image * (1 - shadow))
    return replace(page, image=image.astype(np.uint8))


def cut_off(shot: Shot, strip: int, rng: np.random.Generator) -> Shot:
    """Turn and crop a photo so that the first row or column lies just outside it."""
    corners = shot.corners[0]
    if strip == FIRST_ROW:
        outer, opposite = corners[[0, 1]], corners[[3, 2]]
    else:
        outer, opposite = corners[[3, 0]], corners[[2, 1]]
    start, end = outer + (opposite - outer) * rng.uniform(0.85, 1.05, (2, 1)) / 6
    x, y = end - start
    height, width = shot.pixels.shape[:2]
    middle = (start + end) / 2
    # This puts the line from `start` to `end` along the top of the new photo.
    matrix = cv2.getRotationMatrix2D(middle.tolist(), float(np.degrees(np.arctan2(y, x))), 1)
    matrix[:, 2] += (width / 2, 0) - middle
    if strip == FIRST_COLUMN:  # turn the sheet upright again, so that the cut is on the left
        matrix = np.array([matrix[1], (0, 0, width - 1) - matrix[0]])
        width, height = height, width
    pixels = cv2.warpAffine(shot.pixels, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
    return Shot(pixels, [cv2.transform(corners[None], matrix)[0]])


def streaked(page: Page, rng: np.random.Generator) -> Page:
    """Add the straight dark or white streaks that dirt leaves in a scanner with a paper feed."""
    image = page.image.copy()
    cell = cell_size(page.crossings)
    axis = int(rng.integers(2))
    for _ in range(rng.integers(1, 4)):
        start = int(page.crossings[0, 0, axis] + cell * rng.uniform(-0.5, 7))
        band = slice(start, start + max(1, round(cell * rng.uniform(0.01, 0.1))))
        shade = 255 if rng.random() < 0.3 else rng.uniform(20, 150)
        image[np.s_[band] if axis else np.s_[:, band]] = shade
    return replace(page, image=image)
