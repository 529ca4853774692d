"""Turn one photo into sightings: locate each field, straighten its cells, and read them."""

import logging
import time
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from kq_vision.arrays import Patches, Points
from kq_vision.digits import network
from kq_vision.digits.bar_in_field import Shift, likeliest_shift
from kq_vision.digits.bars import read_bars
from kq_vision.digits.candidates import SERIOUS, at_likeliest_candidate, position_chances
from kq_vision.digits.cutting import cut_cells, straighten
from kq_vision.digits.ghosts import without_ghosts
from kq_vision.digits.reader import EMPTY, UNREADABLE, Reader, Reading
from kq_vision.digits.refusal import LEGIBLE, is_foreign, refusal_of
from kq_vision.digits.retouching import STROKE_RETOUCHES, Retouch, best_retouch, with_first_reading
from kq_vision.digits.shaking import is_shaken
from kq_vision.digits.sighting import FieldCandidate, Sighting
from kq_vision.digits.turned import with_turned_digits
from kq_vision.errors import EngineError, NoSheetError, OtherGridError
from kq_vision.locate.corners import field_at
from kq_vision.locate.field import GOOD_FIT, Field
from kq_vision.locate.paper import has_other_paper
from kq_vision.locate.search import Trace, find_fields
from kq_vision.locate.survey import hidden_share
from kq_vision.networks.run import softmax
from kq_vision.photos.photo import Photo

log = logging.getLogger(__name__)

MAX_MISREAD = 4  # A reading is poor if more cells than this are expected to be wrong.
# A photo is checked for camera shake only if more cells than this are expected to be wrong.
WORTH_ADVICE = 0.5
HARMLESS_CUT = 0.1  # A crop that takes no more of a cell's middle than this leaves its digit whole.
# When a field is moved off a bar, it gains a new row or column. That strip's reading is believed if
# it has at least this many legible digits. With fewer, the strip counts as covered, and what shows
# there may be the edge of whatever covers it.
LEGIBLE_STRIP = 5


def reader_for(engine: str) -> Reader:
    """Give the digit reader that `--engine` names. Raises `EngineError` if it isn't available."""
    if engine == "network":
        return network.read
    if engine != "tesseract":
        raise EngineError("error.choice", flag="engine", choices="network, tesseract", value=engine)
    from kq_vision.digits import tesseract  # Imported late, as only it needs pytesseract.

    tesseract.require_program()
    return tesseract.read


def _read_position(
    photo: Photo, crossings: Points, read: Reader, retouch: Retouch | None
) -> tuple[Sighting, Patches]:
    """Read the 36 cells between these crossings. Return the sighting, and the cells' patches."""
    plain_patches, inverted = cut_cells(photo, crossings)
    patches = retouch(photo, crossings) if retouch else plain_patches
    reading = without_ghosts(read(patches), patches)
    # Changing the strokes can make a wrong digit look clear, so mix in the plain cells' reading.
    if retouch in STROKE_RETOUCHES:
        reading = with_first_reading(reading, without_ghosts(read(plain_patches), plain_patches))
    # A digit that the photo's edge cuts can look like another: half an 8 is a clear 3. So the more
    # of a cell lies outside the photo, the more of its chances go to "unreadable".
    hidden = hidden_share(crossings, photo.size[::-1]).reshape(-1, 1)
    hidden = np.where(hidden > HARMLESS_CUT, hidden, 0)
    lost = np.minimum(2 * hidden, 1)
    chances = (1 - lost) * reading.chances + lost * (np.arange(UNREADABLE + 1) == UNREADABLE)
    reading = replace(reading, chances=chances)
    return Sighting(0, crossings, reading, cut=hidden[:, 0] > 0, inverted=inverted), patches


def _read_shifted(photo: Photo, shift: Shift, read: Reader, retouch: Retouch | None) -> Sighting:
    """Read a field again, moved by one row or column because it had taken in a bar.

    If the row or column that it gains seems to be covered, those six cells count as unreadable.
    """
    sighting, _ = _read_position(photo, shift.crossings, read, retouch)
    chances = sighting.reading.chances.copy()
    if (chances[shift.new_cells, :EMPTY].max(axis=1) > LEGIBLE).sum() < LEGIBLE_STRIP:
        chances[shift.new_cells] = np.arange(UNREADABLE + 1) == UNREADABLE
    return replace(sighting, reading=replace(sighting.reading, chances=chances))


def _candidate(sighting: Sighting, chance: float) -> FieldCandidate:
    """Make a candidate of the position at which a sighting was read."""
    return FieldCandidate(sighting.crossings, sighting.reading, sighting.cut, chance)


def _choose_position(
    photo: Photo,
    field: Field,
    read: Reader,
    usual_margins: Collection[str],
    retouch: Retouch | None = None,
) -> Sighting:
    """Read a field at each position that it may have, and return the sighting at the likeliest.

    The sighting includes what is written in the bars. If an outer row or column looks like a bar,
    the field moved away from that bar is tried as a further position.
    """
    results = [
        _read_position(photo, position.crossings, read, retouch) for position in field.positions
    ]
    readings = [sighting.reading for sighting, _ in results]
    chances = position_chances(photo, field.positions, readings, usual_margins)
    log.info("field with fit %.2f; chances of its positions: %s", field.fit, chances.round(3))
    likeliest = int(chances.argmax())
    best, patches = results[likeliest]
    # Look for digits that were written turned only after the position is chosen. Otherwise a
    # position that lies the wrong way up would read well too.
    best = replace(best, reading=with_turned_digits(best.reading, patches, read))
    sightings = [sighting for sighting, _ in results]
    sightings[likeliest] = best
    candidates = list(map(_candidate, sightings, chances.tolist()))
    position = field.positions[likeliest]
    margins = " ".join(position.margins)
    bars = read_bars(photo, best.crossings, read, best.inverted)

    shift = None if field.given else likeliest_shift(position, best.reading, bars, photo.size)
    if shift:
        stays, moves = (chances[likeliest] * softmax(np.array([0, shift.weight]))).tolist()
        log.info("its strip at the %s is a bar with a chance of %.3f", shift.side, moves)
        if moves > SERIOUS:
            shifted = _read_shifted(photo, shift, read, retouch)
            candidates[likeliest] = _candidate(best, stays)
            candidates.append(_candidate(shifted, moves))
            if moves == max(candidate.chance for candidate in candidates):
                margins = " ".join(sorted({*margins.split(), shift.side}))
                bars = read_bars(photo, shifted.crossings, read, best.inverted)
    return replace(at_likeliest_candidate(best, candidates), margins=margins, bars=bars)


def _likeliest_reading(sighting: Sighting) -> Reading:
    """Give what was read at a sighting's likeliest position, with no other candidate mixed in."""
    return sighting.candidates[0].reading if sighting.candidates else sighting.reading


def _choose_retouch(photo: Photo, field: Field, sighting: Sighting, read: Reader) -> Retouch | None:
    """Find the retouch that helps a poorly read field, or return None if there is none."""
    reading = _likeliest_reading(sighting)
    if isinstance(refusal_of(field, reading), OtherGridError):
        return None  # A retouch could merge a calendar's numbers into what look like digits.
    retouch = best_retouch(photo, sighting.crossings, reading, read)
    if retouch or np.array_equal(sighting.crossings, field.crossings):
        return retouch
    # The fault may have made a wrong position read best, so try the search's first choice too.
    return best_retouch(photo, field.crossings, reading, read)


def _read_field(
    photo: Photo, field: Field, read: Reader, usual_margins: Collection[str]
) -> tuple[Sighting, NoSheetError | None]:
    """Read a field. Return its sighting, and the reason not to score it if there is one."""
    sighting = _choose_position(photo, field, read, usual_margins)
    if retouch := _choose_retouch(photo, field, sighting, read):
        sighting = _choose_position(photo, field, read, usual_margins, retouch)
    reading = _likeliest_reading(sighting)
    foreign = is_foreign(field, reading)
    sighting = replace(sighting, beside_unread_sheet=field.beside_unread_sheet, foreign=foreign)
    # Ragged gridlines and a poor reading together mean that the cells were cut out wrongly.
    misread = (1 - sighting.reading.clarity).sum()
    if field.fit < GOOD_FIT and misread > MAX_MISREAD:
        log.info("ragged gridlines and about %.0f misread cells: all cells are in doubt", misread)
        sighting = replace(sighting, contested=np.ones_like(sighting.contested), candidates=())
    if misread > WORTH_ADVICE and is_shaken(straighten(photo, sighting.crossings)):
        log.info("the photo is shaken")
        sighting = replace(sighting, shaken=True)
    refusal = refusal_of(field, reading, sighting.shaken)
    if refusal:
        log.info("the field is refused: %s", refusal)
    return sighting, refusal


def read_photo(
    photo: Photo,
    read: Reader,
    corners: Sequence[float] | None = None,
    trace: Trace | None = None,
    as_given: bool = False,
    usual_margins: Collection[str] = (),
) -> list[Sighting]:
    """Find and read every sheet in a photo. Raises a `ScanError` if there is none to score.

    Args:
        photo: The decoded photo.
        read: The digit reader; see `reader_for`.
        corners: The x and y of one field's four corners, if a person gave them. Nothing is
            searched for then.
        trace: Collects what the search sees, for `--debug`.
        as_given: Take the corners as those of A1, F1, F6 and A6, whichever way the digits lie.
        usual_margins: The sides on which this family's sheets have bars or headings.
    """
    started = time.perf_counter()
    fields = find_fields(photo, trace) if corners is None else [field_at(photo, corners, as_given)]
    located = time.perf_counter()
    log.info("located %d field(s) in %.0f ms", len(fields), 1000 * (located - started))

    results = [_read_field(photo, field, read, usual_margins) for field in fields]
    log.info("read the cells and bars in %.0f ms", 1000 * (time.perf_counter() - located))
    if as_given:
        # The person is trying rotations. Return even an unreadable result, so that they can go on
        # to the next.
        return [sighting for sighting, _ in results]

    refusals = [refusal for _, refusal in results if refusal]
    if len(refusals) == len(results):
        raise max(refusals, key=lambda refusal: refusal.may_hold_sheet)
    # Beside readable sheets, an illegible one stays, so that its player doesn't vanish.
    sheets = [sighting for sighting, refusal in results if not refusal or refusal.may_hold_sheet]
    # Most refused fields are only a pattern in the tablecloth. But a filled-in grid, or a further
    # piece of paper in the photo, may be a player's sheet, so the other sheets get a warning.
    if len(sheets) < len(results) and not sheets[0].beside_unread_sheet:
        is_grid = any(isinstance(refusal, OtherGridError) for refusal in refusals)
        if is_grid or has_other_paper(photo, [sighting.crossings for sighting in sheets]):
            sheets = [replace(sighting, beside_unread_sheet=True) for sighting in sheets]
    return [replace(sighting, index=index) for index, sighting in enumerate(sheets)]
