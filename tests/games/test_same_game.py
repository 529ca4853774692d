from datetime import datetime, timedelta

import pytest

from kq_vision.photos.times import PhotoTime
from kq_vision.sheets import OWN
from tests.games.made_up_games import THROWS, at, codes, games_of, members, others, played
from tests.helpers import made_up_photo, shuffled, throws


def evening(seed, mishap, players=4):
    """Two games. `mishap` gives a sheet's time and other circumstances by its game and seat."""
    return [
        made_up_photo(digits, f"IMG_{game}{seat}", **mishap(game, seat))
        for game in range(2)
        for seat, digits in enumerate(played(2 * seed + game, players))
    ]


def usual(game, seat, apart=22):
    return at(apart * game + 0.4 * seat)


def zoned(game, seat):
    hours = timedelta(hours=1 if seat else -5)
    return PhotoTime(usual(game, seat) + hours, hours)


MISHAPS = {
    "late": lambda g, s: {"taken": at(15) if (g, s) == (0, 1) else usual(g, s)},
    "late into the next": lambda g, s: {"taken": at(23) if (g, s) == (0, 1) else usual(g, s)},
    "next morning": lambda g, s: {"taken": at(800) if (g, s) == (1, 1) else usual(g, s)},
    "a clock in 2000": lambda g, s: {"taken": usual(g, s).replace(year=2026 if s else 2000)},
    "a clock one game slow": lambda g, s: {"taken": usual(g - (s == 0), s)},
    "another zone": lambda g, s: {"taken": zoned(g, s)},
    "minutes apart": lambda g, s: {"taken": usual(g, s, apart=4)},
    "all in one go": lambda g, s: {"taken": at(0.2 * (2 * s + g))},
    "no times": lambda g, s: {},
    "only the day": lambda g, s: {"taken": PhotoTime(datetime(2026, 11, 7), origin="day")},
    "edited later": lambda g, s: {"taken": usual(g, s) if s else PhotoTime(at(99), origin="edit")},
    "a folder each": lambda g, s: {"taken": usual(g, s), "photo": f"{'abcd'[s]}/IMG_{g}.jpg"},
    "a folder each, no times": lambda g, s: {"photo": f"{'abcd'[s]}/IMG_{g}.jpg"},
}


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("mishap", MISHAPS)
def test_the_throws_outweigh_any_one_mishap_and_a_wrong_game_is_never_decided(mishap, players):
    right = [[f"IMG_{game}{seat}" for seat in range(players)] for game in range(2)]
    games = [g for seed in range(10) for g in games_of(evening(seed, MISHAPS[mishap], players))]
    wrong = [game for game in games if sorted(sheet.id for sheet in game.counted) not in right]
    assert len(games) - len(wrong) >= 17
    assert not any(game.decided for game in wrong)


def test_sheets_that_share_no_throws_go_by_time_and_folder_and_can_be_decided():
    times = [0, 1, 30, 31]
    sheets = [
        made_up_photo(throws(n), f"p{n}", taken=at(minutes)) for n, minutes in enumerate(times)
    ]
    assert members(sheets) == [["p0", "p1"], ["p2", "p3"]]
    assert all(game.decided for game in games_of(sheets))
    sheets += [
        made_up_photo(shuffled(throws(3), 1), "chat"),
        made_up_photo(throws(8), "x", photo="old/x.jpg"),
    ]
    assert members(sheets) == [["p0", "p1"], ["p2", "p3", "chat"], ["x"]]
    assert len(members(sheets, one_game=True)) == 1


def test_a_small_folder_is_a_game_and_a_pile_is_not():
    sheets = [made_up_photo(throws(n), f"p{n}") for n in range(12)]
    assert (len(members(sheets[:3])), len(members(sheets))) == (1, 12)
    assert {code for game in games_of(sheets) for code in codes(game)} == {"lone-sheet"}


def test_a_years_chat_export_falls_into_its_games():
    sheets = [
        made_up_photo(digits, f"IMG_{game}_{seat}")
        for game in range(40)
        for seat, digits in enumerate(played(game))
    ]
    games = games_of(sheets)
    whole = [len({s.id.split("_")[1] for s in g.sheets}) == 1 and len(g.sheets) == 4 for g in games]
    assert sum(whole) >= 37
    assert all(right for game, right in zip(games, whole, strict=True) if game.decided)


def test_names_tell_games_apart_where_nothing_else_does():
    names = ["Oma 1", "Opa 1", "Oma 2", "Opa 2"]
    games = games_of([made_up_photo(throws(n), name) for n, name in enumerate(names)])
    assert [[sheet.player for sheet in game.sheets] for game in games] == [["Oma", "Opa"]] * 2


def test_a_sheet_that_fits_two_games_leaves_both_undecided_until_it_is_moved():
    games = others(3) + others(3, throws(7), "q")
    first, second, _ = games_of([*games, made_up_photo(throws(9))])
    assert [codes(first), codes(second)] == [["which-game"]] * 2
    assert "game 3, or from game 2" in second.doubts[0].message
    first, second = games_of([*games, made_up_photo(throws(9), said={"game": "q1"})])
    assert ([sheet.id for sheet in second.counted][-1], codes(first), codes(second)) == (
        "anna",
        [],
        [],
    )


def test_a_moved_sheet_takes_nobody_along():
    def moved(to):
        return members(
            [made_up_photo(THROWS, said={"game": to}), *others(2), *others(2, throws(7), "q")]
        )

    assert moved("q0") == [["anna", "q0", "q1"], ["p0", "p1"]]
    assert moved(OWN) == moved("not on hand") == [["anna"], ["p0", "p1"], ["q0", "q1"]]


def test_two_sheets_moved_to_each_other_are_a_game():
    pair = (
        made_up_photo(THROWS, said={"game": "ben"}),
        made_up_photo(throws(1), "ben", said={"game": "anna"}),
    )
    assert members([*pair, *others(2)]) == [["anna", "ben"], ["p0", "p1"]]


def test_a_dropped_sheet_is_in_no_ranking_and_raises_no_doubt():
    (game,) = games_of([made_up_photo([7] * 36, said={"dropped": 1}), *others()])
    assert (game.sheets[0].dropped, len(game.ranking), game.decided) == (True, 3, True)


def test_games_come_in_the_order_played_and_a_wrong_clock_doesnt_date_one():
    late = [*others(2, taken=at(30)), made_up_photo(THROWS, taken=datetime(2000, 1, 1))]
    games = games_of(late + others(2, throws(7), "q", taken=at(0)))
    assert [game.played for game in games] == [at(0), at(30)]


@pytest.mark.parametrize("games", [[(31, 0, 1, 2), (3, 4, 5, 7)], [(31, 1, 2, 3), (4, 0, 5, 7)]])
def test_own_throws_that_nearly_agree_by_chance_join_no_sheets(games):
    """The throws with the seeds 31 and 0 are alike enough to pass for one game's."""
    sheets = [
        made_up_photo(throws(seed), f"s{seed}", taken=at(30 * number))
        for number, seeds in enumerate(games)
        for seed in seeds
    ]
    found = games_of(sheets)
    assert [len(game.counted) for game in found] == [4, 4]
    assert [(game.cross_checked, codes(game)) for game in found] == [(False, [])] * 2
