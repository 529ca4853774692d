"""Cut cells out of a photo, and scale them for a network. Scanning and training share this.

A *patch* is one cell with a margin around it, warped into a square. An ordinary patch has 48×48
pixels, and a large one 96×96. A grid is given by its *crossings*, the points where its gridlines
meet: an array [rows + 1, columns + 1, 2] of x and y.
"""

from functools import lru_cache

import cv2
import numpy as np

from kq_vision.arrays import Colour, Floats, Grey, Patches, Points

CELL_PX = 36
MARGIN_PX = 6  # A sixth of a cell. Digits and bowed gridlines stray up to this far out of a cell.
PATCH_PX = CELL_PX + 2 * MARGIN_PX
# The most pixels between samples when finding gridlines and orientations. Reading uses a stride of
# 1, which takes about twice as many samples.
ROUGH_STRIDE = 1.4
PAPER_QUANTILE = 0.75  # Even a fat marker leaves a quarter of a patch's pixels blank.
INK_QUANTILE = 0.03  # Even a fine pen covers more than this share of a cell's middle.
PLAIN_INK = 8  # Ink differs from the paper by more grey levels than this, and noise by fewer.
LIGHT_INK = 160  # Light ink on dark paper is brightened to this grey level.
STRAY_LIGHTS = 3  # Glare may look like light ink in up to this many cells of a field.
CONTRAST_FLOOR = 0.02  # A share of the paper's brightness. It keeps noise on blank paper small.


def ink_grey(rgb: Colour) -> Grey:
    """Convert RGB [h, w, 3] to grey [h, w], so that yellow and orange ink come out dark too."""
    red, green, blue = cv2.split(rgb)
    darkest = cv2.min(cv2.min(red, green), blue)  # This is far quicker than `rgb.min(axis=2)`.
    return np.asarray(cv2.addWeighted(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), 0.6, darkest, 0.4, 0))


def cell_size(crossings: Points) -> float:
    """Give the mean length of a cell's side, in pixels."""
    down = crossings[1:] - crossings[:-1]
    across = crossings[:, 1:] - crossings[:, :-1]
    height, width = (np.hypot(side[..., 0], side[..., 1]).mean() for side in (down, across))
    return float(height + width) / 2


def corners_of(crossings: Points) -> Points:
    """Give a grid's corners [4, 2]: top left, top right, bottom right and bottom left."""
    return np.asarray(crossings[[0, 0, -1, -1], [0, -1, -1, 0]])


def cell_centres(crossings: Points) -> Points:
    """Give the centre of each cell, [rows, columns, 2]."""
    upper = crossings[:-1]
    lower = crossings[1:]
    return np.asarray((upper[:, :-1] + upper[:, 1:] + lower[:, :-1] + lower[:, 1:]) / 4)


# Cached, as each photo needs the same few matrices about twenty times.
@lru_cache(maxsize=64)
def _interpolation(cells: int, cell_px: int, margin_px: int) -> Floats:
    """Make the matrix [cells + 1, pixels] that gives each pixel as a mix of its two gridlines.

    Pixels in the margin are extrapolated from the outermost cell.
    """
    in_cells = (np.arange(cells * cell_px + 2 * margin_px) - margin_px + 0.5) / cell_px
    gridline = np.clip(np.floor(in_cells).astype(int), 0, cells - 1)
    weights = np.zeros((cells + 1, len(in_cells)), np.float32)
    weights[gridline, np.arange(len(in_cells))] = 1 - (in_cells - gridline)
    weights[gridline + 1, np.arange(len(in_cells))] = in_cells - gridline
    return weights


def flatten(image: Grey, crossings: Points, cell_px: int, margin_px: int) -> Grey:
    """Warp `image` so that each cell between the crossings becomes a square of `cell_px`."""
    down = _interpolation(crossings.shape[0] - 1, cell_px, margin_px)
    across = _interpolation(crossings.shape[1] - 1, cell_px, margin_px)
    x, y = (down.T @ crossings[..., axis].astype(np.float32) @ across for axis in (0, 1))
    return np.asarray(cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def flatten_smoothly(
    image: Grey, crossings: Points, cell_px: int, margin_px: int, stride: float = 1
) -> Grey:
    """Warp like `flatten`, but average several samples, so that no thin stroke drops out.

    The samples are at most `stride` pixels of the image apart.
    """
    factor = int(np.clip(np.ceil(cell_size(crossings) / cell_px / stride), 1, 4))
    large = flatten(image, crossings, cell_px * factor, margin_px * factor)
    return np.asarray(
        cv2.resize(large, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
    )


def cut_patches(grey: Grey, crossings: Points, large: bool = False) -> Patches:
    """Cut out every cell with its margin and gridlines, as [cells, 48, 48] or [cells, 96, 96]."""
    cell, margin = (2 * CELL_PX, 2 * MARGIN_PX) if large else (CELL_PX, MARGIN_PX)
    side = cell + 2 * margin
    flat = flatten_smoothly(grey, crossings, cell, margin, 1 if large else ROUGH_STRIDE)
    windows = np.lib.stride_tricks.sliding_window_view(flat, (side, side))
    return windows[::cell, ::cell].reshape(-1, side, side)


def halve(patches: Patches) -> Patches:
    """Shrink large patches to ordinary ones."""
    column = patches.reshape(-1, 2 * PATCH_PX)
    small = cv2.resize(column, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.asarray(small.reshape(-1, PATCH_PX, PATCH_PX))


def paper_level(patches: Patches) -> Floats:
    """Measure the brightness of the blank paper in each patch, from [n, h, w] to [n]."""
    sample = patches[:, 1::3, 1::3].reshape(len(patches), -1)
    rank = int(PAPER_QUANTILE * sample.shape[1])
    return np.asarray(np.maximum(np.partition(sample, rank, axis=1)[:, rank], 8), np.float32)


def dark_on_light(patches: Patches) -> tuple[Patches, bool]:
    """Return a field's patches with dark ink, and whether they had to be inverted for that.

    Ink covers the lesser part of a cell. So whichever of the darkest and the brightest pixels lie
    further from the cell's median are the ink.
    """
    edge = patches.shape[1] // 5
    step = patches.shape[1] // 24
    middles = np.sort(patches[:, edge:-edge:step, edge:-edge:step].reshape(len(patches), -1))
    ranks = (np.array([INK_QUANTILE, 0.5, 1 - INK_QUANTILE]) * middles.shape[1]).astype(int)
    below, above = np.diff(middles[:, ranks].astype(int)).T
    light = (above > 2 * below + PLAIN_INK).sum()
    dark = (below > 2 * above + PLAIN_INK).sum()
    if light <= 2 * dark + STRAY_LIGHTS:
        return patches, False
    # Brighten before inverting. Otherwise the ink of a dim photo would come out as faint as the
    # trace of a digit that was wiped off.
    gain = max(LIGHT_INK / max(float(np.quantile(middles[:, ranks[2]], 0.75)), 1), 1)
    return np.asarray((255 - gain * patches).clip(0), np.uint8), True


def network_input(patches: Patches) -> Floats:
    """Turn patches, uint8 [n, h, w], into the networks' input, float32 [n, 2, h, w].

    The first channel is the darkness compared with the paper. It tells ink from a "ghost", the
    faint trace of a digit that was wiped off. The second channel is the same darkness stretched to
    a common contrast, so that pencil and marker look alike.
    """
    # Only the cell's own paper counts, as its neighbours may have another tint.
    paper = paper_level(patches[:, MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX])
    darkness = np.maximum(1 - patches / paper[:, None, None], -1)
    middle = darkness[:, MARGIN_PX + 2 : -MARGIN_PX - 2, MARGIN_PX + 2 : -MARGIN_PX - 2]
    spread = middle.std(axis=(1, 2), keepdims=True) + CONTRAST_FLOOR
    stretched = np.clip(darkness / (2 * spread), -2, 3)
    return np.stack([2 * darkness, stretched], axis=1, dtype=np.float32)
