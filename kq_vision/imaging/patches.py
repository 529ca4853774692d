"""Cut cells out of a photo, and scale them for a network. Scanning and training share this."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

CELL_PX = 36
MARGIN_PX = 6  # a sixth of a cell: digits stray over the rules, and bowed rules stray as far
PATCH_PX = CELL_PX + 2 * MARGIN_PX
ROUGH_STRIDE = 1.4  # pixels; enough to find rules and turns, and half the work of reading
PAPER_QUANTILE = 0.75  # of a patch's pixels; even a fat marker leaves a quarter of them blank
CONTRAST_FLOOR = 0.02  # share of the paper's brightness; keeps noise on blank paper small


def ink_grey(rgb: Array) -> Array:
    """uint8 [h, w, 3] RGB to uint8 [h, w], in which yellow and orange ink are dark too."""
    red, green, blue = cv2.split(rgb)
    darkest = cv2.min(cv2.min(red, green), blue)
    return cv2.addWeighted(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), 0.6, darkest, 0.4, 0)


def cell_size(crossings: Array) -> float:
    """Mean length of a cell's side, for crossings [rows + 1, columns + 1, 2] as x, y."""
    sides = [np.linalg.norm(np.diff(crossings, axis=axis), axis=2).mean() for axis in (0, 1)]
    return float(np.mean(sides))


def corners_of(crossings: Array) -> Array:
    """[4, 2]: top left, top right, bottom right, bottom left."""
    return np.asarray(crossings[[0, 0, -1, -1], [0, -1, -1, 0]])


def cell_centres(crossings: Array) -> Array:
    """[rows, columns, 2] as x, y."""
    upper, lower = crossings[:-1], crossings[1:]
    return np.asarray((upper[:, :-1] + upper[:, 1:] + lower[:, :-1] + lower[:, 1:]) / 4)


def _interpolation(cells: int, cell_px: int, margin_px: int) -> Array:
    """[pixels, cells + 1]: each pixel as a mix of its two rules, extrapolated in the margin."""
    places = (np.arange(cells * cell_px + 2 * margin_px) - margin_px + 0.5) / cell_px
    rule = np.clip(np.floor(places).astype(int), 0, cells - 1)
    weights = np.zeros((len(places), cells + 1), np.float32)
    weights[np.arange(len(places)), rule] = 1 - (places - rule)
    weights[np.arange(len(places)), rule + 1] = places - rule
    return weights


def flatten(image: Array, crossings: Array, cell_px: int, margin_px: int) -> Array:
    """Warp `image` so that each cell between the crossings becomes a square of `cell_px`."""
    down = _interpolation(crossings.shape[0] - 1, cell_px, margin_px)
    across = _interpolation(crossings.shape[1] - 1, cell_px, margin_px)
    x, y = (down @ crossings[..., axis].astype(np.float32) @ across.T for axis in (0, 1))
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def flatten_smoothly(
    image: Array, crossings: Array, cell_px: int, margin_px: int, stride: float = 1
) -> Array:
    """As `flatten`, but averaging samples at most `stride` pixels apart, so no stroke drops out."""
    factor = int(np.clip(np.ceil(cell_size(crossings) / cell_px / stride), 1, 4))
    large = flatten(image, crossings, cell_px * factor, margin_px * factor)
    return cv2.resize(large, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def cut_patches(grey: Array, crossings: Array, large: bool = False) -> Array:
    """uint8 [cells, 48, 48], or large ones of 96: every cell with its margin, rules and all."""
    cell, margin = (2 * CELL_PX, 2 * MARGIN_PX) if large else (CELL_PX, MARGIN_PX)
    side = cell + 2 * margin
    flat = flatten_smoothly(grey, crossings, cell, margin, 1 if large else ROUGH_STRIDE)
    windows = np.lib.stride_tricks.sliding_window_view(flat, (side, side))
    return windows[::cell, ::cell].reshape(-1, side, side)


def halve(patches: Array) -> Array:
    """Large patches to ordinary ones."""
    column = patches.reshape(-1, 2 * PATCH_PX)
    small = cv2.resize(column, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return small.reshape(-1, PATCH_PX, PATCH_PX)


def paper_level(patches: Array) -> Array:
    """uint8 [n, h, w] to float32 [n]: the brightness of each patch's blank paper."""
    sample = patches[:, 1::3, 1::3].reshape(len(patches), -1)
    rank = int(PAPER_QUANTILE * sample.shape[1])
    return np.asarray(np.maximum(np.partition(sample, rank, axis=1)[:, rank], 8), np.float32)


def network_input(patches: Array) -> Array:
    """uint8 [n, h, w] to float32 [n, 2, h, w].

    The first channel is darkness against the paper, which tells ink from a wiped digit's ghost.
    The second is stretched to a common contrast, so that pencil and marker look alike.
    """
    darkness = np.maximum(1 - patches / paper_level(patches)[:, None, None], -1)
    middle = darkness[:, MARGIN_PX + 2 : -MARGIN_PX - 2, MARGIN_PX + 2 : -MARGIN_PX - 2]
    spread = middle.std(axis=(1, 2), keepdims=True) + CONTRAST_FLOOR
    stretched = np.clip(darkness / (2 * spread), -2, 3)
    return np.stack([2 * darkness, stretched], axis=1, dtype=np.float32)
