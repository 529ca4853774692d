"""Answers on photos that are not kept, and their undoing."""

import json
import shutil

import numpy as np
import pytest

from kq_vision.actions import changes
from kq_vision.actions.opening import open_scorebook
from kq_vision.book.answers import put_answer
from kq_vision.errors import ConflictError, GoneError, StoreError, UsageError
from kq_vision.games.answers import Answer
from kq_vision.photos.sources import Source
from kq_vision.sheets import OWN
from tests.family import Family
from tests.games.made_up_games import THROWS, others
from tests.helpers import (
    SCRIBBLED,
    SHEET,
    TRUTH,
    made_up_photo,
    page,
    scan_files,
    scan_of,
    shoot,
    throws,
)

ANNA = made_up_photo(THROWS)
BLURRED = made_up_photo(
    THROWS, "blurred", {0: {7: 0.5, 1: 0.5}}, corners=[[0, 0], [90, 0], [90, 90], [0, 90]]
)


def test_an_answer_stays_at_its_place_in_the_photo(home):
    scan = scan_of(ANNA, home=home)
    scan.answer("anna", 1, 3)
    scan.answer("anna", 1, 7)
    scan.name("anna", " Käthe ")
    found_later = [
        made_up_photo(THROWS, corners=[[9, 5], [606, 4], [611, 607], [7, 603]]),
        made_up_photo(THROWS, corners=[[600, 600], [0, 600], [0, 0], [600, 0]]),
        made_up_photo(THROWS, corners=[[700, 0], [1300, 0], [1300, 600], [700, 600]]),
        made_up_photo(THROWS, digest="another photo"),
    ]
    recalled = [scan_of(each, home=home).sheet("anna") for each in found_later]
    assert [(each.answered, each.player) for each in recalled] == [
        (["B1"], "Käthe"),
        (["E6"], "Käthe"),
        ([], "anna"),
        ([], "anna"),
    ]


@pytest.mark.parametrize("through", ["anna", "blurred"])
def test_answers_and_the_name_belong_to_the_sheet_whichever_photo_shows_it(home, through):
    scan = scan_of(ANNA, BLURRED, home=home)
    for cell in (3, 4, 5):
        scan.answer(through, cell, 0)
    scan.name(through, "Oma")
    assert [(p.sheet, p.player) for p in scan.result.games[0].ranking] == [("anna", "Oma")]
    for photos in ([ANNA], [BLURRED], [ANNA, BLURRED]):
        sheets = scan_of(*photos, home=home).result.sheets
        assert {(sheet.player, *sheet.digits[0][3:]) for sheet in sheets} == {("Oma", 0, 0, 0)}


def test_a_retake_inherits_them_for_good(home):
    scan_of(BLURRED, home=home).answer("blurred", 3, 0)
    scan_of(ANNA, BLURRED, home=home)
    assert scan_of(ANNA, home=home).sheet("anna").answered == ["D1"]


def test_an_action_that_fails_midway_changes_nothing(home):
    scan = scan_of(ANNA, home=home)
    before = scan.result

    with pytest.raises(UsageError):
        scan.change(changes.SetCell("anna", 0, 1), changes.SetName("anna", "\u200b"))
    assert scan.result == scan_of(ANNA, home=home).result == before
    with pytest.raises(GoneError):
        scan.move("anna", "nobody")


def test_the_caller_learns_where_an_action_was_not_stored(home):
    home.write_text("a file where the folder should be")
    warnings = []
    scan = scan_of(ANNA, home=home, warn=warnings.append)
    scan.answer("anna", 0, 1)
    assert (scan.sheet("anna").digits[0][0], len(warnings)) == (1, 1)
    with pytest.raises(StoreError):
        scan.keep()


@pytest.mark.parametrize(
    "act",
    [
        lambda scan: scan.answer("anna", 0, 2),
        lambda scan: scan.answer("anna", 0, None),
        lambda scan: scan.name("anna", "Oma"),
        lambda scan: scan.move("anna", OWN),
        lambda scan: scan.drop("anna"),
        lambda scan: scan.retake("anna", "p0"),
    ],
)
def test_any_action_can_be_undone_also_in_the_store(home, act):
    scan = scan_of(ANNA, *others(), home=home)
    scan.answer("anna", 0, 7)
    before = scan.result
    action = act(scan)
    assert repr(scan.result) != repr(before)
    scan.undo(action)
    assert repr(scan.result) == repr(scan_of(ANNA, *others(), home=home).result) == repr(before)


def test_an_undo_leaves_what_others_did_since(home):
    scan = scan_of(ANNA, home=home)
    action = scan.answer("anna", 0, 2)
    scan.answer("anna", 1, 3)
    scan.undo(action)
    assert scan.sheet("anna").answered == ["B1"]
    first = scan.answer("anna", 5, 2)
    scan.answer("anna", 5, 3)
    with pytest.raises(ConflictError, match="later change"):
        scan.undo(first)


def test_moves_and_drops_are_remembered_until_restored(home):
    def games():
        return [len(game.counted) for game in scan_of(ANNA, *others(), home=home).result.games]

    scan = scan_of(ANNA, *others(), home=home)
    scan.move("anna", OWN)
    scan.drop("p0")
    assert games() == [1, 2]
    scan.restore("anna")
    scan.restore("p0")
    assert games() == [4]


def test_forgetting_drops_all_that_was_said(home):
    scan = scan_files(home, SHEET)
    (before,) = scan.result.sheets
    scan.name(before.id, "Oma")
    scan.move(before.id, OWN)
    scan.drop(before.id)
    assert scan_files(home, SHEET, forget=True).result.sheets == [before]
    assert scan_files(home, SHEET).result.sheets == [before]
    assert Family(home).view().known == {}


def test_a_photo_that_was_replaced_is_not_taken_for_the_one_that_was_read(home, tmp_path):
    scan = scan_files(home, path := shutil.copy(SHEET, tmp_path / "a.jpg"))
    sheet = scan.result.sheets[0].id
    assert scan.photo(sheet)[0].size == (1200, 900)
    shutil.copy(SCRIBBLED, path)
    assert scan.photo(sheet)[0].size == (576, 576)  # the small picture of the one that was read


@pytest.mark.parametrize("kept", [False, True])
def test_one_field_of_a_table_photo_can_be_turned_and_put_back(home, tmp_path, kept):
    photo = tmp_path / "table.jpg"
    photo.write_bytes(shoot(page(throws(1)), page(throws(2)), size=(1600, 900)).jpeg())
    scan = scan_files(home, photo)
    if kept:
        scan.keep()
    first, second = scan.result.sheets
    scan.move_field(second.id, np.roll(second.corners, 2, axis=0).ravel().tolist(), True)
    for each in (scan, scan_files(home, photo)):
        assert each.sheet(first.id).digits == first.digits
        assert np.allclose(each.sheet(second.id).corners[0], second.corners[2], atol=5)
    scan.move_field(first.id, np.roll(first.corners, 1, axis=0).ravel().tolist(), True)
    scan.move_field(second.id, None)
    for each in (scan, scan_files(home, photo)):
        assert each.sheet(second.id).digits == second.digits
        assert np.allclose(each.sheet(first.id).corners[0], first.corners[3], atol=5)


def test_corners_around_nothing_are_not_remembered_and_old_ones_are_passed_over(home):
    nothing = [0, 0, 200, 0, 200, 200, 0, 200]
    assert [each.code for each in scan_files(home, SHEET, corners=nothing).result.errors] == [
        "no-sheet"
    ]
    assert not home.exists()
    answer = Answer(Source(str(SHEET)).open().digest, 0, 0, "corners", json.dumps(nothing), 1)
    with open_scorebook(home).write() as db:
        put_answer(db, answer)
    assert scan_files(home, SHEET).result.sheets[0].digits == TRUTH["sheet.jpg"]["digits"]
