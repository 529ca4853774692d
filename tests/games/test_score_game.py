from dataclasses import replace

import numpy as np

from kq_rules import Rules
from kq_vision.digits.reader import EMPTY, UNREADABLE
from kq_vision.games.scoring.single_sheet import score_alone
from kq_vision.games.sheet_photo import TYPED
from kq_vision.report.notes import game_notes
from kq_vision.words import Words
from tests.games.made_up_games import THROWS, codes, one_game, others
from tests.helpers import flat, made_up_photo, shuffled, throws


def test_the_other_sheets_settle_a_doubtful_one_as_a_seven():
    doubtful = made_up_photo(THROWS, doubts={0: {1: 0.97, 7: 0.03}})
    game, sheet = one_game(doubtful, *others())
    assert (sheet.digits[0][0], sheet.settled, sheet.uncertain) == (7, ["A1"], [])
    assert (game.cross_checked, game.disagreements) == (True, [])
    game, sheet = one_game(doubtful, *others(), together=False)
    assert (sheet.digits[0][0], sheet.uncertain, game.cross_checked) == (1, ["A1"], False)


def test_a_settled_cell_says_whether_it_was_hidden():
    _, hidden = one_game(made_up_photo(THROWS, doubts={0: {UNREADABLE: 1}}), *others())
    _, unclear = one_game(made_up_photo(THROWS, doubts={0: {1: 0.6, 7: 0.4}}), *others())
    assert (hidden.settled, hidden.settled_hidden, hidden.settled_by_bars) == (["A1"], ["A1"], [])
    assert (unclear.settled, unclear.settled_hidden, unclear.settled_by_bars) == (["A1"], [], [])


def nearly_sure_seven(row, doubt, **more):
    """Typed digits are taken at their word, so A1 is a 1 with just the chance `doubt`."""
    doubts = {0: {7: 1 - doubt, 1: doubt}}
    return replace(made_up_photo([*row, *THROWS[6:]], doubts=doubts, **more), engine=TYPED)


def asked(photo):
    return [cell for question in one_game(photo)[0].questions for cell in question.cells]


def test_an_unlikely_digit_is_asked_about_where_many_points_hang_on_it():
    assert asked(nearly_sure_seven([7] * 6, 0.06)) == ["A1"]
    assert asked(nearly_sure_seven([7, 7, 0, 2, 5, 9], 0.06)) == []


def test_without_shared_throws_fewer_points_are_enough_once_a_person_is_asked_anyway():
    five_sevens = [7, 7, 7, 7, 7, 2]
    assert asked(nearly_sure_seven(five_sevens, 0.06)) == []
    assert asked(nearly_sure_seven(five_sevens, 0.06, answers={35: THROWS[35]})) == ["A1"]


def test_two_covered_cells_could_be_either_way_round():
    covered = made_up_photo([7, 2, *THROWS[2:]], doubts={0: {UNREADABLE: 1}, 1: {UNREADABLE: 1}})
    _, sheet = one_game(covered, *others(digits=[7, 2, *THROWS[2:]]))
    assert set(sheet.uncertain) == {"A1", "B1"}


def test_a_clear_digit_is_never_changed():
    nearly_clear = made_up_photo(THROWS, doubts={0: {1: 0.9999, 7: 0.0001}})
    sheet = one_game(nearly_clear, *others(5))[1]
    assert (sheet.digits[0][0], sheet.uncertain) == (1, ["A1"])


def test_the_least_sure_suspect_is_asked_about_before_anyone_is_blamed():
    digits = [7, 4, 4, 4, *THROWS[4:]]

    def scored(**more):
        misread = made_up_photo([4, *digits[1:]], doubts={0: {4: 1, 7: 3e-7}}, **more)
        game, sheet = one_game(misread, *others(4, digits))
        return game, sheet, " ".join(game_notes(game, Words("en")))

    game, sheet, said = scored()
    assert (sheet.uncertain, game.decided, "where the others have" in said) == (
        ["A1"],
        False,
        False,
    )
    game, sheet, said = scored(answers={0: 7})
    assert (sheet.uncertain, game.disagreements) == ([], [])
    game, sheet, said = scored(answers={0: 4})
    assert [(d.sheet, d.extra, d.missing, d.cells) for d in game.disagreements] == [
        ("anna", [4], [7], [])
    ]
    assert (sheet.uncertain, "a 4 where the others have a 7" in said) == ([], True)


def test_a_doubt_elsewhere_hides_no_disagreement():
    digits = [7, 4, 6, *THROWS[3:]]
    slipped = made_up_photo([1, *digits[1:]], doubts={1: {4: 0.7, 6: 0.3}, 2: {6: 0.7, 4: 0.3}})
    game, sheet = one_game(slipped, *others(4, digits))
    assert sheet.uncertain
    assert [(d.extra, d.missing) for d in game.disagreements] == [([1], [7])]


def test_jokers_are_no_disagreement_and_settle_nothing():
    sheets = [made_up_photo(shuffled([n, 9 - n, *THROWS[2:]], n), f"p{n}") for n in range(3)]
    game, sheet = one_game(
        made_up_photo([3, 5, *THROWS[2:]], doubts={0: {3: 0.6, 8: 0.4}}), *sheets
    )
    assert (game.cross_checked, game.disagreements, sheet.uncertain) == (True, [], ["A1"])


def test_unrelated_sheets_are_not_forced_to_agree():
    sheets = [made_up_photo(throws(n), f"p{n}", doubts={0: {1: 0.6, 2: 0.4}}) for n in range(3)]
    game, sheet = one_game(*sheets, one_game=True)
    assert (len(game.ranking), game.cross_checked, sheet.uncertain) == (3, False, ["A1"])


def test_a_stray_sheet_is_ranked_and_pointed_out():
    game, sheet = one_game(made_up_photo(throws(9)), *others())
    assert (flat(sheet.digits), sheet.uncertain) == (throws(9), [])
    assert (len(game.ranking), [d.sheet for d in game.disagreements]) == (4, ["anna"])
    assert [(doubt.code, doubt.sheet) for doubt in game.doubts] == [("stray-sheet", "anna")]


def test_ties_share_a_rank_and_incomplete_sheets_have_none():
    mirrored = np.reshape(THROWS, (6, 6)).T.ravel().tolist()
    game, _ = one_game(
        made_up_photo(THROWS),
        made_up_photo(mirrored, "ben"),
        made_up_photo([EMPTY] * 9 + shuffled(THROWS, 1)[9:], "cem"),
    )
    assert [(each.rank, each.sheet) for each in game.ranking] == [(1, "anna"), (1, "ben")]
    assert codes(game) == ["incomplete-sheet"]
    assert "incomplete: cem" in game_notes(game, Words("en"))[-1]


def test_cells_beyond_the_edge_are_unknown_and_give_no_total():
    cut = np.arange(36) == 5
    sheet = score_alone(made_up_photo(THROWS, doubts={5: {UNREADABLE: 1}}, cut=cut), Rules())
    assert (sheet.digits[0][5], sheet.score, sheet.unreadable) == (None, None, ["F1"])
    assert (sheet.uncertain, sheet.remarks) == (["F1"], ["cut"])


def test_a_hidden_column_is_not_six_sevens():
    hidden = {cell: {UNREADABLE: 1} for cell in range(5, 36, 6)}
    sheet = score_alone(made_up_photo(THROWS, doubts=hidden), Rules())
    assert ([row[5] for row in sheet.digits], sheet.score) == ([None] * 6, None)


def test_a_messy_cell_counts_as_the_digit_that_shows_through():
    sheet = score_alone(made_up_photo([7] * 36, doubts={1: {UNREADABLE: 0.8, 7: 0.2}}), Rules())
    assert (sheet.unreadable, sheet.uncertain, sheet.digits[0][1]) == (["B1"], ["B1"], 7)


def test_a_covered_cell_adds_no_points_by_its_guess():
    sheet = score_alone(made_up_photo([7] * 36, doubts={1: {UNREADABLE: 1}}), Rules())
    assert (sheet.unreadable, sheet.score.total, sheet.total_range) == (["B1"], 260, (260, 280))
