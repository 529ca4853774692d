"""Flattening a grid to a smaller size."""

import cv2
import numpy as np
import pytest

from kq_vision.locate.lattice import from_corners
from kq_vision.photos.patches import BLUR_PER_STEP, cell_size, flatten, flatten_smoothly

CELL_PX = 30
MARGIN_PX = 15


def grid(*corners):
    return from_corners(np.array(corners), 6)


def test_a_hairline_between_two_samples_is_not_lost():
    image = np.full((900, 900), 255, np.uint8)
    image[:, 402] = 0
    crossings = grid([90, 90], [810, 90], [810, 810], [90, 810])  # Four pixels for each sample.
    assert flatten(image, crossings, CELL_PX, MARGIN_PX).min() == 255
    assert flatten_smoothly(image, crossings, CELL_PX, MARGIN_PX).min() < 240


@pytest.mark.parametrize(
    "corners",
    [
        ([300, 250], [560, 260], [700, 640], [170, 600]),
        ([-200, -90], [380, 40], [330, 500], [-150, 420]),
        ([1000, 1000], [1500, 1000], [1500, 1500], [1000, 1500]),
    ],
    ids=["tilted", "partly outside", "outside"],
)
def test_blurring_only_around_the_grid_gives_the_same_as_blurring_everything(corners):
    noise = np.random.default_rng(0).integers(256, size=(900, 900), dtype=np.uint8)
    noise[-20:, -20:] = 200  # A grid beyond the image sees only this corner.
    crossings = grid(*corners)
    blurred = cv2.GaussianBlur(noise, (0, 0), BLUR_PER_STEP * cell_size(crossings) / CELL_PX)
    expected = flatten(blurred, crossings, CELL_PX, MARGIN_PX)
    flat = flatten_smoothly(noise, crossings, CELL_PX, MARGIN_PX)
    # OpenCV 4 rounds a sample's position to a 32nd of a pixel.
    assert np.abs(flat.astype(int) - expected).max() <= 4
