"""Which game and sheet kq-book takes a person to mean, and what it says about a typed total."""

from datetime import datetime, timedelta

import pytest

from kq_rules import Rules
from kq_vision.actions.changes import AddGame
from kq_vision.photos.times import game_day
from tests.helpers import book, book_json, run_in_process

DAYS = ["2025-03-01", "2025-06-01", "2026-02-01"]


@pytest.fixture
def games(family):
    """Three games, of which Anna played only the first."""
    for day, player in zip(DAYS, ["Anna", "Ben", "Ben"], strict=True):
        totals = [(player, 41), ("Oma", 38)]
        family.apply(AddGame(datetime.fromisoformat(day).date(), Rules(), totals))
    return family.kept_games


@pytest.mark.parametrize(
    ("flags", "meant"),
    [
        ([], 2),
        (["--year", "2025"], 1),
        (["--player", "anna"], 0),
        (["--until", "1.4.2025"], 0),
        (["--game", "1.6.2025"], 1),
    ],
)
def test_the_last_of_the_chosen_games_is_removed(family, games, flags, meant):
    book(*flags, "--remove", "last")
    assert family.kept_games == games[:meant] + games[meant + 1 :]


@pytest.mark.parametrize(
    "change",
    [["--accept", "last"], ["--reopen", "letztes"], ["--game", "last", "--total", "Opa=40"]],
)
def test_other_changes_take_the_last_of_the_chosen_games_too(games, change):
    assert "2025-06-01/1" in book("--year", "2025", *change).splitlines()[0]


def test_the_last_of_the_chosen_games_is_shown(games):
    assert [g["id"] for g in book_json("--player", "Anna", "--game", "last")["games"]] == [
        games[0].id
    ]
    assert book_json("--year", "2024", "--game", "last")["games"] == []


def test_nothing_is_removed_if_no_game_is_chosen(family, games):
    assert "no such games" in book("--year", "2024", "--remove", "last", status=2)
    assert family.kept_games == games


def test_a_day_without_games_is_named_with_the_last_day_that_has_some(family):
    today = game_day(datetime.now())
    family.apply(AddGame(today, Rules(), [("Oma", 41)]))
    told = book("--game", "yesterday", status=2)
    assert f"no game on {today - timedelta(days=1)}. The last day with games is {today}." in told
    assert f"kq-book --game {today}" in book("--game", "today/2", status=2)


def test_each_sheet_is_shown_with_an_id_that_names_it(games):
    headings = [line.split() for line in book("--game", "last").splitlines()]
    (sheet_id,) = [words[1] for words in headings if words[:1] == ["Oma"]]
    assert "2026-02-01/1 now belongs to Erika" in book("--name", f"{sheet_id}=Erika")


@pytest.mark.parametrize(("game", "total"), [("last", 279), ("new", 8)])
def test_an_unlikely_total_is_entered_with_a_warning(family, games, game, total):
    shown = book("--game", game, "--total", f"Opa={total}", "--total", "Max=150")
    assert f"A total of {total} for Opa is unlikely" in shown
    assert (shown.count("unlikely"), "kq-book --undo" in shown) == (1, True)
    assert family.kept_games[-1].sheets_of("Opa")[0].total == total
    book("--undo")
    assert family.kept_games == games


def test_the_warning_stays_out_of_the_json_and_spares_usual_totals(games):
    done = run_in_process("kq-book", "--json", "--game", "last", "--total", "Opa=0")
    assert ("unlikely" in done.stderr, "unlikely" in done.stdout) == (True, False)
    assert "unlikely" not in book("--game", "last", "--total", "Max=10")
