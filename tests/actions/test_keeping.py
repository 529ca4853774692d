"""What scans, with and without keeping, do to the scorebook."""

import subprocess
import sys
import time
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kq_rules import Rules, score_sheet
from kq_rules.sheet import as_rows
from kq_vision.actions import changes
from kq_vision.errors import UnreadableError
from kq_vision.photos.sources import UnreadFile
from kq_vision.photos.times import PhotoTime
from kq_vision.sheets import EMPTY, OWN
from tests.family import EVENING, PLAYERS, WEEK, Family, digits, other, sheet, sheets
from tests.helpers import ROOT, made_up_photo, shuffled, throws

ALL = ["anna", "ben", "cleo"]


def test_a_game_is_kept_as_it_was_ranked(family):
    (seen,) = family.keep(*sheets()).result.games
    kept = family.game
    assert (kept.id, kept.played, kept.ranking) == (seen.id, EVENING, seen.ranking)
    assert kept.decided and seen.kept and seen.decided


def test_nothing_is_kept_unasked(family):
    family.scan(*sheets()).answer("anna1", 0, 3)
    assert not family.everything()
    family.keep(*sheets())
    family.scan(*sheets(2)).name("anna2", "Oma")
    assert family.games == [ALL]


AGAIN = {
    "the same": sheets(),
    "a subset": sheets()[1:],
    "one": sheets()[:1],
    "copies": sheets(copy="c"),
    "one copy": sheets(copy="c")[:1],
    "both": sheets() + sheets(copy="c"),
    "retakes": sheets(copy="r", taken=EVENING + WEEK),
    "unfinished": [sheet("anna", copy="u", changed=dict.fromkeys(range(18), EMPTY))],
    "blurred": [sheet("anna", copy="b", doubts={c: {1: 0.5, 7: 0.5} for c in range(12)})],
}


@pytest.mark.parametrize("again", AGAIN)
def test_keeping_again_doubles_nothing_and_loses_no_answer(family, again):
    first = family.scan(sheet("anna", changed={5: other("anna", 5)}), *sheets()[1:])
    first.answer("anna1", 5, digits(1, "anna")[5])
    first.name("ben1", "Opa")
    first.keep()
    before = family.game
    misread = {"changed": {5: other("anna", 5)}}
    photos = [
        sheet("anna", copy=each.id[5:], **misread) if each.id in ("anna1", "anna1c") else each
        for each in AGAIN[again]
    ]
    (seen,) = family.keep(*photos).result.games
    after = family.game
    assert (after.id, after.played, after.decided) == (before.id, EVENING, True)
    assert [(s.player, s.digits) for s in after.counted] == [
        (s.player, s.digits) for s in before.counted
    ]
    assert (seen.id, seen.kept) == (before.id, True)


def test_part_of_a_kept_game_names_no_winner(family):
    family.keep(*sheets())
    (seen,) = family.scan(*sheets()[:2]).result.games
    assert [(d.code, d.names) for d in seen.doubts] == [("kept-sheet", ("cleo",))]


@pytest.mark.parametrize("on_hand", [1, 3])
def test_answers_and_names_follow_without_keep(family, on_hand):
    family.keep(*sheets())
    scan, changed = family.scan(*sheets()[:on_hand]), digits(1, "anna")
    changed[7] = other("anna", 7)
    scan.answer("anna1", 7, changed[7])
    assert family.kept("anna1").digits == as_rows(changed)
    assert family.kept("anna1").total == score_sheet(as_rows(changed)).total
    scan.answer("anna1", 7, None)
    assert family.kept("anna1").digits == as_rows(digits(1, "anna"))
    for name in ("Oma", "Opa", None):
        family.scan(*sheets()[:on_hand]).name("anna1", name)
        assert family.games == [[name or "anna", "ben", "cleo"]]


def test_the_later_answer_holds_whichever_photo_has_it(family):
    original, copy = sheet("anna"), sheet("anna", copy="c")
    family.keep(*sheets()).answer("anna1", 0, 1)
    family.scan(copy).answer("anna1c", 0, 2)
    family.keep(original)
    assert family.kept("anna1").digits[0][0] == 2
    family.scan(original).answer("anna1", 0, 3)
    family.keep(copy)
    assert family.kept("anna1").digits[0][0] == 3


def test_what_the_other_sheets_settled_outlasts_them(family):
    right = digits(1, "anna")[4]
    photo = sheet("anna", doubts={4: {right: 0.3, other("anna", 4): 0.7}})
    family.keep(photo, *sheets()[1:])
    family.keep(photo)
    assert (family.kept("anna1").digits[0][4], family.kept("anna1").options) == (right, {})


def test_two_photos_that_are_sure_of_different_digits_leave_a_question(family):
    family.keep(*sheets())
    family.keep(sheet("anna", copy="c", changed={4: other("anna", 4)}))
    assert set(family.kept("anna1").options["E1"]) == {digits(1, "anna")[4], other("anna", 4)}


def test_a_field_that_is_placed_anew_is_read_anew(family):
    family.keep(sheet("anna", changed={4: other("anna", 4)}), *sheets()[1:])
    anew = sheet("anna", corners=[[9, 0], [609, 0], [609, 600], [9, 600]])
    family.apply(changes.SetCorners(anew, [9, 0, 609, 0, 609, 600, 9, 600]))
    assert family.kept("anna1").digits == as_rows(digits(1, "anna"))


@pytest.mark.parametrize("on_hand", [1, 3])
def test_dropping_and_restoring(family, on_hand):
    key = family.keep(*sheets()).result.games[0].id
    family.scan(*sheets()[:on_hand]).drop("anna1")
    assert family.games == [["ben", "cleo"]]
    family.keep(*sheets(copy="c"))
    assert family.games == [["ben", "cleo"]]
    family.scan(*sheets()[:on_hand]).restore("anna1")
    assert (family.games, family.game.id, family.game.decided) == ([ALL], key, True)


def test_a_game_whose_only_sheet_is_dropped_comes_back(family):
    family.keep(sheet("anna")).drop("anna1")
    assert family.games == []
    family.scan(sheet("anna")).restore("anna1")
    assert family.games == [["anna"]]


@pytest.mark.parametrize("on_hand", [1, 3])
def test_moving_out_and_back(family, on_hand):
    key = family.keep(*sheets(), rules=Rules(diagonals="none")).result.games[0].id
    family.scan(*sheets()[:on_hand]).move("anna1", OWN)
    for again in (sheets()[:1], sheets(), sheets(copy="c")):
        family.keep(*again)
        assert family.games == [["anna"], ["ben", "cleo"]]
    assert {(g.played, g.rules.diagonals) for g in family.kept_games} == {(EVENING, "none")}
    family.scan(*sheets()[:on_hand]).restore("anna1")
    assert (family.games, family.game.id) == ([ALL], key)


def test_moving_into_a_game_of_which_one_photo_is_left(family):
    family.keep(*sheets(1, PLAYERS), *sheets(2))
    family.scan(sheet("dirk"), sheet("anna", 2)).move("dirk1", "anna2")
    for again in ([], [sheet("dirk")], sheets(1, PLAYERS)):
        family.keep(*again)
        assert [len(game.counted) for game in family.kept_games] == [3, 4]
    family.scan(sheet("dirk")).restore("dirk1")
    assert [len(game.counted) for game in family.kept_games] == [4, 3]


def test_a_sheet_that_was_moved_before_it_was_kept(family):
    stray = sheet("dirk", 3)
    family.scan(stray, *sheets()).move("dirk3", "anna1")
    family.keep(*sheets())
    family.keep(stray)
    assert family.games == [list(PLAYERS)]


@pytest.mark.parametrize("late", [timedelta(minutes=15), timedelta(hours=14)])
def test_a_late_photo_joins_its_game(family, late):
    family.keep(*sheets(1), *sheets(2))
    (seen,) = family.keep(sheet("dirk", taken=EVENING + late)).result.games
    first, second = family.kept_games
    assert (len(first.counted), len(second.counted)) == (4, 3)
    assert (seen.id, first.played) == (first.id, EVENING)


def test_lone_sheets_merge_and_other_games_stay_apart(family):
    for player in ALL:
        for game in (1, 2):
            family.keep(sheet(player, game))
    assert family.games == [ALL, ALL]
    assert family.doubts == []


def test_a_late_photo_that_is_hard_to_read_joins_on_the_same_evening(family):
    unsure = {cell: {digits(1, "ben")[cell]: 0.4, other("ben", cell): 0.6} for cell in range(6)}
    family.keep(sheet("anna"))
    family.keep(sheet("ben", doubts=unsure))
    assert family.games == [["anna", "ben"]]


def test_copies_without_times_raise_no_doubt_about_a_kept_game(family):
    family.keep(*sheets(1), *sheets(2))
    before = [(game.id, game.doubts, game.ranking) for game in family.kept_games]
    unread = UnreadFile("IMG_9.jpg", UnreadableError("error.damaged"), None)
    family.keep(*sheets(1, copy="c"), *sheets(2, copy="c"), unread=[unread])
    assert [(game.id, game.doubts, game.ranking) for game in family.kept_games] == before


def test_a_misread_late_sheet_is_no_doubt_once_it_is_corrected(family):
    wrong = dict.fromkeys(range(10), 2)
    family.keep(*sheets())
    scan = family.keep(sheet("dirk", changed=wrong))
    assert "stray-sheet" in family.doubts
    for cell in wrong:
        scan.answer("dirk1", cell, digits(1, "dirk")[cell])
    assert (family.games, family.doubts) == ([list(PLAYERS)], [])


def test_sheets_without_shared_throws_merge_when_they_are_on_hand_together(family):
    own = [sheet(player, game, taken=EVENING) for game, player in enumerate(ALL, 1)]
    for each in own:
        family.keep(each)
    (seen,) = family.keep(*own).result.games
    assert (family.games, family.game.id) == ([ALL], seen.id)


def test_flags_hold_for_one_run_unless_it_is_kept(family):
    family.keep(*sheets(1), *sheets(2))
    before, other_rules = family.kept_games, {"rules": Rules(diagonals="none"), "force_rules": True}
    (seen,) = family.scan(*sheets(1), *sheets(2), one_game=True, **other_rules).result.games
    assert (len(seen.counted), seen.rules.diagonals, family.kept_games) == (6, "none", before)
    family.keep(*sheets(1), *sheets(2), one_game=True)
    family.keep(*sheets(1), *sheets(2))
    assert family.games == [sorted(ALL * 2)]


def test_a_game_keeps_its_rules(family):
    family.keep(*sheets(), rules=Rules(diagonals="none"))
    before = family.game
    family.keep(*sheets()).name("anna1", "anna")
    assert (family.game.rules, family.game.ranking) == (before.rules, before.ranking)
    family.keep(sheet("dirk"))
    by_old_rules = score_sheet(as_rows(digits(1, "dirk")), before.rules).total
    assert family.kept("dirk1").total == by_old_rules
    family.keep(sheet("anna"), force_rules=True)
    assert family.kept("ben1").total == score_sheet(as_rows(digits(1, "ben"))).total


def test_a_retake_that_was_none_is_a_sheet_again(family):
    twin = sheet("anna", copy="c", photo="dirk.jpg", taken=EVENING)
    for on_hand in ([twin], [*sheets(), twin]):
        family.keep(*sheets(), twin).restore("anna1c")
        assert len(family.game.counted) == 3
        scan = family.scan(*on_hand)
        scan.retake("anna1c", OWN)
        scan.keep()
        assert family.games == [list(PLAYERS)]
        assert not any(each.duplicate_of for each in family.game.sheets)


def test_a_retake_with_other_digits_replaces_its_sheet(family):
    family.keep(*sheets())
    again = made_up_photo(shuffled(throws(1), 99), "again", photo="IMG_1.jpg", taken=EVENING)
    family.scan(sheet("anna"), again).retake("again", "anna1")
    assert family.games == [ALL]
    assert family.kept("anna1").digits == as_rows(shuffled(throws(1), 99))


# Doubts


def test_an_incomplete_sheet_is_settled_by_an_answer_or_a_retake(family):
    empty = {0: EMPTY, 1: EMPTY}
    family.keep(sheet("anna", changed=empty), *sheets()[1:])
    assert (family.doubts, family.game.decided) == (["incomplete-sheet"], False)
    family.scan(sheet("anna", changed=empty)).answer("anna1", 0, digits(1, "anna")[0])
    assert family.doubts == ["incomplete-sheet"]
    family.keep(sheet("anna", copy="r"))
    assert (family.doubts, family.kept("anna1").digits) == ([], as_rows(digits(1, "anna")))


def test_uncertain_cells_are_settled_with_one_photo(family):
    unsure = {cell: {3: 0.6, 7: 0.4} for cell in range(12)}
    photo = sheet("anna", 2, doubts=unsure, taken=EVENING)
    family.keep(photo, sheet("ben"), one_game=True)
    family.scan(photo).name("anna2", "Oma")
    assert family.doubts == ["uncertain-cells"]
    for cell in unsure:
        family.scan(photo).answer("anna2", cell, 7)
    assert family.game.decided


def test_two_sheets_of_one_player_are_settled_by_a_name(family):
    family.keep(*sheets()).name("ben1", "ANNA")
    assert family.doubts == ["same-player"]
    family.scan(sheet("ben")).name("ben1", "Ben")
    assert family.game.decided


@pytest.mark.parametrize("settle", ["late photo", "complete"])
def test_a_missing_sheet_is_settled(family, settle):
    unread = UnreadFile("1/dirk.jpg", UnreadableError("error.damaged"), PhotoTime(EVENING))
    scan = family.scan(*sheets(), unread=[unread])
    scan.keep()
    family.keep(sheet("anna"))
    assert family.doubts == ["unread-photo"]
    if settle == "complete":
        family.scan(sheet("anna")).complete("anna1")
    else:
        family.keep(sheet("dirk"))
    assert family.game.decided


def test_a_lone_sheet_is_no_doubt_once_it_has_company(family):
    family.keep(*sheets(), sheet("anna", 5))
    assert family.doubts == ["lone-sheet"]
    family.keep(sheet("ben", 5))
    assert (family.games, family.doubts) == ([["anna", "ben"], ALL], [])


def test_a_stray_is_settled_for_every_game_that_it_may_be_of(family):
    minute = timedelta(minutes=1)
    stray = sheet("dirk", 7, taken=EVENING + minute)
    family.keep(*sheets(1), *sheets(2, taken=EVENING + 2 * minute), stray)
    assert not any(game.decided for game in family.kept_games)
    family.scan(stray).drop("dirk7")
    assert (family.games, family.doubts) == ([ALL, ALL], [])


def test_a_game_stands_until_its_ranking_changes(family):
    family.keep(sheet("anna", changed={0: EMPTY}), *sheets()[1:])
    family.apply(changes.AcceptGame(family.game.id))
    scan = family.keep(sheet("anna", changed={0: EMPTY}), *sheets()[1:])
    assert family.game.decided and scan.result.games[0].decided
    scan.answer("ben1", 0, EMPTY)
    assert not family.game.decided


# Whatever happens

PHOTOS = [each for game in (1, 2) for copy in ("", "c") for each in sheets(game, copy=copy)]
STEPS = st.tuples(
    st.lists(st.sampled_from(PHOTOS), min_size=1, max_size=6, unique=True),
    st.sampled_from(["keep", "keep", "page", "drop", "restore", "own", "move", "name"]),
)


@settings(max_examples=25)
@given(st.lists(STEPS, max_size=5))
@pytest.mark.slow
def test_every_sheet_stays_in_the_scorebook_once(tmp_path_factory, steps):
    family = Family(tmp_path_factory.mktemp("home"))
    family.keep(*sheets(1), *sheets(2))
    for photos, step in steps:
        scan, first, last = family.scan(*photos), photos[0].id, photos[-1].id
        act, *arguments = {
            "keep": [scan.keep],
            "page": [family.send, *photos],
            "drop": [scan.drop, first],
            "restore": [scan.restore, first],
            "own": [scan.move, first, OWN],
            "move": [scan.move, first, last],
            "name": [scan.name, first, "Oma"],
        }[step]
        act(*arguments)
        kept = [s.digits for game in family.everything() for s in game.sheets if not s.duplicate_of]
        assert sorted(kept) == sorted(as_rows(digits(g, p)) for g in (1, 2) for p in ALL)


ANSWERING = """
import itertools, pathlib, sys
from tests.family import Family, sheets
scan = Family(pathlib.Path(sys.argv[1])).keep(*sheets())
for number in itertools.count():
    scan.name("anna1", f"n{number}")
    print(number, flush=True)
"""


@pytest.mark.parametrize("moment", [0.003, 0.011, 0.029])
def test_a_kill_loses_nothing_that_was_confirmed(family, moment):
    call = [sys.executable, "-c", ANSWERING, family.home]
    with subprocess.Popen(call, cwd=ROOT, stdout=subprocess.PIPE) as run:
        first = run.stdout.readline()
        time.sleep(moment)
        run.kill()
        confirmed = int((first + run.stdout.read()).split()[-1])
    name = family.kept("anna1").player
    assert name in (f"n{confirmed}", f"n{confirmed + 1}")
    assert family.scan(sheet("anna")).sheet("anna1").player == name
    assert len(family.game.counted) == 3
