"""A neat sheet, however it is held, piled, cropped or joined with others."""

import cv2
import numpy as np
import pytest

from kq_vision.digits import network
from kq_vision.locate.lattice import extend, unevenness
from kq_vision.photos.patches import corners_of
from kq_vision.photos.photo import Photo
from kq_vision.pipeline import read_photo
from tests.helpers import encode, lies_on, page, shoot, throws
from tools.synth import handling
from tools.synth.camera import Shot
from tools.synth.filling import Caption
from tools.synth.glyphs import Pen

DIGITS = throws(1)


def assert_placed(shot):
    (sighting,) = read_photo(Photo(shot.jpeg()), network.read)
    assert lies_on(corners_of(sighting.crossings), shot.corners[0])
    assert not sighting.contested.any()
    assert not sighting.beside_unread_sheet
    assert (sighting.reading.chances.argmax(axis=1) == DIGITS).sum() >= 35


def test_a_bowed_lattice_is_even_and_goes_on_along_its_bow():
    y, x = np.indices((9, 9)) - 4.0
    bowed = 50 * np.dstack([x, y + 0.05 * x**2])
    assert unevenness(bowed) < 0.01
    assert np.abs(extend(bowed[1:-1, 1:-1], 1, 1, 1, 1) - bowed).max() < 5


def test_a_ragged_lattice_does_not_pass_for_a_bowed_one():
    even = 50.0 * np.indices((7, 7))[::-1].transpose(1, 2, 0)
    assert unevenness(even + np.random.default_rng(0).normal(0, 6, even.shape)) > 0.1


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["curled", "wide-lens", "no-margin", "screen", "screenshot"])
def test_any_handling(kind, seed):
    shot = shoot(page(DIGITS, ["bars", "bare", "apart"][seed]), seed=seed)
    assert_placed(handling.AFTER_THE_SHOT[kind](shot, np.random.default_rng(seed)))


@pytest.mark.parametrize("inside", [0, 3, 6])
def test_a_crop_on_the_border_or_inside_it(inside):
    drawn = page(DIGITS, "plain")
    start, end = (
        drawn.crossings[0, 0].astype(int) + inside,
        drawn.crossings[6, 6].astype(int) - inside,
    )
    pixels = drawn.image[start[1] : end[1], start[0] : end[0]]
    assert_placed(Shot(pixels, [corners_of(drawn.crossings) - start]))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("layout", ["bare", "plain"])
def test_a_strip_of_the_sheet_below_is_left_out(layout, seed):
    below = page(throws(2), layout, seed=5, pen=Pen(colour=(190, 30, 35)))
    pile = handling.on_a_pile(page(DIGITS, layout), below, np.random.default_rng(seed))
    assert_placed(shoot(pile, seed=seed))


@pytest.mark.parametrize("filled", [False, True])
@pytest.mark.parametrize("word", [Caption("Pkt.", 0.45), Caption("Punkte", 0.7, (0, 1))], ids=str)
def test_words_in_the_bars_do_not_unsettle_the_position(word, filled):
    assert_placed(shoot(page(DIGITS, "plain", caption=word, bars_filled=filled, true_points=True)))


def test_a_sheet_that_a_collage_cuts_does_not_vanish_unsaid():
    whole, other = shoot(page(DIGITS)), shoot(page(throws(2)), seed=1)
    middle = int(other.corners[0][:, 0].mean())
    joined = np.hstack([whole.pixels, other.pixels[:, middle:], np.full_like(whole.pixels, 128)])
    (sighting,) = read_photo(Photo(encode(joined)), network.read)
    assert sighting.beside_unread_sheet


def test_small_sheets_beside_a_large_one_are_all_found():
    large, *small = (shoot(page(throws(n)), seed=n).pixels for n in range(4))
    column = cv2.resize(np.vstack(small), (400, 900), interpolation=cv2.INTER_AREA)
    assert len(read_photo(Photo(encode(np.hstack([large, column]))), network.read)) == 4
