"""The small picture of a sheet that is kept when its photo is gone.

It shows the straightened field and its bars in colour, and nothing else of the room.
"""

from dataclasses import replace

import cv2
import numpy as np

from kq_rules.lines import SIZE
from kq_vision.arrays import Colour, Floats, Grey
from kq_vision.digits import network
from kq_vision.digits.cutting import READING_CELL_PX, straighten
from kq_vision.digits.sighting import Sighting
from kq_vision.photos.patches import ROUGH_STRIDE, cell_size, flatten, flatten_smoothly, ink_grey
from kq_vision.photos.photo import SEARCH_PX, Photo

# These two are part of the scorebook's format.
CELL_PX = 64  # That is enough to read the cells again with a later model.
MARGIN_PX = 96  # That is a cell and a half, which holds the bars.
QUALITY = 70  # Of the JPEG. A picture then takes 30 to 45 KB.
_LINES = MARGIN_PX - 0.5 + CELL_PX * np.arange(SIZE + 1)
CROSSINGS = np.stack(np.meshgrid(_LINES, _LINES), axis=2)


def encode(pixels: Grey | Colour) -> bytes:
    """Compress grey or RGB pixels as the JPEG that is stored."""
    if pixels.ndim == 3:
        pixels = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))  # OpenCV expects blue first.
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()


def sheet_picture(photo: Photo, sighting: Sighting) -> bytes:
    """Cut the picture out of the photo.

    Reading has left a sharp grey copy of the photo and a small one in colour. The picture takes its
    detail from the first and its hues from the second, which saves decoding the photo again.
    """
    sharp = photo.grey(READING_CELL_PX / cell_size(sighting.crossings))
    crossings = sharp.from_photo(sighting.crossings)
    grey = flatten_smoothly(sharp.pixels, crossings, CELL_PX, MARGIN_PX, ROUGH_STRIDE)

    # A JPEG stores hues at half its resolution, so more would be wasted.
    small = photo.colour(SEARCH_PX / 2 / max(photo.size))
    colour = flatten(
        small.pixels, small.from_photo(sighting.crossings), CELL_PX // 2, MARGIN_PX // 2
    )
    hues = cv2.subtract(colour, cv2.merge([ink_grey(colour)] * 3), dtype=cv2.CV_16S)
    hues = cv2.resize(hues, grey.shape)
    return encode(np.asarray(cv2.add(cv2.merge([grey] * 3), hues, dtype=cv2.CV_8U)))


def open_picture(picture: bytes, sighting: Sighting) -> tuple[Photo, Sighting]:
    """Open a kept picture as a photo, and give the sighting its field's position in there."""
    return Photo(picture), replace(sighting, crossings=CROSSINGS)


def shapes_in(picture: bytes) -> Floats:
    """Work out the shapes of a kept picture's 36 digits, as today's model sees them."""
    return network.read(straighten(Photo(picture), CROSSINGS)).shapes
