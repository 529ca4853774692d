"""What is announced after a game."""

import random
from dataclasses import replace
from datetime import date, timedelta

import pytest

from kq_rules import Rules
from kq_vision.actions.changes import AddGame
from kq_vision.actions.step import apply, new_step
from kq_vision.book.queries import Filter, look_up
from kq_vision.report import news
from kq_vision.report.news import load_news, what_is_new
from kq_vision.sheets import Doubt, total_only
from kq_vision.words import Words
from tests.report.scored import DIGITS, game_of, sheet_of, view_of

RECORD = "New family record: Oma scored 61 points!"
# Oma leads by two wins to one, and holds the record with 60 points.
HISTORY = [
    game_of(("Oma", 60), ("Max", 30), ("Ben", 20), number=1),
    game_of(("Oma", 40), ("Max", 30), ("Ben", 20), number=2),
    game_of(("Oma", 30), ("Max", 40), ("Ben", 20), number=3),
]


def news_of(*games, earlier=HISTORY, later=(), guests=()):
    book = view_of([*earlier, *games, *later], guests)
    return what_is_new(book, [game.id for game in games], Words("en"))


def next_game(*sheets, **changes):
    return game_of(*sheets, **{"number": 4, **changes})


def unsure(player, total):
    return replace(total_only(player, total, player=player), total_range=(total - 2, total + 2))


@pytest.mark.parametrize(("total", "expected"), [(45, []), (60, []), (61, [RECORD])])
def test_only_a_higher_total_is_a_record(total, expected):
    assert news_of(next_game(("Oma", total), ("Max", 30))) == expected


def test_an_unsure_total_sets_no_record():
    assert news_of(next_game(unsure("Oma", 70), ("Max", 30))) == []


def test_a_total_below_an_unsure_one_is_not_called_a_record():
    assert news_of(next_game(unsure("Oma", 70), ("Max", 65))) == []


def test_a_record_that_was_beaten_since_is_not_announced():
    later = [next_game(("Oma", 70), ("Max", 30), number=5)]
    assert news_of(next_game(("Oma", 61), ("Max", 30)), later=later) == []


def test_a_rare_line_and_a_long_run_are_records():
    six_of_a_kind = sheet_of("Oma", [[7] * 6, *DIGITS[1:]])
    assert news_of(next_game(six_of_a_kind, ("Max", 30)), earlier=HISTORY[:2]) == [
        "Best line in the scorebook: Oma, with 20 points!",
        "New record: Oma has won 3 games in a row!",
    ]


def test_a_first_win_is_announced_once():
    first = next_game(("Ben", 40), ("Oma", 30))
    assert news_of(first) == ["First win for Ben!"]
    second = next_game(("BEN", 40), ("Oma", 30), number=5)
    assert not any("First" in sentence for sentence in news_of(second, earlier=[*HISTORY, first]))


def test_a_win_after_leading_an_undecided_game_is_not_called_the_first():
    undecided = next_game(("Ben", 40), ("Oma", 30), doubts=[Doubt("waiting")])
    win = next_game(("Ben", 40), ("Oma", 30), number=5)
    assert news_of(win, earlier=[*HISTORY, undecided]) == []


def test_a_change_of_the_years_leader():
    level = next_game(("Max", 40), ("Oma", 30))
    assert news_of(level) == ["Oma and Max now share the lead in 2026."]
    ahead = next_game(("Max", 40), ("Oma", 30), number=5)
    assert news_of(level, ahead)[-1] == "Max now leads the standings of 2026."
    assert news_of(level, later=[ahead]) == []


def test_each_year_has_its_own_leader():
    new_year = game_of(("Max", 40), ("Oma", 30), day=date(2027, 1, 2))
    assert news_of(new_year) == ["Max now leads the standings of 2027."]


def test_guests_undecided_games_and_first_games_make_no_news():
    game = next_game(("Gast", 90), ("Oma", 30))
    assert len(news_of(game)) == 2
    assert news_of(game, guests=["Gast"]) == []
    assert news_of(replace(game, doubts=[Doubt("waiting")])) == []
    assert news_of(*HISTORY, earlier=[]) == []


def test_recent_games_give_the_same_news_as_all_games_and_often_suffice(family, monkeypatch):
    rng = random.Random(0)
    words = Words("en")
    looked_up = []

    def noting_look_up(db, chosen):
        looked_up.append(chosen)
        return look_up(db, chosen)

    monkeypatch.setattr(news, "look_up", noting_look_up)
    # Opa comes once a year and always wins, so his run begins before the recent games.
    with new_step(family.book) as step:
        told = []
        for number in range(120):
            totals = [(player, rng.randrange(20, 60)) for player in ("Oma", "Max", "Ben")]
            if number % 18 == 0:
                totals.append(("Opa", 60))
            day = date(2015, 1, 1) + timedelta(weeks=3 * number)
            apply(step, AddGame(day, Rules(), totals))
            step.update_games()
            whole = look_up(step.db, Filter())
            new_ids = [whole.games[-1].id]
            told += (sentences := load_news(step.db, new_ids, words))
            assert sentences == what_is_new(whole, new_ids, words)
    assert any("Opa has won 7 games in a row" in sentence for sentence in told)
    assert looked_up.count(Filter()) < 60
