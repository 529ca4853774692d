"""Checking written points against the cells, and the cells against the points."""

import numpy as np
import pytest

from kq_rules import Points, Rules
from kq_rules.sheet import CELL_NAMES
from kq_vision.digits.bars import ENTRIES, LARGER, NOTHING, UNCLEAR
from kq_vision.digits.reader import EMPTY
from kq_vision.weigh.bars import LINES, BarCheck, Miscount, check_bars, weigh_with_bars
from kq_vision.weigh.questions import doubtful_cells
from tools.synth.bars import points_of

RULES = Rules()
DIGITS = [int(digit) for digit in "777322 456789 858858 664966 730107 598413" if digit != " "]
POINTS = points_of(DIGITS)
B3 = CELL_NAMES.index("B3")  # a 5, which makes a pair in its row and in its column
WITH_A_ONE = points_of([*DIGITS[:B3], 1, *DIGITS[B3 + 1 :]])


def bars_of(entries):
    """Clearly read, but where an entry is {entry: chance}. Other lines' bars are empty."""
    bars = np.full((len(LINES), ENTRIES), 1e-6)
    for bar, line in zip(bars, LINES, strict=True):
        entry = entries.get(line, NOTHING)
        for value, chance in (entry if isinstance(entry, dict) else {entry: 1}).items():
            bar[value] = chance
    return bars


def chances_of(b3=None):
    chances = np.eye(11)[DIGITS]
    if b3:
        chances[B3] = [b3.get(digit, 0) for digit in range(11)]
    return chances


def verdict(entries, open_cells=(), rules=RULES, digits=DIGITS):
    return check_bars(bars_of(entries), digits, open_cells, rules)


def test_right_sums_are_praised_even_if_only_some_are_written():
    assert verdict(POINTS) == BarCheck("all-right")
    assert verdict({line: POINTS[line] for line in "1234"}) == BarCheck("all-right")


@pytest.mark.parametrize("line", ["1", "C", "anti"])
def test_a_slip_is_marked(line):
    assert verdict(POINTS | {line: 7}) == BarCheck("miscounted", (Miscount(line, 7, POINTS[line]),))


@pytest.mark.parametrize(
    "entries",
    [
        {},
        {"1": 3, "2": 10},
        POINTS | {"1": UNCLEAR},
        POINTS | {"1": {3: 0.98, 5: 0.02}},
        POINTS | {"1": LARGER},
        POINTS | {"2": 1},
        {line: POINTS[line] for line in "123456"} | {"B": 8, "D": 9},
    ],
    ids=["empty", "too few", "unclear", "maybe right", "unknown", "half a 10", "headings"],
)
def test_nothing_is_said_without_good_grounds(entries):
    assert verdict(entries) == BarCheck("nothing")


def test_a_line_with_an_open_or_an_empty_cell_is_not_marked():
    assert verdict(POINTS | {"1": 3}, open_cells={0}) == BarCheck("nothing", suspects=(0,))
    assert not verdict(POINTS | {"1": 3}, digits=[EMPTY, *DIGITS[1:]]).miscounted


def test_a_slip_that_no_reading_of_an_open_cell_explains_is_marked():
    bars = bars_of(POINTS | {"3": 10})
    result = check_bars(bars, DIGITS, {B3}, RULES, chances_of({5: 0.6, 1: 0.4}))
    assert result.miscounted == (Miscount("3", 10, POINTS["3"]),)


def test_a_cell_whose_other_reading_explains_one_bar_is_asked_about_before_anyone_is_blamed():
    entries = {line: points for line, points in WITH_A_ONE.items() if line != "B"}
    chances = weigh_with_bars(chances_of({5: 0.999, 1: 0.001}), bars_of(entries), RULES)
    assert doubtful_cells(chances) == {B3}
    result = check_bars(bars_of(entries), DIGITS, {B3}, RULES, chances)
    assert result == BarCheck("nothing", suspects=(B3,))


def test_a_digit_that_only_the_bar_itself_makes_plausible_does_not_excuse_a_slip():
    bars = bars_of({line: points for line, points in WITH_A_ONE.items() if line != "3"})
    # B3 is open because it may be a 7, which wouldn't explain the bar. Only a 1 would.
    chances = weigh_with_bars(chances_of({5: 0.8998, 7: 0.1, 1: 0.0002}), bars, RULES)
    result = check_bars(bars, DIGITS, {B3}, RULES, chances)
    assert result.miscounted == (Miscount("B", WITH_A_ONE["B"], POINTS["B"]),)


def test_a_cell_that_its_other_bar_confirms_does_not_excuse_a_slip():
    bars = bars_of(POINTS | {"3": WITH_A_ONE["3"]})
    assert not doubtful_cells(weigh_with_bars(chances_of({5: 0.999, 1: 0.001}), bars, RULES))


def test_bars_that_could_not_be_read_are_named_beside_a_slip():
    assert verdict(POINTS | {"1": 7, "C": UNCLEAR, "D": NOTHING}).unchecked == ("C",)


def test_the_house_rules_say_what_is_right():
    assert verdict(POINTS | {"anti": 7}, rules=Rules(diagonals="main")) == BarCheck("all-right")
    rules = Rules(points=Points(full_house=4))
    assert verdict(POINTS, rules=rules).miscounted == (Miscount("1", 5, 4),)


def test_bars_that_mostly_disagree_get_one_remark_and_are_no_evidence():
    entries = dict.fromkeys(LINES, 7) | {line: WITH_A_ONE[line] for line in "3B"}
    assert verdict(entries) == BarCheck("most-disagree")
    chances = chances_of({5: 0.6, 1: 0.4})
    assert np.array_equal(weigh_with_bars(chances, bars_of(entries), RULES), chances)


def test_no_bars_change_nothing():
    chances = chances_of({5: 0.6, 1: 0.4})
    assert np.array_equal(weigh_with_bars(chances, None, RULES), chances)
    assert check_bars(None, DIGITS, (), RULES) == BarCheck("nothing")


@pytest.mark.parametrize("guess", [0.3, 0.7])
def test_bars_settle_a_doubtful_cell(guess):
    weighed = weigh_with_bars(chances_of({5: guess, 1: 1 - guess}), bars_of(POINTS), RULES)
    assert weighed.argmax(axis=1).tolist() == DIGITS
    assert not doubtful_cells(weighed)
    assert np.allclose(weighed.sum(axis=1), 1)


@pytest.mark.parametrize("doubt", [0, 0.005])
def test_a_clear_digit_that_its_bars_contradict_is_kept_and_asked_about(doubt):
    weighed = weigh_with_bars(chances_of({5: 1 - doubt, 1: doubt}), bars_of(WITH_A_ONE), RULES)
    assert weighed.argmax(axis=1).tolist() == DIGITS
    assert doubtful_cells(weighed) == {B3}


def test_bars_do_not_vouch_for_a_pair_that_may_be_misread_twice():
    chances = chances_of()
    twins = [CELL_NAMES.index(name) for name in ("E1", "F1")]  # row 1's two 2s
    chances[twins] = 0.95 * np.eye(11)[2] + 0.05 * np.eye(11)[0]
    entries = {line: POINTS[line] for line in "123456"}
    assert doubtful_cells(weigh_with_bars(chances, bars_of(entries), RULES)) & set(twins)


def test_slight_support_makes_a_cell_no_surer():
    chances = chances_of({5: 0.98, 1: 0.02})
    chances[B3 + 1] = 0.7 * np.eye(11)[8] + 0.3 * np.eye(11)[5]
    entries = {line: POINTS[line] for line in "123456"} | {"3": {7: 0.5, 6: 0.2, 5: 0.3}}
    assert np.array_equal(weigh_with_bars(chances, bars_of(entries), RULES)[B3], chances[B3])


def test_a_guess_that_one_bar_overturns_is_still_asked_about():
    entries = {line: POINTS[line] for line in "123456"}
    weighed = weigh_with_bars(chances_of({1: 0.55, 5: 0.45}), bars_of(entries), RULES)
    assert weighed.argmax(axis=1).tolist() == DIGITS
    assert doubtful_cells(weighed) == {B3}


def test_an_answered_cell_is_not_asked_about_again():
    weighed = weigh_with_bars(chances_of(), bars_of(WITH_A_ONE), RULES, answered={B3})
    assert np.array_equal(weighed, chances_of())


@pytest.mark.parametrize("slips", [{"3": 6}, {"3": 10, "B": 7}], ids=["one", "two unrelated"])
def test_slips_raise_no_question(slips):
    assert not doubtful_cells(weigh_with_bars(chances_of(), bars_of(POINTS | slips), RULES))
