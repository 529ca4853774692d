"""Fill in strokes of which only the outline is left.

The document filter of a scanner app compares each pixel with its surroundings, so it takes the
middle of a broad stroke for paper. The outlines part a patch into white *regions*. A narrow region
that lies one outline away from the open paper is the inside of a stroke. The hole in a digit's loop
lies two outlines away, and stays white.
"""

import cv2
import numpy as np

from kq_vision.arrays import Flags, Grey, Patches
from kq_vision.photos.patches import MARGIN_PX, paper_level

INK_QUANTILE = 0.98  # Outlines and gridlines cover more of the patches than the rest of this share.
OUTLINE_LEVEL = 0.4  # A pixel with this share of the ink's darkness is part of an outline.
ONE_OUTLINE = 1.7  # A region at so many times the usual distance from the paper is a loop's hole.
# Lengths are in pixels of a large patch.
GAP_PX = 3  # Outlines are thickened by a square of this size, which closes their gaps.
OPEN_PAPER_PX = 6  # A region that reaches so far from any ink is too wide for a stroke.
SPECK_PX = 5  # The thickening hides the narrowest insides, so specks of this size are closed too.


def _insides(outlines: Grey) -> Flags:
    """Flag the regions between these outlines that are the insides of strokes."""
    count, labels = cv2.connectedComponents(1 - outlines, connectivity=4)
    regions = np.asarray(labels, np.int32)
    from_ink = cv2.distanceTransform(1 - outlines, cv2.DIST_L2, 3)
    is_paper = np.bincount(regions[from_ink > OPEN_PAPER_PX], minlength=count) > 0
    from_paper = cv2.distanceTransform((~is_paper[regions]).view(np.uint8), cv2.DIST_L2, 3)
    narrow = ~is_paper[regions] & (outlines == 0)
    if not narrow.any():
        return np.asarray(narrow)
    distances = np.full(count, np.inf)
    np.minimum.at(distances, regions[narrow], from_paper[narrow])
    usual = np.median(distances[regions[narrow]])
    return np.asarray(distances[regions] < ONE_OUTLINE * usual)


def with_filled_strokes(patches: Patches) -> Patches:
    """Fill the hollow strokes in a field's large patches with ink."""
    rim = 2 * MARGIN_PX
    paper = paper_level(patches[:, rim:-rim, rim:-rim])[:, None, None]
    darkness = (1 - patches / paper).clip(0).reshape(-1, patches.shape[2])
    ink = np.float32(np.quantile(darkness, INK_QUANTILE))
    outlines = (darkness > OUTLINE_LEVEL * ink).view(np.uint8)
    insides = _insides(np.asarray(cv2.dilate(outlines, np.ones((GAP_PX, GAP_PX), np.uint8))))
    # Widen the insides until they overlap the outlines, which were thickened at their expense.
    strokes = cv2.dilate(insides.view(np.uint8), np.ones((GAP_PX + 2, GAP_PX + 2), np.uint8))
    speck = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (SPECK_PX, SPECK_PX))
    closed = cv2.morphologyEx(np.maximum(darkness, ink * strokes), cv2.MORPH_CLOSE, speck)
    smooth = cv2.GaussianBlur(closed, (0, 0), 1).reshape(patches.shape)
    return np.asarray((paper * (1 - smooth)).clip(0, 255), np.uint8)
