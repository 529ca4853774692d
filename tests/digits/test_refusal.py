"""Digits that don't fit two dice."""

from dataclasses import replace

import numpy as np
import pytest

from kq_vision.digits import network
from kq_vision.digits.reader import EMPTY, Reading
from kq_vision.digits.refusal import FOREIGN, foreign_odds, is_foreign, refusal_of
from kq_vision.errors import NoSheetError
from kq_vision.locate.field import Field
from kq_vision.photos.photo import Photo
from kq_vision.pipeline import read_photo
from tests.helpers import made_up_photo, page, shoot, throws
from tools.synth.forms import draw_form
from tools.synth.glyphs import Pen, invented_handwriting


@pytest.mark.parametrize(
    "change",
    [
        lambda digits: digits,
        lambda digits: [4 if digit == 7 else digit for digit in digits],
        lambda digits: digits[:12] + [EMPTY] * 24,
    ],
    ids=["as thrown", "7s that read as 4s", "unfinished"],
)
def test_true_sheets_are_hardly_ever_doubted(change):
    readings = (Reading(np.eye(12)[change(throws(n))], np.zeros((36, 1))) for n in range(1000))
    assert sum(foreign_odds(reading) > FOREIGN for reading in readings) <= 3


def test_one_die_on_a_sheet_is_a_doubt_and_no_refusal():
    digits = np.random.default_rng(0).integers(1, 7, 36).tolist()
    (sighting,) = read_photo(Photo(shoot(page(digits)).jpeg()), network.read)
    assert sighting.foreign


def test_single_digits_are_never_refused_even_in_a_larger_form():
    reading = made_up_photo([1, 2, 3] * 12).sighting.reading
    reading = replace(reading, numbers=np.zeros((36, 4)))
    field = Field((), digits=36, clutter=0, lost_cells=0, fit=1, in_larger_form=True)
    assert refusal_of(field, reading) is None
    assert is_foreign(field, reading)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["minigolf", "tricks", "small sudoku"])
def test_a_pad_of_single_digits_is_refused_or_doubted(kind, seed):
    rng = np.random.default_rng(seed)
    photo = Photo(shoot(draw_form(kind, invented_handwriting(rng, 0.4), Pen(), rng)).jpeg())
    try:
        assert all(sighting.foreign for sighting in read_photo(photo, network.read))
    except NoSheetError as refusal:
        assert not refusal.may_hold_sheet


def test_more_words_than_digits_are_a_sign():
    reading = made_up_photo(throws(1)).sighting.reading
    assert is_foreign(Field((), digits=4, clutter=8, lost_cells=0, fit=1), reading)
    assert not is_foreign(Field((), digits=3, clutter=4, lost_cells=0, fit=1), reading)
    assert not is_foreign(Field((), digits=28, clutter=8, lost_cells=0, fit=1), reading)
