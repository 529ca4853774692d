"""A writer whose 7 is surely read as a 4, on made-up readings."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest

from kq_rules.sheet import CELL_NAMES
from kq_vision.actions.learning import MAX_LESSONS
from kq_vision.book.lessons import load_lessons
from kq_vision.book.verdicts import load_games
from kq_vision.games.sheet_photo import TYPED
from kq_vision.networks.handwriting_model import handwriting_model
from kq_vision.sheets import OpenCells
from tests.helpers import flat, made_up_photo, scan_of, shuffled

# Just what the dice lead one to expect, and the same with so many sevens that one sheet shows it.
FAIR = [int(digit) for digit in "000112233444555566666777777888889999"]
SEVENS = [int(digit) for digit in "000112334445555666677777777788889999"]
FIRST_EVENING = datetime(2025, 1, 4, 19)


def shapes(digits, writer, odd, seed):
    """A writer's own way with each digit, with a little scatter. An odd 7 is a kind of 4."""
    means = handwriting_model().means.copy()
    if odd:
        means[7] = means[4]
    habits = np.random.default_rng(writer).normal(0, 0.06, means.shape)
    found = (means + habits)[digits] + np.random.default_rng(seed).normal(
        0, 0.02, (36, means.shape[1])
    )
    return (found / np.linalg.norm(found, axis=1, keepdims=True)).astype(np.float16)


def sheet(digits, player="Anna", week=0, odd=True, **more):
    return made_up_photo(
        [4 if odd and digit == 7 else digit for digit in digits],
        f"{player}{week}",
        shapes=shapes(digits, len(player), odd, week),
        photo=f"{player}.jpg",
        taken=FIRST_EVENING + timedelta(weeks=week, minutes=len(player)),
        **more,
    )


def asked(scan):
    (game,) = scan.result.games
    return [(each.sheet, cell) for each in (*game.doubts, *game.questions) for cell in each.cells]


def answer(scan, digits):
    ((key, name),) = asked(scan)
    cell = CELL_NAMES.index(name)
    scan.answer(key, cell, digits[cell])
    return digits[cell]


def digits_of(scan):
    return flat(scan.result.sheets[0].digits)


def kept_games(scan):
    with scan.book.read() as db:
        return load_games(db, db.column("SELECT id FROM games"))


def test_one_answer_puts_every_cell_of_the_shape_right():
    digits = shuffled(SEVENS, 0)
    scan = scan_of(sheet(digits))
    assert 7 not in digits_of(scan) and scan.result.sheets[0].unsure
    assert answer(scan, digits) == 7
    assert digits_of(scan) == digits and not asked(scan)


def test_the_answer_holds_for_longer_than_other_lessons(tmp_path):
    scan = scan_of(sheet(SEVENS), home=tmp_path)
    answer(scan, SEVENS)
    scan.keep()
    for week in range(1, MAX_LESSONS + 3):
        digits = shuffled(FAIR, week)
        scan = scan_of(sheet(digits, week=week), home=tmp_path)
        assert digits_of(scan) == digits and not asked(scan)
        scan.keep()


def test_the_wrong_digit_is_not_learned_meanwhile(tmp_path):
    scan = scan_of(sheet(SEVENS), home=tmp_path)
    scan.keep()
    with scan.book.read() as db:
        (lesson,) = load_lessons(db)
    assert 4 not in lesson.labels and 5 in lesson.labels


def test_a_run_of_fours_is_asked_about_once():
    digits = [4 if digit == 7 else digit for digit in FAIR]
    digits[digits.index(4)] = 5
    scan = scan_of(sheet(digits, odd=False))
    assert answer(scan, digits) == 4
    assert digits_of(scan) == digits and not asked(scan)


def test_a_run_of_fours_on_all_sheets_is_the_dice():
    digits = [4 if digit == 7 else digit for digit in SEVENS]
    both = sheet(digits, odd=False), sheet(shuffled(digits, 1), "Oma", odd=False)
    assert not asked(scan_of(*both))


def test_the_other_sheets_show_what_the_dice_alone_do_not():
    digits = [int(digit) for digit in "000112233344555556666667778888899999"]
    assert not asked(scan_of(sheet(digits)))
    scan = scan_of(sheet(digits), sheet(shuffled(digits, 1), "Oma", odd=False))
    assert answer(scan, digits) == 7
    assert digits_of(scan) == digits and scan.result.games[0].decided


def test_putting_a_slip_right_says_nothing_about_other_cells():
    cell = FAIR.index(4)
    scan = scan_of(sheet(FAIR, odd=False, answers={cell: 7}))
    assert digits_of(scan) == [*FAIR[:cell], 7, *FAIR[cell + 1 :]] and not asked(scan)


@pytest.mark.parametrize(
    ("rest", "cells"),
    [("058169862593618025985316296850", [7]), ("001122333555566666888889999950", [])],
)
def test_a_kept_game_gets_a_question_only_where_its_winner_would_change(tmp_path, rest, cells):
    # As read, the first row is six of a kind. In truth it is two triples.
    digits = [int(digit) for digit in "444777" + rest]
    other = shuffled(FAIR, 0)
    scan = scan_of(sheet(digits), sheet(other, "Oma", odd=False), home=tmp_path, one_game=True)
    scan.keep()
    (before,) = kept_games(scan)
    assert before.winners == {"Anna0"} and not before.questions

    scan = scan_of(sheet(SEVENS, week=1), home=tmp_path)
    answer(scan, SEVENS)
    (after,) = kept_games(scan)
    assert (after.ranking, after.decided, after.doubts) == (before.ranking, True, [])
    assert [digits[CELL_NAMES.index(c)] for q in after.questions for c in q.cells] == cells


def test_doubtful_cells_of_one_shape_are_one_question_until_that_is_not_enough():
    sevens = [cell for cell, digit in enumerate(FAIR) if digit == 7]
    photo = sheet(FAIR, odd=False, doubts={cell: {7: 0.6, 1: 0.4} for cell in sevens})
    scan = scan_of(replace(photo, engine=TYPED))  # unweighed, so the answer settles no other cell
    assert len(scan.result.sheets[0].uncertain) == len(sevens)
    assert answer(scan, FAIR) == 7
    assert len(asked(scan)) > 1


@pytest.mark.parametrize(("chance", "cells"), [(0.4, ["A1"]), (0.05, [])])
def test_a_total_is_asked_about_where_a_cell_may_well_put_it_off(chance, cells):
    photo = replace(made_up_photo(FAIR, doubts={0: {0: 1 - chance, 9: chance}}), engine=TYPED)
    (game,) = scan_of(photo).result.games
    assert game.sheets[0].unsure
    assert game.questions == [OpenCells("anna", [cell]) for cell in cells]
