"""Simulated evenings of generated writers, each sheet with another pen, through the real reader."""

import shutil

import numpy as np
import pytest
from PIL import Image

from kq_vision.actions import changes
from kq_vision.actions.learning import MAX_LESSONS
from tests.family import Family
from tests.helpers import scan_files, shoot, shuffled, throws
from tools.synth.filling import Filling
from tools.synth.glyphs import Pen, invented_handwriting
from tools.synth.page import draw_page

FAMILY = ["Anna", "Ben", "Oma"]
OF = "player = (SELECT id FROM players WHERE name = ?)"
INKS = [(20, 20, 25), (25, 45, 160), (190, 30, 35)]
GAMES = [FAMILY, FAMILY[::-1], ["Ben", "a guest", "Anna"], ["Anna"] * MAX_LESSONS]


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """A folder for each game. The last holds one player's sheets of several games."""
    folder, rng = tmp_path_factory.mktemp("evenings"), np.random.default_rng(3)
    handwritings = {name: invented_handwriting(rng, 0.8) for name in [*FAMILY, "a guest"]}
    for game, players in enumerate(GAMES):
        (folder / str(game)).mkdir()
        for seat, player in enumerate(players):
            digits = shuffled(throws(game if game < 3 else 9 + seat), seat)
            pen = Pen(colour=INKS[(game + seat) % 3], width=rng.uniform(0.04, 0.08))
            drawn = draw_page("bars", Filling(digits, handwritings[player], pen), rng, 80)
            jpeg = shoot(drawn, seed=10 * game + seat).jpeg()
            (folder / f"{game}/IMG_{game}00{seat}.jpg").write_bytes(jpeg)
    return folder


def teach(home, folder, names=FAMILY):
    scan = scan_files(home, folder)
    for sheet, name in zip(scan.result.sheets, names, strict=True):
        scan.name(sheet.id, name)
    return scan


def recognised(scan):
    return [s.player if s.named_by == "handwriting" else None for s in scan.result.sheets]


def known(home):
    return Family(home).view().known


def test_a_hand_named_once_is_known_without_its_photo_and_a_guest_stays_a_guest(home, photos):
    first = shutil.copytree(photos / "0", home.with_name("first"))
    teach(home, first)
    shutil.rmtree(first)
    assert recognised(scan_files(home, photos / "1")) == GAMES[1]
    assert recognised(scan_files(home, photos / "2")) == ["Ben", None, "Anna"]


def test_within_one_run_the_second_game_follows_the_first(photos):
    scan = scan_files(None, photos / "0", photos / "1")
    for sheet, name in zip(scan.result.sheets[:3], FAMILY, strict=True):
        scan.name(sheet.id, name)
    assert recognised(scan) == [None] * 3 + GAMES[1]


def test_a_hand_replaces_no_name_that_a_file_has(home, photos, tmp_path):
    teach(home, photos / "0")
    (sheet,) = scan_files(
        home, shutil.copy(photos / "1/IMG_1000.jpg", tmp_path / "Gerda.jpg")
    ).result.sheets
    assert (sheet.player, sheet.named_by, sheet.suggested) == ("Gerda", "file", ["Oma"])


def test_a_recognised_name_teaches_nothing_until_it_is_confirmed_or_kept(home, photos):
    teach(home, photos / "0")
    scan = scan_files(home, photos / "1")
    scan.answer(scan.result.sheets[0].id, 0, 7)
    assert known(home) == dict.fromkeys(FAMILY, 1)
    scan.name(scan.result.sheets[0].id, "Oma")
    assert known(home) == {"Anna": 1, "Ben": 1, "Oma": 2}
    scan.keep(continues=False)
    Family(home).undo()
    assert known(home) == {"Anna": 1, "Ben": 1, "Oma": 2}
    scan.keep()
    scan_files(home, photos / "1")
    assert known(home) == dict.fromkeys(FAMILY, 2)


def test_one_action_corrects_a_name_and_unlearns_it_as_do_undo_and_forget(home, photos):
    scan = teach(home, photos / "0", ["Anna", "Ben", "Opa"])
    correction = scan.name(scan.result.sheets[2].id, "Oma")
    assert set(known(home)) == set(FAMILY)
    scan.undo(correction)
    assert set(known(home)) == {"Anna", "Ben", "Opa"}
    scan_files(home, photos / "0", forget=True)
    assert (known(home), recognised(scan_files(home, photos / "1"))) == ({}, [None] * 3)


def test_one_wrongly_named_sheet_spoils_no_player(home, photos):
    teach(home, photos / "0")
    teach(home, photos / "3/IMG_3000.jpg", ["Anna"])
    teach(home, photos / "2/IMG_2001.jpg", ["Anna"])  # the guest's
    assert recognised(scan_files(home, photos / "1")) == GAMES[1]


def test_one_mistyped_answer_spoils_no_player(home, photos):
    scan = teach(home, photos / "0")
    before = scan_files(home, photos / "1").result.sheets
    for sheet in scan.result.sheets:
        cell = int(np.argmin(sheet.confidence))
        scan.answer(
            sheet.id, cell, int(np.argsort(scan.photo(sheet.id)[1].reading.chances[cell, :10])[-2])
        )
    after = scan_files(home, photos / "1").result.sheets
    assert [(s.player, s.digits) for s in after] == [(s.player, s.digits) for s in before]


def test_two_sheets_in_one_hand_are_two_games(home, photos):
    pair = photos / "3/IMG_3000.jpg", photos / "3/IMG_3001.jpg"
    assert len(scan_files(home, *pair).result.games) == 1
    teach(home, photos / "0")
    teach(home, photos / "1", GAMES[1])
    assert [game.sheets[0].player for game in scan_files(home, *pair).result.games] == ["Anna"] * 2


def test_only_the_newest_sheets_of_a_player_are_held(home, photos):
    teach(home, photos / "0")
    scan = teach(home, photos / "3", GAMES[3])
    held = {key for (key,) in Family(home).sql(f"SELECT id FROM lessons WHERE {OF}", "Anna")}
    assert held == {sheet.id for sheet in scan.result.sheets}
    assert Family(home).book.path.stat().st_size < 100_000 * (MAX_LESSONS + 2)


def test_what_is_learned_outlasts_the_model_and_one_bad_row(home, photos):
    teach(home, photos / "0")
    Family(home).sql("UPDATE lessons SET model = 'an earlier one', shapes = x'00'")
    Family(home).sql(f"UPDATE lessons SET picture = x'00' WHERE {OF}", "Ben")
    warnings = []
    assert recognised(scan_files(home, photos / "1", warn=warnings.append)) == ["Oma", None, "Anna"]
    assert len(warnings) == 1


def test_a_removed_or_dropped_sheet_teaches_no_more(family, photos):
    scan = teach(family.home, photos / "0")
    scan.keep()
    anna, ben, _ = scan.result.sheets
    family.apply(changes.RemoveSheet(anna.id))
    family.apply(changes.DropSheet(ben.id))
    assert known(family.home) == {"Oma": 1}
    family.undo(), family.undo()
    assert known(family.home) == dict.fromkeys(FAMILY, 1)


@pytest.mark.parametrize("kept", [False, True])
def test_a_chats_copy_does_not_teach_twice(home, photos, tmp_path, kept):
    original, copy = photos / "0/IMG_0000.jpg", tmp_path / "IMG-20261107-WA0001.jpg"
    Image.open(original).resize((1000, 750)).save(copy, quality=70)
    for path in (original, copy):
        scan = teach(home, path, ["Anna"])
        if kept:
            scan.keep()
    assert known(home) == {"Anna": 1}


def test_a_corrected_name_leaves_no_player_twice_in_a_game(family, photos):
    teach(family.home, photos / "0")
    scan_files(family.home, photos / "1").keep()
    family.apply(changes.SetName(family.game.sheets_of("Oma")[0].id, "Anna"))
    assert (len(family.game.sheets_of("Anna")), family.doubts) == (1, [])
