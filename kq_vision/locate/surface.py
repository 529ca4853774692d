"""The paper that a lattice lies on: a plane in perspective, which may be bowed.

A place is a column and a row, in cells. A homography takes places to pixels, after a small cubic
polynomial has moved them. That covers curled laminate and a wide lens alike.
"""

from typing import NamedTuple

import cv2
import numpy as np

from kq_vision.arrays import Floats, Points

MIN_SPAN = 3  # cells each way; with fewer, a homography has too little to go on
_POWERS = np.array([(i, j) for i in range(4) for j in range(4 - i)]).T
# In cells, by a term's degree: its usual size on a curled sheet, one cell from the middle.
_USUAL_TERMS = np.array([0.3, 0.1, 0.03, 0.003])[_POWERS.sum(axis=0)]
# Errors of neighbouring points go together, as a whole gridline is drawn askew or traced wrongly.
POINTS_PER_ERROR = 12
BOW_ROUNDS = 3  # of fitting the bow, and judging by what is left how far to trust the points
FLAT_SHARE = 0.7  # of the points; where fewer fit one plane, the rest are bowed and not wrong
LEAST_NOISE = 0.01  # cells


class Surface(NamedTuple):
    matrix: Floats  # [3, 3]
    middle: Points  # the place around which it is bowed
    bow: Floats  # [terms, 2]

    def points_at(self, places: Points) -> Points:
        """Places [rows, columns, 2] in pixels."""
        moved = places + _terms(places - self.middle) @ self.bow
        return np.asarray(cv2.perspectiveTransform(moved, self.matrix))

    def flat(self) -> "Surface":
        """The same plane, with no bow."""
        return self._replace(bow=np.zeros_like(self.bow))

    def strays(self, places: Points, points: Points) -> Points:
        """In cells, [rows, columns, 2]: how far the points lie from their places on the surface."""
        flat = cv2.perspectiveTransform(points, cv2.invert(self.matrix)[1])
        return np.asarray(flat - places - _terms(places - self.middle) @ self.bow)


def _terms(places: Points) -> Floats:
    powers = np.stack([np.ones_like(places), places, places * places, places * places * places], -1)
    return np.asarray(powers[..., 0, _POWERS[0]] * powers[..., 1, _POWERS[1]])


def _plane(places: Points, points: Points, tolerance: float | None) -> Floats:
    """A homography, or an affine map where the places are too few for one."""
    if np.ptp(places, axis=0).min() > MIN_SPAN - 1.1:
        method = cv2.RANSAC if tolerance else 0
        matrix, fitting = cv2.findHomography(places, points, method, tolerance or 0, maxIters=60)
        if tolerance and matrix is not None and fitting.mean() < FLAT_SHARE:
            return _plane(places, points, None)
        if matrix is not None:
            return np.asarray(matrix)
    affine = np.linalg.lstsq(np.column_stack([places, np.ones(len(places))]), points, rcond=None)[0]
    return np.vstack([affine.T, [0, 0, 1]])


def _bow(terms: Floats, strays: Points) -> Floats:
    """A robust ridge regression: ragged points leave the surface flat; only neat ones bow it."""
    scaled, misses = terms * _USUAL_TERMS, np.zeros_like(strays)
    for _ in range(BOW_ROUNDS):
        squared = (misses**2).sum(axis=1)
        noise = np.sort(squared)[len(squared) // 2] + LEAST_NOISE**2
        trusted = scaled.T / (POINTS_PER_ERROR * (noise + squared / 4))
        bow = np.linalg.solve(trusted @ scaled + np.eye(len(trusted)), trusted @ strays)
        misses = strays - scaled @ bow
    return np.asarray(bow * _USUAL_TERMS[:, None])


def fit_surface(places: Points, points: Points, tolerance: float | None = None) -> Surface:
    """The surface on which places [..., 2] lie at these points.

    Points that are further off than `tolerance`, in pixels, don't count for the plane.
    """
    places, points = places.reshape(-1, 2), points.reshape(-1, 2)
    matrix, middle = _plane(places, points, tolerance), places.mean(axis=0)
    strays = cv2.perspectiveTransform(points[None], cv2.invert(matrix)[1])[0] - places
    return Surface(matrix, middle, _bow(_terms(places - middle), strays))
