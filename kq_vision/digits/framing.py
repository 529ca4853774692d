"""Zoom in on each cell's ink, so that a small digit is read as sharply as a large one."""

import cv2
import numpy as np

from kq_vision.arrays import Floats, Grey, Patches
from kq_vision.networks.models import SHIPPED, Models
from kq_vision.photos.patches import CELL_PX, PATCH_PX, halve

ROOM = 1.4  # the frame's side, in sides of the ink: a faint stroke that was missed still shows
FRAME_CELLS = (0.5, PATCH_PX / CELL_PX)  # from beyond what a photo resolves, to the whole patch


def find_ink(patches: Patches, models: Models = SHIPPED) -> Floats:
    """For large patches, [n, 3] in cells: the ink's x and y from the centre, and its size."""
    return models.framer(halve(patches))[0]


def frame(patch: Grey, ink: Floats, zoom: float = 1, degrees: float = 0) -> Grey:
    """A large patch to uint8 [48, 48] around its ink."""
    cell_px = len(patch) / FRAME_CELLS[1]
    side = min(max(ROOM * ink[2], FRAME_CELLS[0]), FRAME_CELLS[1]) / zoom
    slack = max(FRAME_CELLS[1] - side, 0) / 2
    centre = (len(patch) - 1) / 2 + cell_px * np.clip(ink[:2], -slack, slack)
    scale = 2 * PATCH_PX / (side * cell_px)
    matrix = np.asarray(cv2.getRotationMatrix2D(centre.tolist(), degrees, scale), float)
    matrix[:, 2] += PATCH_PX - 0.5 - centre
    large = cv2.warpAffine(patch, matrix, (2 * PATCH_PX,) * 2, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(cv2.resize(large, (PATCH_PX, PATCH_PX), interpolation=cv2.INTER_AREA))
