"""A field that may lie one row off, on made-up readings."""

from dataclasses import replace

import numpy as np

from kq_rules.sheet import CELL_NAMES
from kq_vision.actions.changes import SetCell
from kq_vision.actions.review.questions import open_cells
from kq_vision.actions.step import apply, new_step
from kq_vision.book.verdicts import load_games
from kq_vision.cli.hints import about_cells
from kq_vision.digits.candidates import at_likeliest_candidate
from kq_vision.digits.sighting import FieldCandidate
from kq_vision.words import Words
from tests.helpers import made_up_photo, scan_of, shuffled, throws

DIGITS = throws(4)
ONE_ROW_OFF = DIGITS[6:] + throws(5)[:6]
CONTESTED = np.not_equal(DIGITS, ONE_ROW_OFF)


def game_with(answers):
    doubts = {
        cell: {DIGITS[cell]: 0.9, ONE_ROW_OFF[cell]: 0.1} for cell in np.flatnonzero(CONTESTED)
    }
    own = made_up_photo(DIGITS, doubts=doubts, contested=CONTESTED, answers=answers)
    return scan_of(own, made_up_photo(shuffled(DIGITS, 1), "oma"), one_game=True).result.games[0]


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


def in_two_places():
    photo, other = made_up_photo(DIGITS), made_up_photo(ONE_ROW_OFF).sighting
    own = photo.sighting
    places = [
        FieldCandidate(own.crossings, own.reading, own.cut, 0.7),
        FieldCandidate(np.add(own.crossings, (0, 100)), other.reading, other.cut, 0.3),
    ]
    return replace(photo, sighting=at_likeliest_candidate(own, places))


def test_the_throws_confirm_the_place_and_no_other():
    for digits, codes in ((DIGITS, []), (ONE_ROW_OFF, ["place-in-doubt"])):
        scan = scan_of(in_two_places(), made_up_photo(shuffled(digits, 1), "oma"), one_game=True)
        assert [doubt.code for doubt in scan.result.games[0].doubts][:1] == codes


def test_one_answer_leaves_no_cell_of_a_kept_sheet_open(tmp_path):
    scan = scan_of(in_two_places(), home=tmp_path)
    scan.keep()
    ((name,),) = [doubt.cells for doubt in scan.result.games[0].doubts]
    cell = CELL_NAMES.index(name)
    with new_step(scan.book) as step:
        apply(step, SetCell("anna", cell, DIGITS[cell]))
    with scan.book.read() as db:
        (game,) = load_games(db, db.column("SELECT id FROM games"))
    assert not game.doubts and not game.sheets[0].uncertain


def test_only_the_telling_cell_is_open_until_its_answer_settles_nothing():
    cell = asked_cell()
    for answers, count in (({}, 1), ({cell: ONE_ROW_OFF[cell]}, CONTESTED.sum() - 1)):
        game = game_with(answers)
        assert len(open_cells(game.sheets[0], game)) == count


def test_a_summary_says_which_cell_to_give_and_offers_no_guess():
    result = scan_of(in_two_places()).result
    ((cell,),) = [doubt.cells for doubt in result.games[0].doubts]
    assert about_cells(result, Words("en"), only_deciding=True)[-1].endswith(f"--fix anna:{cell}=?")
