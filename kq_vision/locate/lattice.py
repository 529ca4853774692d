"""Grow a seed into its whole lattice, a strip of cells at a time."""

from dataclasses import dataclass
from functools import cached_property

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
from kq_vision.locate.surface import fit_surface
from kq_vision.photos.patches import cell_size

MAX_CELLS = 19  # along one side: two fields with their bars and headings; more is squared paper
MIN_STRIP_PRESENCE = 0.4  # of a strip's far gridline, and of the gridlines that cross it
MIN_SEEN = 0.6  # mean presence over a whole lattice
SEED_TOLERANCE = 0.15  # cells; a bar that stands apart from the field is further off
EDGE_CELLS = 0.2  # so near the photo's edge, a gridline may be missed
EVEN_TOLERANCE = 0.08  # cells; printed gridlines on curled paper stay within it
UNEVEN_WEIGHT = 2.0  # of a fit, for each cell that its crossings stray on average
# A hole lies inside its gridlines.
_HALF_CELL = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * 0.47


@dataclass(frozen=True)
class Lattice:
    gridlines: Gridlines
    ordinary: float  # the strength of its ordinary gridlines
    # Top, right, bottom, left: whether the lattice may go on beyond the photo's edge.
    open_sides: tuple[bool, ...]

    @property
    def shape(self) -> tuple[int, int]:
        return self.gridlines.upright.shape[0], self.gridlines.level.shape[1]

    @cached_property
    def fit(self) -> float:
        return fit_of(self.gridlines, self.ordinary)


def _places(rows: int, columns: int) -> Points:
    return np.indices((rows, columns))[::-1].transpose(1, 2, 0).astype(float)


def unevenness(crossings: Points) -> float:
    """In cells: how far the crossings lie, on average, from those of an even lattice."""
    places = _places(*crossings.shape[:2])
    strays = fit_surface(places, crossings).strays(places, crossings)
    return float(np.linalg.norm(strays, axis=2).mean())


def fit_of(gridlines: Gridlines, ordinary: float) -> float:
    """1 where every gridline is seen, straight and evenly spaced, and else less."""
    return gridlines.seen_share(ordinary) - UNEVEN_WEIGHT * unevenness(gridlines.crossings)


def bow_of(crossings: Points) -> float:
    """In cells: how far the furthest crossing lies from the plane that fits them best."""
    places = _places(*crossings.shape[:2])
    strays = fit_surface(places, crossings).flat().strays(places, crossings)
    return float(np.linalg.norm(strays, axis=2).max())


def with_expected_border(crossings: Points) -> Points:
    """The same inner crossings, with the border where they lead one to expect it."""
    return extend(crossings[1:-1, 1:-1], 1, 1, 1, 1)


def flat_from_inside(crossings: Points) -> Points:
    """The flat, even lattice that the inner crossings agree on."""
    places, inner = _places(*crossings.shape[:2]), np.s_[1:-1, 1:-1]
    tolerance = EVEN_TOLERANCE * cell_size(crossings)
    return fit_surface(places[inner], crossings[inner], tolerance).flat().points_at(places)


def evened(crossings: Points) -> Points:
    """The even lattice that most of the crossings agree on."""
    places = _places(*crossings.shape[:2])
    return fit_surface(places, crossings, EVEN_TOLERANCE * cell_size(crossings)).points_at(places)


def extend(crossings: Points, top: int, right: int, bottom: int, left: int) -> Points:
    """Add strips of cells. Each gridline keeps its mean distance from an even one, and no more."""
    rows, columns = crossings.shape[:2]
    surface = fit_surface(_places(rows, columns), crossings)
    strays = surface.strays(_places(rows, columns), crossings)
    places = _places(rows + top + bottom, columns + left + right) - (left, top)
    places[..., 0] += np.pad(strays[..., 0].mean(axis=0), (left, right), "edge")
    places[..., 1] += np.pad(strays[..., 1].mean(axis=1), (top, bottom), "edge")[:, None]
    return surface.points_at(places)


def from_corners(corners: Points, cells: int) -> Points:
    """Evenly spaced crossings between four corners, clockwise from the top left."""
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32) * cells
    matrix = cv2.getPerspectiveTransform(square, corners.astype(np.float32))
    return np.asarray(cv2.perspectiveTransform(_places(cells + 1, cells + 1), matrix))


def _is_sane(crossings: Points) -> bool:
    """Neither folded over nor running off to the horizon."""
    across, down = np.diff(crossings, axis=1)[:-1], np.diff(crossings, axis=0)[:, :-1]
    areas = across[..., 0] * down[..., 1] - across[..., 1] * down[..., 0]
    return bool(np.isfinite(areas).all() and areas.min() > max(areas.max() / 12, 9))


def _judge_top_strip(gridlines: Gridlines, ordinary: float, grey: Grey) -> tuple[bool, bool]:
    """Whether the top strip belongs to the lattice, and else whether the photo's edge cuts it."""
    # Not the strip's end cells: those lie beside the lattice.
    far, crossing = (
        presence(gridlines.level[0, 1:-1], ordinary),
        presence(gridlines.upright[0, 1:-1], ordinary),
    )
    far_seen, crossing_seen = far[~np.isnan(far)], crossing[~np.isnan(crossing)]
    goes_on = len(crossing_seen) < 2 or bool(crossing_seen.mean() > MIN_STRIP_PRESENCE)
    if len(far_seen) < len(far) / 3:
        return False, goes_on
    if far_seen.mean() > MIN_STRIP_PRESENCE:
        return goes_on, False
    # A gridline right on the photo's edge has no paper beyond it to stand out against.
    outer, inner = gridlines.crossings[:2, 1:-1]
    on_edge = inside(outer + EDGE_CELLS * (outer - inner), grey.shape).mean() < 0.5
    return False, goes_on and bool(on_edge)


def grow(grey: Grey, seed: Seed, enough: int = MAX_CELLS) -> Lattice | None:
    """The lattice around a seed that is given in the pixels of `grey`, if it is one.

    It stops growing once it has more than `enough` cells each way.
    """
    surface = fit_surface(
        seed.places[:, None] + 0.5 + _HALF_CELL, seed.corners, SEED_TOLERANCE * seed.cell_size
    )
    columns, rows = seed.places.max(axis=0) + 1
    crossings = surface.points_at(_places(rows + 1, columns + 1))
    if not _is_sane(crossings):
        return None
    gridlines = follow_gridlines(grey, crossings)
    ordinary = ordinary_strength(gridlines.upright, gridlines.level)
    while True:
        wider = extend(gridlines.crossings, 1, 1, 1, 1)
        if not _is_sane(wider):
            return None
        gridlines = follow_gridlines(grey, wider, ordinary)
        grown, cut = zip(
            *(_judge_top_strip(gridlines.turned(k), ordinary, grey) for k in range(4)), strict=True
        )
        top, right, bottom, left = grown
        rows, columns = rows + top + bottom, columns + left + right
        gridlines = gridlines.crop(1 - top, 1 - left, rows, columns)
        ordinary = ordinary_strength(gridlines.upright, gridlines.level)
        if not any(grown) or max(rows, columns) > MAX_CELLS or min(rows, columns) > enough:
            break
    return Lattice(gridlines, ordinary, cut) if gridlines.seen_share(ordinary) > MIN_SEEN else None
