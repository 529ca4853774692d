"""Grow a seed into its whole lattice, and judge how regular a lattice is.

A lattice grows by one strip of cells at a time, on every side where the strip has gridlines.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from kq_vision.arrays import Grey, Points
from kq_vision.locate.gridlines import (
    Gridlines,
    follow_gridlines,
    inside,
    ordinary_strength,
    presence,
)
from kq_vision.locate.seeds import Seed
from kq_vision.locate.surface import Surface, fit_surface
from kq_vision.photos.patches import cell_size

# The most cells along one side: two fields with their bars and headings. More is squared paper.
MAX_CELLS = 19
# A strip joins the lattice if its far gridline, and the lines between its cells, both have a higher
# mean `gridlines.presence` than this.
MIN_STRIP_PRESENCE = 0.4
MIN_SEEN = 0.6  # A lattice is dropped unless the mean presence of its gridlines is above this.
# How far a seed's cells may lie off one plane, in cells. A bar that stands apart lies further off.
SEED_TOLERANCE = 0.15
EDGE_CELLS = 0.2  # A gridline this close to the photo's edge may be missed.
EVEN_TOLERANCE = 0.08  # Printed gridlines on curled paper are this close to even, in cells.
UNEVEN_WEIGHT = 2.0  # What a fit loses for each cell by which the crossings stray on average.
# A hole's corners around the centre of its cell. It lies inside the gridlines, so not quite at 0.5.
_HALF_CELL = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * 0.47


@dataclass(frozen=True)
class Lattice:
    """A grid of connected cells: a field with its bars and headings, or something like one."""

    gridlines: Gridlines
    ordinary: float  # The strength of its ordinary gridlines.
    # For the top, right, bottom and left: whether the lattice may go on beyond the photo's edge.
    open_sides: tuple[bool, ...]
    fit: float  # As `fit_of` gives it.

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and of columns of cells."""
        return self.gridlines.upright.shape[0], self.gridlines.level.shape[1]


def coordinates_of(rows: int, columns: int) -> Points:
    """Give the column and row of each crossing of an even grid, [rows, columns, 2]."""
    return np.indices((rows, columns))[::-1].transpose(1, 2, 0).astype(float)


def unevenness(crossings: Points) -> float:
    """Measure how far the crossings lie from those of an even lattice, on average and in cells."""
    coordinates = coordinates_of(*crossings.shape[:2])
    strays = fit_surface(coordinates, crossings).strays(coordinates, crossings)
    return float(np.linalg.norm(strays, axis=2).mean())


def fit_of(gridlines: Gridlines, ordinary: float) -> float:
    """Rate a lattice: 1 if every gridline is seen, straight and evenly spaced, and less if not."""
    return gridlines.seen_share(ordinary) - UNEVEN_WEIGHT * unevenness(gridlines.crossings)


def bow_of(crossings: Points) -> float:
    """Measure how far the furthest crossing lies from the best flat lattice, in cells."""
    coordinates = coordinates_of(*crossings.shape[:2])
    strays = fit_surface(coordinates, crossings).flat().strays(coordinates, crossings)
    return float(np.linalg.norm(strays, axis=2).max())


def with_expected_border(crossings: Points) -> Points:
    """Keep the inner crossings, and put the outer ones where the inner ones predict them."""
    return extend(crossings[1:-1, 1:-1], 1, 1, 1, 1)


def flat_from_inside(crossings: Points) -> Points:
    """Replace all crossings by the flat, even lattice that most of the inner ones agree on."""
    coordinates = coordinates_of(*crossings.shape[:2])
    inner = np.s_[1:-1, 1:-1]
    tolerance = EVEN_TOLERANCE * cell_size(crossings)
    return (
        fit_surface(coordinates[inner], crossings[inner], tolerance).flat().points_at(coordinates)
    )


def evened(crossings: Points) -> Points:
    """Replace all crossings by the even lattice that most of them agree on. It may be bowed."""
    coordinates = coordinates_of(*crossings.shape[:2])
    return fit_surface(coordinates, crossings, EVEN_TOLERANCE * cell_size(crossings)).points_at(
        coordinates
    )


def extend(crossings: Points, top: int, right: int, bottom: int, left: int) -> Points:
    """Add the given number of strips of cells on each side.

    All crossings are smoothed on the way: a gridline keeps its mean offset from an even lattice, as
    one drawn by hand needs, but loses its wiggles.
    """
    rows, columns = crossings.shape[:2]
    surface = fit_surface(coordinates_of(rows, columns), crossings)
    strays = surface.strays(coordinates_of(rows, columns), crossings)
    coordinates = coordinates_of(rows + top + bottom, columns + left + right) - (left, top)
    coordinates[..., 0] += np.pad(strays[..., 0].mean(axis=0), (left, right), "edge")
    coordinates[..., 1] += np.pad(strays[..., 1].mean(axis=1), (top, bottom), "edge")[:, None]
    return surface.points_at(coordinates)


def from_corners(corners: Points, cells: int) -> Points:
    """Space crossings evenly between four corners, which run clockwise from the top left."""
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32) * cells
    matrix = cv2.getPerspectiveTransform(square, corners.astype(np.float32))
    return np.asarray(cv2.perspectiveTransform(coordinates_of(cells + 1, cells + 1), matrix))


def is_sane(crossings: Points) -> bool:
    """Tell whether the crossings neither fold over nor run off to the horizon."""
    across = np.diff(crossings, axis=1)[:-1]
    down = np.diff(crossings, axis=0)[:, :-1]
    areas = across[..., 0] * down[..., 1] - across[..., 1] * down[..., 0]
    return bool(np.isfinite(areas).all() and areas.min() > max(areas.max() / 12, 9))


def _judge_top_strip(gridlines: Gridlines, ordinary: float, grey: Grey) -> tuple[bool, bool]:
    """Judge the top strip of cells, which `grow` has added tentatively.

    Returns two flags: whether the strip belongs to the lattice, and whether the lattice seems to go
    on there but is cut off by the photo's edge.
    """
    # The strip's two end cells are left out, as they belong to the tentative strips beside it.
    far = presence(gridlines.level[0, 1:-1], ordinary)
    crossing = presence(gridlines.upright[0, 1:-1], ordinary)
    far_seen = far[~np.isnan(far)]
    crossing_seen = crossing[~np.isnan(crossing)]
    goes_on = len(crossing_seen) < 2 or bool(crossing_seen.mean() > MIN_STRIP_PRESENCE)
    if len(far_seen) < len(far) / 3:
        return False, goes_on
    if far_seen.mean() > MIN_STRIP_PRESENCE:
        return goes_on, False
    # A gridline right on the photo's edge has no paper beyond it to stand out against.
    outer, inner = gridlines.crossings[:2, 1:-1]
    on_edge = inside(outer + EDGE_CELLS * (outer - inner), grey.shape).mean() < 0.5
    return False, goes_on and bool(on_edge)


def surface_of_seed(seed: Seed) -> Surface:
    """Fit the surface on which a seed's cells lie."""
    corners = seed.indices[:, None] + 0.5 + _HALF_CELL
    return fit_surface(corners, seed.corners, SEED_TOLERANCE * seed.cell_size)


def grow(grey: Grey, seed: Seed, enough: int = MAX_CELLS) -> Lattice | None:
    """Grow the lattice around a seed, or return None if the seed is part of no lattice.

    The seed is given in the pixels of `grey`. Growing stops early once the lattice has more than
    `enough` cells in both directions.
    """
    columns, rows = seed.indices.max(axis=0) + 1
    crossings = surface_of_seed(seed).points_at(coordinates_of(rows + 1, columns + 1))
    if not is_sane(crossings):
        return None
    gridlines = follow_gridlines(grey, crossings)
    ordinary = ordinary_strength(gridlines.upright, gridlines.level)
    while True:
        wider = extend(gridlines.crossings, 1, 1, 1, 1)
        if not is_sane(wider):
            return None
        gridlines = follow_gridlines(grey, wider, ordinary)
        grown, cut = zip(
            *(_judge_top_strip(gridlines.turned(k), ordinary, grey) for k in range(4)), strict=True
        )
        top, right, bottom, left = grown
        rows = rows + top + bottom
        columns = columns + left + right
        gridlines = gridlines.crop(1 - top, 1 - left, rows, columns)
        ordinary = ordinary_strength(gridlines.upright, gridlines.level)
        if not any(grown) or max(rows, columns) > MAX_CELLS or min(rows, columns) > enough:
            break
    if gridlines.seen_share(ordinary) <= MIN_SEEN:
        return None
    return Lattice(gridlines, ordinary, cut, fit_of(gridlines, ordinary))
