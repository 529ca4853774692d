"""From a lattice to the playing fields in it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from kq_rules.lines import SIZE
from kq_vision.arrays import Grey, Integers, Points, check_shapes
from kq_vision.errors import NoSheetError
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

RUNNER_UP_MARGIN = 8.0  # log odds behind the best window, past which another isn't worth reading
FIT_WEIGHT = 25.0  # log odds for each unit of `Field.fit`: a strip of another sheet lies askew
MAX_RUNNERS_UP = 3
MIN_VISIBLE_CELLS = 3  # each way, for a lattice at the photo's edge to be a cut-off sheet
LOST_SHARE = 0.3  # of a cell's middle beyond the photo's edge, past which the cell is lost
MAX_CLUTTER_CELLS = 16  # with more, it is a keyboard, a calendar or a page of text
MIN_WRITTEN_CELLS = 3  # with fewer digits, a field is blank
MAX_BLANK_LATTICE = 9  # cells each way; a larger one needs digits to be a sheet and not tiles
MIN_DIGITS_IN_DOUBT = 15  # upright ones, in a large or a ragged lattice
MAX_STRAY_CELLS = 11  # written ones beyond the fields and their bars: less than two strips
FEW_STRAY_CELLS = 2  # a total, a name
FULL_SHARE = 0.93  # of its cells; so full a lattice has no gap that would part two fields
USUAL_MOVE = 0.05  # cells by which a second tracing moves the crossings of a sound lattice
MOVED_WEIGHT = 0.5  # of `Field.fit`, for each cell that it moves them further
GOOD_FIT = 0.82  # below it, the lattice may have taken digits for gridlines
SNUG_FIT = 0.95  # below this fit, another try is worth its time
SLIGHT_BOW = 0.08  # cells; with more it tries again too, as a bow can hide a wrong gridline
SUDOKU_SPAN = (8, 9)  # cells that digits spread over; a field with headings and bars takes 8


@dataclass(frozen=True)
class FieldPosition:
    """One way in which a field may lie."""

    crossings: Points  # [7, 7, 2] in the photo; [0, 0] is the top left as the digits read
    weight: float  # log odds against the field's first position
    way: int
    cells: Integers  # [6, 6]: their numbers in the lattice, which its rivals share
    margins: tuple[str, ...]  # the sides on which the lattice goes on, with bars or headings

    def __post_init__(self) -> None:
        check_shapes(self, crossings=(SIZE + 1, SIZE + 1, 2))


@dataclass(frozen=True, eq=False)
class Field:
    positions: tuple[FieldPosition, ...]  # the best window first
    digits: float  # how many cells hold one
    clutter: float  # how many hold something else
    lost_cells: int  # beyond the photo's edge
    fit: float  # 1 where every gridline is seen, straight and evenly spaced
    inverted: bool = False  # its ink is light where its gridlines are dark, or the reverse
    # Where only digits can tell it from cloth or tiles: the refusal, should the reader find few.
    doubt: NoSheetError | None = None
    in_larger_form: bool = False  # its lattice, or the writing, goes on beyond it and its bars
    beside_cut_sheet: bool = False  # the photo holds another, which can't be scored

    @property
    def written(self) -> bool:
        return self.digits >= MIN_WRITTEN_CELLS and self.clutter <= MAX_CLUTTER_CELLS

    @property
    def crossings(self) -> Points:
        return self.positions[0].crossings


def _is_sudoku(cells: Survey) -> bool:
    """Whether the digits are spread over about 9×9 cells."""
    filled = cells.inked & (cells.digit > 0.5)
    lines = (np.flatnonzero(filled.sum(axis=axis) > 1) for axis in (0, 1))
    short, long = sorted(int(np.ptp(used)) + 1 if len(used) else 0 for used in lines)
    return short >= SUDOKU_SPAN[0] and SUDOKU_SPAN[1] <= long < 2 * SIZE


def _stray_cells(cells: Survey, windows: list[Window]) -> int:
    """How many are written in by hand, beyond these windows and a strip around each."""
    written = cells.inked & (cells.printed < 0.5)
    if written.mean() > FULL_SHARE:
        windows = windows[:1]
    taken = np.zeros(cells.seen.shape, np.uint8)
    taken.flat[np.ravel([window.cells for window in windows])] = 1
    return int((written & (cv2.dilate(taken, np.ones((3, 3), np.uint8)) == 0)).sum())


def _beyond_the_edge(lattice: Lattice) -> Gridlines:
    """The lattice, with room on its open sides for a field that the photo cuts."""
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
    """A field's crossings, traced once more, and their fit.

    A gridline may have been mixed up with a digit, or the border with a bar's or the paper's edge.
    It comes back when it is started from where the others say that it should be.
    """
    best = follow_gridlines(grey, extend(crossings, 0, 0, 0, 0), ordinary)
    fit = fit_of(best, ordinary)
    for start in (with_expected_border, evened, flat_from_inside):
        if fit > SNUG_FIT and bow_of(best.crossings) < SLIGHT_BOW:
            break
        again = follow_gridlines(grey, start(best.crossings), ordinary, strongest=1)
        if (new_fit := fit_of(again, ordinary)) > fit:
            best, fit = again, new_fit
    # Where they moved far, the lattice was wrong, and so may be the choice of this window in it.
    moved = np.linalg.norm(best.crossings - crossings, axis=2).mean() / cell_size(crossings)
    return best.crossings, fit - MOVED_WEIGHT * max(float(moved) - USUAL_MOVE, 0)


def as_field(
    view: View, windows: list[Window], ordinary: float | None = None, inverted: bool = False
) -> Field:
    """The first window and its close runners-up. With `ordinary`, each is fitted once more."""
    best, positions, fits = windows[0], [], []
    for window in windows[: MAX_RUNNERS_UP + 1]:
        if (weight := window.weight - best.weight) > -RUNNER_UP_MARGIN:
            crossings, fit = window.crossings, 1.0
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


def fields_in(view: View, lattice: Lattice) -> list[Field]:
    """Raises `NoSheetError` for a sudoku or a larger form, which deserve their own hints."""
    gridlines = _beyond_the_edge(lattice)
    if min(lattice.shape) < MIN_VISIBLE_CELLS or min(gridlines.crossings.shape[:2]) <= SIZE:
        return []
    cells = survey(view.pixels, gridlines.crossings)
    large = max(lattice.shape) > MAX_BLANK_LATTICE or min(lattice.shape) == MAX_BLANK_LATTICE
    most = max(digit_counts(cells, way).max() for way in range(WAYS))
    hopeless = large and most < MIN_DIGITS_IN_DOUBT  # ranking a cloth's windows takes long
    windows = [] if hopeless else rank_windows(gridlines, lattice.ordinary, cells)
    groups: list[list[Window]] = []
    while windows:
        best = windows[0]
        if (large or groups) and best.digits < MIN_DIGITS_IN_DOUBT:
            break
        # A runner-up shares most of its cells; a window that shares few belongs to the next field.
        groups.append([w for w in windows if w.shared_cells(best) >= SIZE * SIZE // 3])
        windows = [window for window in windows if not window.shared_cells(best)]
    if _is_sudoku(cells) and cells.clutter.sum() <= MAX_CLUTTER_CELLS:
        raise NoSheetError("error.sudoku")
    # Cloth and wood grain make ragged lattices, with a few things in them that look like digits.
    neat = lattice.fit > GOOD_FIT
    strays = _stray_cells(cells, [group[0] for group in groups]) if groups else 0
    if neat and strays > MAX_STRAY_CELLS:
        raise NoSheetError("error.other-form")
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
