import random
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np
import pytest

from kq_rules.sheet import CELL_NAMES
from kq_vision.actions.review import questions
from kq_vision.actions.review.session import Review
from kq_vision.cli.review.keys import commands
from kq_vision.digits.reader import UNREADABLE
from kq_vision.errors import KqError, UsageError
from kq_vision.sheets import EMPTY, OWN
from tests.cli.screens import controls_of, shown
from tests.helpers import SHEET, TRUTH, made_up_photo, scan_files, scan_of, shuffled, throws

HIGH = [7] * 18 + [5] * 18  # beyond any other sheet's reach
START = datetime(2026, 11, 7, 19)


def unsure(digits, *cells):
    return {cell: {digits[cell]: 0.6, (digits[cell] + 1) % 10: 0.4} for cell in cells}


def up(review):
    question = review.question
    cell = [CELL_NAMES[question.cell]] if question.kind == "cell" else []
    return question.kind, question.sheet, *cell


def game(seed, *names, minutes=0, **more):
    taken = START + timedelta(minutes=minutes)
    return [
        made_up_photo(shuffled(throws(seed), number), name, taken=taken, **more)
        for number, name in enumerate(names)
    ]


def choose(review, kind, other=None):
    review.choose(next(c for c in review.choices() if c.kind == kind and other in (None, c.other)))


def test_the_last_answer_leads_to_the_ranking_and_undo_leads_back():
    scan = scan_of(made_up_photo(throws(1), doubts=unsure(throws(1), 8)))
    review = Review(scan)
    assert up(review) == ("cell", "anna", "C2")
    review.accept()
    assert (up(review), review.sheet.answered) == (("ranking", "anna"), ["C2"])
    review.undo()
    assert (up(review), review.sheet.uncertain) == (("cell", "anna", "C2"), ["C2"])
    with pytest.raises(UsageError):
        review.undo()


@pytest.mark.parametrize("twelve", [False, True])
def test_no_guess_is_accepted_for_an_unknown_cell(twelve):
    chances = {3: 1.0} if twelve else {UNREADABLE: 1.0}
    review = Review(
        scan_of(
            made_up_photo(throws(1), doubts={8: chances}, twelves=(np.arange(36) == 8) & twelve)
        )
    )
    with pytest.raises(UsageError, match="no guess"):
        review.accept()
    assert (up(review), review.sheet.answered) == (("cell", "anna", "C2"), [])
    assert ("was the joker" if twelve else "can't read this") in shown(controls_of(review))


def test_a_stray_enter_confirms_no_cell_that_was_not_asked_about():
    review = Review(scan_of(made_up_photo(throws(1))))
    review.accept()
    assert (up(review), review.sheet.answered) == (("ranking", "anna"), [])


def test_a_correction_while_looking_through_a_sheet_stays_there():
    review = Review(scan_of(made_up_photo(throws(1))))
    review.move_cursor(-1, -1)
    review.answer(3)
    assert (up(review), review.sheet.answered) == (("cell", "anna", "F6"), ["F6"])


def test_cells_that_change_no_winner_come_last_and_can_be_left():
    far_behind = made_up_photo(throws(1), doubts=unsure(throws(1), 0, 7))
    leaders = made_up_photo(HIGH, "ben", unsure(HIGH, 3)), made_up_photo([6] * 18 + [4] * 18, "eva")
    scan = scan_of(far_behind, *leaders)
    for sheet in ("ben", "eva"):
        scan.move(sheet, "anna")
    review = Review(scan)
    assert [question.sheet for question in review.waiting()] == ["ben", "anna", "anna"]
    review.accept()
    review.ask_only_deciding()
    assert (review.question.kind, scan.result.games[0].decided) == ("ranking", True)
    review.ask_all()
    assert len(review.waiting()) == 2


def test_what_was_skipped_is_asked_again_on_request():
    review = Review(scan_of(made_up_photo(throws(1), doubts=unsure(throws(1), 8))))
    review.skip()
    assert review.question.kind == "ranking"
    review.ask_all()
    assert up(review) == ("cell", "anna", "C2")


def test_names_come_first_but_for_a_single_sheet():
    doubtful = made_up_photo(throws(1), "IMG_1", unsure(throws(1), 8))
    assert Review(scan_of(doubtful)).question.kind == "cell"
    assert Review(scan_of(doubtful, made_up_photo(HIGH, "ben"))).question.kind == "name"
    assert not questions.worth_asking(scan_of(made_up_photo(throws(1), "IMG_1")).result)


def test_a_player_keeps_their_key():
    scan = scan_of(*game(1, "IMG_1", "IMG_2", "ben"), *game(2, "IMG_3", "IMG_4", minutes=30))
    review = Review(scan)
    for name in ("Oma", "Anna"):
        assert review.players()[0] == "ben"
        review.name(name)
    assert (up(review), review.players()) == (("name", "IMG_3"), ["ben", "Oma", "Anna"])
    review.skip_names()
    assert review.question.kind == "ranking"


def test_an_aside_returns_to_the_question():
    review = Review(scan_of(made_up_photo(throws(1), doubts=unsure(throws(1), 8, 20))))
    review.skip()
    before = up(review)
    review.turn_to("name")
    review.name("Oma")
    assert (up(review), review.sheet.player) == (before, "Oma")


def test_a_doubt_about_a_game_is_a_question():
    lone = made_up_photo(throws(3), "kim", taken=START + timedelta(hours=5))
    scan = scan_of(*game(1, "anna", "ben"), *game(2, "eva", "max", minutes=30), lone)
    review = Review(scan)
    assert (up(review), review.question.doubt.code) == (("doubt", "kim"), "lone-sheet")
    assert [choice.other for choice in review.choices()] == ["anna", "eva", OWN, ""]
    review.choose(review.choices()[1])
    assert (review.question.kind, scan.sheet("kim").game) == ("ranking", 1)
    review.undo()
    assert (up(review), scan.sheet("kim").game) == (("doubt", "kim"), 2)


def test_a_sheet_is_called_a_retake_and_parted_again():
    scan = scan_of(*game(1, "anna", "ben", "eva"))
    review = Review(scan)
    chosen = review.sheet.id
    review.turn_to("belongs")
    choose(review, "repeats")
    review.choose(review.choices()[0])
    assert (len(scan.result.games[0].ranking), review.sheet.id) == (2, chosen)
    review.turn_to("belongs")
    choose(review, "part")
    assert len(scan.result.games[0].ranking) == 3


def test_an_incomplete_sheet_is_filled_in_or_dropped():
    anna, ben = game(1, "anna", "ben")
    scan = scan_of(anna, ben, made_up_photo([EMPTY, EMPTY, *throws(1)[2:]], "eva", taken=START))
    review = Review(scan)
    while review.question.kind == "cell":
        review.answer(EMPTY)
    choose(review, "drop")
    assert scan.result.games[0].decided
    review.undo()
    choose(review, "fill")
    for cell in (0, 1):
        assert up(review) == ("cell", "eva", CELL_NAMES[cell])
        review.answer(throws(1)[cell])
    assert (review.question.kind, len(scan.result.games[0].ranking)) == ("ranking", 3)


def test_a_field_is_shifted_turned_and_mirrored_and_put_back():
    scan = scan_files(None, SHEET)
    review, truth = Review(scan), TRUTH["sheet.jpg"]["digits"]
    found = np.array(review.sheet.corners)
    review.move_field(right=1)
    assert [row[:5] for row in review.sheet.digits] == [row[1:] for row in truth]
    review.move_field(right=-1)
    assert review.sheet.digits == truth
    review.move_field(turns=1)
    assert np.abs(review.sheet.corners - found[[3, 0, 1, 2]]).max() < 10
    review.undo()
    review.move_field(flip=True)
    assert np.abs(review.sheet.corners - found[[1, 0, 3, 2]]).max() < 10
    review.reset_field()
    assert review.sheet.corners == found.tolist()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_no_order_of_keys_breaks_it_and_all_of_it_can_be_undone(seed):
    doubtful = made_up_photo(
        [EMPTY] * 9 + throws(2)[9:], "IMG_9", unsure(throws(2), 20), taken=START
    )
    scan = scan_of(*game(1, "IMG_1", "ben", "eva"), *game(2, "IMG_2", minutes=30), doubtful)
    before, review, rng = scan.result, Review(scan), random.Random(seed)
    controls = controls_of(review)
    for _ in range(100):
        shown(controls)
        with suppress(KqError):  # these sheets have no photo to read a field from
            rng.choice(list(commands(review).values()))()
    with suppress(UsageError):
        while True:
            review.undo()
    assert scan.result == before
