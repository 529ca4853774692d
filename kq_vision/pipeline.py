"""The order of the stages for one photo."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kq_vision.arrays import Patches, Points
from kq_vision.digits import network
from kq_vision.digits.bars import read_bars
from kq_vision.digits.ghosts import without_ghosts
from kq_vision.digits.placement import choose
from kq_vision.digits.reader import UNREADABLE, Reader
from kq_vision.digits.refusal import refusal_of
from kq_vision.digits.sighting import Sighting
from kq_vision.errors import EngineError, NoSheetError
from kq_vision.imaging.patches import cell_size, cut_patches, dark_on_light
from kq_vision.imaging.photo import Photo
from kq_vision.locate.corners import field_at
from kq_vision.locate.field import Field
from kq_vision.locate.search import Trace, find_fields
from kq_vision.locate.survey import hidden_share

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
    lost = np.minimum(2 * hidden, 1)
    chances = (1 - lost) * reading.chances + lost * (np.arange(UNREADABLE + 1) == UNREADABLE)
    return Sighting(
        index=0,
        crossings=crossings,
        reading=replace(reading, chances=chances),
        cut=hidden[:, 0] > 0,
        twelves=reading.twelves,
        inverted=inverted,
    )


def _read_field(photo: Photo, field: Field, read: Reader) -> tuple[Sighting, NoSheetError | None]:
    sightings = [_read(photo, place.crossings, read) for place in field.placements]
    choice = choose(field, [each.reading for each in sightings])
    best = replace(sightings[choice.best], beside_cut_sheet=field.beside_cut_sheet)
    bars = read_bars(photo, best.crossings, read, best.inverted)
    chosen = replace(best, reading=choice.reading, contested=choice.contested, bars=bars)
    return chosen, refusal_of(field, best.reading)


def read_photo(
    photo: Photo,
    read: Reader,
    corners: Sequence[float] | None = None,
    trace: Trace | None = None,
    as_given: bool = False,
) -> list[Sighting]:
    """Locate, straighten, read. `as_given` takes the corners as those of A1, F1, F6 and A6."""
    fields = find_fields(photo, trace) if corners is None else [field_at(photo, corners, as_given)]
    found = [_read_field(photo, field, read) for field in fields]
    if as_given:  # on a person's way to the right turn lie some that can't be read
        return [sighting for sighting, _ in found]
    refusals = [refusal for _, refusal in found if refusal]
    if len(refusals) == len(found):
        raise max(refusals, key=lambda refusal: refusal.may_hold_sheet)
    # Beside readable sheets, an illegible one stays, so that its player doesn't vanish.
    kept = [sighting for sighting, refusal in found if not refusal or refusal.may_hold_sheet]
    return [replace(sighting, index=index) for index, sighting in enumerate(kept)]
