"""Find seeds: groups of neighbouring cells from which a lattice can be grown.

Gridlines enclose their cells, so in a mask of the ink each cell is a hole in the shape of a
parallelogram. Holes of about the same size that lie side by side make a seed. All lengths here are
in pixels of the small copy of the photo that is searched.
"""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from kq_vision.arrays import Grey, Integers, Points
from kq_vision.locate.blobs import cells_around_blobs

WIDEST_GRIDLINE_PX = 13  # Anything dark that is wider than this is a shadow and not ink.
DARK_FLOOR = 24  # Grey levels added to the paper's brightness, so that noise in the dark isn't ink.
# The thresholds for ink that are tried, as shares of the paper's brightness. They suit thin grey
# gridlines, ordinary ones, and a pen on squared paper.
INK_LEVELS = (0.045, 0.11, 0.26)

# Which holes count as cells.
SMALLEST_CELL_PX = 10  # A digit in a smaller cell can't be read.
# A hole's area as a share of its convex hull. It is low because a digit that touches a gridline
# takes a bite out of the hole.
MIN_SOLIDITY = 0.55
MAX_SKEW = 0.3  # How far opposite sides may differ, as a share of their length.
MAX_ELONGATION = 4.0  # The longest side over the shortest. It allows wide cells seen at a tilt.

# Which cells count as neighbours. Distances are in widths of a hole.
NEIGHBOUR_PITCH = (0.9, 1.42)  # From centre to centre, which is one hole and one gridline.
NEIGHBOUR_DRIFT = 0.2  # How far a neighbour may be shifted sideways.
NEIGHBOUR_AREA_RATIO = 1.7  # Perspective makes neighbours differ by less than this.
MIN_CELLS = 2  # A lone hole is no seed.

# Two seeds are the same if their centres are closer than this, in cells. Exchanging one cell among
# 30 moves the centre further.
SAME_CENTRE = 0.03
# A seed with this many cells is probably a whole field, with or without bars and headings.
WHOLE_FIELD_CELLS = (33, 64)

# A field that is too far away for seeds shows as a small, compact blot that is full of holes.
MESH_HOLES = 20  # The blot's fewest holes.
MESH_PX = 170  # Its longest side.
MESH_SOLIDITY = 0.72  # The least share of its convex hull that it fills.

_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
_DIRECTIONS = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])  # Right, down, left and up.


class Seed(NamedTuple):
    """A group of neighbouring cells, which may be part of a lattice."""

    indices: Integers  # int [n, 2]: each cell's column and row, from 0
    corners: Points  # [n, 4, 2] as x, y: clockwise from the cell's top left

    @property
    def centres(self) -> Points:
        """The centre of each cell, [n, 2]."""
        return np.asarray(self.corners.mean(axis=1))

    @property
    def cell_size(self) -> float:
        """The mean length of a cell's side, in pixels."""
        return float(np.linalg.norm(self.corners - np.roll(self.corners, 1, axis=1), axis=2).mean())

    def repeats(self, other: "Seed") -> bool:
        """Tell whether this seed consists of the same cells as another."""
        if len(self.indices) != len(other.indices):
            return False
        apart = np.linalg.norm(self.corners.mean(axis=(0, 1)) - other.corners.mean(axis=(0, 1)))
        return bool(apart < SAME_CENTRE * self.cell_size)


def even_ink(grey: Grey) -> Grey:
    """Measure how much darker each pixel is than the paper around it, as uint8 [h, w].

    The result is a share of the paper's brightness, so shadows and uneven light don't show in it.
    """
    grey = np.asarray(cv2.GaussianBlur(grey, (3, 3), 0.7))
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((WIDEST_GRIDLINE_PX,) * 2, np.uint8))
    lifted = cv2.convertScaleAbs(paper, alpha=1, beta=DARK_FLOOR)
    return np.asarray(cv2.divide(cv2.subtract(paper, grey), lifted, scale=255))


def _mask(ink: Grey, level: float) -> Grey:
    """Mark the pixels that are darker than one of the `INK_LEVELS`."""
    return (ink > int(255 * level)).view(np.uint8)


def _holes(mask: Grey) -> Points:
    """Find the holes that are nearly parallelograms. Return their corners [n, 4, 2] clockwise."""
    quads = []
    for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if len(contour) < 4 or (area := cv2.contourArea(contour, True)) < SMALLEST_CELL_PX**2:
            continue
        hull = cv2.convexHull(contour)
        hull_area = cv2.contourArea(hull)
        if area > MIN_SOLIDITY * hull_area:
            quad = cv2.approxPolyDP(hull, 0.16 * hull_area**0.5, True)
            if len(quad) == 4 and cv2.contourArea(quad) > 0.8 * hull_area:
                quads.append(quad.reshape(4, 2))
    holes = np.array(quads, float).reshape(-1, 4, 2)
    sides = np.roll(holes, -1, axis=1) - holes
    lengths = np.linalg.norm(sides, axis=2)
    skew = np.linalg.norm(sides[:, 0] + sides[:, 2], axis=1) / lengths.mean(axis=1)
    even = lengths.max(axis=1) < MAX_ELONGATION * lengths.min(axis=1)
    return np.asarray(holes[(skew < MAX_SKEW) & even])


def _neighbours(quads: Points, shape: tuple[int, ...]) -> Integers:
    """Find each hole's neighbours in a picture of the given shape.

    The result [n, 4] has the index of the hole beyond the right, lower, left and upper side, or -1
    where there is none.
    """
    centres = quads.mean(axis=1)
    axes = _CORNERS.T @ quads  # [n, 2, 2]: the vectors across and down
    areas = np.abs(np.linalg.det(axes))
    owner = np.full(shape, -1, np.int32)
    for index in np.argsort(-areas).tolist():
        cv2.fillConvexPoly(owner, quads[index].astype(np.int32), index)
    probes = (centres[:, None] + 1.1 * _DIRECTIONS @ axes).astype(int)
    other = owner[probes[..., 1].clip(0, shape[0] - 1), probes[..., 0].clip(0, shape[1] - 1)]
    offsets = (centres[other] - centres[:, None]) @ np.linalg.pinv(axes)
    pitch = (offsets * _DIRECTIONS).sum(axis=2)
    drift = (offsets * _DIRECTIONS[:, ::-1]).sum(axis=2)
    alike = np.abs(np.log(areas[other] / areas[:, None])) < np.log(NEIGHBOUR_AREA_RATIO)
    in_line = (NEIGHBOUR_PITCH[0] < pitch) & (pitch < NEIGHBOUR_PITCH[1])
    return np.where(alike & in_line & (np.abs(drift) < NEIGHBOUR_DRIFT), other, -1)


def _groups(quads: Points, neighbours: list[list[int]]) -> list[Seed]:
    """Walk from hole to neighbouring hole, and make a seed of each connected group."""
    # For each visited hole: its column and row in its group, and the quarter turns that align its
    # corners with those of the group's first hole.
    seen: dict[int, tuple[int, int, int]] = {}
    steps = _DIRECTIONS.tolist()
    seeds = []
    for start in range(len(quads)):
        if start in seen:
            continue
        seen[start] = (0, 0, 0)
        queue = deque([start])
        members = [start]
        while queue:
            index = queue.popleft()
            column, row, turn = seen[index]
            for side, other in enumerate(neighbours[index]):
                if other >= 0 and other not in seen and index in neighbours[other]:
                    heading = (side - turn) % 4
                    other_turn = (neighbours[other].index(index) - heading - 2) % 4
                    seen[other] = column + steps[heading][0], row + steps[heading][1], other_turn
                    queue.append(other)
                    members.append(other)
        if len(members) >= MIN_CELLS:
            layout = np.array([seen[index] for index in members])
            corners = quads[np.array(members)[:, None], (np.arange(4) + layout[:, 2:]) % 4]
            seeds.append(Seed(layout[:, :2] - layout[:, :2].min(axis=0), corners))
    return seeds


def has_fine_mesh(ink: Grey) -> bool:
    """Tell whether some small, compact blot is full of holes, as a far-off field is."""
    for level in INK_LEVELS[:2]:
        contours, hierarchy = cv2.findContours(
            _mask(ink, level), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE
        )
        parents = hierarchy[0, :, 3].astype(int) if contours else np.zeros(0, int)
        for index in np.flatnonzero(np.bincount(parents[parents >= 0]) >= MESH_HOLES).tolist():
            blot = contours[index]
            hull = cv2.convexHull(contours[index])
            solid = cv2.contourArea(blot) > MESH_SOLIDITY * cv2.contourArea(hull)
            if solid and max(cv2.boundingRect(blot)[2:]) <= MESH_PX:
                return True
    return False


def find_seeds(ink: Grey, from_digits: bool = False) -> Iterator[Seed]:
    """Yield the seeds in an `even_ink` picture, in the order in which they are worth growing.

    A seed that looks like a whole field comes at once, as it often ends the search. The others
    follow by the area that they cover. With `from_digits`, the cells are guessed from evenly spaced
    digits instead of from holes.
    """
    seeds = []
    find_cells = cells_around_blobs if from_digits else _holes
    levels = INK_LEVELS[1:] if from_digits else INK_LEVELS  # Digits are never as faint as lines.
    for level in levels:
        quads = find_cells(_mask(ink, level))
        for seed in _groups(quads, _neighbours(quads, ink.shape).tolist()) if len(quads) else ():
            if WHOLE_FIELD_CELLS[0] <= len(seed.indices) <= WHOLE_FIELD_CELLS[1]:
                yield seed
            else:
                seeds.append(seed)
    yield from sorted(seeds, key=lambda seed: -len(seed.indices) * seed.cell_size**2)
