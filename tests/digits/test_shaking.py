"""Telling a shaken photo from a steady one."""

import numpy as np
import pytest

from kq_vision.digits.cutting import straighten
from kq_vision.digits.shaking import is_shaken
from kq_vision.locate.lattice import from_corners
from kq_vision.photos.photo import Photo
from tests.helpers import encode, page, shoot, throws


@pytest.mark.parametrize(("offset", "shaken"), [((0, 0), False), ((6, 9), True), ((-9, 5), True)])
def test_a_double_image_is_noticed(offset, shaken):
    shot = shoot(page(throws(1)))
    pixels = shot.pixels // 2 + np.roll(shot.pixels, offset, axis=(0, 1)) // 2
    patches = straighten(Photo(encode(pixels, quality=90)), from_corners(shot.corners[0], 6))
    assert is_shaken(patches) == shaken
