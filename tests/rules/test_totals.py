from dataclasses import asdict
from itertools import combinations_with_replacement

import pytest

from kq_rules import Points, Rules, score_line, score_sheet
from kq_rules.totals import highest_possible_total, plausible_totals

NO_POINTS = dict.fromkeys(asdict(Points()), 0)


def test_the_limits_under_the_default_rules():
    assert highest_possible_total() == score_sheet([[7] * 6] * 6).total == 280
    assert plausible_totals() == range(10, 151)


@pytest.mark.parametrize(
    "points",
    [Points(pair=30), Points(triple=30), Points(four=30), Points(short_straight=30)],
    ids=["pair", "triple", "four", "straight"],
)
def test_no_line_beats_the_highest_possible_total(points):
    rules = Rules(diagonals="main", pair_with_straight=True, points=points)
    lines = combinations_with_replacement(range(10), 6)
    assert highest_possible_total(rules) == 13 * max(score_line(x, rules).points for x in lines)


@pytest.mark.parametrize(
    ("rules", "lowest", "highest"),
    [
        (Rules(diagonals="none"), 8, 129),
        (Rules(points=Points(six=40)), 10, 300),
        (Rules(points=Points(pair=0)), 1, 150),
        (Rules(points=Points(**{k: 10 * v for k, v in asdict(Points()).items()})), 100, 1500),
        (Rules(points=Points(**NO_POINTS | {"pair": 1})), 1, 42),
    ],
)
def test_plausible_totals_follow_the_house_rules(rules, lowest, highest):
    assert plausible_totals(rules) == range(lowest, highest + 1)
