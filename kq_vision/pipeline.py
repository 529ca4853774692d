"""The order of the stages for one photo."""

from collections.abc import Sequence

import numpy as np

from kq_vision.digits import network
from kq_vision.digits.ghosts import without_ghosts
from kq_vision.digits.placement import choose
from kq_vision.digits.reader import UNREADABLE, Reader, Reading
from kq_vision.digits.sighting import Sighting
from kq_vision.errors import EngineError
from kq_vision.imaging.patches import Array, cell_size, cut_patches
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


def straighten(photo: Photo, crossings: Array) -> Array:
    """The field's cells in reading order, uint8 [36, 96, 96]."""
    view = photo.grey(READING_CELL_PX / cell_size(crossings))
    return cut_patches(view.pixels, view.from_photo(crossings), large=True)


def _read_field(photo: Photo, field: Field, index: int, read: Reader) -> Sighting:
    cuts = (straighten(photo, place.crossings) for place in field.placements)
    readings = [without_ghosts(read(patches), patches) for patches in cuts]
    choice = choose(field, readings)
    # What shows of a cut digit can look like another: half an 8 is a clear 3.
    hidden = hidden_share(choice.placement.crossings, photo.size[::-1]).reshape(-1, 1)
    lost = np.minimum(2 * hidden, 1)
    chances = (1 - lost) * choice.reading.chances + lost * (np.arange(12) == UNREADABLE)
    return Sighting(
        index=index,
        crossings=choice.placement.crossings,
        reading=Reading(chances, choice.reading.shapes),
        contested=choice.contested,
        cut=hidden[:, 0] > 0,
        beside_cut_sheet=field.beside_cut_sheet,
    )


def read_photo(
    photo: Photo,
    read: Reader,
    corners: Sequence[float] | None = None,
    trace: Trace | None = None,
    as_given: bool = False,
) -> list[Sighting]:
    """Locate, straighten, read. `as_given` takes the corners as those of A1, F1, F6 and A6."""
    fields = find_fields(photo, trace) if corners is None else [field_at(photo, corners, as_given)]
    return [_read_field(photo, field, index, read) for index, field in enumerate(fields)]
