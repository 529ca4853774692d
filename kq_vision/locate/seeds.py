"""Find groups of neighbouring, cell-like holes in the ink. Each may be part of a lattice."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from kq_vision.arrays import Grey, Integers, Points
from kq_vision.locate.blobs import cells_around_blobs

WIDEST_GRIDLINE_PX = 13  # in the search copy; anything darker and wider is shade, not ink
DARK_FLOOR = 24  # grey levels added to the paper's, so that noise in the dark isn't ink
# Shares of the paper's brightness: thin grey gridlines, ordinary ones, and a pen on squared paper.
INK_LEVELS = (0.045, 0.11, 0.26)
SMALLEST_CELL_PX = 10  # in the search copy; a digit in a smaller cell can't be read
MIN_SOLIDITY = 0.55  # of the hull; a digit that touches a gridline takes a bite out of the hole
MAX_SKEW = 0.3  # how far opposite sides may differ, as a share of the side
MAX_ELONGATION = 4.0  # wide cells, seen at a tilt
NEIGHBOUR_PITCH = (0.9, 1.42)  # centre to centre, in hole widths: one hole and one gridline
NEIGHBOUR_DRIFT = 0.2  # sideways, in hole widths
NEIGHBOUR_AREA_RATIO = 1.7
MIN_CELLS = 2
SAME_PLACE = 0.03  # cells between two seeds' middles; one other cell among 30 moves it further
WHOLE_FIELD = (33, 64)  # holes: from nearly all its cells, to those with bars and headings
# A field too small for seeds: its fewest holes, its longest side, and the least share of its hull.
MESH_HOLES, MESH_PX, MESH_SOLIDITY = 20, 170, 0.72
_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
_DIRECTIONS = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])


class Seed(NamedTuple):
    places: Integers  # int [n, 2]: each cell's column and row, from 0
    corners: Points  # [n, 4, 2] as x, y: clockwise from the cell's top left

    @property
    def centres(self) -> Points:
        return np.asarray(self.corners.mean(axis=1))

    @property
    def cell_size(self) -> float:
        return float(np.linalg.norm(self.corners - np.roll(self.corners, 1, axis=1), axis=2).mean())

    def repeats(self, other: "Seed") -> bool:
        """Whether it has just the other's cells."""
        if len(self.places) != len(other.places):
            return False
        apart = np.linalg.norm(self.corners.mean(axis=(0, 1)) - other.corners.mean(axis=(0, 1)))
        return bool(apart < SAME_PLACE * self.cell_size)


def even_ink(grey: Grey) -> Grey:
    """uint8 [h, w]: how much darker than the paper around it each pixel is, whatever the light."""
    grey = np.asarray(cv2.GaussianBlur(grey, (3, 3), 0.7))
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((WIDEST_GRIDLINE_PX,) * 2, np.uint8))
    lifted = cv2.convertScaleAbs(paper, alpha=1, beta=DARK_FLOOR)
    return np.asarray(cv2.divide(cv2.subtract(paper, grey), lifted, scale=255))


def _mask(ink: Grey, level: float) -> Grey:
    return (ink > int(255 * level)).view(np.uint8)


def _holes(mask: Grey) -> Points:
    """[n, 4, 2]: the holes that are nearly parallelograms, corners clockwise."""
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
    found = np.array(quads, float).reshape(-1, 4, 2)
    sides = np.roll(found, -1, axis=1) - found
    lengths = np.linalg.norm(sides, axis=2)
    skew = np.linalg.norm(sides[:, 0] + sides[:, 2], axis=1) / lengths.mean(axis=1)
    even = lengths.max(axis=1) < MAX_ELONGATION * lengths.min(axis=1)
    return np.asarray(found[(skew < MAX_SKEW) & even])


def _neighbours(quads: Points, shape: tuple[int, ...]) -> Integers:
    """int [n, 4]: the hole beyond each one's right, lower, left and upper side, or -1."""
    centres = quads.mean(axis=1)
    axes = _CORNERS.T @ quads  # [n, 2, 2]: the vectors across and down
    areas = np.abs(np.linalg.det(axes))
    owner = np.full(shape, -1, np.int32)
    for index in np.argsort(-areas).tolist():
        cv2.fillConvexPoly(owner, quads[index].astype(np.int32), index)
    probes = (centres[:, None] + 1.1 * _DIRECTIONS @ axes).astype(int)
    other = owner[probes[..., 1].clip(0, shape[0] - 1), probes[..., 0].clip(0, shape[1] - 1)]
    offsets = (centres[other] - centres[:, None]) @ np.linalg.pinv(axes)
    pitch, drift = (offsets * _DIRECTIONS).sum(axis=2), (offsets * _DIRECTIONS[:, ::-1]).sum(axis=2)
    alike = np.abs(np.log(areas[other] / areas[:, None])) < np.log(NEIGHBOUR_AREA_RATIO)
    in_line = (NEIGHBOUR_PITCH[0] < pitch) & (pitch < NEIGHBOUR_PITCH[1])
    return np.where(alike & in_line & (np.abs(drift) < NEIGHBOUR_DRIFT), other, -1)


def _groups(quads: Points, neighbours: list[list[int]]) -> list[Seed]:
    seen: dict[int, tuple[int, int, int]] = {}  # column, row, and quarter turns to the group's axes
    steps, seeds = _DIRECTIONS.tolist(), []
    for start in range(len(quads)):
        if start in seen:
            continue
        seen[start], queue, members = (0, 0, 0), deque([start]), [start]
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
            found = np.array([seen[index] for index in members])
            corners = quads[np.array(members)[:, None], (np.arange(4) + found[:, 2:]) % 4]
            seeds.append(Seed(found[:, :2] - found[:, :2].min(axis=0), corners))
    return seeds


def has_fine_mesh(ink: Grey) -> bool:
    """Whether some small, compact blot is full of holes, as a far-off field is."""
    for level in INK_LEVELS[:2]:
        contours, kin = cv2.findContours(_mask(ink, level), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        parents = kin[0, :, 3].astype(int) if contours else np.zeros(0, int)
        for index in np.flatnonzero(np.bincount(parents[parents >= 0]) >= MESH_HOLES).tolist():
            blot, hull = contours[index], cv2.convexHull(contours[index])
            solid = cv2.contourArea(blot) > MESH_SOLIDITY * cv2.contourArea(hull)
            if solid and max(cv2.boundingRect(blot)[2:]) <= MESH_PX:
                return True
    return False


def find_seeds(ink: Grey, from_digits: bool = False) -> Iterator[Seed]:
    """In the pixels of `ink`, those that cover most first.

    One that is plainly a whole field comes at once, as it often ends the search.
    """
    seeds, find_cells = [], cells_around_blobs if from_digits else _holes
    for level in INK_LEVELS[from_digits:]:
        quads = find_cells(_mask(ink, level))
        for seed in _groups(quads, _neighbours(quads, ink.shape).tolist()) if len(quads) else ():
            if WHOLE_FIELD[0] <= len(seed.places) <= WHOLE_FIELD[1]:
                yield seed
            else:
                seeds.append(seed)
    yield from sorted(seeds, key=lambda seed: -len(seed.places) * seed.cell_size**2)
