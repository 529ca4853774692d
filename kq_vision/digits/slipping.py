"""Read a sheet that was written on a plastic sleeve, in which the paper has slipped since.

All digits then lie off their cells by the same offset, and the gridlines run through them. So the
cells are cut out around the ink, and the gridlines are taken out of them.
"""

import cv2
import numpy as np

from kq_vision.arrays import Grey, Patches, Points
from kq_vision.digits.cutting import straighten
from kq_vision.digits.framing import find_ink
from kq_vision.photos.patches import cell_size
from kq_vision.photos.photo import Photo

# Ink has slipped if it lies more than this share of a cell off the middle. On simulated sheets that
# haven't slipped, the framer's first measurement of that offset stays within 0.05.
MAX_OFFSET = 0.1
CENTRING_ROUNDS = 2  # Ink that lies partly outside its patch is only seen whole after one move.
# These two are in pixels of a large patch, in which a cell is 72 pixels wide.
GRIDLINE_LENGTH_PX = 81  # No stroke of a digit is as long and straight as this.
GRIDLINE_WIDTH_PX = 13  # No gridline is as wide as this.


def _around_the_ink(photo: Photo, crossings: Points) -> Points:
    """Move a field's crossings so that the ink usually lies in the middle of its cell."""
    for _ in range(CENTRING_ROUNDS):
        right, down = np.median(find_ink(straighten(photo, crossings))[:, :2], axis=0)
        move = right * np.gradient(crossings, axis=1) + down * np.gradient(crossings, axis=0)
        crossings = crossings + move
    return crossings


def has_slipped(photo: Photo, crossings: Points) -> bool:
    """Tell whether the ink lies off the grid that has these crossings."""
    offset_px = np.linalg.norm(_around_the_ink(photo, crossings) - crossings, axis=2).mean()
    return bool(offset_px > MAX_OFFSET * cell_size(crossings))


def _closed(patch: Grey, height: int, width: int) -> Grey:
    """Keep only the dark areas that are at least this high and wide."""
    kernel = np.ones((height, width), np.uint8)
    return np.asarray(cv2.morphologyEx(patch, cv2.MORPH_CLOSE, kernel))


def _without_gridlines(patch: Grey) -> Grey:
    """Brighten a large patch's gridlines by just as much as they darken the paper.

    A stroke that crosses a gridline is darker than the line alone, so it remains.
    """
    horizontal = _closed(patch, 1, GRIDLINE_LENGTH_PX)
    vertical = _closed(patch, GRIDLINE_LENGTH_PX, 1)
    gain = np.maximum(
        (_closed(horizontal, GRIDLINE_WIDTH_PX, 1) + 1.0) / (horizontal + 1.0),
        (_closed(vertical, 1, GRIDLINE_WIDTH_PX) + 1.0) / (vertical + 1.0),
    )
    return np.asarray((gain * patch).clip(0, 255), np.uint8)


def centred(photo: Photo, crossings: Points) -> Patches:
    """Cut out the cells around their ink, as large patches without gridlines."""
    patches = straighten(photo, _around_the_ink(photo, crossings))
    return np.array([_without_gridlines(patch) for patch in patches])
