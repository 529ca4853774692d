"""Where no field is found: was it the photo's fault, or is there plainly none?"""

import cv2
import numpy as np

from kq_vision.arrays import Floats, Grey
from kq_vision.errors import NoSheetError
from kq_vision.photos.photo import Photo

SMALL_PHOTO_PX, DARK_LEVEL = 300, 45  # longer side; grey level of the brightest hundredth
BLURRED_DETAIL = 0.17  # fine contrast against coarse; sharp strokes give 0.3
BLANK_CONTRAST = 3  # grey levels; a plain wall is not blurred, only bare


def too_small() -> NoSheetError:
    return NoSheetError("error.too-small", may_hold_sheet=True)


def _top(values: Floats, share: float) -> float:
    sample = values[::2, ::2].ravel()
    rank = int((1 - share) * (len(sample) - 1))
    return float(np.partition(sample, rank)[rank])


def why_no_sheet(photo: Photo, copy: Grey) -> NoSheetError:
    """`copy` is the search's, of about 1,000 pixels."""
    if max(photo.size) < SMALL_PHOTO_PX:
        return too_small()
    grey = copy.astype(np.float32)
    if _top(grey, 0.01) < DARK_LEVEL:
        return NoSheetError("error.too-dark", may_hold_sheet=True)
    fine, middle = (cv2.GaussianBlur(grey, (6 * sigma + 1,) * 2, sigma) for sigma in (1, 2))
    # As a Gaussian of 8, in a tenth of the time.
    coarse = cv2.blur(cv2.blur(grey, (19, 19)), (19, 19))
    detail, shapes = (_top(np.abs(np.subtract(fine, other)), 0.002) for other in (middle, coarse))
    if shapes > BLANK_CONTRAST and detail < BLURRED_DETAIL * shapes:
        return NoSheetError("error.too-blurred", may_hold_sheet=True)
    return NoSheetError("error.no-sheet")
