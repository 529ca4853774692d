"""What a sheet's play says about its cells, on made-up chances."""

import numpy as np
import pytest

from kq_vision.digits.reader import UNREADABLE
from kq_vision.weigh.clues import DICE
from kq_vision.weigh.play import weigh_by_play
from tests.helpers import made_up_photo, throws
from tools.synth.play import played

ROWS_OF_A_KIND = [digit for digit in (9, 7, 1, 7, 1, 2) for _ in range(6)]
STRAIGHTS = [(row + column) % 6 + 4 for row in range(6) for column in range(6)]


def surprise(sheets):
    """In nats, for a cell that looks as much like one other digit: before weighing, and after."""
    rng, found = np.random.default_rng(0), []
    for digits in sheets:
        for cell in rng.choice(36, 8, replace=False):
            pair = [digits[cell], rng.choice([d for d in range(10) if d != digits[cell]])]
            chances = np.eye(11)[digits]
            chances[cell, pair] = DICE[pair] / DICE[pair].sum()
            weighed = weigh_by_play(chances, np.ones(36))
            found.append([chances[cell, pair[0]], weighed[cell, pair[0]]])
    return -np.log(found).mean(axis=0)


def test_good_play_helps_to_read_a_sheet():
    rng = np.random.default_rng(0)
    before, after = surprise(played(throws(seed), rng) for seed in range(20))
    assert after < 0.7 * before


def test_a_sheet_that_was_filled_at_random_is_read_as_before():
    before, after = surprise(throws(seed) for seed in range(20))
    assert after == pytest.approx(before, rel=0.03)


@pytest.mark.parametrize(("digits", "rival"), [(ROWS_OF_A_KIND, 4), (STRAIGHTS, 9)])
def test_a_doubt_leans_to_what_this_player_collects(digits, rival):
    chances = made_up_photo(digits, doubts={0: {digits[0]: 0.5, rival: 0.5}}).chances
    assert chances[0, digits[0]] > 0.9


def test_a_clear_digit_that_spoils_a_row_stays():
    assert made_up_photo(ROWS_OF_A_KIND, doubts={0: {4: 0.9999, 9: 0.0001}}).guesses[0] == 4


def test_a_cell_that_nobody_saw_gains_nothing_from_its_row():
    chances = made_up_photo(ROWS_OF_A_KIND, doubts={0: {UNREADABLE: 1}}).chances
    assert chances[0, :10] == pytest.approx(DICE, abs=1e-3)


def test_doubtful_cells_do_not_vouch_for_each_other():
    chances = np.eye(11)[ROWS_OF_A_KIND]
    chances[:6, [4, 9]] = 0.7, 0.3
    assert weigh_by_play(chances, np.ones(36))[:6, 4] == pytest.approx(0.7, abs=0.02)
