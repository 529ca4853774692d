"""The pictures that only the page needs."""

from contextlib import suppress

from PIL import Image

from kq_vision.actions.reading import best_picture
from kq_vision.book.database import Database
from kq_vision.book.sightings import load_sightings
from kq_vision.digits.sighting import Sighting
from kq_vision.errors import ScanError
from kq_vision.photos.patches import cell_size, flatten_smoothly
from kq_vision.photos.photo import Photo, shrink
from kq_vision.report.sheet_picture import field_picture

PREVIEW_PX = 2400  # The longer side. It is enough to zoom in on one sheet among six.
PAPER_CELL_PX = 64  # The side of a cell. A handwritten name is legible at this size.
AROUND_FIELD = 2.25  # In cells. The line for the player's name lies within this margin.


def preview(photo: Photo) -> Image.Image:
    """Shrink a whole photo for marking its corners. It is upright, as the corners assume."""
    pixels = photo.colour(PREVIEW_PX / max(photo.size)).pixels
    return Image.fromarray(shrink(pixels, PREVIEW_PX / max(pixels.shape)))


def field_of(db: Database, sheet: str) -> Image.Image | None:
    """Straighten a sheet's field, if there is any picture of it."""
    for sheet_photo in load_sightings(db, "id", [sheet]):
        with suppress(ScanError):
            return field_picture(*best_picture(db, sheet_photo))
    return None


def paper_picture(photo: Photo, sighting: Sighting) -> Image.Image:
    """Straighten a field together with the paper around it, which may show the player's name."""
    view = photo.colour(PAPER_CELL_PX / cell_size(sighting.crossings))
    crossings = view.from_photo(sighting.crossings)
    margin = round(AROUND_FIELD * PAPER_CELL_PX)
    return Image.fromarray(flatten_smoothly(view.pixels, crossings, PAPER_CELL_PX, margin))
