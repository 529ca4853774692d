import pytest
from hypothesis import given
from hypothesis import strategies as st

from kq_rules import Rules, rank, score_sheet
from kq_rules.dice import DIGIT_CHANCES, THROW_CHANCES

ROWS = [
    [int(d) for d in row] for row in ("777322", "476789", "857858", "664766", "730177", "598417")
]


def test_bars_and_total():
    score = score_sheet(ROWS)
    assert [line.points for line in score.rows] == [5, 1, 5, 6, 3, 0]
    assert [line.points for line in score.columns] == [5, 1, 1, 1, 0, 1]
    assert (score.main.points, score.anti.points, score.total) == (20, 1, 50)


@pytest.mark.parametrize(("diagonals", "total"), [("main", 49), ("anti", 30), ("none", 29)])
def test_only_the_chosen_diagonals_count(diagonals, total):
    score = score_sheet(ROWS, Rules(diagonals=diagonals))
    assert (score.total, score.main is None, score.anti is None) == (
        total,
        diagonals != "main",
        diagonals != "anti",
    )


@given(st.lists(st.lists(st.integers(0, 9), min_size=6, max_size=6), min_size=6, max_size=6))
def test_turning_a_sheet_keeps_its_total(rows):
    assert score_sheet(zip(*rows[::-1], strict=True)).total == score_sheet(rows).total


def test_five_rows_are_refused():
    with pytest.raises(ValueError, match="six rows"):
        score_sheet(ROWS[:5])


def test_equal_totals_share_a_rank():
    assert rank([40, 52, 52, 47, 40]) == [4, 1, 1, 3, 4]


def test_dice():
    assert [round(36 * chance) for chance in THROW_CHANCES] == [3, 2, 1, 2, 3, 4, 5, 6, 5, 4]
    assert sum(DIGIT_CHANCES) == pytest.approx(1)
