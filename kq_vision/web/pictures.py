"""The pictures that only the page needs."""

from contextlib import suppress

from PIL import Image

from kq_vision.book.database import Database
from kq_vision.book.sightings import load_sightings
from kq_vision.book.uploads import photo_of
from kq_vision.digits.sighting import Sighting
from kq_vision.errors import ScanError
from kq_vision.photos.patches import cell_size, flatten_smoothly
from kq_vision.photos.photo import Photo, shrink
from kq_vision.report.sheet_picture import field_picture

PREVIEW_PX = 2400  # longer side; enough to zoom in on one of six sheets
PAPER_CELL_PX = 64
AROUND_FIELD = 2.25  # cells; the line for the name lies within them


def preview(photo: Photo) -> Image.Image:
    """The whole photo, turned as its corners are meant."""
    pixels = photo.colour(PREVIEW_PX / max(photo.size)).pixels
    return Image.fromarray(shrink(pixels, PREVIEW_PX / max(pixels.shape)))


def field_of(db: Database, sheet: str) -> Image.Image | None:
    """Straighten a sheet's field, if there is any picture of it."""
    for evidence in load_sightings(db, "id", [sheet]):
        with suppress(ScanError):
            return field_picture(*photo_of(db, evidence))
    return None


def paper_picture(photo: Photo, sighting: Sighting) -> Image.Image:
    """The straightened field with what stands around it."""
    view = photo.colour(PAPER_CELL_PX / cell_size(sighting.crossings))
    crossings, margin = view.from_photo(sighting.crossings), round(AROUND_FIELD * PAPER_CELL_PX)
    return Image.fromarray(flatten_smoothly(view.pixels, crossings, PAPER_CELL_PX, margin))
