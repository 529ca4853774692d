"""A field that may lie one row off, on made-up readings."""

import numpy as np

from kq_rules.sheet import CELL_NAMES
from tests.helpers import evidence, scan_of, shuffled, throws

DIGITS = throws(4)
ONE_ROW_OFF = DIGITS[6:] + throws(5)[:6]
CONTESTED = np.not_equal(DIGITS, ONE_ROW_OFF)


def game_with(answers):
    doubts = {
        cell: {DIGITS[cell]: 0.9, ONE_ROW_OFF[cell]: 0.1} for cell in np.flatnonzero(CONTESTED)
    }
    own = evidence(DIGITS, doubts=doubts, contested=CONTESTED, answers=answers)
    return scan_of(own, evidence(shuffled(DIGITS, 1), "oma"), one_game=True).result.games[0]


def asked_cell():
    (doubt,) = game_with({}).doubts
    assert doubt.code == "place-in-doubt"
    (cell,) = doubt.cells
    return CELL_NAMES.index(cell)


def test_one_answer_confirms_the_place():
    cell = asked_cell()
    assert CONTESTED[cell]
    assert "place-in-doubt" not in [doubt.code for doubt in game_with({cell: DIGITS[cell]}).doubts]


def test_another_answer_leaves_the_whole_sheet_in_doubt():
    cell = asked_cell()
    (doubt,) = game_with({cell: ONE_ROW_OFF[cell]}).doubts
    assert doubt.code == "place-in-doubt"
    assert len(doubt.cells) == CONTESTED.sum() - 1
