"""Which cells are asked about, and the range of the total."""

import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kq_rules import Rules, score_sheet
from kq_vision.digits.reader import UNREADABLE
from kq_vision.games.scoring.single_sheet import score_alone
from kq_vision.total_range import total_range
from kq_vision.weigh.questions import doubtful_cells
from tests.helpers import TRUTH, flat, made_up_photo, throws

DIGITS = flat(TRUTH["sheet.jpg"]["digits"])


def with_doubts(*doubts):
    chances = np.zeros((36, 11))
    chances[: len(doubts), 1] = doubts
    chances[:, 0] = 1 - chances[:, 1]
    return chances


def test_small_doubts_add_up_to_a_question():
    assert doubtful_cells(with_doubts(0.02)) == set()
    assert doubtful_cells(with_doubts(*[0.02] * 10))
    assert doubtful_cells(with_doubts(0.001, 0.3)) == {1}


def test_a_cell_that_looks_more_overwritten_than_the_others_is_asked_about():
    slightly_unreadable = {0: {DIGITS[0]: 0.98, UNREADABLE: 0.02}}
    photo = made_up_photo(DIGITS, doubts=slightly_unreadable)
    assert not doubtful_cells(photo.chances)
    assert score_alone(photo, Rules()).uncertain == ["A1"]


def test_a_slightly_overwritten_cell_is_not_asked_about_if_all_cells_look_a_little_overwritten():
    doubts = {cell: {digit: 0.9997, UNREADABLE: 0.0003} for cell, digit in enumerate(DIGITS)}
    doubts[0] = {DIGITS[0]: 0.98, UNREADABLE: 0.02}
    assert score_alone(made_up_photo(DIGITS, doubts=doubts), Rules()).uncertain == []


def test_a_hidden_cell_that_the_game_has_nearly_settled_is_not_taken_for_an_overwritten_one():
    photo = made_up_photo(DIGITS, doubts={0: {UNREADABLE: 1}})
    chances = np.eye(11)[DIGITS]
    chances[0, [DIGITS[0], 1]] = 0.98, 0.02
    assert score_alone(photo, Rules(), chances).uncertain == []


def test_the_cell_that_can_move_the_total_comes_first():
    digits = [int(d) for d in "777777135802246913358024469135580246"]
    doubts = {0: {7: 0.6, 1: 0.4}, 31: {8: 0.5, 3: 0.5}}
    sheet = score_alone(made_up_photo(digits, doubts=doubts), Rules())
    assert sheet.uncertain == ["A1", "B6"]


OPTIONS = st.dictionaries(
    st.integers(0, 35), st.lists(st.integers(0, 9), min_size=1, max_size=3), max_size=4
)


@given(st.integers(0, 99), OPTIONS)
def test_the_range_is_that_of_trying_every_reading(seed, options):
    totals = []
    for values in itertools.product(*options.values()):
        digits = np.array(throws(seed))
        digits[list(options)] = values
        totals.append(score_sheet(digits.reshape(6, 6)).total)
    assert total_range(throws(seed), options, Rules()) == (min(totals), max(totals))


def test_a_sheet_of_nothing_but_doubt_has_the_widest_range():
    assert total_range(throws(0), {cell: range(10) for cell in range(36)}, Rules()) == (0, 280)
