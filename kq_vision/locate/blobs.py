"""Guess cells from the digits alone, for gridlines too faint or too broken to enclose a hole.

A digit inside a field lies midway between its left and right neighbours, and midway between those
above and below. So among each blob's nearest blobs of about its size, look for two such opposite
pairs that cross. Half the way from one of a pair to the other is the cell's side in that direction.
"""

import cv2
import numpy as np

from kq_vision.arrays import Grey, Integers, Points

BLOB_PX = (7, 160)  # the longer side of a digit, in the search copy
MAX_BLOBS = 500  # the largest; ten sheets have fewer
NEIGHBOURS = 8
MAX_SIZE_RATIO = 2.0  # between two digits of one hand
MAX_LOPSIDED = 0.22  # how far a digit may lie from the middle of two neighbours, in cells
MAX_COSINE = 0.6  # between a lattice's two directions, at a steep tilt
HOLE_SHARE = 0.9  # of a cell's side


def _blobs(mask: Grey) -> Integers:
    """[n, 4] as x, y, width and height: the boxes of the largest blobs that may be digits."""
    contours = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    outlines = (each for each in contours if cv2.contourArea(each, oriented=True) <= 0)  # no holes
    boxes = np.array([cv2.boundingRect(each) for each in outlines], int).reshape(-1, 4)
    sizes = boxes[:, 2:].max(axis=1)
    boxes = boxes[(BLOB_PX[0] <= sizes) & (sizes <= BLOB_PX[1])]
    return np.asarray(boxes[np.argsort(-boxes[:, 2:].prod(axis=1))[:MAX_BLOBS]])


def cells_around_blobs(mask: Grey) -> Points:
    """[n, 4, 2], corners clockwise: a cell for each blob with neighbours on all four sides."""
    boxes = _blobs(mask)
    if len(boxes) <= NEIGHBOURS:
        return np.zeros((0, 4, 2))
    centres, sizes = boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:].max(axis=1)
    distances = np.linalg.norm(centres - centres[:, None], axis=2)
    unlike = np.maximum(sizes / sizes[:, None], sizes[:, None] / sizes) > MAX_SIZE_RATIO
    distances[unlike | (distances < 0.7 * sizes)] = np.inf  # that near, it is a loose stroke
    # [blobs, NEIGHBOURS, 2]; and from `axes` on, [blobs, pairs of neighbours, ...]
    offsets = centres[np.argsort(distances, axis=1)[:, :NEIGHBOURS]] - centres[:, None]

    one, other = np.triu_indices(NEIGHBOURS, 1)
    axes = (offsets[:, one] - offsets[:, other]) / 2
    lengths = np.linalg.norm(axes, axis=2) + 1e-6
    opposite = (
        np.linalg.norm(offsets[:, one] + offsets[:, other], axis=2) / 2 < MAX_LOPSIDED * lengths
    )
    each = np.arange(len(centres))
    first = np.where(opposite, lengths, np.inf).argmin(axis=1)
    cosines = (axes * axes[each, first, None]).sum(axis=2) / lengths / lengths[each, first, None]
    crosswise = opposite & (np.abs(cosines) < MAX_COSINE)
    across, down = (
        axes[each, first],
        axes[each, np.where(crosswise, lengths, np.inf).argmin(axis=1)],
    )
    down *= np.sign(across[:, :1] * down[:, 1:] - across[:, 1:] * down[:, :1])  # to run clockwise
    corners = np.stack([-across - down, across - down, across + down, down - across], axis=1)
    return np.asarray((centres[:, None] + HOLE_SHARE / 2 * corners)[crosswise.any(axis=1)])
