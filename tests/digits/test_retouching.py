"""Sheets that read poorly as they are, and are given a second chance."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from kq_vision.digits import network
from kq_vision.digits.cutting import straighten
from kq_vision.digits.framing import find_ink
from kq_vision.digits.hollow import with_filled_strokes
from kq_vision.digits.reader import UNREADABLE
from kq_vision.digits.retouching import best_retouch, with_first_reading
from kq_vision.digits.shaking import without_echo
from kq_vision.digits.slipping import centred, has_slipped
from kq_vision.locate.lattice import from_corners
from kq_vision.photos.photo import Photo
from kq_vision.pipeline import read_photo
from kq_vision.weigh.clues import weigh
from kq_vision.weigh.questions import doubtful_cells
from tests.helpers import encode, made_up_photo, page, shoot, throws

DIGITS = throws(1)


@pytest.fixture(scope="module")
def shot():
    return shoot(page(DIGITS))


def photo_and_crossings(shot):
    return Photo(encode(shot.pixels, quality=90)), from_corners(shot.corners[0], 6)


def doubled(shot, offset):
    return replace(shot, pixels=shot.pixels // 2 + np.roll(shot.pixels, offset, axis=(0, 1)) // 2)


def test_a_clear_sheet_is_not_retouched(shot):
    photo, crossings = photo_and_crossings(shot)
    reading = network.read(straighten(photo, crossings))
    assert best_retouch(photo, crossings, reading, pytest.fail) is None


def test_a_poor_reading_without_shapes_is_not_retouched(shot):
    """Tesseract gives none, and would take several times as long over nearly every sheet."""
    doubts = {cell: {5: 0.5, 9: 0.5} for cell in range(36)}
    reading = made_up_photo(DIGITS, doubts=doubts).sighting.reading
    assert best_retouch(*photo_and_crossings(shot), reading, pytest.fail) is None


def test_a_double_image_is_made_single_again(shot):
    sharp = straighten(*photo_and_crossings(shot)).astype(float)
    shaken = replace(doubled(shot, (12, 16)), corners=[shot.corners[0] + (8, 6)])
    patches = straighten(*photo_and_crossings(shaken))
    assert (without_echo(patches) - sharp).std() < 0.7 * (patches - sharp).std()


def test_a_badly_shaken_sheet_is_read_with_far_fewer_questions(shot):
    photo, crossings = photo_and_crossings(doubled(shot, (12, 16)))
    (sighting,) = read_photo(photo, network.read)
    chances = weigh(sighting.reading, {})
    assert chances.argmax(axis=1).tolist() == DIGITS
    untouched = weigh(network.read(straighten(photo, crossings)), {})
    assert len(doubtful_cells(chances)) < len(doubtful_cells(untouched)) / 2


def test_a_hollow_ring_is_filled_but_keeps_its_hole():
    patch = np.full((96, 96), 240, np.uint8)
    for radius in (6, 16):
        cv2.circle(patch, (48, 48), radius, 20, 2)
    (filled,) = with_filled_strokes(patch[None])
    assert filled[48, 48 + 11] < 60
    assert filled[48, 48] > 200
    assert filled[48, 48 + 25] > 200


def test_blank_paper_has_no_strokes_to_fill():
    assert with_filled_strokes(np.full((2, 96, 96), 240, np.uint8)).min() == 240


def test_ink_that_has_slipped_against_the_grid_is_centred():
    photo, crossings = photo_and_crossings(shoot(page(DIGITS, ink_shift=(0.3, -0.15))))
    offsets = find_ink(centred(photo, crossings))[:, :2]
    assert np.abs(np.median(offsets, axis=0)).max() < 0.05


def test_only_ink_that_lies_off_the_grid_has_slipped(shot):
    slipped = shoot(page(DIGITS, ink_shift=(-0.12, 0.15)))
    assert has_slipped(*photo_and_crossings(slipped))
    assert not has_slipped(*photo_and_crossings(shot))


@pytest.mark.parametrize("shift", [(0.36, 0.1), (-0.25, 0.3)])
def test_digits_that_lie_on_the_gridlines_are_read_with_far_fewer_questions(shift):
    photo, crossings = photo_and_crossings(shoot(page(DIGITS, ink_shift=shift)))
    (sighting,) = read_photo(photo, network.read)
    chances = weigh(sighting.reading, {})
    wrong = set(np.flatnonzero(chances.argmax(axis=1) != DIGITS))
    untouched = weigh(network.read(straighten(photo, crossings)), {})
    assert wrong <= doubtful_cells(chances)
    assert len(doubtful_cells(chances)) < len(doubtful_cells(untouched)) / 2


@pytest.mark.parametrize("read_at_first", [9, UNREADABLE])
def test_a_cell_that_a_retouch_has_changed_is_asked_about(read_at_first):
    digits = [8, *DIGITS[1:]]
    first = made_up_photo(digits, doubts={0: {read_at_first: 0.6, 8: 0.4}}).sighting.reading
    retouched = made_up_photo(digits).sighting.reading
    assert doubtful_cells(weigh(with_first_reading(retouched, first), {})) == {0}
