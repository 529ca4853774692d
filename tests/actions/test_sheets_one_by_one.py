"""Sheets that come in one by one, as on the page."""

import itertools
from datetime import datetime

import pytest

from kq_vision.actions import changes
from kq_vision.actions.changes.page import MAX_PHOTOS
from kq_vision.actions.page import page_step
from kq_vision.book import page_state
from kq_vision.book.sheet_rows import sheets_in
from kq_vision.errors import ConflictError
from kq_vision.sheets import EMPTY
from tests.family import EVENING, HOUR, PLAYERS, WEEK, sheet, sheets

ALL = ["anna", "ben", "cleo"]


def on_the_page(family):
    with family.book.read() as db:
        return page_state.current_game(db)


def everyone(family):
    with family.book.read() as db:
        first, *_ = sheets_in(db, on_the_page(family))
    family.apply(changes.CompleteGame(first))


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize("taken", [EVENING, None])
def test_sheets_are_kept_as_they_come_and_go(family, shared, taken):
    own = [sheet(player, 1 if shared else n, taken=taken) for n, player in enumerate(ALL, 1)]
    family.send(*own)
    assert (family.games, family.game.id) == ([ALL], on_the_page(family))
    for each in own:
        family.apply(changes.RemoveSheet(each.id))
        assert family.games == [[player for player in ALL if player not in each.id]]
        family.undo()
        assert family.games == [ALL]
    for each in own:
        family.apply(changes.RemoveSheet(each.id))
    assert family.everything() == []


def test_the_first_game_asks_who_plays_and_the_next_waits_for_them(family):
    family.send(*sheets(1))
    assert family.doubts == ["waiting"]
    everyone(family)
    family.send(*sheets(2)[:2])
    assert [game.decided for game in family.kept_games] == [True, False]
    family.send(sheet("cleo", 2))
    assert (family.games, family.doubts) == ([ALL, ALL], [])


@pytest.mark.parametrize("timed", [True, False])
def test_a_late_sheet_goes_to_its_game_and_leaves_the_page_alone(family, timed):
    first, second = (sheets(game, PLAYERS, **({} if timed else {"taken": None})) for game in (1, 2))
    family.send(*first[:3], *second[:2])
    playing = on_the_page(family)
    family.send(first[3], *second[2:])
    assert (family.games, family.doubts) == ([list(PLAYERS)] * 2, ["waiting", "waiting"])
    assert on_the_page(family) == playing == family.kept_games[1].id


@pytest.mark.parametrize("order", list(itertools.permutations(range(4)))[::5])
def test_any_order_makes_the_same_games(family, order):
    photos = [*sheets(1, ALL[:2]), *sheets(2, ALL[:2])]
    family.send(*(photos[index] for index in order))
    assert [{s.id for s in game.counted} for game in family.kept_games] == [
        {"anna1", "ben1"},
        {"anna2", "ben2"},
    ]


def test_a_request_for_a_game_that_has_ended_is_refused(family):
    family.send(*sheets(1))
    with family.book.read() as db:
        key = page_state.game_key(db)
    family.apply(changes.StartNextGame())
    with pytest.raises(ConflictError, match="Another game"), page_step(family.book, key):
        pass
    assert (on_the_page(family), family.game.decided) == ("", True)
    family.undo()
    assert (on_the_page(family), family.doubts) == (family.game.id, ["waiting"])


def test_undoing_a_retake_brings_the_first_photo_back(family):
    family.send(sheet("anna", changed={0: EMPTY}), sheet("ben"))
    everyone(family)
    retake = family.send(sheet("anna", copy="r"))
    assert family.game.decided
    family.undo(retake)
    assert family.doubts == ["incomplete-sheet"]


def test_a_retake_keeps_the_owner_and_the_answers(family):
    family.send(sheet("anna", doubts={9: {1: 0.5, 7: 0.5}}), name="Anna")
    family.apply(changes.SetCell("anna1", 0, 9))
    family.send(sheet("anna", copy="r"), name="Oma")
    (counted,) = family.game.counted
    assert (counted.id, counted.player, counted.answered) == ("anna1r", "Anna", ["A1"])


@pytest.mark.parametrize("position", [0, 1, 3])
@pytest.mark.parametrize("taken", [EVENING + WEEK, None])
def test_last_weeks_photo_changes_nothing(family, position, taken):
    family.send(*sheets())
    everyone(family)
    family.wait_a_week()
    last_week, today = family.game, sheets(2, taken=taken)
    family.send(*today[:position], sheet("anna"), *today[position:])
    old, new = family.kept_games
    assert (old, new.id, len(new.sheets)) == (last_week, on_the_page(family), 3)
    assert abs(new.played - (taken or datetime.now())) < HOUR


def test_a_full_game_refuses_another_photo(family):
    family.send(*(sheet("anna", copy="c" * count) for count in range(MAX_PHOTOS)))
    with pytest.raises(ConflictError, match="20 photos"):
        family.send(sheet("ben", taken=None))
    assert len(family.game.sheets) == MAX_PHOTOS
