"""Model the paper that a lattice lies on: a plane in perspective, which may be bowed.

*Coordinates* are a column and a row on the paper, in cells. *Points* are pixels in the photo. A
small cubic polynomial (the bow) first moves the coordinates, and a homography then takes them to
points. That covers curled laminate and a wide lens alike.
"""

from typing import NamedTuple

import cv2
import numpy as np

from kq_vision.arrays import Floats, Points, middle_value

MIN_SPAN = 3  # With fewer cells in either direction, a homography has too little to go on.
_POWERS = np.array([(i, j) for i in range(4) for j in range(4 - i)]).T  # Of x and y, for each term.
# How large each term of the bow usually is on a curled sheet, in cells, one cell from the middle.
_USUAL_TERMS = np.array([0.3, 0.1, 0.03, 0.003])[_POWERS.sum(axis=0)]
# So many points count as one independent measurement, because a whole gridline is drawn askew or
# traced wrongly at once.
POINTS_PER_ERROR = 12
BOW_ROUNDS = 3  # Each round fits the bow, and then gives less weight to the points that it misses.
# If a smaller share of the points fits one plane, the others are taken to be bowed and not wrong.
FLAT_SHARE = 0.7
LEAST_NOISE = 0.01  # No point is taken to be more exact than this, in cells.


class Surface(NamedTuple):
    """A mapping from coordinates on the paper to points in the photo."""

    matrix: Floats  # The homography, [3, 3].
    middle: Points  # The coordinates around which the paper is bowed.
    bow: Floats  # The polynomial's coefficients for x and y, [terms, 2].

    def points_at(self, coordinates: Points) -> Points:
        """Map coordinates [rows, columns, 2] to points in the photo."""
        moved = coordinates + _terms(coordinates - self.middle) @ self.bow
        return np.asarray(cv2.perspectiveTransform(moved, self.matrix))

    def flat(self) -> "Surface":
        """Return the same plane without its bow."""
        return self._replace(bow=np.zeros_like(self.bow))

    def strays(self, coordinates: Points, points: Points) -> Points:
        """Measure how far points lie from where their coordinates should be, in cells.

        The arguments and the result are all [rows, columns, 2].
        """
        flat = cv2.perspectiveTransform(points, cv2.invert(self.matrix)[1])
        return np.asarray(flat - coordinates - _terms(coordinates - self.middle) @ self.bow)


def _terms(coordinates: Points) -> Floats:
    """Evaluate the terms of the cubic polynomial, from [..., 2] to [..., terms]."""
    powers = np.vander(coordinates.ravel(), 4, increasing=True).reshape(*coordinates.shape, 4)
    return np.asarray(powers[..., 0, _POWERS[0]] * powers[..., 1, _POWERS[1]])


def _plane(coordinates: Points, points: Points, tolerance: float | None) -> Floats:
    """Fit a homography, or an affine map where the coordinates span too few cells for one."""
    if np.ptp(coordinates, axis=0).min() > MIN_SPAN - 1.1:
        method = cv2.RANSAC if tolerance else 0
        matrix, fitting = cv2.findHomography(
            coordinates, points, method, tolerance or 0, maxIters=60
        )
        if tolerance and matrix is not None and fitting.mean() < FLAT_SHARE:
            return _plane(coordinates, points, None)
        if matrix is not None:
            return np.asarray(matrix)
    affine = np.linalg.lstsq(
        np.column_stack([coordinates, np.ones(len(coordinates))]), points, rcond=None
    )[0]
    return np.vstack([affine.T, [0, 0, 1]])


def _bow(terms: Floats, strays: Points) -> Floats:
    """Fit the polynomial's coefficients to what the plane leaves unexplained.

    This is a robust ridge regression. Ragged points leave the surface flat, and only points that
    agree with each other bow it.
    """
    scaled = terms * _USUAL_TERMS
    misses = np.zeros_like(strays)
    for _ in range(BOW_ROUNDS):
        squared = (misses**2).sum(axis=1)
        noise = middle_value(squared) + LEAST_NOISE**2
        trusted = scaled.T / (POINTS_PER_ERROR * (noise + squared / 4))
        bow = np.linalg.solve(trusted @ scaled + np.eye(len(trusted)), trusted @ strays)
        misses = strays - scaled @ bow
    return np.asarray(bow * _USUAL_TERMS[:, None])


def fit_surface(coordinates: Points, points: Points, tolerance: float | None = None) -> Surface:
    """Fit the surface that takes the coordinates [..., 2] to the points [..., 2].

    Points that are more than `tolerance` pixels off are ignored when the plane is fitted.
    """
    coordinates = coordinates.reshape(-1, 2)
    points = points.reshape(-1, 2)
    matrix = _plane(coordinates, points, tolerance)
    middle = coordinates.mean(axis=0)
    strays = cv2.perspectiveTransform(points[None], cv2.invert(matrix)[1])[0] - coordinates
    return Surface(matrix, middle, _bow(_terms(coordinates - middle), strays))
