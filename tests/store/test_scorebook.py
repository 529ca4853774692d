import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import datetime

import pytest
from kq_vision.store.database import write
from kq_vision.store.scorebook import FILE_NAME, Scorebook

from kq_rules import Rules
from kq_vision.sheets import Doubt
from tests.helpers import ROOT


@pytest.fixture
def book(home):
    home.mkdir()
    shutil.copyfile(ROOT / "tests/fixtures/scorebook-v1.sqlite3", home / FILE_NAME)
    return Scorebook(home, pytest.fail)


def test_version_1_opens_whole(book):
    first, second = book.games()
    assert (first.id, first.played) == ("a7311644", datetime(2026, 11, 7, 19, 30))
    assert (first.rules, second.rules) == (Rules(diagonals="main"), Rules())
    assert [(p.player, p.total) for p in first.ranking] == [
        ("Jürgen", 29),
        ("Opa", 25),
        ("ben", 16),
    ]
    named, answered, typed = first.sheets
    assert (named.digits, named.named_by) == ("998576476027835896598698444115164669", "person")
    assert (named.photos, typed.photos) == ({"anna1": ("anna1", 300, 300)}, {})
    assert (answered.said["A1"][1], [each.player for each in first.dropped]) == (["ben1"], ["cleo"])
    assert second.doubts == (Doubt("incomplete-sheet", "anna2", ("A1", "B1")),)
    assert (first.stands, second.stands, second.decided) == (False, True, True)
    incomplete, _, nameless = second.sheets
    assert (incomplete.total, incomplete.rows[0][:2]) == (None, [None, 7])
    assert (incomplete.options["B1"], nameless.named_by) == ([7, 1], "")


def test_games_are_found(book):
    first, second = book.games()
    assert book.games(since=second.played) == book.doubting(["anna2"]) == [second]
    assert book.games(until=first.played) == book.with_sightings(["cleo1", "x"]) == [first]
    assert (book.with_ids([second.id]), book.doubting(["anna"])) == ([second], [])
    assert book.players()[:2] == ["ben", "anna"]


def test_games_come_back_as_they_were_put(book, tmp_path):
    other = Scorebook(tmp_path / "other", pytest.fail)
    write(other.put(*book.games()))
    assert other.games() == book.games()


def test_a_sheet_passes_to_another_game_and_an_empty_game_goes(book):
    first, second = book.games()
    write(book.put(first.holding(first.all_sheets + second.sheets), replace(second, sheets=[])))
    assert [len(game.all_sheets) for game in book.everything()] == [7]
    assert [game.id for game in book.with_sightings(["anna2"])] == [first.id]


@pytest.mark.parametrize(
    "damage",
    [
        "sheets SET digits = '123' WHERE id = 'ben1'",
        "sheets SET total = 'x' WHERE id = 'ben1'",
        "sheets SET player = NULL WHERE id = 'ben1'",
        """sheets SET options = '{"Z9": [1]}' WHERE id = 'ben1'""",
        "sheets SET photos = '[' WHERE id = 'ben1'",
        "games SET rules = '{}' WHERE NOT stands",
        "games SET doubts = '[1]' WHERE NOT stands",
        "games SET played = 'soon' WHERE NOT stands",
    ],
)
def test_a_game_that_makes_no_sense_is_passed_over_with_a_warning(book, home, damage):
    with closing(sqlite3.connect(home / FILE_NAME)) as connection, connection:
        connection.execute(f"UPDATE {damage}")
    warnings = []
    assert [game.id for game in Scorebook(home, warnings.append).games()] == ["5dc0cd85"]
    assert len(warnings) == 1
