"""Reading a field whose four corners a person gave."""

import numpy as np
import pytest

from kq_vision.digits import network
from kq_vision.digits.reader import EMPTY
from kq_vision.errors import NoSheetError
from kq_vision.photos.patches import corners_of
from kq_vision.photos.photo import Photo
from kq_vision.pipeline import read_photo
from tests.helpers import encode, lies_on, page, shoot, throws
from tools.synth import camera
from tools.synth.filling import Filling
from tools.synth.glyphs import invented_handwriting
from tools.synth.page import draw_page

DIGITS = throws(1)


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [1, 2, 3, 0], [2, 3, 0, 1], [1, 0, 3, 2]])
def test_corners_as_given_are_not_turned(order):
    shot = shoot(page(DIGITS))
    given = shot.corners[0][order]
    (sighting,) = read_photo(Photo(shot.jpeg()), network.read, np.ravel(given), as_given=True)
    assert lies_on(corners_of(sighting.crossings), given)


def read_at(pixels, corners):
    return read_photo(Photo(encode(pixels)), network.read, np.ravel(corners))[0]


def square(x, y, side):
    return np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * side + (x, y)


@pytest.mark.parametrize("mishap", ["none", "mirrored", "dark"])
def test_corners_in_any_order_start_at_a1(mishap):
    shot = shoot(page(DIGITS).dark() if mishap == "dark" else page(DIGITS), turns=[95])
    shot = shot.mirrored() if mishap == "mirrored" else shot
    sighting = read_at(shot.pixels, shot.corners[0][[2, 0, 1, 3]] + 5)
    assert lies_on(corners_of(sighting.crossings), shot.corners[0])
    assert (sighting.reading.chances.argmax(axis=1) == DIGITS).sum() >= 35


@pytest.mark.parametrize("table", camera.TABLES)
def test_corners_around_nothing_are_refused(table):
    shot = shoot(page(DIGITS), table=table, fill=0.6)
    with pytest.raises(NoSheetError, match="no field between these corners"):
        read_at(shot.pixels, square(0, 0, 200))


def test_corners_mostly_outside_the_photo_are_refused():
    with pytest.raises(NoSheetError, match="outside the photo"):
        read_at(shoot(page(DIGITS)).pixels, square(-200, -200, 400))


def test_a_field_without_gridlines_is_read():
    rng = np.random.default_rng(0)
    drawn = draw_page(
        "plain", Filling(DIGITS, invented_handwriting(rng, 0.4)), rng, gridline_contrast=0
    )
    sighting = read_at(drawn.image, corners_of(drawn.crossings))
    assert (sighting.reading.chances.argmax(axis=1) == DIGITS).sum() >= 35


def test_a_blank_field_is_read():
    shot = shoot(page([None] * 36))
    assert (read_at(shot.pixels, shot.corners[0]).reading.chances[:, EMPTY] > 0.5).all()


def test_corners_a_little_beyond_the_edge_mark_the_cut_cells():
    drawn = page(DIGITS)
    edge = int(drawn.crossings[0, 0, 0]) + 30
    sighting = read_at(drawn.image[:, edge:], corners_of(drawn.crossings) - (edge, 0))
    assert np.flatnonzero(sighting.cut).tolist() == list(range(0, 36, 6))
