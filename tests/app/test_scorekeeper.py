import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from kq_vision.app.scorekeeper import Scorekeeper
from kq_vision.store.answers import Note
from kq_vision.store.database import StoreError, write
from kq_vision.store.stores import Stores

from kq_rules import Rules
from kq_vision.errors import GoneError, ScanError, UsageError
from kq_vision.games.assemble import Settings
from kq_vision.imaging.sources import Source
from kq_vision.sheets import OWN
from tests.games.common import THROWS, others
from tests.helpers import SCRIBBLED, SHEET, TRUTH, evidence, keeper_with, page, shoot, throws

ANNA = evidence(THROWS)
BLURRED = evidence(
    THROWS, "blurred", {0: {7: 0.5, 1: 0.5}}, corners=[[0, 0], [90, 0], [90, 90], [0, 90]]
)


def scanned(home, *paths, **options):
    keeper = Scorekeeper(Settings(Rules()), Stores(home, pytest.fail))
    keeper.add(keeper.read([Source(str(path)) for path in paths], **options), **options)
    return keeper


def test_an_answer_stays_at_its_place_in_the_photo(home):
    keeper = keeper_with(ANNA, home=home)
    keeper.answer("anna", 1, 3)
    keeper.answer("anna", 1, 7)
    keeper.name("anna", " Käthe ")
    found_later = [
        evidence(THROWS, corners=[[9, 5], [606, 4], [611, 607], [7, 603]]),
        evidence(THROWS, corners=[[600, 600], [0, 600], [0, 0], [600, 0]]),
        evidence(THROWS, corners=[[700, 0], [1300, 0], [1300, 600], [700, 600]]),
        evidence(THROWS, digest="another photo"),
    ]
    recalled = [keeper_with(each, home=home).evidence("anna") for each in found_later]
    assert [(each.answers, each.told("name")) for each in recalled] == [
        ({1: 7}, "Käthe"),
        ({34: 7}, "Käthe"),
        ({}, ""),
        ({}, ""),
    ]


@pytest.mark.parametrize("through", ["anna", "blurred"])
def test_answers_and_the_name_belong_to_the_sheet_whichever_photo_shows_it(home, through):
    keeper = keeper_with(ANNA, BLURRED, home=home)
    for cell in (3, 4, 5):
        keeper.answer(through, cell, 0)
    keeper.name(through, "Oma")
    assert [(p.sheet, p.player) for p in keeper.result.games[0].ranking] == [("anna", "Oma")]
    for photos in ([ANNA], [BLURRED], [ANNA, BLURRED]):
        sheets = keeper_with(*photos, home=home).result.sheets
        assert {(sheet.player, *sheet.digits[0][3:]) for sheet in sheets} == {("Oma", 0, 0, 0)}


def test_a_retake_inherits_them_for_good(home):
    keeper_with(BLURRED, home=home).answer("blurred", 3, 0)
    keeper_with(ANNA, BLURRED, home=home)
    assert keeper_with(ANNA, home=home).sheet("anna").answered == ["D1"]


def test_an_action_that_fails_midway_changes_nothing(home):
    keeper = keeper_with(ANNA, home=home)
    before = keeper.result
    with pytest.raises(UsageError), keeper.action():
        keeper.answer("anna", 0, 1)
        keeper.name("anna", "\u200b")
    assert (keeper.result, home.exists()) == (before, False)
    with pytest.raises(GoneError):
        keeper.move("anna", "nobody")


def test_the_caller_learns_where_an_action_was_not_stored(home):
    home.write_text("a file where the folder should be")
    strict = keeper_with(ANNA, home=home)
    with pytest.raises(StoreError):
        strict.answer("anna", 0, 1)
    warnings = []
    lenient = keeper_with(ANNA, home=home, warn=warnings.append, lenient=True)
    lenient.answer("anna", 0, 1)
    assert [keeper.sheet("anna").digits[0][0] for keeper in (strict, lenient)] == [7, 1]
    assert len(warnings) == 1


@pytest.mark.parametrize(
    "act",
    [
        lambda keeper: keeper.answer("anna", 0, 2),
        lambda keeper: keeper.answer("anna", 0, None),
        lambda keeper: keeper.name("anna", "Oma"),
        lambda keeper: keeper.move("anna", OWN),
        lambda keeper: keeper.drop("anna"),
        lambda keeper: keeper.retake("anna", "p0"),
        lambda keeper: keeper.remove("p2"),
    ],
)
def test_any_action_can_be_undone_also_in_the_store(home, act):
    keeper = keeper_with(ANNA, *others(), home=home)
    keeper.answer("anna", 0, 7)
    before = keeper.result
    with keeper.action() as action:
        act(keeper)
    assert repr(keeper.result) != repr(before)
    keeper.undo(action)
    assert (
        repr(keeper.result) == repr(keeper_with(ANNA, *others(), home=home).result) == repr(before)
    )


def test_an_undo_leaves_what_others_did_since(home):
    keeper = keeper_with(ANNA, home=home)
    with keeper.action() as action:
        keeper.answer("anna", 0, 2)
    keeper.answer("anna", 1, 3)
    keeper.undo(action)
    assert keeper.sheet("anna").answered == ["B1"]


def test_moves_and_drops_are_remembered_until_restored(home):
    def games():
        return [len(game.counted) for game in keeper_with(ANNA, *others(), home=home).result.games]

    keeper = keeper_with(ANNA, *others(), home=home)
    keeper.move("anna", OWN)
    keeper.drop("p0")
    assert games() == [1, 2]
    keeper.restore("anna")
    keeper.restore("p0")
    assert games() == [4]


def test_a_game_that_was_kept_as_decided_is_not_asked_about_again(home):
    def doubts(*sheets):
        keeper = keeper_with(*sheets, home=home)
        keeper.keep()
        return [doubt.code for doubt in keeper.result.games[0].doubts]

    misread = evidence([1] * 9 + THROWS[9:], doubts={cell: {1: 0.9, 2: 0.1} for cell in range(9)})
    assert doubts(replace(misread, id="unkept", digest="x"), *others(name="q")).count("stray-sheet")
    shutil.rmtree(home)
    assert doubts(ANNA, *others()) == []
    assert "stray-sheet" not in doubts(misread, *others())


def test_forgetting_drops_all_that_was_said(home):
    keeper = scanned(home, SHEET)
    (before,) = keeper.result.sheets
    keeper.name(before.id, "Oma")
    keeper.move(before.id, OWN)
    keeper.drop(before.id)
    assert scanned(home, SHEET, forget=True).result.sheets == [before]
    assert scanned(home, SHEET).result.sheets == [before]
    assert Stores(home, pytest.fail).hands.players() == {}


def test_a_photo_that_was_replaced_is_not_taken_for_the_one_that_was_read(home, tmp_path):
    keeper = scanned(home, path := shutil.copy(SHEET, tmp_path / "a.jpg"))
    sheet = keeper.result.sheets[0].id
    assert keeper.photo(sheet).size == (1200, 900)
    shutil.copy(SCRIBBLED, path)
    with pytest.raises(ScanError, match="changed"):
        keeper.photo(sheet)


def test_one_field_of_a_table_photo_can_be_turned_and_put_back(home, tmp_path):
    photo = tmp_path / "table.jpg"
    photo.write_bytes(shoot(page(throws(1)), page(throws(2)), size=(1600, 900)).jpeg())
    keeper = scanned(home, photo)
    first, second = keeper.result.sheets
    keeper.place(second.id, np.roll(second.corners, 2, axis=0).ravel().tolist(), as_given=True)
    for each in (keeper, scanned(home, photo)):
        assert each.sheet(first.id).digits == first.digits
        assert np.allclose(each.sheet(second.id).corners[0], second.corners[2], atol=5)
    keeper.place(second.id, None)
    assert keeper.result.sheets == scanned(home, photo).result.sheets == [first, second]


def test_corners_around_nothing_are_not_remembered_and_old_ones_are_passed_over(home):
    nothing = [0, 0, 200, 0, 200, 200, 0, 200]
    assert [each.code for each in scanned(home, SHEET, corners=nothing).result.errors] == [
        "no-sheet"
    ]
    assert not home.exists()
    note = Note(Source(str(SHEET)).open().digest, 0, 0, "corners", json.dumps(nothing), 1)
    write([Stores(home, pytest.fail).answers.put(note)])
    assert scanned(home, SHEET).result.sheets[0].digits == TRUTH["sheet.jpg"]["digits"]
