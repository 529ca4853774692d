"""Make a field from the four corners that a person gave."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from kq_rules.lines import SIZE
from kq_rules.sheet import CELLS
from kq_vision.arrays import Points
from kq_vision.errors import NoSheetError, UsageError
from kq_vision.locate.field import GOOD_FIT, Field, as_field
from kq_vision.locate.gridlines import follow_gridlines, ordinary_strength
from kq_vision.locate.lattice import fit_of, from_corners
from kq_vision.locate.search import READABLE_CELL_PX, WORKING_CELL_PX
from kq_vision.locate.survey import survey
from kq_vision.locate.window import rank_windows
from kq_vision.photos.patches import cell_size
from kq_vision.photos.photo import Photo

MAX_OVERHANG = 0.25  # A corner may lie outside the photo by this share of the photo's size.
FAINT_FIT = 0.5  # Wood and cloth fit worse than this, and even ragged gridlines fit better.


def _outline(numbers: Sequence[float], size: tuple[int, int], as_given: bool) -> Points:
    """Check that eight numbers are the corners of a field in the photo, and return them [4, 2]."""
    points = np.array(numbers, np.float32).reshape(4, 2)
    if not (np.abs(points / size - 0.5) <= 0.5 + MAX_OVERHANG).all():
        raise UsageError("error.corners-outside", width=size[0], height=size[1])
    if not as_given:
        x, y = (points - points.mean(axis=0)).T
        points = points[np.argsort(np.arctan2(y, x))]
    shortest = np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1).min()
    if not cv2.isContourConvex(points) or shortest < SIZE * READABLE_CELL_PX / 2:
        raise UsageError("error.corners-shape")
    return points


def field_at(photo: Photo, numbers: Sequence[float], as_given: bool = False) -> Field:
    """Make the field between four corners, and move it onto its gridlines if it has any.

    `numbers` are the x and y of each corner. They may come in any order, and the digits then tell
    which way is up. With `as_given`, they are the outer corners of A1, F1, F6 and A6 in that order,
    which runs anticlockwise in a mirrored photo.
    """
    crossings = from_corners(_outline(numbers, photo.size, as_given), SIZE)
    view = photo.grey(WORKING_CELL_PX / cell_size(crossings))
    given = view.from_photo(crossings)
    dark, light = (follow_gridlines(pixels, given) for pixels in (view.pixels, ~view.pixels))
    fits = [fit_of(lines, ordinary_strength(lines.upright, lines.level)) for lines in (dark, light)]
    light_first = fits[0] < GOOD_FIT or survey(view.pixels, given).inverted
    gridlines = light if light_first and fits[1] > fits[0] else dark
    ordinary = ordinary_strength(gridlines.upright, gridlines.level)
    fit = fit_of(gridlines, ordinary)
    if fit < GOOD_FIT:  # There are no clear gridlines, so the corners stay as they were given.
        gridlines = gridlines._replace(crossings=given)
    cells = survey(view.pixels, gridlines.crossings)
    field = as_field(view, rank_windows(gridlines, ordinary, cells, 0 if as_given else None))
    if field.lost_cells >= CELLS / 2:
        raise NoSheetError("error.corners-beyond", may_hold_sheet=True)
    doubt = NoSheetError("error.corners-empty", may_hold_sheet=True)
    return replace(field, given=True, doubt=None if fit > FAINT_FIT else doubt)
