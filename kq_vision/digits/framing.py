"""Zoom in on each cell's ink, so that a small digit is read as sharply as a large one."""

import cv2
import numpy as np

from kq_vision.arrays import Floats, Grey, Patches
from kq_vision.networks.models import SHIPPED, Models
from kq_vision.photos.patches import CELL_PX, PATCH_PX, halve

ROOM = 1.4  # A frame is so much larger than its ink, so a faint stroke that was missed still shows.
# The range of a frame's side, in cells. A smaller frame would show no more detail, and the largest
# is the whole patch.
FRAME_CELLS = (0.5, PATCH_PX / CELL_PX)


def find_ink(patches: Patches, models: Models = SHIPPED) -> Floats:
    """Find the ink in large patches. Return its x and y from the centre and its size, in cells.

    The result is [n, 3].
    """
    return models.framer(halve(patches))[0]


def frame(patch: Grey, ink: Floats, zoom: float = 1, degrees: float = 0) -> Grey:
    """Cut a square of 48×48 pixels around the ink of a large patch.

    `ink` is the patch's row of `find_ink`. `zoom` and `degrees` vary the frame for a second look.
    """
    cell_px = len(patch) / FRAME_CELLS[1]
    side = min(max(ROOM * ink[2], FRAME_CELLS[0]), FRAME_CELLS[1]) / zoom
    slack = max(FRAME_CELLS[1] - side, 0) / 2
    centre = (len(patch) - 1) / 2 + cell_px * ink[:2].clip(-slack, slack)
    scale = 2 * PATCH_PX / (side * cell_px)
    matrix = np.asarray(cv2.getRotationMatrix2D(centre.tolist(), degrees, scale), float)
    matrix[:, 2] += PATCH_PX - 0.5 - centre
    large = cv2.warpAffine(patch, matrix, (2 * PATCH_PX,) * 2, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(cv2.resize(large, (PATCH_PX, PATCH_PX), interpolation=cv2.INTER_AREA))
