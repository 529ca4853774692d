"""Digits that were written from another seat."""

import pytest

import kq_vision
from kq_rules.sheet import CELL_NAMES
from tests.helpers import flat, page, shoot, throws

DIGITS = [7, 4, 7, 3, 6, *throws(1)[5:]]


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_turned_digits_are_read(degrees):
    drawn = page(DIGITS, turned=dict.fromkeys(range(4), degrees))
    (sheet,) = kq_vision.scan(shoot(drawn).jpeg())
    assert flat(sheet.digits)[:4] == DIGITS[:4]


def test_a_six_among_upside_down_digits_is_not_quietly_a_nine():
    (sheet,) = kq_vision.scan(shoot(page(DIGITS, turned=dict.fromkeys(range(5), 180))).jpeg())
    assert flat(sheet.digits)[4] == 6 or CELL_NAMES[4] in sheet.uncertain
