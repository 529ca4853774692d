"""Search a photo for playing fields.

Most photos show one clear sheet, which is found on a small copy. The search stops as soon as its
fields fit well and leave no room for another sheet. Until then it goes on to slower attempts: cells
guessed from the digits, finer and coarser copies, dashed lines, and the photo's negative.
"""

import dataclasses
import logging
from dataclasses import dataclass, replace

import cv2
import numpy as np

from kq_rules.lines import SIZE
from kq_vision.arrays import Grey, Points
from kq_vision.errors import CutOffError, NoSheetError
from kq_vision.locate.field import (
    GOOD_FIT,
    MAX_BLANK_LATTICE,
    MIN_WRITTEN_CELLS,
    Field,
    fields_in,
)
from kq_vision.locate.lattice import MAX_CELLS, Lattice, grow
from kq_vision.locate.paper import has_other_paper
from kq_vision.locate.photo_faults import too_small, why_no_sheet
from kq_vision.locate.seeds import Seed, even_ink, find_seeds, has_fine_mesh
from kq_vision.locate.survey import survey
from kq_vision.locate.unlined import unlined_field, without_long_lines
from kq_vision.photos.patches import cell_size, corners_of
from kq_vision.photos.photo import SEARCH_PX, Photo, View, shrink

log = logging.getLogger(__name__)

# If a sheet's cells are smaller than this in the search copy, other sheets may have been missed.
SMALL_CELL_PX = 36
ROOM_CELLS = 7  # A second field and the gap before it need so many cells beside the first.
WORKING_CELL_PX = 32  # Gridlines are traced on a copy whose cells are at least this large.
READABLE_CELL_PX = 14  # Smaller cells in the photo can't be read.
GAP_PX = 4  # The gap between two dashes of a gridline, in the halved search copy.

# Any picture has a few holes or blobs in a row, which grow into something ragged. So only a few
# seeds are grown on each copy, until a *promising* lattice shows that the photo is worth more.
PROMISING_CELLS = 5  # A promising lattice has at least so many cells in both directions.
PROMISING_FIT = 0.55  # It also has a better fit than this.
FIRST_SEEDS = 4  # So many seeds are grown on each copy until a lattice is promising.
FIRST_SMALL_SEEDS = 1  # The same for seeds of fewer than PROMISING_CELLS cells.
MAX_SEEDS = 40  # So many are grown on each copy afterwards. Ten sheets need about a dozen.

# Seeds that gave no field are tried again by their digits, if they have at least so many cells.
UNLINED_CELLS = 3
UNLINED_SEEDS = 3  # After so many of them have failed, the others aren't tried.

# A lattice with more cells in both directions, and a worse fit, is the weave of a cloth.
CLOTH_CELLS = 12
CLOTH_FIT = 0.7
# A lattice that holds no field counts as a partly visible sheet if it has so many cells, and so
# many handwritten digits that lie the same way.
PART_CELLS = 18
PART_DIGITS = 9

SURE_FIT = 0.92  # Below this, a bow may have made up for a wrong gridline, so the search goes on.
DIGIT_MERIT = 0.005  # When two fields overlap, each digit is worth so much fit.
# Two fields are rivals if they share more of the smaller one's area than this. On a pile, a sheet
# may hide one strip of another.
MAX_OVERLAP = 0.2
MAX_LOST_CELLS = 5  # With a whole row beyond the edge, a new photo is quicker than typing.
MAX_LOST_CELLS_BESIDE_OTHERS = 12  # A field that has lost more is a neighbour's, and is left out.


@dataclass
class Trace:
    """What a search saw on its way, for `--debug`. Seeds and lattices are in the photo's pixels."""

    inks: list[Grey] = dataclasses.field(default_factory=list)
    seeds: list[Seed] = dataclasses.field(default_factory=list)
    lattices: list[Points] = dataclasses.field(default_factory=list)


def _covers(crossings: Points, points: Points) -> bool:
    """Tell whether at least half of the points lie inside a lattice."""
    outline = corners_of(crossings).astype(np.float32)
    hits = [cv2.pointPolygonTest(outline, point, False) > 0 for point in points.tolist()]
    return 2 * sum(hits) >= len(hits)


def _overlap(one: Points, other: Points) -> bool:
    """Tell whether the crossings of two lattices cover much the same part of the photo."""
    outlines = [corners_of(crossings).astype(np.float32) for crossings in (one, other)]
    shared = cv2.intersectConvexConvex(outlines[0], outlines[1])[0]
    return bool(shared > MAX_OVERLAP * min(cv2.contourArea(outline) for outline in outlines))


def _merit(field: Field) -> tuple[bool, float]:
    """Rate a field, to choose between two that overlap. The larger result is the better one.

    An inverted field loses merit: between light gridlines, the dark paper has edges that pass for
    gridlines too. Digits gain merit: squared paper fits as well as the field that is drawn on it,
    but its small squares hold few digits.
    """
    return field.written, field.fit + DIGIT_MERIT * field.digits - (1 - GOOD_FIT) * field.inverted


def _with_field(fields: list[Field], new: Field) -> list[Field]:
    """Add a new field to the list, unless it overlaps a better one. It replaces worse ones."""
    rivals = [old for old in fields if _overlap(old.crossings, new.crossings)]
    if all(_merit(new) > _merit(old) for old in rivals):
        return [*(old for old in fields if old not in rivals), new]
    return fields


def _halved(ink: View) -> View:
    """Halve an ink picture. Each pixel is the darkest of four, so thin gridlines stay strong."""
    darkest = cv2.dilate(ink.pixels, np.ones((2, 2), np.uint8), anchor=(0, 0))
    return View(np.ascontiguousarray(darkest[::2, ::2]), ink.scale / 2)


def _bridged(ink: View) -> View:
    """Thicken the ink, as dashed gridlines enclose no hole until their gaps are closed."""
    return View(np.asarray(cv2.dilate(ink.pixels, np.ones((GAP_PX,) * 2, np.uint8))), ink.scale)


def _copy(photo: Photo, longer_side: int) -> Grey:
    """Make a grey copy with about this longer side, but at most twice the photo's size."""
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
    """The state of one photo's search: the fields so far, and what needn't be looked at again."""

    def __init__(self, photo: Photo, trace: Trace) -> None:
        self.photo = photo
        self.trace = trace
        self.grey = _copy(photo, SEARCH_PX)
        self.fields: list[Field] = []
        self.refusal: NoSheetError | None = None
        self._is_filled_by_other_grid = False  # True if a sudoku, say, leaves no room for a sheet.
        self._light = False  # True while looking for light gridlines on dark paper.
        self._promising = False  # True once anything like a sheet's lattice has been seen.
        self._grown: list[Seed] = []  # The same seed often turns up at several levels of ink.
        # The next four hold the crossings of lattices.
        self._taken: list[Points] = []  # These are dealt with, so seeds inside them are skipped.
        self._refused: list[Points] = []  # These seem to be another kind of grid.
        # Squared paper, cloth and blank fields. Seeds inside them are skipped unless their cells
        # are larger, as those of a field drawn on squared paper are.
        self._patterns: list[Points] = []
        self._parts: list[Points] = []  # These hold no field, but may be part of a sheet.
        self._views: dict[tuple[float, bool], View] = {}  # Copies, by their scale and `_light`.

    def _grey(self, scale: float) -> View:
        """Give the smallest halved copy with at least this scale, as tracing it is quickest."""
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
        """Tell whether growing this seed could give a lattice that hasn't been examined yet."""
        centres = seed.centres[:: 1 + len(seed.indices) // 8]
        size = seed.cell_size
        if any(seed.repeats(other) for other in self._grown):
            return False
        patterns = (crossings for crossings in self._patterns if size < 1.5 * cell_size(crossings))
        return not any(_covers(crossings, centres) for crossings in (*self._taken, *patterns))

    def _examine(self, view: View, lattice: Lattice, from_digits: bool) -> None:
        """Look for fields in a lattice, and note what it means for the rest of the search."""
        crossings = view.to_photo(lattice.gridlines.crossings)
        self.trace.lattices.append(crossings)
        fit = lattice.fit
        # What looks like evenly spaced digits all over so large a lattice is a pattern.
        pattern = from_digits and min(lattice.shape) > MAX_BLANK_LATTICE
        self._promising |= (
            min(lattice.shape) >= PROMISING_CELLS and fit > PROMISING_FIT and not pattern
        )
        if pattern or (min(lattice.shape) > CLOTH_CELLS and fit < CLOTH_FIT):
            self._patterns.append(crossings)
            return
        try:
            fields = [] if max(lattice.shape) > MAX_CELLS else fields_in(view, lattice, from_digits)
        except NoSheetError as refusal:
            self.refusal = refusal
            self._refused.append(crossings)
            self._is_filled_by_other_grid = not self.fields and not self._leaves_room(crossings)
            self._taken.append(crossings)
            return
        if fields and cell_size(crossings) < READABLE_CELL_PX:
            self.refusal = too_small()
            fields = []
        if (
            not fields
            and np.prod(lattice.shape) >= PART_CELLS
            and max(lattice.shape) <= MAX_BLANK_LATTICE
        ):
            self._parts.append(crossings)
        for new in fields:
            self._promising = True
            self.fields = _with_field(self.fields, new)
        if any(field.written and field.fit > SURE_FIT for field in fields):
            self._taken.append(crossings)
        elif min(lattice.shape) > MAX_BLANK_LATTICE or (fields and not fields[0].written):
            self._patterns.append(crossings)

    @property
    def _is_sure(self) -> bool:
        """Whether there are written fields, and all of them fit well."""
        fits = [field.fit for field in self.fields if field.written]
        return bool(fits) and min(fits) > SURE_FIT

    @property
    def _has_one_large_sheet(self) -> bool:
        """Whether there is just one written field, and so large that no other was missed."""
        sizes = [cell_size(field.crossings) for field in self.fields if field.written]
        return len(sizes) == 1 and sizes[0] * SEARCH_PX / max(self.photo.size) >= SMALL_CELL_PX

    def _leaves_room(self, crossings: Points) -> bool:
        """Tell whether another sheet would fit between a grid and the photo's edge."""
        low = crossings.min(axis=(0, 1))
        high = crossings.max(axis=(0, 1))
        return bool(max(*low, *(self.photo.size - high)) > ROOM_CELLS * cell_size(crossings))

    @property
    def _is_done(self) -> bool:
        """Whether the photo is filled by fields that fit well, or by a grid that was refused."""
        if self._is_filled_by_other_grid:
            return True
        return self._is_sure and not any(
            self._leaves_room(field.crossings) for field in self.fields
        )

    def _ink(self, grey: Grey) -> View:
        """Turn a grey copy into a picture of its ink, in which seeds are looked for."""
        copy = View(
            even_ink(~grey if self._light else grey), max(grey.shape) / max(self.photo.size)
        )
        self.trace.inks.append(copy.pixels)
        return copy

    def _grow(self, copy: View, from_digits: bool = False) -> None:
        """Grow and examine the seeds of one ink picture, until the search is done."""
        grown = 0
        for in_copy in find_seeds(copy.pixels, from_digits):
            seed = Seed(in_copy.indices, copy.to_photo(in_copy.corners))
            budget = FIRST_SEEDS if len(seed.indices) >= PROMISING_CELLS else FIRST_SMALL_SEEDS
            if self._promising:
                budget = MAX_SEEDS
            if grown < budget and seed.indices.max() < MAX_CELLS and self._is_new(seed):
                grown += 1
                self._grown.append(seed)
                self.trace.seeds.append(seed)
                view = self._grey(WORKING_CELL_PX / seed.cell_size)
                in_view = Seed(seed.indices, view.from_photo(seed.corners))
                enough = MAX_BLANK_LATTICE if from_digits else MAX_CELLS  # More is a pattern.
                if lattice := grow(view.pixels, in_view, enough):
                    self._examine(view, lattice, from_digits)
                if self._is_done:
                    return

    def _try_copies(self) -> None:
        """Try one copy of the photo after another, from the quickest to the slowest."""
        ink = self._ink(self.grey)
        self._grow(_halved(ink))  # This is a quarter of the work, and enough for most photos.
        if self._is_filled_by_other_grid or (self._light and not self._promising):
            return
        if not self._is_done:
            self._grow(ink)
        if not self._is_done:
            self._grow(ink, from_digits=True)
        written = any(field.written for field in self.fields)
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
        if not self._is_done:
            self._try_unlined(ink)

    def _grow_by_digits(self, seeds: list[Seed]) -> None:
        """Look for fields that lack some gridlines around these seeds, the largest first."""
        failures = 0
        for seed in sorted(seeds, key=lambda seed: -len(seed.indices)):
            if len(seed.indices) < UNLINED_CELLS or failures == UNLINED_SEEDS:
                return
            known = [*self._taken, *(field.crossings for field in self.fields if field.written)]
            is_known = any(_covers(crossings, seed.centres) for crossings in known)
            is_pattern = any(_covers(crossings, seed.centres) for crossings in self._patterns)
            if is_known or is_pattern or seed.indices.max() >= MAX_BLANK_LATTICE - 1:
                continue
            view = self._grey(WORKING_CELL_PX / seed.cell_size)
            field = unlined_field(view, Seed(seed.indices, view.from_photo(seed.corners)))
            if field and cell_size(field.crossings) >= READABLE_CELL_PX:
                log.info("found a field by its digits alone")
                self.fields = _with_field(self.fields, field)
            else:
                failures += 1

    def _try_unlined(self, ink: View) -> None:
        """Look for fields that lack some gridlines. This is the last attempt of the search."""
        self._grow_by_digits(self._grown)
        # Large digits merge with the lines between the rows, and so give no seeds. Erasing the
        # lines is slow, so it is done only if something about as long as a field was seen.
        lengths = [max(crossings.shape[:2]) - 1 for crossings in self.trace.lattices]
        has_rows = any(SIZE <= length < MAX_BLANK_LATTICE for length in lengths)
        if has_rows and not self.refusal and not any(field.written for field in self.fields):
            seeds = find_seeds(without_long_lines(ink.pixels), from_digits=True)
            self._grow_by_digits([Seed(seed.indices, ink.to_photo(seed.corners)) for seed in seeds])

    def _saw_part_of_a_sheet(self) -> bool:
        """Tell whether a lattice that gave no field is a partly hidden or too small sheet."""
        known = [*self._taken, *(part.crossings for part in self.fields)]
        for crossings in sorted(self._parts, key=lambda part: -part.size):
            if not any(_overlap(crossings, other) for other in known):
                view = self.photo.grey(WORKING_CELL_PX / cell_size(crossings))
                cells = survey(view.pixels, view.from_photo(crossings))
                handwritten = cells.ways * (1 - cells.printed[..., None])
                if handwritten.sum(axis=(0, 1)).max() >= PART_DIGITS:
                    return True
                known.append(crossings)
        return False

    def saw_another_sheet(self) -> bool:
        """Tell whether the photo shows a grid or a sheet of paper that gave no field to score."""
        # A plainly blank field is a spare sheet, so it doesn't mean that a player is missing.
        known = [
            field.crossings
            for field in self.fields
            if field.written or field.digits + field.clutter < MIN_WRITTEN_CELLS
        ]
        for grid in self._refused:
            if not any(_overlap(grid, crossings) for crossings in known):
                return True
        if self._saw_part_of_a_sheet():
            return True
        return any(map(self._leaves_room, known)) and has_other_paper(self.photo, known)

    def run(self) -> None:
        """Search for dark gridlines, and then if necessary for light ones on the negative."""
        self._try_copies()
        if not self._is_done or any(field.inverted for field in self.fields):
            inverted_centres = [field.crossings[3, 3:4] for field in self.fields if field.inverted]
            self._taken = [
                taken
                for taken in self._taken
                if not any(_covers(taken, centre) for centre in inverted_centres)
            ]
            self._light = True
            self._promising = False
            self._patterns = []
            self._grown = []
            self._try_copies()


def _in_reading_order(fields: list[Field]) -> list[Field]:
    """Sort fields into rows from the top, and each row from the left."""
    ordered: list[Field] = []
    remaining = sorted(fields, key=lambda field: field.crossings[3, 3, 1])
    while remaining:
        # A row holds the fields whose centres lie above the lower edge of the highest one.
        lower_edge = remaining[0].crossings[..., 1].max()
        count = sum(field.crossings[3, 3, 1] <= lower_edge for field in remaining)
        ordered += sorted(remaining[:count], key=lambda field: field.crossings[3, 3, 0])
        remaining = remaining[count:]
    return ordered


def find_fields(photo: Photo, trace: Trace | None = None) -> list[Field]:
    """Find all playing fields in a photo, in reading order.

    Raises `NoSheetError` or `CutOffError` if there is none to score. What the search sees on its
    way is added to `trace`.
    """
    search = _Search(photo, trace or Trace())
    search.run()
    log.info(
        "grew %d seeds into %d lattices, which hold %d fields",
        len(search.trace.seeds),
        len(search.trace.lattices),
        len(search.fields),
    )
    # A blank field counts only if no field is written on. Otherwise it is a spare one.
    fields = [field for field in search.fields if field.written]
    if not fields and not search.refusal:
        fields = [field for field in search.fields if not field.lost_cells]
    if not fields:
        raise search.refusal or why_no_sheet(photo, search.grey)
    if all(field.lost_cells > MAX_LOST_CELLS for field in fields):
        raise search.refusal or CutOffError("error.cut-off")
    in_view = [field for field in fields if field.lost_cells <= MAX_LOST_CELLS_BESIDE_OTHERS]
    another = len(in_view) < len(fields) or search.saw_another_sheet()
    if another:
        log.info("the photo shows another sheet or grid, which can't be scored")
    return _in_reading_order([replace(field, beside_unread_sheet=another) for field in in_view])
