import itertools
from collections import Counter
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kq_rules import Points, Rules, score_line

LINES = st.lists(st.integers(0, 9), min_size=6, max_size=6)
# By how often each repeated digit occurs.
PATTERNS = {
    (): 0,
    (2,): 1,
    (2, 2): 2,
    (2, 2, 2): 3,
    (3,): 3,
    (2, 3): 5,
    (3, 3): 6,
    (4,): 6,
    (2, 4): 7,
    (5,): 10,
    (6,): 20,
}


@cache
def by_table(digits, pair_with_four=True, pair_with_straight=False):
    """The rules a second way: a table of patterns, and a search for runs in a string."""
    pattern = tuple(sorted(n for n in Counter(digits).values() if n > 1))
    held = "".join("x" if number % 10 in digits else " " for number in range(11))
    if "xxxxxx" in held:
        return 10
    if "xxxxx" in held:
        return 5 + (pair_with_straight and pattern == (2,))
    return 6 if pattern == (2, 4) and not pair_with_four else PATTERNS[pattern]


@pytest.mark.slow
def test_all_million_lines_agree_with_a_second_method():
    lines = itertools.product(range(10), repeat=6)
    assert [
        line for line in lines if score_line(line).points != by_table(tuple(sorted(line)))
    ] == []


@pytest.mark.parametrize(("four", "straight"), [(False, False), (True, True), (False, True)])
def test_house_rules_agree_with_the_second_method(four, straight):
    rules = Rules(pair_with_four=four, pair_with_straight=straight)
    for line in itertools.combinations_with_replacement(range(10), 6):
        assert score_line(line, rules).points == by_table(line, four, straight), line


@pytest.mark.parametrize(
    ("line", "points", "names"),
    [
        ("135790", 0, []),
        ("448866", 3, ["pair"] * 3),
        ("555991", 5, ["full_house"]),
        ("555999", 6, ["triple"] * 2),
        ("123455", 5, ["short_straight"]),
        ("777722", 7, ["four", "pair"]),
        ("777772", 10, ["five"]),
        ("302418", 5, ["short_straight"]),
        ("098765", 10, ["long_straight"]),
        ("789012", 0, []),
        ("000000", 20, ["six"]),
    ],
)
def test_examples_name_their_combinations(line, points, names):
    score = score_line(map(int, line))
    assert (score.points, [each.name for each in score.combinations]) == (points, names)


@given(LINES, st.permutations(range(6)))
def test_order_never_matters(line, order):
    assert score_line(line) == score_line([line[place] for place in order])


@given(LINES)
def test_each_digit_counts_once(line):
    used = Counter(digit for each in score_line(line).combinations for digit in each.digits)
    assert used <= Counter(line)


def test_other_points_change_the_best_split():
    assert score_line([5, 5, 5, 9, 9, 9], Rules(points=Points(full_house=8))).points == 8
    assert score_line([5, 5, 5, 9, 9, 1], Rules(points=Points(full_house=0))).points == 4


@pytest.mark.parametrize(
    "line", [[1] * 5, [1] * 7, [1] * 5 + [10], [1] * 5 + [None], "111111", [True] * 6]
)
def test_anything_but_six_digits_is_refused(line):
    with pytest.raises(ValueError, match="six digits"):
        score_line(line)
