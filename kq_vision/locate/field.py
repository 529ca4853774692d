"""Pick out the playing fields in a lattice. Each field lists the positions where it may lie."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from kq_rules.lines import SIZE
from kq_vision.arrays import Grey, Integers, Points, check_shapes
from kq_vision.errors import NoSheetError, OtherGridError
from kq_vision.locate.gridlines import Gridlines, follow_gridlines
from kq_vision.locate.lattice import (
    Lattice,
    bow_of,
    evened,
    extend,
    fit_of,
    flat_from_inside,
    with_expected_border,
)
from kq_vision.locate.survey import WAYS, Survey, hidden_share, survey
from kq_vision.locate.window import Window, digit_counts, rank_windows
from kq_vision.photos.patches import cell_size
from kq_vision.photos.photo import View

# Rival positions of a field.
RUNNER_UP_MARGIN = 8.0  # A window so many log odds behind the best one isn't worth reading.
MAX_RUNNERS_UP = 3  # Each one costs a reading of 36 cells.
# Log odds for each unit of fit. A window that takes in a strip of another sheet fits worse, as that
# strip lies askew.
FIT_WEIGHT = 25.0

# Fields at the photo's edge.
MIN_VISIBLE_CELLS = 3  # A cut-off sheet shows at least so many cells in both directions.
LOST_SHARE = 0.3  # A cell is lost if more of its middle than this lies beyond the edge.

# Telling a sheet from other grids.
MAX_CLUTTER_CELLS = 16  # A window with more is a keyboard, a calendar or a page of text.
MIN_WRITTEN_CELLS = 3  # With fewer digits, a field is blank.
MAX_BLANK_LATTICE = 9  # A lattice with more cells along a side may be tiles or cloth.
MIN_DIGITS_IN_DOUBT = 15  # A field in a large or ragged lattice needs at least so many digits.
# Stray cells are written cells beyond the fields and their bars.
MAX_STRAY_CELLS = 11  # With more, which is two whole strips, the lattice is a larger form.
FEW_STRAY_CELLS = 2  # A total and a name are to be expected.
FULL_SHARE = 0.93  # A lattice that is this full has no gap that would part two fields.
# The digits of a sudoku spread over at least so many rows and columns. A field with headings and
# bars takes only 8 by 8.
SUDOKU_SPAN = (8, 9)

# How well the gridlines fit; see `lattice.fit_of`.
GOOD_FIT = 0.82  # Below this, the lattice may have taken digits for gridlines.
SNUG_FIT = 0.95  # Below this, tracing the gridlines again is worth its time.
# In cells. A field that is bowed more is traced again too, as a bow can hide a wrong gridline.
SLIGHT_BOW = 0.08
USUAL_MOVE = 0.05  # Tracing a sound lattice again moves its crossings by so many cells.
MOVED_WEIGHT = 0.5  # What the fit loses for each cell that they move beyond USUAL_MOVE.


@dataclass(frozen=True)
class FieldPosition:
    """Where a field may lie in a photo, and which way up."""

    crossings: Points  # [7, 7, 2] in the photo, where [0, 0] is the outer corner of A1
    weight: float  # Its log odds, relative to the field's first position.
    way: int  # Its orientation, as in `survey.WAYS`.
    cells: Integers  # [6, 6]: the cells' numbers in the lattice, which rival positions share
    margins: tuple[str, ...]  # The sides on which the lattice goes on, with bars or headings.

    def __post_init__(self) -> None:
        check_shapes(self, crossings=(SIZE + 1, SIZE + 1, 2))


@dataclass(frozen=True, eq=False)
class Field:
    """A playing field that was found in a photo, before its cells are read."""

    positions: tuple[FieldPosition, ...]  # The likeliest comes first.
    digits: float  # How many cells hold a digit, by the survey.
    clutter: float  # How many hold something else.
    lost_cells: int  # How many lie beyond the photo's edge.
    fit: float  # 1 if every gridline is seen, straight and evenly spaced.
    inverted: bool = False  # The ink is light although the gridlines are dark, or the reverse.
    # This is set if the field may be just cloth or tiles, so that its digits must decide. It is the
    # error to raise if the reader then finds too few digits.
    doubt: NoSheetError | None = None
    in_larger_form: bool = False  # The lattice or the writing goes on beyond the field's bars.
    beside_unread_sheet: bool = False  # The photo holds another sheet, which can't be scored.
    given: bool = False  # A person gave its corners, so it is never shifted by a row or column.

    @property
    def written(self) -> bool:
        """Whether the field is filled in with digits, and neither blank nor cluttered."""
        return self.digits >= MIN_WRITTEN_CELLS and self.clutter <= MAX_CLUTTER_CELLS

    @property
    def crossings(self) -> Points:
        """The crossings [7, 7, 2] of the likeliest position."""
        return self.positions[0].crossings


def _is_sudoku(cells: Survey) -> bool:
    """Tell whether the digits are spread over about 9×9 cells."""
    filled = cells.inked & cells.has_digit
    lines = (np.flatnonzero(filled.sum(axis=axis) > 1) for axis in (0, 1))
    short, long = sorted(int(np.ptp(used)) + 1 if len(used) else 0 for used in lines)
    return short >= SUDOKU_SPAN[0] and SUDOKU_SPAN[1] <= long < 2 * SIZE


def _stray_cells(cells: Survey, windows: list[Window]) -> int:
    """Count the handwritten cells that lie neither in these windows nor in a strip around one."""
    written = cells.inked & (cells.printed < 0.5)
    if written.mean() > FULL_SHARE:
        windows = windows[:1]
    taken = np.zeros(cells.seen.shape, np.uint8)
    taken.flat[np.ravel([window.cells for window in windows])] = 1
    return int((written & (cv2.dilate(taken, np.ones((3, 3), np.uint8)) == 0)).sum())


def _beyond_the_edge(lattice: Lattice) -> Gridlines:
    """Extend a lattice beyond the photo's edge, so that a window can cover a cut-off field."""
    top, right, bottom, left = (MIN_VISIBLE_CELLS * side for side in lattice.open_sides)
    if not any(lattice.open_sides):
        return lattice.gridlines
    room = (top, bottom), (left, right)
    crossings = extend(lattice.gridlines.crossings, top, right, bottom, left)
    rows, columns = lattice.shape
    crossings[top : top + rows + 1, left : left + columns + 1] = lattice.gridlines.crossings
    sides = (lattice.gridlines.upright, lattice.gridlines.level)
    return Gridlines(crossings, *(np.pad(side, room, constant_values=np.nan) for side in sides))


def _set_on_gridlines(grey: Grey, crossings: Points, ordinary: float) -> tuple[Points, float]:
    """Trace a field's gridlines once more, and return its new crossings and their fit.

    A gridline may have been mixed up with a digit, or the border with the edge of a bar or of the
    paper. Tracing finds the right line when it starts from where the other lines predict it.
    """
    best = follow_gridlines(grey, extend(crossings, 0, 0, 0, 0), ordinary)
    fit = fit_of(best, ordinary)
    for start in (with_expected_border, evened, flat_from_inside):
        if fit > SNUG_FIT and bow_of(best.crossings) < SLIGHT_BOW:
            break
        again = follow_gridlines(grey, start(best.crossings), ordinary, strongest=1)
        if (new_fit := fit_of(again, ordinary)) > fit:
            best = again
            fit = new_fit
    # If the crossings moved far, the lattice was wrong, and the choice of this window may be too.
    moved = np.linalg.norm(best.crossings - crossings, axis=2).mean() / cell_size(crossings)
    return best.crossings, fit - MOVED_WEIGHT * max(float(moved) - USUAL_MOVE, 0)


def as_field(
    view: View, windows: list[Window], ordinary: float | None = None, inverted: bool = False
) -> Field:
    """Make a field whose positions are the best window and those that are nearly as likely.

    `ordinary` is the strength of a typical gridline. If it is given, each window's gridlines are
    traced once more.
    """
    best = windows[0]
    positions = []
    fits = []
    for window in windows[: MAX_RUNNERS_UP + 1]:
        if (weight := window.weight - best.weight) > -RUNNER_UP_MARGIN:
            crossings = window.crossings
            fit = 1.0
            if ordinary:
                crossings, fit = _set_on_gridlines(view.pixels, crossings, ordinary)
            fits.append(fit)
            weight += FIT_WEIGHT * (fit - fits[0])
            crossings = view.to_photo(crossings)
            positions.append(
                FieldPosition(crossings, weight, window.way, window.cells, window.margins)
            )
    lost = hidden_share(best.crossings, view.pixels.shape) > LOST_SHARE
    return Field(tuple(positions), best.digits, best.clutter, int(lost.sum()), fits[0], inverted)


def fields_in(view: View, lattice: Lattice, from_digits: bool = False) -> list[Field]:
    """Find the fields in a lattice, which is given in the pixels of `view`. There may be none.

    A lattice that was guessed `from_digits` holds a field only if it really has many digits.
    Raises `NoSheetError` for a sudoku or a larger form, so that the message can say what it is.
    """
    gridlines = _beyond_the_edge(lattice)
    if min(lattice.shape) < MIN_VISIBLE_CELLS or min(gridlines.crossings.shape[:2]) <= SIZE:
        return []
    cells = survey(view.pixels, gridlines.crossings)
    large = max(lattice.shape) > MAX_BLANK_LATTICE or min(lattice.shape) == MAX_BLANK_LATTICE
    most_digits = max(digit_counts(cells, way).max() for way in range(WAYS))
    # Ranking a cloth's many windows is slow, so it is skipped if no window has enough digits.
    hopeless = large and most_digits < MIN_DIGITS_IN_DOUBT
    windows = [] if hopeless else rank_windows(gridlines, lattice.ordinary, cells)
    groups: list[list[Window]] = []
    while windows:
        best = windows[0]
        if (large or groups) and best.digits < MIN_DIGITS_IN_DOUBT:
            break
        # A runner-up shares most of its cells; a window that shares few belongs to the next field.
        groups.append(
            [window for window in windows if window.shared_cells(best) >= SIZE * SIZE // 3]
        )
        windows = [window for window in windows if not window.shared_cells(best)]
    if _is_sudoku(cells) and cells.clutter.sum() <= MAX_CLUTTER_CELLS:
        raise OtherGridError("error.sudoku")
    # Cloth and wood grain make ragged lattices, with a few things in them that look like digits.
    neat = lattice.fit > GOOD_FIT
    strays = _stray_cells(cells, [group[0] for group in groups]) if groups else 0
    if neat and strays > MAX_STRAY_CELLS:
        raise OtherGridError("error.other-form")
    if from_digits:
        groups = [group for group in groups if group[0].digits >= MIN_DIGITS_IN_DOUBT]
    fields = (as_field(view, group, lattice.ordinary, cells.inverted) for group in groups)
    doubt = NoSheetError("error.no-sheet")
    larger = max(lattice.shape) >= MAX_BLANK_LATTICE or strays > FEW_STRAY_CELLS
    return [
        replace(
            field, doubt=doubt if large or field.fit <= GOOD_FIT else None, in_larger_form=larger
        )
        for field in fields
        if field.fit > GOOD_FIT or (field.written and field.digits >= MIN_DIGITS_IN_DOUBT)
    ]
