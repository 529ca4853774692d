"""A player's results against the others, and recent form."""

from dataclasses import replace

from kq_vision.report.player_record import FORM_GAMES, Rivalry, recent_form, rivalries
from kq_vision.sheets import Doubt
from tests.helpers import book
from tests.report.scored import game_of, sheet_of

GAMES = [
    game_of(("Oma", 40), ("Max", 50), ("Ben", 30), number=1),
    game_of(("oma", 40), ("MAX", 40), sheet_of("IMG_1", unnamed=True), number=2),
    game_of(("Max", 40), ("Ben", 50), number=3),
    game_of(("Oma", 60), ("Max", 50), number=4, doubts=[Doubt("waiting")]),
    game_of(("Oma", 60), number=5),
]


def test_rivalries_count_the_decided_games_that_both_played():
    assert rivalries(GAMES, "Oma") == [Rivalry("Max", behind=1, level=1), Rivalry("Ben", ahead=1)]


def test_recent_form_is_the_last_decided_games():
    assert [result.rank for result in recent_form(GAMES, "Oma")] == [2, 1]
    many = [replace(GAMES[0], number=number) for number in range(30)]
    assert [result.game for result in recent_form(many, "Oma")] == many[-FORM_GAMES:]


def test_kq_book_shows_both_for_a_player():
    book("--game", "new", "--total", "Oma=41", "--total", "Ben=38")
    shown = " ".join(book("--player", "Oma").split())
    assert "Against Won Lost Level Ben 1 0 0" in shown
    assert "Place in the last game: 1" in shown
