"""What earlier releases stored opens whole. tests/fixtures/home-b5e42e4 has a README."""

import csv
import errno
import io
import json
import shutil
import sqlite3
import subprocess
import sys
from datetime import datetime

import pytest

from kq_rules import Rules
from kq_vision.actions import changes
from kq_vision.actions.backups import repair, save_backup
from kq_vision.actions.opening import open_scorebook
from kq_vision.actions.undo import redo
from kq_vision.book import migration, page_state
from kq_vision.errors import DamagedError, StoreError
from kq_vision.home import home_rules
from kq_vision.sheets import Doubt
from kq_vision.words import Words
from tests.book.damage import change, page_count, ruin_page, ruin_table
from tests.family import Family
from tests.helpers import FIXTURES, ROOT, book, book_json, scan_files, scan_json
from tests.server import Server

OLD = FIXTURES / "home-b5e42e4"
PHOTOS, SHOWN = OLD / "photos", OLD / "shown"


@pytest.fixture
def old_home(home):
    return shutil.copytree(OLD, home, ignore=shutil.ignore_patterns("photos", "shown", "*.md"))


def put(home, **stores):
    home.mkdir()
    for name, version in stores.items():
        shutil.copy(FIXTURES / f"{name}-v{version}.sqlite3", home / f"{name}.sqlite3")


def as_released(now, before):
    """Today's JSON without the keys that were added since."""
    if isinstance(now, dict) and isinstance(before, dict):
        return {key: as_released(now.get(key, "missing"), before[key]) for key in before}
    if isinstance(now, list) and isinstance(before, list) and len(now) == len(before):
        return list(map(as_released, now, before))
    return now


def assert_shown_as_before(name, *flags):
    before = json.loads((SHOWN / name).read_bytes())
    assert as_released(book_json(*flags), before) == before


def test_the_book_shows_what_it_showed(old_home, tmp_path):
    for _ in range(2):  # while it is migrated, and after
        assert_shown_as_before("book.json")
    for path in SHOWN.glob("game-*.json"):
        assert_shown_as_before(path.name, "--game", path.stem.removeprefix("game-"))
    book("--csv", tmp_path / "book.csv")
    before, now = (
        list(csv.reader(io.StringIO((folder / "book.csv").read_text("utf-8-sig"))))
        for folder in (SHOWN, tmp_path)
    )
    assert [row[: len(before[0])] for row in now] == before
    copies = "answers.version-2", "hands.version-1", "scorebook.version-1", "table.version-1"
    in_use = "scorebook.sqlite3", "automatic-backup.sqlite3"
    assert {path.name for path in old_home.iterdir()} == {*copies, *in_use}


def test_old_photos_find_their_sheets_and_change_no_verdict(old_home):
    kept = [path for path in sorted(PHOTOS.iterdir()) if path.stem not in ("IMG_1401", "IMG_1601")]
    document = scan_json(*kept, "--keep", status=1)  # one sheet is incomplete
    before = json.loads((SHOWN / "book.json").read_bytes())["games"]
    assert as_released(book_json()["games"], before) == before
    assert [game["id"] for game in document["games"]] == [game["id"] for game in before]
    contradicted = next(sheet for sheet in document["sheets"] if sheet["id"] == "c8b62ff5")
    assert (contradicted["player"], contradicted["digits"][0][0]) == ("Cem", 9)


def test_a_migrated_sheet_is_corrected_and_gets_its_picture(old_home, family):
    book("--fix", "d534e4bc:A1=0")
    scan_json(PHOTOS / "IMG_1103.jpg")
    assert (family.kept("d534e4bc").digits[0][0], family.kept("d534e4bc").answered) == (0, ["A1"])
    assert family.sql("SELECT 1 FROM pictures WHERE id = 'd534e4bc'")


def test_answers_on_a_photo_that_was_not_kept_and_the_hands_hold(old_home):
    (answered,) = scan_json(PHOTOS / "IMG_1401.jpg")["sheets"]
    assert (answered["player"], answered["digits"][1][2]) == ("Dana", 8)
    (new,) = scan_json(PHOTOS / "IMG_1601.jpg")["sheets"]
    assert (new["player"], new["named_by"]) == ("Anna", "handwriting")


def test_the_token_and_the_game_on_the_page_stay(old_home):
    before, server = json.loads((SHOWN / "page.json").read_bytes()), Server()
    try:
        now = server.game()
        assert (server.token, now["game"]) == ("6wlHaD8Go5a0gHtO4wVPlQ", before["game"])
        for key in ("id", "player", "total", "digits", "rank"):
            assert [s[key] for s in now["sheets"]] == [s[key] for s in before["sheets"]]
        assert server.client.get("/api/sheets/dd574627/photo.jpg").status_code == 200
    finally:
        server.stop()


KILLED = """
import os, pathlib, sys
from kq_vision.actions import opening
from kq_vision.book import migration, old_stores
module, name = sys.argv[2].split(".")
setattr(globals()[module], name, lambda *_: os._exit(9))
with opening.open_scorebook(pathlib.Path(sys.argv[1])).read():
    pass
"""


@pytest.mark.parametrize(
    "moment", ["old_stores.copy_answers", "opening._take_old_page", "migration._retire"]
)
def test_a_migration_that_is_killed_runs_again_wherever_the_home_is_moved(
    old_home, moment, tmp_path, monkeypatch
):
    assert (
        subprocess.run([sys.executable, "-c", KILLED, old_home, moment], cwd=ROOT).returncode == 9
    )
    monkeypatch.setenv("KQ_HOME", str(old_home.rename(tmp_path / "moved")))
    assert_shown_as_before("book.json")


def test_a_damaged_answers_file_costs_the_book_nothing(old_home):
    (old_home / "answers.sqlite3").write_bytes(b"x" * 9000)
    assert_shown_as_before("book.json")
    (sheet,) = scan_json(PHOTOS / "IMG_1102.jpg", "--keep")["sheets"]
    assert (sheet["player"], sheet["digits"][0][0]) == ("Ben", 6)


def test_where_no_copy_can_be_made_the_old_version_is_read_and_left_alone(old_home):
    (old_home / "scorebook.version-1/in the way").mkdir(parents=True)
    assert_shown_as_before("book.json")
    book("--remove", "last", status=1)
    assert (old_home / "scorebook.sqlite3").read_bytes() == (OLD / "scorebook.sqlite3").read_bytes()


def test_answers_of_version_2(home, family):
    put(home, answers=2)
    (sheet,) = scan_json(FIXTURES / "simulated-v1.jpg")["sheets"]
    assert (sheet["player"], sheet["digits"][1][2], sheet["dropped"]) == ("Käthe", 4, True)
    kinds = "cell", "name", "dropped", "game", "complete", "retake", "field"
    assert sorted(kind for (kind,) in family.sql("SELECT kind FROM answers")) == sorted(kinds)


def test_hands_of_version_1(home):
    put(home, hands=1)
    copy = home / "IMG_0001.jpg"  # other bytes, so it is another photo in the same handwriting
    copy.write_bytes((FIXTURES / "simulated-v1.jpg").read_bytes() + b"\0")
    assert scan_files(home, copy).result.sheets[0].player == "Käthe"


def test_old_stores_that_appear_beside_a_current_scorebook_are_taken_in_once(home, family):
    put(home, scorebook=3)
    before = family.everything()
    (home / "answers.version-2").write_bytes(b"an earlier copy")
    family.book = open_scorebook(home, (warnings := []).append)

    def put_old_stores():
        shutil.copy(FIXTURES / "answers-v2.sqlite3", home / "answers.sqlite3")
        shutil.copy(FIXTURES / "hands-v1.sqlite3", home / "hands.sqlite3")

    known = family.view().known["Käthe"]
    put_old_stores()
    assert (family.everything(), family.view().known["Käthe"]) == (before, known + 1)
    assert "answers.sqlite3, hands.sqlite3" in str(*warnings)
    assert (home / "answers.version-2").read_bytes() == b"an earlier copy"
    assert migration.old_files(home) == []
    answers = "SELECT * FROM answers"
    assert change(home / "automatic-backup.sqlite3", answers) == family.sql(answers)
    (sheet,) = scan_files(home, FIXTURES / "simulated-v1.jpg").result.sheets
    assert (sheet.player, sheet.digits[1][2]) == ("Käthe", 4)

    family.apply(changes.ForgetPlayer("Käthe"))
    put_old_stores()
    assert "Käthe" not in Family(home).view().known


def test_stores_that_a_migration_did_not_get_to_rename_are_not_taken_in_again(home, family):
    put(home, hands=1)
    family.apply(changes.ForgetPlayer("Käthe"))
    (home / "hands.version-1").rename(home / "hands.sqlite3")
    assert (family.view().known, migration.old_files(home)) == ({}, [])


def test_the_scorebook_of_version_1(home, family):
    put(home, scorebook=1)
    first, second = family.kept_games
    assert (first.id, first.played) == ("a7311644", datetime(2026, 11, 7, 19, 30))
    assert (first.rules, second.rules) == (Rules(diagonals="main"), Rules())
    ranking = [(each.player, each.total) for each in first.ranking]
    assert ranking == [("Jürgen", 29), ("Opa", 25), ("ben", 16)]
    assert [each.player for each in first.sheets if each.dropped] == ["cleo"]
    assert second.doubts == [Doubt("incomplete-sheet", "anna2", ("A1", "B1"))]
    assert (first.accepted, second.accepted, second.decided) == (False, True, True)
    assert family.kept("anna2").options["B1"] == [7, 1]


@pytest.mark.parametrize(
    "damage",
    [
        "sheets SET digits = '123' WHERE id = 'ben1'",
        """sheets SET options = '{"Z9": [1]}' WHERE id = 'ben1'""",
        "sheets SET photos = '[' WHERE id = 'ben1'",
        "games SET rules = '{}' WHERE NOT stands",
        "games SET doubts = '[1]' WHERE NOT stands",
        "games SET played = 'soon' WHERE NOT stands",
    ],
)
def test_an_old_game_that_makes_no_sense_is_passed_over_with_a_warning(home, family, damage):
    put(home, scorebook=1)
    change(home / "scorebook.sqlite3", f"UPDATE {damage}")
    family.book = open_scorebook(home, (warnings := []).append)
    assert ([game.id for game in family.kept_games], len(warnings)) == (["5dc0cd85"], 1)


def test_nonsense_on_the_old_page_stops_nothing(home, family):
    put(home, answers=1, table=1)
    change(home / "answers.sqlite3", "UPDATE cells SET value = 99")
    for statement in (
        "INSERT INTO photos VALUES ('a', x'ffd8ff00'), ('b', NULL), (NULL, 7)",
        "INSERT INTO removed SELECT photo, 'left', NULL FROM photos",
        """INSERT INTO settings VALUES ('evening', '{"arrivals": 5}')""",
    ):
        change(home / "table.sqlite3", statement)
    family.book = open_scorebook(home, (warnings := []).append)
    assert [(sheet.player, sheet.answered) for sheet in family.game.sheets] == [("Käthe", [])]
    assert any("can't be read any more" in str(warning) for warning in warnings)


def test_the_scorebook_of_version_2(home, family):
    put(home, scorebook=2)
    first, second = family.kept_games
    totals = {each.player: each.total for each in first.ranking}
    assert totals.items() >= {"Opa": 41, "jonas": 31, "Käthe": 28}.items()
    assert (family.kept("e5c9c588").answered, family.view().guests) == (["A1"], ["Opa"])
    assert (second.accepted, second.sheets[0].miscounted[0]["line"]) == (True, "5")
    assert set(family.view().known) == {"added-up", "Käthe", "jonas", "oma"}
    family.apply(changes.SetCell("e5c9c588", 0, 3))  # which scores it again from its readings
    assert {each.player: each.total for each in family.kept_games[0].ranking} == totals
    family.undo(), family.undo()
    assert not family.kept_games[1].accepted


VERSION_3_RESULTS = [
    {"Opa": 52, "Käthe": 30},
    {"Opa": 41, "jonas": 30, "Käthe": 25, "oma": 22},
]


def results(family):
    return [{each.player: each.total for each in game.ranking} for game in family.kept_games]


def test_the_scorebook_of_version_3(home, family):
    """It has `samples/evening` with a correction, a game of totals, and an undone removal."""
    put(home, scorebook=3)
    assert results(family) == VERSION_3_RESULTS
    assert family.kept_games[1].rules == Rules(diagonals="main")
    assert (family.kept("e5c9c588").answered, family.view().guests) == (["A1"], ["Opa"])
    assert set(family.view().known) == {"Käthe", "jonas", "oma"}
    assert page_state.token(family.book) == "7MMKw-WF55VRHKzLwwbRHg"
    redo(family.book)
    assert results(family) == VERSION_3_RESULTS[1:]
    family.apply(changes.SetCell("e5c9c588", 0, 3))  # which scores it again from its readings
    assert results(family) == VERSION_3_RESULTS[1:]
    for _ in range(4):
        family.undo()
    assert (family.games, family.kept("e5c9c588").answered) == ([["anna", "jonas", "oma"]], [])


def test_the_automatic_back_up_of_version_3_repairs_and_restores(home, family, tmp_path):
    put(home, **{"automatic-backup": 3})
    new = Family(tmp_path / "new")
    new.apply(changes.ImportFile(home / "automatic-backup.sqlite3", new.home, Rules()))
    repair(family.book, Words("en"))
    assert results(family) == results(new) == VERSION_3_RESULTS
    assert home_rules(new.home) == Rules(diagonals="main")


def lessons(family):
    return family.sql("SELECT id, labels FROM lessons ORDER BY id")


@pytest.mark.parametrize("stored", ["home of 1.1", 1, 2, 3])
def test_a_migrated_book_is_backed_up_at_once_and_comes_back_whole(
    home, family, tmp_path, request, stored
):
    if stored == "home of 1.1":
        request.getfixturevalue("old_home")
    else:
        put(home, scorebook=stored)
    before = family.everything(), lessons(family)
    assert "healthy" in repair(family.book, Words("en"))[0]
    save_backup(family.book, tmp_path / "saved.kq")
    new = Family(tmp_path / "new")
    new.apply(changes.ImportFile(tmp_path / "saved.kq", new.home, Rules()))
    family.book.path.write_bytes(b"")
    repair(family.book, Words("en"))
    assert (family.everything(), lessons(family)) == (new.everything(), lessons(new)) == before


def test_merely_reading_an_old_book_gives_it_an_automatic_back_up(home, family):
    put(home, scorebook=2)
    before = family.everything()
    family.book.path.write_bytes(b"")
    repair(family.book, Words("en"))
    assert family.everything() == before


def test_a_back_up_of_version_2_is_restored_and_left_as_it_is(home, family, tmp_path):
    put(home, scorebook=2)
    saved = shutil.copy(family.book.path, tmp_path / "saved.kq")
    new = Family(tmp_path / "new")
    new.apply(changes.ImportFile(saved, new.home, Rules()))
    assert (new.everything(), new.view().guests) == (family.everything(), ["Opa"])
    assert saved.read_bytes() == (FIXTURES / "scorebook-v2.sqlite3").read_bytes()


def test_a_book_of_version_2_that_was_damaged_before_the_update_is_repaired(home, family, tmp_path):
    put(home, scorebook=2)
    before = Family(shutil.copytree(home, tmp_path / "copy")).everything()
    ruin_table(family.book.path, "pictures")
    with pytest.raises(DamagedError):
        family.everything()
    repair(family.book, Words("en"))
    assert family.everything() == before


@pytest.mark.parametrize("page", ["first", "last"])
def test_a_damaged_book_of_version_1_costs_no_handwriting(home, family, page):
    put(home, scorebook=1, hands=1)
    ruin_page(family.book.path, 0 if page == "first" else page_count(family.book.path) - 1)
    with pytest.raises(DamagedError):
        family.everything()
    family.book = open_scorebook(home)
    report = " ".join(repair(family.book, Words("en")))
    assert len(family.games) == 2 or "may be missing" in report
    assert list(family.view().known) == ["Käthe"]


def test_a_passing_read_error_in_a_migration_costs_no_handwriting(home, family, monkeypatch):
    """No real disk fails on request. This one fails as SQLite and Python report a bad read."""
    put(home, hands=1)
    read_tables = migration._read_tables

    def misread(connection):
        if tables := read_tables(connection):
            error = sqlite3.DatabaseError("database disk image is malformed")
            error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
            raise error
        return tables

    def fail(path):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(migration, "_read_tables", misread)
    with monkeypatch.context() as patch:
        patch.setattr(type(home), "read_bytes", fail)
        with pytest.raises(StoreError), family.book.write():
            pass
    assert list(family.view().known) == ["Käthe"]
