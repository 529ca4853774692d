"""Simulated evenings of generated writers, each sheet with another pen, through the real reader."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from kq_vision.app.learning import MAX_LESSONS
from kq_vision.app.scorekeeper import Scorekeeper
from kq_vision.store.hands import FILE_NAME
from kq_vision.store.stores import Stores

from kq_rules import Rules
from kq_vision.games.assemble import Settings
from kq_vision.imaging.folders import gather
from tests.helpers import ROOT, shoot, shuffled, throws
from tools.synth.glyphs import Pen, stroke_hand
from tools.synth.page import Filling, draw_page

FAMILY = ["Anna", "Ben", "Oma"]
INKS = [(20, 20, 25), (25, 45, 160), (190, 30, 35)]
GAMES = [FAMILY, FAMILY[::-1], ["Ben", "a guest", "Anna"], ["Anna"] * MAX_LESSONS]


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """A folder for each game. The last holds one player's sheets of several games."""
    folder, rng = tmp_path_factory.mktemp("evenings"), np.random.default_rng(3)
    hands = {name: stroke_hand(rng, 0.8) for name in [*FAMILY, "a guest"]}
    for game, players in enumerate(GAMES):
        (folder / str(game)).mkdir()
        for seat, player in enumerate(players):
            digits = shuffled(throws(game if game < 3 else 9 + seat), seat)
            pen = Pen(colour=INKS[(game + seat) % 3], width=rng.uniform(0.04, 0.08))
            drawn = draw_page("bars", Filling(digits, hands[player], pen), rng, 80)
            jpeg = shoot(drawn, seed=10 * game + seat).jpeg()
            (folder / f"{game}/IMG_{game}00{seat}.jpg").write_bytes(jpeg)
    return folder


def scan(home, *paths, warn=pytest.fail, forget=False):
    keeper = Scorekeeper(Settings(Rules()), Stores(home, warn))
    keeper.add(keeper.read(gather(list(map(str, paths)))), forget=forget)
    return keeper


def teach(home, folder, names=FAMILY):
    keeper = scan(home, folder)
    for sheet, name in zip(keeper.result.sheets, names, strict=True):
        keeper.name(sheet.id, name)
    return keeper


def recognised(keeper):
    return [s.player if s.named_by == "handwriting" else None for s in keeper.result.sheets]


def known(home):
    return Stores(home, pytest.fail).hands.players()


def test_a_hand_named_once_is_known_without_its_photo_and_a_guest_stays_a_guest(home, photos):
    first = shutil.copytree(photos / "0", home.with_name("first"))
    teach(home, first)
    shutil.rmtree(first)
    assert recognised(scan(home, photos / "1")) == GAMES[1]
    assert recognised(scan(home, photos / "2")) == ["Ben", None, "Anna"]


def test_within_one_run_the_second_game_follows_the_first(photos):
    keeper = Scorekeeper(Settings(Rules()))
    keeper.add(keeper.read(gather([str(photos / "0"), str(photos / "1")])))
    for sheet, name in zip(keeper.result.sheets[:3], FAMILY, strict=True):
        keeper.name(sheet.id, name)
    assert recognised(keeper) == [None] * 3 + GAMES[1]


def test_a_hand_replaces_no_name_that_a_file_has(home, photos, tmp_path):
    teach(home, photos / "0")
    (sheet,) = scan(
        home, shutil.copy(photos / "1/IMG_1000.jpg", tmp_path / "Gerda.jpg")
    ).result.sheets
    assert (sheet.player, sheet.named_by, sheet.suggested) == ("Gerda", "file", ["Oma"])


def test_a_recognised_name_teaches_nothing_until_it_is_confirmed_or_kept(home, photos):
    teach(home, photos / "0")
    keeper = scan(home, photos / "1")
    keeper.answer(keeper.result.sheets[0].id, 0, 7)
    assert known(home) == dict.fromkeys(FAMILY, 1)
    keeper.name(keeper.result.sheets[0].id, "Oma")
    assert known(home) == {"Anna": 1, "Ben": 1, "Oma": 2}
    with keeper.action() as keeping:
        keeper.keep()
    keeper.undo(keeping)
    assert known(home) == {"Anna": 1, "Ben": 1, "Oma": 2}
    keeper.keep()
    scan(home, photos / "1")
    assert known(home) == dict.fromkeys(FAMILY, 2)


def test_one_action_corrects_a_name_and_unlearns_it_as_do_undo_and_forget(home, photos):
    keeper = teach(home, photos / "0", ["Anna", "Ben", "Opa"])
    with keeper.action() as correction:
        keeper.name(keeper.result.sheets[2].id, "Oma")
    assert set(known(home)) == set(FAMILY)
    keeper.undo(correction)
    assert set(known(home)) == {"Anna", "Ben", "Opa"}
    scan(home, photos / "0", forget=True)
    assert (known(home), recognised(scan(home, photos / "1"))) == ({}, [None] * 3)


def test_one_wrongly_named_sheet_spoils_no_player(home, photos):
    teach(home, photos / "0")
    teach(home, photos / "3/IMG_3000.jpg", ["Anna"])
    teach(home, photos / "2/IMG_2001.jpg", ["Anna"])  # the guest's
    assert recognised(scan(home, photos / "1")) == GAMES[1]


def test_one_mistyped_answer_spoils_no_player(home, photos):
    keeper = teach(home, photos / "0")
    before = scan(home, photos / "1").result.sheets
    for sheet in keeper.result.sheets:
        cell = int(np.argmin(sheet.confidence))
        keeper.answer(sheet.id, cell, int(np.argsort(keeper.evidence(sheet.id).seen[cell])[-2]))
    after = scan(home, photos / "1").result.sheets
    assert [(s.player, s.digits) for s in after] == [(s.player, s.digits) for s in before]


def test_two_sheets_in_one_hand_are_two_games(home, photos):
    pair = photos / "3/IMG_3000.jpg", photos / "3/IMG_3001.jpg"
    assert len(scan(home, *pair).result.games) == 1
    teach(home, photos / "0")
    teach(home, photos / "1", GAMES[1])
    assert [game.sheets[0].player for game in scan(home, *pair).result.games] == ["Anna"] * 2


def test_only_the_newest_sheets_of_a_player_are_held(home, photos):
    teach(home, photos / "0")
    keeper = teach(home, photos / "3", GAMES[3])
    held = {each.sheet for each in Stores(home, pytest.fail).hands.all() if each.player == "Anna"}
    assert held == {sheet.id for sheet in keeper.result.sheets}
    assert (home / FILE_NAME).stat().st_size < 100_000 * (MAX_LESSONS + 2)


def test_what_is_learned_outlasts_the_model_and_one_bad_row(home, photos):
    teach(home, photos / "0")
    with closing(sqlite3.connect(home / FILE_NAME)) as connection, connection:
        connection.execute("UPDATE lessons SET model = 'an earlier one', shapes = x'00'")
        connection.execute("UPDATE lessons SET picture = x'00' WHERE player = 'Ben'")
    warnings = []
    assert recognised(scan(home, photos / "1", warn=warnings.append)) == ["Oma", None, "Anna"]
    assert len(warnings) == 1
    models = {each.player: each.model for each in Stores(home, pytest.fail).hands.all()}
    assert models["Oma"] != "an earlier one"


def test_version_1_opens_whole(home):
    home.mkdir()
    shutil.copy(ROOT / "tests/fixtures/hands-v1.sqlite3", home / FILE_NAME)
    copy = home / "IMG_0001.jpg"  # other bytes, so it is another photo in the same hand
    copy.write_bytes((ROOT / "tests/fixtures/simulated-v1.jpg").read_bytes() + b"\0")
    assert recognised(scan(home, copy)) == ["Käthe"]
