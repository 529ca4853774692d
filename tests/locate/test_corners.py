import numpy as np
import pytest

from kq_vision.digits import network
from kq_vision.imaging.patches import corners_of
from kq_vision.imaging.photo import Photo
from kq_vision.pipeline import read_photo
from tests.helpers import lies_on, page, shoot, throws

DIGITS = throws(1)


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [1, 2, 3, 0], [2, 3, 0, 1], [1, 0, 3, 2]])
def test_corners_as_given_are_not_turned(order):
    shot = shoot(page(DIGITS))
    given = shot.corners[0][order]
    (sighting,) = read_photo(Photo(shot.jpeg()), network.read, np.ravel(given), as_given=True)
    assert lies_on(corners_of(sighting.crossings), given)
