"""Cut cells out of a photo, and scale them for a network. Scanning and training share this."""

from functools import lru_cache

import cv2
import numpy as np

from kq_vision.arrays import Colour, Floats, Grey, Patches, Points

CELL_PX = 36
MARGIN_PX = 6  # a sixth of a cell: digits stray over the gridlines, and bowed ones stray as far
PATCH_PX = CELL_PX + 2 * MARGIN_PX
ROUGH_STRIDE = 1.4  # pixels; enough to find gridlines and turns, and half the work of reading
PAPER_QUANTILE = 0.75  # of a patch's pixels; even a fat marker leaves a quarter of them blank
INK_QUANTILE = 0.03  # of a cell's middle; even a fine pen covers more
PLAIN_INK = 8  # grey levels, above noise
LIGHT_INK = 160  # grey level to which light ink is brightened
STRAY_LIGHTS = 3  # cells in which glare may pass for light ink
CONTRAST_FLOOR = 0.02  # share of the paper's brightness; keeps noise on blank paper small


def ink_grey(rgb: Colour) -> Grey:
    """uint8 [h, w, 3] RGB to uint8 [h, w], in which yellow and orange ink are dark too."""
    darkest = np.minimum(np.minimum(rgb[..., 0], rgb[..., 1]), rgb[..., 2])  # `min` is far slower
    return np.asarray(cv2.addWeighted(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), 0.6, darkest, 0.4, 0))


def cell_size(crossings: Points) -> float:
    """Mean length of a cell's side, for crossings [rows + 1, columns + 1, 2] as x, y."""
    sides = [np.linalg.norm(np.diff(crossings, axis=axis), axis=2).mean() for axis in (0, 1)]
    return float(np.mean(sides))


def corners_of(crossings: Points) -> Points:
    """[4, 2]: top left, top right, bottom right, bottom left."""
    return np.asarray(crossings[[0, 0, -1, -1], [0, -1, -1, 0]])


def cell_centres(crossings: Points) -> Points:
    """[rows, columns, 2] as x, y."""
    upper, lower = crossings[:-1], crossings[1:]
    return np.asarray((upper[:, :-1] + upper[:, 1:] + lower[:, :-1] + lower[:, 1:]) / 4)


@lru_cache(maxsize=64)
def _interpolation(cells: int, cell_px: int, margin_px: int) -> Floats:
    """[pixels, cells + 1]: each pixel as a mix of its two gridlines, extrapolated in the margin."""
    places = (np.arange(cells * cell_px + 2 * margin_px) - margin_px + 0.5) / cell_px
    gridline = np.clip(np.floor(places).astype(int), 0, cells - 1)
    weights = np.zeros((len(places), cells + 1), np.float32)
    weights[np.arange(len(places)), gridline] = 1 - (places - gridline)
    weights[np.arange(len(places)), gridline + 1] = places - gridline
    return weights


def flatten(image: Grey, crossings: Points, cell_px: int, margin_px: int) -> Grey:
    """Warp `image` so that each cell between the crossings becomes a square of `cell_px`."""
    down = _interpolation(crossings.shape[0] - 1, cell_px, margin_px)
    across = _interpolation(crossings.shape[1] - 1, cell_px, margin_px)
    x, y = (down @ crossings[..., axis].astype(np.float32) @ across.T for axis in (0, 1))
    return np.asarray(cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def flatten_smoothly(
    image: Grey, crossings: Points, cell_px: int, margin_px: int, stride: float = 1
) -> Grey:
    """As `flatten`, but averaging samples at most `stride` pixels apart, so no stroke drops out."""
    factor = int(np.clip(np.ceil(cell_size(crossings) / cell_px / stride), 1, 4))
    large = flatten(image, crossings, cell_px * factor, margin_px * factor)
    return np.asarray(
        cv2.resize(large, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
    )


def cut_patches(grey: Grey, crossings: Points, large: bool = False) -> Patches:
    """uint8 [cells, 48, 48], or large ones of 96: every cell with its margin, gridlines and all."""
    cell, margin = (2 * CELL_PX, 2 * MARGIN_PX) if large else (CELL_PX, MARGIN_PX)
    side = cell + 2 * margin
    flat = flatten_smoothly(grey, crossings, cell, margin, 1 if large else ROUGH_STRIDE)
    windows = np.lib.stride_tricks.sliding_window_view(flat, (side, side))
    return windows[::cell, ::cell].reshape(-1, side, side)


def halve(patches: Patches) -> Patches:
    """Large patches to ordinary ones."""
    column = patches.reshape(-1, 2 * PATCH_PX)
    small = cv2.resize(column, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.asarray(small.reshape(-1, PATCH_PX, PATCH_PX))


def paper_level(patches: Patches) -> Floats:
    """uint8 [n, h, w] to float32 [n]: the brightness of each patch's blank paper."""
    sample = patches[:, 1::3, 1::3].reshape(len(patches), -1)
    rank = int(PAPER_QUANTILE * sample.shape[1])
    return np.asarray(np.maximum(np.partition(sample, rank, axis=1)[:, rank], 8), np.float32)


def dark_on_light(patches: Patches) -> tuple[Patches, bool]:
    """A field's patches with dark ink, and whether they had to be inverted for that.

    Ink is the lesser part of a cell, so it lies further from the median than the ground does.
    """
    edge, step = patches.shape[1] // 5, patches.shape[1] // 24
    middles = np.sort(patches[:, edge:-edge:step, edge:-edge:step].reshape(len(patches), -1))
    ranks = (np.array([INK_QUANTILE, 0.5, 1 - INK_QUANTILE]) * middles.shape[1]).astype(int)
    below, above = np.diff(middles[:, ranks].astype(int)).T
    light, dark = (above > 2 * below + PLAIN_INK).sum(), (below > 2 * above + PLAIN_INK).sum()
    if light <= 2 * dark + STRAY_LIGHTS:
        return patches, False
    # Brightened first, or the ink of a dim photo would come out as faint as a ghost.
    gain = max(LIGHT_INK / max(float(np.quantile(middles[:, ranks[2]], 0.75)), 1), 1)
    return np.asarray((255 - gain * patches).clip(0), np.uint8), True


def network_input(patches: Patches) -> Floats:
    """uint8 [n, h, w] to float32 [n, 2, h, w].

    The first channel is darkness against the paper, which tells ink from a wiped digit's ghost.
    The second is stretched to a common contrast, so that pencil and marker look alike.
    """
    # Only the cell's own paper counts, as its neighbours may be tinted otherwise.
    paper = paper_level(patches[:, MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX])
    darkness = np.maximum(1 - patches / paper[:, None, None], -1)
    middle = darkness[:, MARGIN_PX + 2 : -MARGIN_PX - 2, MARGIN_PX + 2 : -MARGIN_PX - 2]
    spread = middle.std(axis=(1, 2), keepdims=True) + CONTRAST_FLOOR
    stretched = np.clip(darkness / (2 * spread), -2, 3)
    return np.stack([2 * darkness, stretched], axis=1, dtype=np.float32)
