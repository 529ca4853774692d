"""The pictures that only the page needs."""

from PIL import Image

from kq_vision.digits.sighting import Sighting
from kq_vision.imaging.patches import cell_size, flatten_smoothly
from kq_vision.imaging.photo import Photo, shrink

PREVIEW_PX = 1400  # longer side; a phone's screen has no more
PAPER_CELL_PX = 64
AROUND_FIELD = 2.25  # cells; the line for the name lies within them


def preview(photo: Photo) -> Image.Image:
    """The whole photo, turned as its corners are meant."""
    pixels = photo.colour(PREVIEW_PX / max(photo.size)).pixels
    return Image.fromarray(shrink(pixels, PREVIEW_PX / max(pixels.shape)))


def paper_picture(photo: Photo, sighting: Sighting) -> Image.Image:
    """The straightened field with what stands around it."""
    view = photo.colour(PAPER_CELL_PX / cell_size(sighting.crossings))
    crossings, margin = view.from_photo(sighting.crossings), round(AROUND_FIELD * PAPER_CELL_PX)
    return Image.fromarray(flatten_smoothly(view.pixels, crossings, PAPER_CELL_PX, margin))
