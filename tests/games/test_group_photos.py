"""What `group_photos` may do to kept games, and what it must leave alone."""

from dataclasses import replace

import pytest

from kq_rules import Rules
from kq_vision.games.grouping.group_photos import Settings, group_photos
from kq_vision.games.grouping.reach import is_within_reach
from kq_vision.games.player_sheet import Naming, PlayerSheet
from kq_vision.games.scoring.score_game import score_game
from kq_vision.games.unscored_game import UnscoredGame, has_everyone_of
from kq_vision.sheets import OWN
from tests.games.made_up_games import THROWS, at, codes, others
from tests.helpers import made_up_photo, shuffled, throws

SETTINGS = Settings(Rules(), at(0))


def kept(game_id, photos, pinned=False, **fields):
    sheets = tuple(
        PlayerSheet(id=photo.id, photos=(photo,), game=game_id, pinned=pinned) for photo in photos
    )
    return UnscoredGame(id=game_id, rules=Rules(), entered=at(0), sheets=sheets, **fields)


def halves_of_one_game(**fields):
    photos = others(4, taken=at(0))
    return [kept("a", photos[:2], **fields), kept("b", photos[2:], **fields)]


def test_a_change_to_one_game_regroups_no_other():
    games = [*halves_of_one_game(), kept("c", others(3, throws(7), "q", taken=at(30)))]
    first, second, edited = group_photos([], SETTINGS, games, edited={"c"})
    assert first is games[0] and second is games[1] and edited is not games[2]


@pytest.mark.parametrize(
    ("fields", "sizes"),
    [({}, [4, 1, 0]), ({"recent": False}, [2, 2, 1]), ({"pinned": True}, [2, 2, 1])],
)
def test_a_new_photo_regroups_only_recent_undecided_games(fields, sizes):
    new_photo = made_up_photo(throws(7), taken=at(30))
    games = group_photos([new_photo], SETTINGS, halves_of_one_game(**fields))
    assert [len(game.sheets) for game in games] == sizes


def test_a_game_that_gains_no_photo_is_the_same_object_and_still_waits():
    game = kept("a", others(taken=at(0)), on_page=True, waiting=True)
    next_game = others(3, throws(7), "q", taken=at(30))
    old, new = group_photos(next_game, replace(SETTINGS, on_page=True), [game])
    assert old is game
    assert [codes(score_game(old)), codes(score_game(new))] == [["waiting"], ["waiting"]]


def test_a_game_that_is_split_off_waits_if_its_origin_did():
    moved = made_up_photo(THROWS, said={"game": OWN})
    game = kept("a", [*others(), moved], waiting=True)
    games = group_photos([], SETTINGS, [game], edited={"a"})
    assert [(len(game.sheets), game.waiting) for game in games] == [(3, True), (1, True)]


@pytest.mark.parametrize(
    ("photo", "within_reach"),
    [
        (made_up_photo(shuffled(THROWS, 9)), True),
        (made_up_photo([1] * 36, taken=at(20)), True),
        (made_up_photo([1] * 36, said={"game": "p1"}), True),
        (made_up_photo([1] * 36, said={"retake": "p1"}), True),
        (made_up_photo([1] * 36, taken=at(200)), False),
        (made_up_photo([1] * 36), False),
    ],
)
def test_a_kept_game_is_within_reach_by_throws_time_or_a_persons_word(photo, within_reach):
    assert is_within_reach(kept("a", others(taken=at(0))), [photo]) == within_reach


@pytest.mark.parametrize(
    ("here", "last", "complete"),
    [
        (["Anna", "Ben"], ["ben", "anna"], True),
        (["Anna", "Ben", "Kim"], ["Anna", "Ben"], True),
        (["Anna", ""], ["Anna", "Ben"], True),
        (["Anna", "Kim"], ["Anna", "Ben"], False),
        (["Anna", "Ben"], ["Anna", "Ben", ""], False),
        (["Anna", "Ben"], [], False),
    ],
)
def test_a_game_has_everyone_once_the_last_games_players_are_in(here, last, complete):
    sheets = tuple(PlayerSheet(id=name, known_total=40, naming=Naming(name)) for name in here)
    assert has_everyone_of(replace(kept("a", []), sheets=sheets), last) == complete
