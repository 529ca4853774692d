"""Guess cells from the digits alone, for gridlines too faint or too broken to enclose a hole.

A digit inside a field lies midway between its left and right neighbours, and midway between those
above and below. So among each blob's nearest blobs of about its size, look for two such opposite
pairs that cross. Half the way from one of a pair to the other is the cell's side in that direction.
"""

import cv2
import numpy as np

from kq_vision.arrays import Grey, Integers, Points

BLOB_PX = (7, 160)  # The range of a digit's longer side, in the copy that is searched.
MAX_BLOBS = 500  # Only the largest blobs are used. Ten sheets have fewer digits than this.
NEIGHBOURS = 8  # A cell inside a field has eight cells around it.
MAX_SIZE_RATIO = 2.0  # One writer's digits differ in size by less than this.
MAX_LOPSIDED = 0.22  # How far a digit may lie from the midpoint of two neighbours, in cells.
MAX_COSINE = 0.6  # A steep tilt gives this cosine between a lattice's rows and its columns.
HOLE_SHARE = 0.9  # A guessed cell is shrunk to this share of its side, to be the size of a hole.


def _blobs(mask: Grey) -> Integers:
    """Find the blobs that may be digits. Return their boxes [n, 4] as x, y, width and height."""
    contours = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    # The contour of a hole runs the other way round, and so has a positive area.
    outlines = (contour for contour in contours if cv2.contourArea(contour, oriented=True) <= 0)
    boxes = np.array([cv2.boundingRect(contour) for contour in outlines], int).reshape(-1, 4)
    sizes = boxes[:, 2:].max(axis=1)
    boxes = boxes[(BLOB_PX[0] <= sizes) & (sizes <= BLOB_PX[1])]
    return np.asarray(boxes[np.argsort(-boxes[:, 2:].prod(axis=1))[:MAX_BLOBS]])


def cells_around_blobs(mask: Grey) -> Points:
    """Guess a cell around each blob that has neighbours on all four sides.

    Returns the cells' corners [n, 4, 2], clockwise.
    """
    boxes = _blobs(mask)
    if len(boxes) <= NEIGHBOURS:
        return np.zeros((0, 4, 2))
    centres = boxes[:, :2] + boxes[:, 2:] / 2
    sizes = boxes[:, 2:].max(axis=1)
    # A patterned table has very many blobs, and for so many pairs `np.linalg.norm` is slow.
    x, y = centres.T.astype(np.float32)
    distances = np.sqrt((x - x[:, None]) ** 2 + (y - y[:, None]) ** 2)
    much_larger = sizes > MAX_SIZE_RATIO * sizes[:, None]
    unlike = much_larger | much_larger.T
    # A blob that is very near is a loose stroke of the same digit.
    distances[unlike | (distances < 0.7 * sizes)] = np.inf
    # The vectors from each blob to its nearest neighbours, [blobs, NEIGHBOURS, 2].
    offsets = centres[np.argsort(distances, axis=1)[:, :NEIGHBOURS]] - centres[:, None]

    # From here on, arrays are [blobs, pairs of neighbours, ...].
    one, other = np.triu_indices(NEIGHBOURS, 1)
    axes = (offsets[:, one] - offsets[:, other]) / 2
    lengths = np.linalg.norm(axes, axis=2) + 1e-6
    opposite = (
        np.linalg.norm(offsets[:, one] + offsets[:, other], axis=2) / 2 < MAX_LOPSIDED * lengths
    )
    blobs = np.arange(len(centres))
    first = np.where(opposite, lengths, np.inf).argmin(axis=1)
    cosines = (axes * axes[blobs, first, None]).sum(axis=2) / lengths / lengths[blobs, first, None]
    crosswise = opposite & (np.abs(cosines) < MAX_COSINE)
    across = axes[blobs, first]
    down = axes[blobs, np.where(crosswise, lengths, np.inf).argmin(axis=1)]
    down *= np.sign(across[:, :1] * down[:, 1:] - across[:, 1:] * down[:, :1])  # to run clockwise
    corners = np.stack([-across - down, across - down, across + down, down - across], axis=1)
    return np.asarray((centres[:, None] + HOLE_SHARE / 2 * corners)[crosswise.any(axis=1)])
