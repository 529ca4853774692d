"""Grids that lack their outer lines, or the lines between their columns."""

import numpy as np
import pytest

import kq_vision
from tests.helpers import flat, lies_on, shoot, throws
from tools.synth.filling import Filling
from tools.synth.glyphs import Pen, invented_handwriting
from tools.synth.page import draw_page


@pytest.mark.parametrize("gridlines", ["inner", "rows"])
@pytest.mark.parametrize(("layout", "turn"), [("bare", 4), ("bars", 95)])
def test_a_partial_grid_is_found_by_its_digits(gridlines, layout, turn):
    rng = np.random.default_rng(0)
    filling = Filling(throws(1), invented_handwriting(rng, 0.4), Pen())
    shot = shoot(draw_page(layout, filling, rng, gridlines=gridlines), turns=[turn])
    (sheet,) = kq_vision.scan(shot.jpeg())
    assert lies_on(sheet.corners, shot.corners[0])
    assert np.equal(flat(sheet.digits), throws(1)).sum() >= 35
