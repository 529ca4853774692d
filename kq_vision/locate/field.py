"""From a table to the playing fields in it."""

from dataclasses import dataclass

import numpy as np

from kq_rules.lines import SIZE
from kq_vision.errors import NoSheetError
from kq_vision.imaging.patches import Array
from kq_vision.imaging.photo import View
from kq_vision.locate.gridlines import Ruling, follow_rules
from kq_vision.locate.lattice import Lattice, evened, extend, unevenness
from kq_vision.locate.survey import Survey, hidden_share, survey
from kq_vision.locate.window import Window, rank_windows

RIVAL_MARGIN = 7.0  # log odds behind the best window, past which another isn't worth reading
MAX_RIVALS = 3
MIN_VISIBLE_CELLS = 3  # each way, for a table at the photo's edge to be a cut-off sheet
LOST_SHARE = 0.3  # of a cell's middle beyond the photo's edge, past which the cell is lost
MAX_CLUTTER_CELLS = 16  # with more, it is a keyboard, a calendar or a page of text
MIN_WRITTEN_CELLS = 3  # with fewer digits, a field is blank
MAX_BLANK_TABLE = 9  # cells each way; a larger table needs digits to be a sheet and not tiles
MIN_DIGITS_IN_DOUBT = 15  # upright ones, in a large or a ragged table
UNEVEN_WEIGHT = 2.0  # of `Field.fit`, for each cell that its crossings stray on average
GOOD_FIT = 0.82  # below it, the lattice may have taken digits for rules
SNUG_FIT, MAX_RETRIES = 0.92, 3  # below this fit, another try is worth its time
SUDOKU_SPAN = (8, 9)  # cells that digits spread over; a field with headings and bars takes 8


@dataclass(frozen=True)
class Placement:
    """One way in which a field may lie."""

    crossings: Array  # [7, 7, 2] as x, y in the photo; [0, 0] is the top left as the digits read
    weight: float  # log odds against the field's likeliest placement
    turn: int


@dataclass(frozen=True, eq=False)
class Field:
    placements: tuple[Placement, ...]  # the likeliest first
    digits: float  # how many cells hold one
    lost_cells: int  # beyond the photo's edge
    fit: float  # 1 where every rule is seen, straight and evenly spaced
    beside_cut_sheet: bool = False  # the photo holds another, too cut off to be scored

    @property
    def written(self) -> bool:
        return self.digits >= MIN_WRITTEN_CELLS

    @property
    def crossings(self) -> Array:
        return self.placements[0].crossings


def _is_sudoku(cells: Survey) -> bool:
    filled = cells.digit > 0.5
    lines = (np.flatnonzero(filled.sum(axis=axis) > 1) for axis in (0, 1))
    short, long = sorted(int(np.ptp(used)) + 1 if len(used) else 0 for used in lines)
    return short >= SUDOKU_SPAN[0] and SUDOKU_SPAN[1] <= long < 2 * SIZE


def _beyond_the_edge(lattice: Lattice) -> Ruling:
    """The table, with room on its open sides for a field that the photo cuts."""
    top, right, bottom, left = (MIN_VISIBLE_CELLS * side for side in lattice.open_sides)
    if not any(lattice.open_sides):
        return lattice.ruling
    room = (top, bottom), (left, right)
    crossings = extend(lattice.ruling.crossings, top, right, bottom, left)
    rows, columns = lattice.shape
    crossings[top : top + rows + 1, left : left + columns + 1] = lattice.ruling.crossings
    sides = (lattice.ruling.upright, lattice.ruling.level)
    return Ruling(crossings, *(np.pad(side, room, constant_values=np.nan) for side in sides))


def fit_of(ruling: Ruling, usual: float) -> float:
    return ruling.ruled_share(usual) - UNEVEN_WEIGHT * unevenness(ruling.crossings)


def _set_on_rules(grey: Array, crossings: Array, usual: float) -> Ruling:
    """A rule that was taken for its neighbour's digit comes back when started from the plane."""
    best = follow_rules(grey, extend(crossings, 0, 0, 0, 0), usual)
    for _ in range(MAX_RETRIES):
        if fit_of(best, usual) > SNUG_FIT:
            break
        again = follow_rules(grey, evened(best.crossings), usual)
        if again.ruled_share(usual) <= best.ruled_share(usual):
            break
        best = again
    return best


def as_field(view: View, windows: list[Window], usual: float | None = None) -> Field:
    """The first window and its close rivals. With `usual`, each is set on its rules once more."""
    best, placements, fits = windows[0], [], []
    for window in windows[: MAX_RIVALS + 1]:
        if (weight := window.weight - best.weight) > -RIVAL_MARGIN:
            ruling = _set_on_rules(view.pixels, window.crossings, usual) if usual else None
            crossings = ruling.crossings if ruling else window.crossings
            placements.append(Placement(view.to_photo(crossings), weight, window.turn))
            fits.append(fit_of(ruling, usual) if ruling and usual else 1.0)
    lost = hidden_share(best.crossings, view.pixels.shape) > LOST_SHARE
    return Field(tuple(placements), best.digits, int(lost.sum()), fits[0])


def fields_in(view: View, lattice: Lattice) -> list[Field]:
    """Raises `NoSheetError` for a sudoku, which deserves its own hint."""
    ruling = _beyond_the_edge(lattice)
    if min(lattice.shape) < MIN_VISIBLE_CELLS or min(ruling.crossings.shape[:2]) <= SIZE:
        return []
    cells = survey(view.pixels, ruling.crossings)
    if _is_sudoku(cells):
        raise NoSheetError("error.sudoku")
    large = max(lattice.shape) > MAX_BLANK_TABLE or min(lattice.shape) == MAX_BLANK_TABLE
    windows = rank_windows(ruling, lattice.usual, cells)
    fields: list[Field] = []
    while windows:
        best = windows[0]
        needed = MIN_DIGITS_IN_DOUBT if large or fields else 0
        if best.digits < needed or best.clutter > MAX_CLUTTER_CELLS:
            break
        # A rival shares most of its cells; a window that shares few belongs to the next field.
        rivals = [w for w in windows if len(w.cells & best.cells) >= SIZE * SIZE // 3]
        fields.append(as_field(view, rivals, lattice.usual))
        windows = [window for window in windows if not window.cells & best.cells]
    # Cloth and wood grain make ragged lattices, with a few things in them that look like digits.
    return [f for f in fields if f.fit > GOOD_FIT or f.digits >= MIN_DIGITS_IN_DOUBT]
