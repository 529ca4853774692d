from datetime import datetime, timedelta

import numpy as np

from kq_rules import Rules
from kq_vision.app.scoring import score_entries
from kq_vision.digits.reader import EMPTY, UNREADABLE
from tests.helpers import entry, flat, shuffled, throws

THROWS = [7, *throws(6)[1:]]


def others(count=3, digits=THROWS, name="p", **more):
    return [entry(shuffled(digits, n), f"{name}{n}", **more) for n in range(count)]


def one_game(*entries, game=None):
    (scored,) = score_entries(entries, Rules(), game)
    return scored, scored.results[0].sheet


def members(entries, game=None):
    return [
        [r.sheet.id for r in scored.results] for scored in score_entries(entries, Rules(), game)
    ]


def test_the_other_sheets_settle_a_doubtful_one_as_a_seven():
    doubtful = entry(THROWS, doubts={0: {1: 0.97, 7: 0.03}})
    game, sheet = one_game(doubtful, *others())
    assert (sheet.digits[0][0], sheet.settled, sheet.uncertain) == (7, ["A1"], [])
    assert (game.cross_checked, game.disagreements) == (True, [])
    game, sheet = one_game(doubtful, *others(), game=False)
    assert (sheet.digits[0][0], sheet.uncertain, game.cross_checked) == (1, ["A1"], False)


def test_two_covered_cells_could_be_either_way_round():
    covered = entry([7, 2, *THROWS[2:]], doubts={0: {UNREADABLE: 1}, 1: {UNREADABLE: 1}})
    _, sheet = one_game(covered, *others(digits=[7, 2, *THROWS[2:]]))
    assert set(sheet.uncertain) == {"A1", "B1"}


def test_a_clear_digit_is_never_changed():
    game, sheet = one_game(entry([1, *THROWS[1:]]), *others())
    assert (sheet.digits[0][0], sheet.uncertain) == (1, [])
    assert [(d.result.sheet.id, d.extra, d.missing) for d in game.disagreements] == [
        ("anna", [1], [7])
    ]
    nearly_clear = entry(THROWS, doubts={0: {1: 0.9999, 7: 0.0001}})
    assert one_game(nearly_clear, *others(5))[1].digits[0][0] == 1


def test_a_doubt_elsewhere_hides_no_disagreement():
    digits = [7, 4, 6, *THROWS[3:]]
    slipped = entry([1, *digits[1:]], doubts={1: {4: 0.7, 6: 0.3}, 2: {6: 0.7, 4: 0.3}})
    game, sheet = one_game(slipped, *others(4, digits))
    assert sheet.uncertain
    assert [(d.extra, d.missing) for d in game.disagreements] == [([1], [7])]


def test_jokers_are_no_disagreement_and_settle_nothing():
    sheets = [entry(shuffled([n, 9 - n, *THROWS[2:]], n), f"p{n}") for n in range(3)]
    game, sheet = one_game(entry([3, 5, *THROWS[2:]], doubts={0: {3: 0.6, 8: 0.4}}), *sheets)
    assert (game.cross_checked, game.disagreements, sheet.uncertain) == (True, [], ["A1"])


def test_unrelated_sheets_are_ranked_together_and_not_forced_to_agree():
    sheets = [entry(throws(n), f"p{n}", doubts={0: {1: 0.6, 2: 0.4}}) for n in range(3)]
    game, sheet = one_game(*sheets, game=True)
    assert (len(game.ranking), game.cross_checked, sheet.uncertain) == (3, False, ["A1"])
    assert len(members(sheets)) == 1


def test_a_stray_sheet_is_ranked_and_pointed_out():
    game, sheet = one_game(entry(throws(9)), *others())
    assert flat(sheet.digits) == throws(9)
    assert (len(game.ranking), [d.result.sheet.id for d in game.disagreements]) == (4, ["anna"])


def test_ties_share_a_rank_and_incomplete_sheets_have_none():
    mirrored = np.reshape(THROWS, (6, 6)).T.ravel().tolist()
    game, _ = one_game(
        entry(THROWS), entry(mirrored, "ben"), entry([EMPTY] * 9 + throws(1)[9:], "cem")
    )
    assert [(s.rank, s.result.sheet.id) for s in game.ranking] == [(1, "anna"), (1, "ben")]


def test_only_cells_that_could_change_the_winner_are_deciding():
    doubts = {0: {7: 0.7, 1: 0.3}}
    close = [
        entry([7] * 36, doubts=doubts),
        entry([5] * 35 + [4], "ben"),
        entry(throws(1), "cem", doubts=doubts),
    ]
    assert [r.sheet.id for r in one_game(*close)[0].deciding] == ["anna"]
    assert one_game(close[0], close[2])[0].deciding == []


def test_folders_and_times_split_games():
    evening = datetime(2026, 12, 24, 20)
    sheets = [
        entry(throws(n), f"p{n}", taken=evening + timedelta(minutes=m))
        for n, m in enumerate([0, 3, 30, 31])
    ]
    sheets += [
        entry(shuffled(throws(3), 1), "from a chat"),
        entry(throws(8), "elsewhere", photo="old/a.jpg"),
    ]
    assert members(sheets) == [["p0", "p1"], ["p2", "p3", "from a chat"], ["elsewhere"]]
    assert len(members(sheets, game=True)) == 1


def test_the_digits_split_games_where_nothing_else_does():
    assert members(others(3) + others(2, throws(7), "q")) == [["p0", "p1", "p2"], ["q0", "q1"]]
    assert len(members([entry(throws(n), f"p{n}") for n in range(12)])) == 12


def test_a_sheet_photographed_twice_is_ranked_once_and_is_no_witness_for_itself():
    blurred = entry(THROWS, doubts={0: {1: 0.6, 7: 0.4}})
    game, _ = one_game(blurred, entry(THROWS, "again"))
    assert [r.duplicate_of for r in game.results] == ["again", None]
    assert (len(game.ranking), game.cross_checked) == (1, False)
