"""The sentences about sheets and games."""

from dataclasses import replace

import pytest

from kq_rules import score_line
from kq_vision.report import notes, phrases
from kq_vision.report.overall_winner import evening_winner
from kq_vision.sheets import Disagreement, Doubt, total_only
from kq_vision.words import Words
from tests.report.scored import game_of, sheet_of

EN = Words("en")
DE = Words("de")


def test_several_winners_are_listed_with_one_and():
    game = game_of(("Jürgen", 40), ("Oma", 40), ("Max", 40))
    assert notes.winner(game, EN) == "Jürgen, Oma and Max share the win!"


def test_only_the_first_sheet_of_a_sentence_has_a_capital():
    first, second = (sheet_of(name, unnamed=True) for name in "AB")
    assert notes.winner(game_of(first, second), EN).startswith('The sheet "A" and the sheet "B"')
    assert notes.winner(game_of(sheet_of("oma"), second), DE).startswith("oma und das Blatt „B“")


@pytest.mark.parametrize(
    ("digits", "name"),
    [("112234", "Zwei Zwillinge"), ("112233", "Drei Zwillinge"), ("111222", "Zwei Drillinge")],
)
def test_no_number_follows_a_lines_points(digits, name):
    assert phrases.combination(score_line(map(int, digits)), DE) == name


def test_the_tie_break_says_whose_points_these_are():
    games = [game_of(("Oma", 60), ("Max", 50)), game_of(("Oma", 66), ("Max", 70), number=2)]
    assert evening_winner(games, DE) == (
        "Oma gewinnt den Abend! Bei gleich vielen Siegen entscheiden die Punkte aus allen "
        "Spielen: Oma 126, Max 120."
    )


def test_the_tie_break_says_whose_points_are_not_sure():
    unsure = replace(total_only("max", 50, player="Max"), total_range=(50, 60))
    games = [game_of(("Oma", 61), unsure), game_of(("Oma", 66), ("Max", 70), number=2)]
    assert evening_winner(games, EN).endswith("Oma 127, Max about 120.")


def test_leading_an_undecided_game_is_no_win_of_the_evening():
    won = game_of(("Oma", 60), ("Max", 50))
    undecided = replace(game_of(("Oma", 30), ("Max", 90), number=2), doubts=[Doubt("waiting")])
    assert evening_winner([won, undecided, undecided], EN) == (
        "Oma leads the evening so far. 2 games aren't decided yet, so nobody has a win from them."
    )
    assert evening_winner([undecided, undecided], EN) == ""


def test_a_settled_cell_is_told_as_what_happened():
    sheet = sheet_of(
        settled=["D1", "A2", "B2", "F2"], settled_hidden=["D1"], settled_by_bars=["F2"]
    )
    assert notes.settled_notes(sheet, EN) == [
        "D1 was hidden, and the other sheets show that it is a 7.",
        "A2 and B2 were hard to read, but the other sheets show that they are a 3 and a 0.",
        "F2 was hard to read, but the points written beside the lines show that it is an 8.",
    ]


def test_sheets_that_disagree_are_not_said_to_hold_the_same_throws():
    game = game_of(*map(sheet_of, ["Oma", "Max", "Ben"]), cross_checked=True)
    assert "hold the same throws" in notes.game_notes(game, EN)[0]
    other_throws = Disagreement("Ben", [1] * 9, [2] * 9, [])
    assert notes.game_notes(replace(game, disagreements=[other_throws]), EN) == [
        "The sheets were checked against each other.",
        "The sheet of Ben holds other throws than the rest.",
    ]
