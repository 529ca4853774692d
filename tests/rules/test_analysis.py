import subprocess
import sys
from itertools import combinations

import pytest

from kq_rules import Points, Rules, analyse, score_sheet
from kq_rules.sheet import CELL_NAMES, as_rows, in_reading_order

DIGITS = [int(digit) for digit in "777322476789857858664766730177598417"]
ROWS = as_rows(DIGITS)
STRAIGHTS_PAY = Rules(
    diagonals="anti", pair_with_straight=True, points=Points(short_straight=90, long_straight=99)
)


def total_after_swap(first, second, rules):
    digits = DIGITS.copy()
    digits[first], digits[second] = digits[second], digits[first]
    return score_sheet(as_rows(digits), rules).total


@pytest.mark.parametrize(("rules", "at_least"), [(Rules(), 120), (STRAIGHTS_PAY, 700)])
def test_the_arrangement_and_the_swap_score_what_is_said(rules, at_least):
    analysis = analyse(ROWS, rules)
    assert sorted(in_reading_order(analysis.digits)) == sorted(DIGITS)
    assert score_sheet(analysis.digits, rules).total == analysis.best_found >= at_least

    best = max(total_after_swap(*cells, rules) for cells in combinations(range(36), 2))
    assert total_after_swap(*map(CELL_NAMES.index, analysis.swap.cells), rules) == best
    assert analysis.swap.gain == best - score_sheet(ROWS, rules).total


def test_the_same_throws_get_the_same_arrangement():
    assert analyse(ROWS).digits == analyse(as_rows(DIGITS[::-1])).digits


def test_a_sheet_that_cant_be_improved_stays_as_it_is():
    rows = [[7] * 6] * 5 + [[7, 7, 7, 7, 1, 7]]
    analysis = analyse(rows)
    assert (analysis.best_found, analysis.digits, analysis.swap) == (260, rows, None)


def test_rules_without_any_points():
    assert analyse(ROWS, Rules(points=Points(**dict.fromkeys(vars(Points()), 0)))).best_found == 0


@pytest.mark.parametrize("rows", [ROWS[:5], as_rows([None, *DIGITS[1:]])])
def test_an_incomplete_sheet_is_refused(rows):
    with pytest.raises(ValueError, match="six digits"):
        analyse(rows)


def test_the_search_is_loaded_only_when_it_is_used():
    code = "import sys, kq_rules; sys.exit('kq_rules.analysis' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
