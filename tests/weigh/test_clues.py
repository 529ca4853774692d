"""Weighing cells by the dice, by cells that look alike, and by answers."""

import numpy as np
import pytest

from kq_vision.weigh.questions import doubtful_cells
from tests.helpers import made_up_photo, throws

DIGITS = throws(3)


def alike(*cells):
    looks = np.eye(36)
    looks[list(cells)] = looks[cells[0]]
    return looks


def test_the_dice_tip_a_toss_up_but_not_a_clear_digit():
    sheet = made_up_photo([1, 2, *DIGITS[2:]], doubts={0: {2: 0.5, 7: 0.5}, 1: {2: 0.99, 7: 0.01}})
    assert sheet.guesses[:2].tolist() == [7, 2]


def test_a_cell_follows_the_clear_cells_that_look_like_it():
    digits, doubts = [9, 9, 9, *DIGITS[3:]], {0: {9: 0.3, 5: 0.7}}
    assert made_up_photo(digits, doubts=doubts, shapes=alike(0)).guesses[0] == 5
    assert made_up_photo(digits, doubts=doubts, shapes=alike(0, 1, 2)).guesses[0] == 9


def test_an_odd_nine_is_asked_about_once():
    odd = {cell: {9: 0.4, 5: 0.6} for cell in range(3)}
    sheet = made_up_photo(DIGITS, doubts=odd, shapes=alike(0, 1, 2))
    assert doubtful_cells(sheet.chances) == {0, 1, 2}
    answered = made_up_photo(DIGITS, doubts=odd, shapes=alike(0, 1, 2), answers={0: 9})
    assert answered.guesses[:3].tolist() == [9, 9, 9]
    assert doubtful_cells(answered.chances) == set()


@pytest.mark.parametrize("resemblance", [1e-6, 1e-3])
def test_a_mistyped_answer_changes_no_clear_cell(resemblance):
    sixes = {cell: {6: 1, 4: resemblance} for cell in range(3)}
    sheet = made_up_photo(DIGITS, doubts=sixes, shapes=alike(0, 1, 2), answers={0: 4})
    assert sheet.guesses[:3].tolist() == [4, 6, 6]


def test_many_fives_and_no_nine_speak_for_a_nine():
    doubts = {0: {9: 0.5, 5: 0.5}}
    fives = [5 if digit == 9 else digit for digit in DIGITS]
    assert (
        made_up_photo(fives, doubts=doubts).chances[0, 9]
        > made_up_photo(DIGITS, doubts=doubts).chances[0, 9]
    )


def test_hard_handwriting_raises_the_doubt_on_all_its_cells():
    first = {0: {DIGITS[0]: 0.99, (DIGITS[0] + 1) % 10: 0.01}}
    others = {cell: {DIGITS[cell]: 0.7, (DIGITS[cell] + 3) % 10: 0.3} for cell in range(12, 36)}
    assert (
        made_up_photo(DIGITS, doubts=first | others).chances[0].max()
        < made_up_photo(DIGITS, doubts=first).chances[0].max()
    )


def test_chances_add_up():
    sheet = made_up_photo(DIGITS, doubts={0: {10: 1}, 1: {11: 1}, 2: {10: 0.3, 11: 0.3, 4: 0.4}})
    assert sheet.chances.sum(axis=1) == pytest.approx(np.ones(36))
