from hypothesis import given
from hypothesis import strategies as st

from kq_rules import Rules, score_sheet
from kq_rules.explain import explain_lines
from kq_rules.sheet import CELL_NAMES

ROWS = [
    [int(d) for d in row] for row in ("727727", "476789", "857858", "512345", "730177", "598417")
]


def shown(line):
    return [(c.name, " ".join(CELL_NAMES[cell] for cell in c.cells)) for c in line.combinations]


def test_a_row_of_seven_points_is_four_cells_and_two():
    first = explain_lines(ROWS)[0]
    assert (first.name, first.points) == ("1", 7)
    assert shown(first) == [("four", "A1 C1 D1 F1"), ("pair", "B1 E1")]


def test_a_pair_shares_a_cell_with_a_straight_only_under_the_house_rule():
    straight = ("short_straight", "A4 B4 C4 D4 E4")
    assert shown(explain_lines(ROWS)[3]) == [straight]
    overlapping = explain_lines(ROWS, Rules(pair_with_straight=True))[3]
    assert shown(overlapping) == [straight, ("pair", "A4 F4")]


def test_lines_through_an_open_cell_and_diagonals_that_dont_count_are_left_out():
    rows = [[None, *ROWS[0][1:]], *ROWS[1:]]
    assert "".join(line.name for line in explain_lines(rows)) == "23456BCDEFanti"
    assert explain_lines(ROWS, Rules(diagonals="main"))[-1].name == "main"


@given(st.lists(st.lists(st.integers(0, 9), min_size=6, max_size=6), min_size=6, max_size=6))
def test_the_cells_hold_the_digits_that_were_scored(rows):
    for line, score in zip(explain_lines(rows), score_sheet(rows).lines, strict=True):
        cells = [cell for combination in line.combinations for cell in combination.cells]
        assert len(set(cells)) == len(cells)
        assert set(cells) <= set(line.cells)
        assert [sorted(rows[n // 6][n % 6] for n in c.cells) for c in line.combinations] == [
            sorted(c.digits) for c in score.combinations
        ]
