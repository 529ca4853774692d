"""The order of the stages for one photo."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from kq_vision.arrays import Patches, Points
from kq_vision.digits import network
from kq_vision.digits.bars import read_bars
from kq_vision.digits.candidates import at_likeliest_candidate, position_chances
from kq_vision.digits.ghosts import without_ghosts
from kq_vision.digits.reader import UNREADABLE, Reader
from kq_vision.digits.refusal import is_foreign, refusal_of
from kq_vision.digits.sighting import FieldCandidate, Sighting
from kq_vision.errors import EngineError, NoSheetError
from kq_vision.locate.corners import field_at
from kq_vision.locate.field import GOOD_FIT, Field
from kq_vision.locate.search import Trace, find_fields
from kq_vision.locate.survey import hidden_share
from kq_vision.photos.patches import cell_size, cut_patches, dark_on_light
from kq_vision.photos.photo import Photo

MAX_MISREAD = 4  # cells expected to be wrong
HARMLESS_CUT = 0.1  # share of a cell's middle; a crop that takes no more leaves the digit whole
READING_CELL_PX = 54  # a small digit then still fills its frame, where the photo has the pixels


def reader_for(engine: str) -> Reader:
    if engine == "network":
        return network.read
    if engine != "tesseract":
        raise EngineError("error.choice", flag="engine", choices="network, tesseract", value=engine)
    from kq_vision.digits import tesseract  # late: only this engine needs pytesseract

    tesseract.require_program()
    return tesseract.read


def _cut(photo: Photo, crossings: Points) -> tuple[Patches, bool]:
    view = photo.grey(READING_CELL_PX / cell_size(crossings))
    return dark_on_light(cut_patches(view.pixels, view.from_photo(crossings), large=True))


def straighten(photo: Photo, crossings: Points) -> Patches:
    """The field's cells in reading order, uint8 [36, 96, 96], always dark on light."""
    return _cut(photo, crossings)[0]


def _read(photo: Photo, crossings: Points, read: Reader) -> Sighting:
    patches, inverted = _cut(photo, crossings)
    reading = without_ghosts(read(patches), patches)
    # What shows of a cut digit can look like another: half an 8 is a clear 3.
    hidden = hidden_share(crossings, photo.size[::-1]).reshape(-1, 1)
    hidden = np.where(hidden > HARMLESS_CUT, hidden, 0)
    lost = np.minimum(2 * hidden, 1)
    chances = (1 - lost) * reading.chances + lost * (np.arange(UNREADABLE + 1) == UNREADABLE)
    reading = replace(reading, chances=chances)
    return Sighting(0, crossings, reading, cut=hidden[:, 0] > 0, inverted=inverted)


def _read_field(
    photo: Photo, field: Field, read: Reader, usual_margins: Collection[str]
) -> tuple[Sighting, NoSheetError | None]:
    each = [_read(photo, position.crossings, read) for position in field.positions]
    chances = position_chances(photo, field.positions, [one.reading for one in each], usual_margins)
    places = [
        FieldCandidate(one.crossings, one.reading, one.cut, chance)
        for one, chance in zip(each, chances.tolist(), strict=True)
    ]
    best = each[chances.argmax()]
    sighting = replace(
        at_likeliest_candidate(best, places),
        beside_cut_sheet=field.beside_cut_sheet,
        foreign=is_foreign(field, best.reading),
        margins=" ".join(field.positions[chances.argmax()].margins),
        bars=read_bars(photo, best.crossings, read, best.inverted),
    )
    # Ragged gridlines and poor reading together say that the cells were cut in the wrong places.
    misread = (1 - sighting.reading.chances[:, :UNREADABLE].max(axis=1)).sum()
    if field.fit < GOOD_FIT and misread > MAX_MISREAD:
        sighting = replace(sighting, contested=np.ones_like(sighting.contested), candidates=())
    return sighting, refusal_of(field, best.reading)


def read_photo(
    photo: Photo,
    read: Reader,
    corners: Sequence[float] | None = None,
    trace: Trace | None = None,
    as_given: bool = False,
    usual_margins: Collection[str] = (),
) -> list[Sighting]:
    """Locate, straighten, read. `as_given` takes the corners as those of A1, F1, F6 and A6.

    `usual_margins` are the sides on which this family's sheets have bars or headings.
    """
    fields = find_fields(photo, trace) if corners is None else [field_at(photo, corners, as_given)]
    found = [_read_field(photo, field, read, usual_margins) for field in fields]
    if as_given:  # on a person's way to the right turn lie some that can't be read
        return [sighting for sighting, _ in found]
    refusals = [refusal for _, refusal in found if refusal]
    if len(refusals) == len(found):
        raise max(refusals, key=lambda refusal: refusal.may_hold_sheet)
    # Beside readable sheets, an illegible one stays, so that its player doesn't vanish.
    kept = [sighting for sighting, refusal in found if not refusal or refusal.may_hold_sheet]
    return [replace(sighting, index=index) for index, sighting in enumerate(kept)]
