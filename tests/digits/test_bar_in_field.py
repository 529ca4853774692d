"""A filled-in bar is never taken for a row or column of the field."""

import numpy as np
import pytest

import kq_vision
from kq_rules.sheet import CELL_NAMES
from kq_vision.digits import network
from kq_vision.photos.photo import Photo
from kq_vision.pipeline import read_photo
from tests.helpers import flat, lies_on, page, shoot, throws
from tools.synth import edges


def added_up(seed):
    return page(throws(seed), "plain", seed, bars_filled=True, true_points=True)


@pytest.mark.parametrize("strip", [edges.FIRST_COLUMN, edges.FIRST_ROW])
@pytest.mark.parametrize("seed", range(2))
def test_a_covered_strip_is_asked_about(strip, seed):
    shot = shoot(edges.covered(added_up(seed), strip, np.random.default_rng(seed)))
    (sheet,) = kq_vision.scan(shot.jpeg())
    assert lies_on(sheet.corners, shot.corners[0])
    assert {CELL_NAMES[cell] for cell in edges.cells_of(strip)} <= set(sheet.uncertain)
    assert sheet.status != "scored"


def test_corners_that_a_person_gave_are_not_moved():
    shot = shoot(edges.covered(added_up(0), edges.FIRST_ROW, np.random.default_rng(0)))
    (found,) = read_photo(Photo(shot.jpeg()), network.read)
    one_row_down = 2 * found.crossings[-1, [-1, 0]] - found.crossings[-2, [-1, 0]]
    corners = [*found.crossings[1, [0, -1]].ravel(), *one_row_down.ravel()]
    (given,) = read_photo(Photo(shot.jpeg()), network.read, corners)
    assert not given.candidates
    assert not given.unreadable[:6].any()


def test_a_last_row_of_small_throws_stays_in_the_field():
    digits = [*throws(2)[:30], 2, 3, 5, 6, 5, 3]
    (sheet,) = kq_vision.scan(shoot(page(digits)).jpeg())
    assert flat(sheet.digits)[30:] == digits[30:]
    assert len(sheet.uncertain) <= 5


def test_empty_bars_beside_an_unfinished_field_are_no_sign_of_a_hidden_row():
    digits = [None if cell % 5 == 0 else digit for cell, digit in enumerate(throws(3))]
    digits[31:] = [2, 6, 4, 5, 1]
    (sighting,) = read_photo(Photo(shoot(page(digits, "bare")).jpeg()), network.read)
    assert not sighting.candidates
