"""Search a photo for playing fields, on a small copy first."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from kq_vision.errors import CutOffError, NoSheetError
from kq_vision.imaging.patches import Array, cell_size, corners_of
from kq_vision.imaging.photo import Photo, View, shrink
from kq_vision.locate.field import GOOD_FIT, MAX_BLANK_TABLE, MIN_DIGITS_IN_DOUBT, Field, fields_in
from kq_vision.locate.lattice import MAX_CELLS, Lattice, grow
from kq_vision.locate.seeds import Seed, even_ink, find_seeds

SEARCH_PX = 1000  # the longer side of the first search copy
SMALL_CELL_PX = 36  # in the search copy; beside sheets this small, others may have been missed
ROOM_CELLS = 7  # from a field to the photo's edge: a second field, and the gap between them
WORKING_CELL_PX = 44  # rules are followed on a copy with cells this large
READABLE_CELL_PX = 14  # in the photo
MAX_SEEDS = 40  # grown for each search copy; ten sheets need about a dozen
MAX_LOST_CELLS = 5  # with a whole row beyond the edge, a new photo is quicker than typing
MAX_LOST_CELLS_BESIDE_OTHERS = 12  # with more, it is a neighbour's sheet that peeps in
SMALL_PHOTO_PX, DARK_LEVEL = 300, 45  # longer side; grey level of the brightest hundredth
BLURRED_DETAIL = 0.17  # fine contrast against coarse; sharp strokes give 0.3
BLANK_CONTRAST = 3  # grey levels; a plain wall is not blurred, only bare


@dataclass
class Trace:
    """What a search saw on its way, in the photo's pixels."""

    inks: list[Array] = field(default_factory=list)
    seeds: list[Seed] = field(default_factory=list)
    tables: list[Array] = field(default_factory=list)


def _covers(crossings: Array, points: Array) -> bool:
    outline = corners_of(crossings).astype(np.float32)
    hits = [cv2.pointPolygonTest(outline, point, False) > 0 for point in points.tolist()]
    return 2 * sum(hits) >= len(hits)


class _Search:
    def __init__(self, photo: Photo, trace: Trace) -> None:
        self.photo, self.trace = photo, trace
        self.fields: list[Field] = []
        self.refusal: NoSheetError | None = None
        self._taken: list[Array] = []  # tables that are dealt with
        self._squared: list[Array] = []  # squared paper, on which larger cells may be drawn

    def _is_new(self, seed: Seed) -> bool:
        centres, size = seed.centres[:: 1 + len(seed.places) // 8], seed.cell_size
        paper = (table for table in self._squared if size < 1.5 * cell_size(table))
        return not any(_covers(table, centres) for table in (*self._taken, *paper))

    def _examine(self, view: View, lattice: Lattice, from_digits: bool) -> None:
        table = view.to_photo(lattice.ruling.crossings)
        self.trace.tables.append(table)
        try:
            found = fields_in(view, lattice) if max(lattice.shape) <= MAX_CELLS else []
        except NoSheetError as refusal:
            self.refusal = refusal
            self._taken.append(table)
            return
        found = [each for each in found if not from_digits or each.digits >= MIN_DIGITS_IN_DOUBT]
        if found and cell_size(table) < READABLE_CELL_PX:
            self.refusal = NoSheetError("error.too-small")
            return
        for new in found:
            there = [old for old in self.fields if _covers(old.crossings, new.crossings[3, 3:4])]
            if all((new.written, new.fit) > (old.written, old.fit) for old in there):
                self.fields = [*(old for old in self.fields if old not in there), new]
        if any(each.written and each.fit > GOOD_FIT for each in found):
            self._taken.append(table)
        elif min(lattice.shape) > MAX_BLANK_TABLE or (found and not found[0].written):
            self._squared.append(table)

    @property
    def is_sure(self) -> bool:
        fits = [each.fit for each in self.fields if each.written]
        return bool(fits) and min(fits) > GOOD_FIT

    @property
    def has_one_large_sheet(self) -> bool:
        sizes = [cell_size(each.crossings) for each in self.fields if each.written]
        return len(sizes) == 1 and sizes[0] * SEARCH_PX / max(self.photo.size) >= SMALL_CELL_PX

    @property
    def has_room(self) -> bool:
        """Whether another sheet could lie beside one that was found."""
        for crossings in (each.crossings for each in self.fields):
            low, high = crossings.min(axis=(0, 1)), crossings.max(axis=(0, 1))
            if max(*low, *(self.photo.size - high)) > ROOM_CELLS * cell_size(crossings):
                return True
        return False

    def ink(self, longer_side: int) -> View:
        scale = min(longer_side / max(self.photo.size), 2)
        source = self.photo.grey(0.9 * scale)
        factor = scale / source.scale
        pixels = shrink(source.pixels, factor if factor < 0.85 else 1)
        if factor > 1.4:
            pixels = cv2.resize(pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_CUBIC)
        copy = View(even_ink(pixels), max(pixels.shape) / max(self.photo.size))
        self.trace.inks.append(copy.pixels)
        return copy

    def grow(self, copy: View, from_digits: bool = False) -> None:
        budget = MAX_SEEDS
        for found in find_seeds(copy.pixels, from_digits):
            seed = Seed(found.places, copy.to_photo(found.corners))
            if budget and seed.places.max() < MAX_CELLS and self._is_new(seed):
                budget -= 1
                self.trace.seeds.append(seed)
                view = self.photo.grey(WORKING_CELL_PX / seed.cell_size)
                if lattice := grow(view.pixels, Seed(seed.places, view.from_photo(seed.corners))):
                    self._examine(view, lattice, from_digits)


def _halved(ink: View) -> View:
    """Each pixel is the darkest of four, so that thin rules keep their strength."""
    darkest = cv2.dilate(ink.pixels, np.ones((2, 2), np.uint8), anchor=(0, 0))
    return View(np.ascontiguousarray(darkest[::2, ::2]), ink.scale / 2)


def _why_no_sheet(photo: Photo) -> NoSheetError:
    if max(photo.size) < SMALL_PHOTO_PX:
        return NoSheetError("error.too-small")
    view = photo.grey(SEARCH_PX / max(photo.size))
    grey = shrink(view.pixels, SEARCH_PX / max(view.pixels.shape)).astype(np.float32)
    if np.percentile(grey, 99) < DARK_LEVEL:
        return NoSheetError("error.too-dark")
    fine, middle, coarse = (cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in (1, 2, 8))
    detail, shapes = (np.percentile(np.abs(fine - other), 99.8) for other in (middle, coarse))
    blurred = shapes > BLANK_CONTRAST and detail < BLURRED_DETAIL * shapes
    return NoSheetError("error.too-blurred" if blurred else "error.no-sheet")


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
    ink = search.ink(SEARCH_PX)
    search.grow(_halved(ink))  # a quarter of the work, and enough for most photos
    if not search.is_sure or search.has_room:
        search.grow(ink)
    if not search.is_sure or search.has_room:
        search.grow(ink, from_digits=True)
    if not search.has_one_large_sheet:
        finer = search.ink(2 * SEARCH_PX)
        search.grow(finer)
        search.grow(finer, from_digits=True)
    if not search.is_sure:
        coarser = search.ink(SEARCH_PX // 2)
        search.grow(coarser)
        search.grow(coarser, from_digits=True)
    # Beside a sheet that is written on, a blank field is a spare one.
    fields = [each for each in search.fields if each.written]
    fields = fields or [each for each in search.fields if not each.lost_cells]
    if not fields:
        raise search.refusal or _why_no_sheet(photo)
    if all(each.lost_cells > MAX_LOST_CELLS for each in fields):
        raise search.refusal or CutOffError("error.cut-off")
    kept = [each for each in fields if each.lost_cells <= MAX_LOST_CELLS_BESIDE_OTHERS]
    return _in_reading_order([replace(f, beside_cut_sheet=len(kept) < len(fields)) for f in kept])
