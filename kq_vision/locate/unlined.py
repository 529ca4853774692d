"""Find a field by its digits, where too many of its gridlines are missing to grow a lattice.

People draw only the inner lines, as for noughts and crosses, or leave out the lines between the
columns. The digits still stand in rows and columns. So a seed is grown by every strip that holds
digits, and the lattice is fitted to where their ink lies.
"""

from dataclasses import replace

import cv2
import numpy as np

from kq_rules.lines import SIZE
from kq_vision.arrays import Grey, Points
from kq_vision.locate.field import MAX_BLANK_LATTICE, MIN_DIGITS_IN_DOUBT, SNUG_FIT, Field, as_field
from kq_vision.locate.gridlines import Gridlines
from kq_vision.locate.lattice import coordinates_of, extend, is_sane, surface_of_seed
from kq_vision.locate.seeds import INK_LEVELS, Seed
from kq_vision.locate.surface import fit_surface
from kq_vision.locate.survey import survey
from kq_vision.locate.window import rank_windows
from kq_vision.networks.models import SHIPPED
from kq_vision.photos.patches import cell_size, cut_patches, dark_on_light
from kq_vision.photos.photo import View

ROUNDS = 7  # A seed in a corner needs five strips to cross the field, and one more for the bars.
STRIP_SHARE = 0.5  # A strip belongs to the lattice if this share of its cells holds digits.
# The cells' mean chance of a digit in their likeliest orientation must be at least this. A cloth's
# pattern can pass for digits, but those point in all directions.
ONE_WAY = 0.27
FEWEST_DIGITS = 28  # With no lines to go by, only a field that is mostly filled in is believed.
SCATTER = 0.3  # A digit further than this from the middle of its cell, in cells, is ignored.
# Lines that are erased, in pixels of the search copy.
LINE_PX = 120  # No digit's stroke is as long as this.
LINE_GAP_PX = 2  # The gaps between the digits of a row are wider than this.
ERASER_PX = 4  # A little wider than a gridline.
MAX_PRINTED = 0.5  # A table in which more of the digits are printed is a timetable or a bill.


def without_long_lines(ink: Grey) -> Grey:
    """Erase the long straight lines from an ink picture, to separate the digits that touch them."""
    mask = (ink > 255 * INK_LEVELS[1]).view(np.uint8)
    lines = cv2.HoughLinesP(mask, 1, np.pi / 360, LINE_PX, None, LINE_PX, LINE_GAP_PX)
    erased = ink.copy()
    for x, y, end_x, end_y in [] if lines is None else lines.reshape(-1, 4).astype(int).tolist():
        cv2.line(erased, (x, y), (end_x, end_y), 0, ERASER_PX)
    return erased


def _grown(grey: Grey, crossings: Points) -> Points | None:
    """Add the neighbouring strips that hold digits, and fit the lattice to all its digits.

    Returns None if the lattice doesn't lie on rows and columns of digits.
    """
    wider = extend(crossings, 1, 1, 1, 1)
    if not is_sane(wider):
        return None
    cells = survey(grey, wider)
    written = cells.has_digit
    one_way = cells.ways[1:-1, 1:-1].mean(axis=(0, 1)).max()
    if written[1:-1, 1:-1].mean() < STRIP_SHARE or one_way < ONE_WAY:
        return None
    rows = np.flatnonzero(written[:, 1:-1].mean(axis=1) >= STRIP_SHARE)
    columns = np.flatnonzero(written[1:-1].mean(axis=0) >= STRIP_SHARE)
    top, bottom, left, right = rows[0], rows[-1] + 1, columns[0], columns[-1] + 1
    written = written[top:bottom, left:right]
    if min(written.shape) < 2:
        return None
    crossings = wider[top : bottom + 1, left : right + 1]

    corners = coordinates_of(*crossings.shape[:2])
    middles = corners[:-1, :-1] + 0.5
    patches, _ = dark_on_light(cut_patches(grey, crossings))
    offsets = SHIPPED.framer(patches)[0][:, :2].reshape(middles.shape)
    inks = fit_surface(corners, crossings).points_at(middles + offsets)
    surface = fit_surface(middles[written], inks[written], SCATTER * cell_size(crossings))
    crossings = surface.flat().points_at(corners)
    return crossings if is_sane(crossings) else None


def unlined_field(view: View, seed: Seed) -> Field | None:
    """Grow a seed, given in the pixels of `view`, into a field by its digits, if there is one."""
    columns, rows = seed.indices.max(axis=0) + 1
    crossings = surface_of_seed(seed).points_at(coordinates_of(rows + 1, columns + 1))
    for _ in range(ROUNDS):
        if not is_sane(crossings) or max(crossings.shape[:2]) > MAX_BLANK_LATTICE:
            return None
        grown = _grown(view.pixels, crossings)
        if grown is None:
            return None
        is_complete = grown.shape == crossings.shape
        crossings = grown
        if is_complete:
            break
    cells = survey(view.pixels, crossings)
    rows, columns = cells.seen.shape
    if min(rows, columns) < SIZE or cells.printed.mean() > MAX_PRINTED:
        return None
    unknown = np.full((rows + 1, columns + 1), np.nan)  # The lines count neither for nor against.
    windows = rank_windows(Gridlines(crossings, unknown[:-1], unknown[:, :-1]), 1, cells)
    written = cells.has_digit.flat[windows[0].cells].sum()
    if written < FEWEST_DIGITS or windows[0].digits < MIN_DIGITS_IN_DOUBT:
        return None
    return replace(as_field(view, windows), fit=SNUG_FIT)
