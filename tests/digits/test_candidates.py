"""A field whose position is in doubt: seven columns of throws in one pen, and any six may be it."""

import numpy as np
import pytest

from kq_vision.digits import network
from kq_vision.digits.candidates import position_chances, settle_position, telling_cell
from kq_vision.locate.field import FieldPosition
from kq_vision.photos.photo import Photo
from kq_vision.pipeline import read_photo
from tests.helpers import encode, made_up_photo, page, seven_columns, shoot, throws

LEFT = throws(4)
RIGHT = np.reshape(LEFT, (6, 6))[:, [1, 2, 3, 4, 5, 2]].ravel().tolist()


@pytest.fixture(scope="module")
def sighting():
    return read_photo(Photo(seven_columns(LEFT)), network.read)[0]


def test_both_candidates_are_kept_and_the_cells_that_differ_are_contested(sighting):
    assert len(sighting.candidates) == 2
    assert sighting.candidates[0].crossings is sighting.crossings
    assert sighting.contested.sum() > 20


@pytest.mark.parametrize("truth", [LEFT, RIGHT])
def test_one_answer_settles_the_position(sighting, truth):
    cell = telling_cell(sighting)
    settled = settle_position(sighting, {cell: truth[cell]})
    assert settled.reading.chances.argmax(axis=1).tolist() == truth
    assert not settled.contested.any()
    assert telling_cell(settled) is None


def test_an_answer_that_both_candidates_share_settles_nothing(sighting):
    cell = int(np.flatnonzero(np.equal(LEFT, RIGHT))[0])
    assert len(settle_position(sighting, {cell: LEFT[cell]}).candidates) == 2


def test_further_odds_settle_the_position(sighting):
    settled = settle_position(sighting, {}, [0, 12])
    assert settled.crossings is sighting.candidates[1].crossings
    assert not settled.candidates


def test_a_sure_position_is_left_alone():
    (sure,) = read_photo(Photo(shoot(page(LEFT)).jpeg()), network.read)
    assert telling_cell(sure) is None
    assert settle_position(sure, {0: 1}) is sure


@pytest.mark.parametrize("layout", ["plain", "left-bars"])
@pytest.mark.parametrize("seed", range(3))
def test_bars_that_add_up_are_no_part_of_the_field(layout, seed):
    drawn = page(throws(seed), layout, seed, bars_filled=True, true_points=True)
    (seen,) = read_photo(Photo(shoot(drawn, seed=seed).jpeg()), network.read)
    assert not seen.candidates
    assert (seen.reading.chances.argmax(axis=1) == throws(seed)).sum() >= 35


def test_the_other_end_of_the_lattice_is_not_taken_for_a_bar():
    """In a lattice of 7×7 cells, each of these two windows ends where the other's rows begin."""
    numbers = np.arange(49).reshape(7, 7)
    seen = made_up_photo(LEFT).sighting
    positions = [
        FieldPosition(seen.crossings, 0, 0, numbers[:6, 1:], ("bottom", "left")),
        FieldPosition(seen.crossings, 0, 0, numbers[1:, :6], ("top", "right")),
    ]
    photo = Photo(encode(np.full((600, 600), 255, np.uint8)))
    assert position_chances(photo, positions, [seen.reading] * 2) == pytest.approx([0.5, 0.5])
