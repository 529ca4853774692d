"""Say why no field was found: the photo is too small, too dark or too blurred, or shows none."""

import cv2
import numpy as np

from kq_vision.arrays import Grey
from kq_vision.errors import NoSheetError
from kq_vision.photos.photo import Photo

SMALL_PHOTO_PX = 300  # A photo with a shorter long side is a thumbnail.
DARK_LEVEL = 45  # A photo is too dark if even its brightest hundredth is below this grey level.
# A photo is blurred if its fine contrast is below this share of its coarse contrast. Sharp strokes
# give 0.3.
BLURRED_DETAIL = 0.17
BLANK_CONTRAST = 3  # With fewer grey levels of contrast, it is a plain wall and not a blur.


def too_small() -> NoSheetError:
    """Make the error for a sheet that has too few pixels to be read."""
    return NoSheetError("error.too-small", may_hold_sheet=True)


def _top(values: cv2.typing.MatLike, share: float) -> float:
    """Give the value that only this share of a picture's pixels exceed."""
    sample = values[::3, ::3].ravel()
    rank = int((1 - share) * (len(sample) - 1))
    return float(np.partition(sample, rank)[rank])


def why_no_sheet(photo: Photo, copy: Grey) -> NoSheetError:
    """Make the error for a photo in which no field was found.

    `copy` is the grey copy that was searched, with about 1,000 pixels on its longer side.
    """
    if max(photo.size) < SMALL_PHOTO_PX:
        return too_small()
    grey = copy.astype(np.float32)
    if _top(grey, 0.01) < DARK_LEVEL:
        return NoSheetError("error.too-dark", may_hold_sheet=True)
    fine, middle = (cv2.GaussianBlur(grey, (6 * sigma + 1,) * 2, sigma) for sigma in (1, 2))
    # Two box blurs are much like a Gaussian with a sigma of 8, and take a tenth of the time.
    coarse = cv2.blur(cv2.blur(grey, (19, 19)), (19, 19))
    detail, shapes = (_top(cv2.absdiff(fine, other), 0.002) for other in (middle, coarse))
    if shapes > BLANK_CONTRAST and detail < BLURRED_DETAIL * shapes:
        return NoSheetError("error.too-blurred", may_hold_sheet=True)
    return NoSheetError("error.no-sheet")
