"""Zoom in on each cell's ink, so that a small digit is read as sharply as a large one."""

from pathlib import Path

import cv2
import numpy as np

from kq_vision.imaging.patches import CELL_PX, PATCH_PX, Array, halve
from kq_vision.networks.run import Network

MODEL = Path(__file__).with_name("framer.onnx")
ROOM = 1.4  # the frame's side, in sides of the ink: a faint stroke that was missed still shows
FRAME_CELLS = (0.6, PATCH_PX / CELL_PX)  # from beyond what a photo resolves, to the whole patch
_network = Network(MODEL)


def find_ink(patches: Array, network: Network = _network) -> Array:
    """For large patches, [n, 3] in cells: the ink's x and y from the centre, and its size."""
    return network(halve(patches))[0]


def frame(patch: Array, ink: Array, zoom: float = 1, degrees: float = 0) -> Array:
    """A large patch to uint8 [48, 48] around its ink."""
    cell_px = len(patch) / FRAME_CELLS[1]
    side = min(max(ROOM * ink[2], FRAME_CELLS[0]), FRAME_CELLS[1]) / zoom
    slack = max(FRAME_CELLS[1] - side, 0) / 2
    centre = (len(patch) - 1) / 2 + cell_px * np.clip(ink[:2], -slack, slack)
    matrix = cv2.getRotationMatrix2D(centre.tolist(), degrees, 2 * PATCH_PX / (side * cell_px))
    matrix[:, 2] += PATCH_PX - 0.5 - centre
    large = cv2.warpAffine(patch, matrix, (2 * PATCH_PX,) * 2, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(large, (PATCH_PX, PATCH_PX), interpolation=cv2.INTER_AREA)
