"""Search a photo for playing fields, on a small copy first."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from kq_vision.arrays import Grey, Points
from kq_vision.errors import CutOffError, NoSheetError
from kq_vision.locate.field import (
    GOOD_FIT,
    MAX_BLANK_LATTICE,
    MIN_DIGITS_IN_DOUBT,
    Field,
    fields_in,
)
from kq_vision.locate.lattice import MAX_CELLS, Lattice, grow
from kq_vision.locate.photo_faults import too_small, why_no_sheet
from kq_vision.locate.seeds import Seed, even_ink, find_seeds, has_fine_mesh
from kq_vision.locate.survey import survey
from kq_vision.photos.patches import cell_size, corners_of
from kq_vision.photos.photo import SEARCH_PX, Photo, View, shrink

SMALL_CELL_PX = 36  # in the search copy; beside sheets this small, others may have been missed
ROOM_CELLS = 7  # from a field to the photo's edge: a second field, and the gap between them
WORKING_CELL_PX = 32  # gridlines are followed on a copy with cells this large
READABLE_CELL_PX = 14  # in the photo
GAP_PX = 4  # between two dashes, in the halved search copy
MAX_SEEDS = 40  # grown for each search copy; ten sheets need about a dozen
# Any picture has a few holes or blobs in a row, which grow into something ragged. A lattice of so
# many cells each way, and with such a fit, hints that a thorough search is worth its time.
TELLING_CELLS, TELLING_FIT = 5, 0.55
UNHINTED_SEEDS = (1, 4)  # grown for each copy until then: of fewer cells than that, and in all
CLOTH_CELLS, CLOTH_FIT = 12, 0.7  # a lattice larger each way, and so ragged, is not printed
# Of a lattice that is part of a sheet: its fewest cells, and handwritten digits that lie one way.
PART_CELLS, PART_DIGITS = 18, 9
SURE_FIT = 0.92  # below it, a bow may have made up for a wrong gridline, and the search goes on
DIGIT_MERIT = 0.005  # of `Field.fit`, for each digit
MAX_OVERLAP = 0.2  # of the smaller of two fields; on a pile, a sheet may hide a strip of another
MAX_LOST_CELLS = 5  # with a whole row beyond the edge, a new photo is quicker than typing
MAX_LOST_CELLS_BESIDE_OTHERS = 12  # with more, it is a neighbour's sheet that peeps in


@dataclass
class Trace:
    """What a search saw on its way, in the photo's pixels."""

    inks: list[Grey] = field(default_factory=list)
    seeds: list[Seed] = field(default_factory=list)
    lattices: list[Points] = field(default_factory=list)


def _covers(crossings: Points, points: Points) -> bool:
    outline = corners_of(crossings).astype(np.float32)
    hits = [cv2.pointPolygonTest(outline, point, False) > 0 for point in points.tolist()]
    return 2 * sum(hits) >= len(hits)


def _overlap(one: Points, other: Points) -> bool:
    outlines = [corners_of(each).astype(np.float32) for each in (one, other)]
    shared = cv2.intersectConvexConvex(outlines[0], outlines[1])[0]
    return bool(shared > MAX_OVERLAP * min(cv2.contourArea(outline) for outline in outlines))


def _merit(found: Field) -> tuple[bool, float]:
    """How good a field is, against another in its place.

    Between light gridlines, the dark ground has edges that pass for gridlines too. Squared paper
    fits as well as the field that is drawn on it, but its squares hold few digits.
    """
    return found.written, found.fit + DIGIT_MERIT * found.digits - (1 - GOOD_FIT) * found.inverted


def _with(fields: list[Field], new: Field) -> list[Field]:
    """Of two fields in one place, the better stays."""
    there = [old for old in fields if _overlap(old.crossings, new.crossings)]
    if all(_merit(new) > _merit(old) for old in there):
        return [*(old for old in fields if old not in there), new]
    return fields


def _halved(ink: View) -> View:
    """Each pixel is the darkest of four, so that thin gridlines keep their strength."""
    darkest = cv2.dilate(ink.pixels, np.ones((2, 2), np.uint8), anchor=(0, 0))
    return View(np.ascontiguousarray(darkest[::2, ::2]), ink.scale / 2)


def _bridged(ink: View) -> View:
    """Dashed and dotted gridlines enclose no hole until their gaps are closed."""
    return View(np.asarray(cv2.dilate(ink.pixels, np.ones((GAP_PX,) * 2, np.uint8))), ink.scale)


def _copy(photo: Photo, longer_side: int) -> Grey:
    """Of about that size, and at most twice the photo's."""
    scale = min(longer_side / max(photo.size), 2)
    source = photo.grey_of_about(longer_side)
    factor = scale / source.scale
    if factor > 1.4:
        larger = cv2.resize(
            source.pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_CUBIC
        )
        return np.asarray(larger)
    return shrink(source.pixels, factor if factor < 0.85 else 1)


class _Search:
    def __init__(self, photo: Photo, trace: Trace) -> None:
        self.photo, self.trace = photo, trace
        self.grey = _copy(photo, SEARCH_PX)
        self.fields: list[Field] = []
        self.refusal: NoSheetError | None = None
        self._light = False  # whether it is light gridlines that are looked for
        self._hinted = False  # whether anything like a lattice has been seen
        self._grown: list[Seed] = []  # one that comes again at another level of ink grows the same
        self._taken: list[Points] = []  # lattices that are dealt with
        self._squared: list[Points] = []  # squared paper, on which larger cells may be drawn
        self._parts: list[Points] = []  # lattices with no field, which may be part of a sheet
        self._views: dict[tuple[float, bool], View] = {}  # by scale, and whether negative

    def _grey(self, scale: float) -> View:
        """The smallest copy, by halves, that has this scale. Tracing is slower on a larger one."""
        view = self.photo.grey(scale)
        halvings = max(int(np.log2(view.scale / scale)), 0)
        key = view.scale / 2**halvings, self._light
        if key not in self._views:
            pixels = view.pixels
            for _ in range(halvings):
                pixels = np.asarray(cv2.resize(pixels, None, None, 0.5, 0.5, cv2.INTER_AREA))
            self._views[key] = View(~pixels if self._light else pixels, key[0])
        return self._views[key]

    def _is_new(self, seed: Seed) -> bool:
        centres, size = seed.centres[:: 1 + len(seed.places) // 8], seed.cell_size
        if any(seed.repeats(other) for other in self._grown):
            return False
        paper = (crossings for crossings in self._squared if size < 1.5 * cell_size(crossings))
        return not any(_covers(crossings, centres) for crossings in (*self._taken, *paper))

    def _examine(self, view: View, lattice: Lattice, from_digits: bool) -> None:
        crossings = view.to_photo(lattice.gridlines.crossings)
        self.trace.lattices.append(crossings)
        fit = lattice.fit
        # What looks like evenly spaced digits all over so large a lattice is a pattern.
        pattern = from_digits and min(lattice.shape) > MAX_BLANK_LATTICE
        self._hinted |= min(lattice.shape) >= TELLING_CELLS and fit > TELLING_FIT and not pattern
        if pattern or (min(lattice.shape) > CLOTH_CELLS and fit < CLOTH_FIT):
            self._squared.append(crossings)
            return
        try:
            found = [] if max(lattice.shape) > MAX_CELLS else fields_in(view, lattice)
        except NoSheetError as refusal:
            self.refusal = refusal
            self._taken.append(crossings)
            return
        found = [each for each in found if not from_digits or each.digits >= MIN_DIGITS_IN_DOUBT]
        if found and cell_size(crossings) < READABLE_CELL_PX:
            self.refusal, found = too_small(), []
        if (
            not found
            and np.prod(lattice.shape) >= PART_CELLS
            and max(lattice.shape) <= MAX_BLANK_LATTICE
        ):
            self._parts.append(crossings)
        for new in found:
            self._hinted = True
            self.fields = _with(self.fields, new)
        if any(each.written and each.fit > SURE_FIT for each in found):
            self._taken.append(crossings)
        elif min(lattice.shape) > MAX_BLANK_LATTICE or (found and not found[0].written):
            self._squared.append(crossings)

    @property
    def _is_sure(self) -> bool:
        fits = [each.fit for each in self.fields if each.written]
        return bool(fits) and min(fits) > SURE_FIT

    @property
    def _has_one_large_sheet(self) -> bool:
        sizes = [cell_size(each.crossings) for each in self.fields if each.written]
        return len(sizes) == 1 and sizes[0] * SEARCH_PX / max(self.photo.size) >= SMALL_CELL_PX

    @property
    def _is_done(self) -> bool:
        """Whether what was found fits well, and leaves no room for another sheet beside it."""
        for crossings in (each.crossings for each in self.fields):
            low, high = crossings.min(axis=(0, 1)), crossings.max(axis=(0, 1))
            if max(*low, *(self.photo.size - high)) > ROOM_CELLS * cell_size(crossings):
                return False
        return self._is_sure

    def _ink(self, grey: Grey) -> View:
        copy = View(
            even_ink(~grey if self._light else grey), max(grey.shape) / max(self.photo.size)
        )
        self.trace.inks.append(copy.pixels)
        return copy

    def _grow(self, copy: View, from_digits: bool = False) -> None:
        grown = 0
        for found in find_seeds(copy.pixels, from_digits):
            seed = Seed(found.places, copy.to_photo(found.corners))
            budget = (
                MAX_SEEDS if self._hinted else UNHINTED_SEEDS[len(seed.places) >= TELLING_CELLS]
            )
            if grown < budget and seed.places.max() < MAX_CELLS and self._is_new(seed):
                grown += 1
                self._grown.append(seed)
                self.trace.seeds.append(seed)
                view = self._grey(WORKING_CELL_PX / seed.cell_size)
                in_view = Seed(seed.places, view.from_photo(seed.corners))
                enough = MAX_BLANK_LATTICE if from_digits else MAX_CELLS  # more is a pattern
                if lattice := grow(view.pixels, in_view, enough):
                    self._examine(view, lattice, from_digits)
                if self._is_done:
                    return

    def _try_copies(self) -> None:
        ink = self._ink(self.grey)
        self._grow(_halved(ink))  # a quarter of the work, and enough for most photos
        if self._light and not self._hinted:
            return
        if not self._is_done:
            self._grow(ink)
        if not self._is_done:
            self._grow(ink, from_digits=True)
        written = any(each.written for each in self.fields)
        if not self._has_one_large_sheet and (written or has_fine_mesh(ink.pixels)):
            finer = self._ink(_copy(self.photo, 2 * SEARCH_PX))
            self._grow(finer)
            self._grow(finer, from_digits=True)
        if not self._is_sure:
            coarser = self._ink(shrink(self.grey, SEARCH_PX / 2 / max(self.grey.shape)))
            self._grow(coarser)
            self._grow(coarser, from_digits=True)
        if not self._is_sure:
            self._grow(_bridged(_halved(ink)))

    def saw_another_sheet(self) -> bool:
        """Whether part of a sheet lies apart from the fields, half hidden or too small to read."""
        known = [*self._taken, *(each.crossings for each in self.fields)]
        for crossings in sorted(self._parts, key=lambda each: -each.size):
            if not any(_overlap(crossings, other) for other in known):
                view = self.photo.grey(WORKING_CELL_PX / cell_size(crossings))
                cells = survey(view.pixels, view.from_photo(crossings))
                handwritten = cells.ways * (1 - cells.printed[..., None])
                if handwritten.sum(axis=(0, 1)).max() >= PART_DIGITS:
                    return True
                known.append(crossings)
        return False

    def run(self) -> None:
        """For dark gridlines, and then, on the photo's negative, for light ones."""
        self._try_copies()
        if not self._is_done or any(each.inverted for each in self.fields):
            doubted = [each.crossings[3, 3:4] for each in self.fields if each.inverted]
            self._taken = [t for t in self._taken if not any(_covers(t, at) for at in doubted)]
            self._light, self._hinted, self._squared, self._grown = True, False, [], []
            self._try_copies()


def _in_reading_order(fields: list[Field]) -> list[Field]:
    def centre(axis: int) -> Callable[[Field], float]:
        return lambda each: float(each.crossings[3, 3, axis])

    ordered: list[Field] = []
    left = sorted(fields, key=centre(1))
    while left:
        lowest = left[0].crossings[..., 1].max()
        count = sum(centre(1)(each) <= lowest for each in left)
        ordered, left = ordered + sorted(left[:count], key=centre(0)), left[count:]
    return ordered


def find_fields(photo: Photo, trace: Trace | None = None) -> list[Field]:
    """In reading order. Raises `NoSheetError` or `CutOffError` where there is none to score."""
    search = _Search(photo, trace or Trace())
    search.run()
    found, refusal = search.fields, search.refusal
    # Beside a sheet that is written on, a blank field is a spare one.
    fields = [each for each in found if each.written]
    fields = fields or [each for each in found if not each.lost_cells and not refusal]
    if not fields:
        raise refusal or why_no_sheet(photo, search.grey)
    if all(each.lost_cells > MAX_LOST_CELLS for each in fields):
        raise refusal or CutOffError("error.cut-off")
    kept = [each for each in fields if each.lost_cells <= MAX_LOST_CELLS_BESIDE_OTHERS]
    another = len(kept) < len(fields) or search.saw_another_sheet()
    return _in_reading_order([replace(each, beside_cut_sheet=another) for each in kept])
