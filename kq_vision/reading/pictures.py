"""The small picture of a sheet that is kept when its photo is gone.

It shows the straightened field and its bars in grey, and nothing else of the room.
"""

from dataclasses import replace

import cv2
import numpy as np

from kq_rules.lines import SIZE
from kq_vision.arrays import Grey
from kq_vision.digits.sighting import Sighting
from kq_vision.photos.patches import ROUGH_STRIDE, cell_size, flatten_smoothly
from kq_vision.photos.photo import Photo
from kq_vision.pipeline import READING_CELL_PX

# These two are part of the scorebook's format.
CELL_PX = 64  # enough to read the cells again with a later model
MARGIN_PX = 96  # a cell and a half, which holds the bars
QUALITY = 70  # of the JPEG: about 25 KB
_LINES = MARGIN_PX - 0.5 + CELL_PX * np.arange(SIZE + 1)
CROSSINGS = np.stack(np.meshgrid(_LINES, _LINES), axis=2)


def encode(pixels: Grey) -> bytes:
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()


def sheet_picture(photo: Photo, sighting: Sighting) -> bytes:
    """Cut the picture out of the photo."""
    view = photo.grey(READING_CELL_PX / cell_size(sighting.crossings))
    crossings = view.from_photo(sighting.crossings)
    return encode(flatten_smoothly(view.pixels, crossings, CELL_PX, MARGIN_PX, ROUGH_STRIDE))


def open_picture(picture: bytes, sighting: Sighting) -> tuple[Photo, Sighting]:
    """Open the picture as a photo, with the sighting as it lies in there."""
    return Photo(picture), replace(sighting, crossings=CROSSINGS)
