"""The scorebook's file, in the face of damage, full disks and other commands."""

import subprocess
import sys
from dataclasses import asdict, replace

import numpy as np
import psutil
import pytest

from kq_vision.actions import changes
from kq_vision.actions.opening import open_scorebook
from kq_vision.book.schema import TABLES
from kq_vision.book.sightings import load_sightings
from kq_vision.digits.sighting import FieldCandidate
from kq_vision.errors import StoreError
from tests.family import PLAYERS, digits, sheet, sheets
from tests.helpers import ROOT, SAMPLES, SCRIBBLED, book_json, need, program, run, scan_json


def at_once(*calls):
    started = [subprocess.Popen([program(name), *rest]) for name, *rest in calls]
    assert [process.wait() for process in started] == [0] * len(calls)


def test_the_docs_print_the_schema():
    assert TABLES.strip() in (ROOT / "docs/storage.md").read_text("utf-8")


def test_a_slip_in_a_query_leaves_a_healthy_file_where_it_is(family):
    family.keep(*sheets())
    before = family.book.path.read_bytes()
    with pytest.raises(StoreError, match="syntax"), family.book.write() as db:
        db.run("DELETE FROM verdicts"), db.run("DELTE")
    assert family.book.path.read_bytes() == before


def test_a_newer_file_is_left_alone(family):
    family.keep(*sheets())
    family.sql("PRAGMA user_version = 99")
    before = family.book.path.read_bytes()
    with pytest.raises(StoreError, match="newer version"):
        family.apply(changes.DropSheet("anna1"))
    assert scan_json(SCRIBBLED, "--fix", "C2=4")["sheets"][0]["digits"][1][2] == 4
    assert family.book.path.read_bytes() == before


@pytest.mark.parametrize("damage", ["value = 99", "x = 'left'", "kind = 'field'", "at = 'then'"])
def test_one_bad_answer_is_passed_over_with_a_warning(family, damage):
    scan, warnings = family.scan(sheet("anna")), []
    scan.answer("anna1", 0, 3), scan.answer("anna1", 1, 4)
    family.sql(f"UPDATE answers SET {damage} WHERE value = 3")
    scan = family.scan(sheet("anna"), warn=warnings.append)
    assert (scan.sheet("anna1").answered, len(warnings)) == (["B1"], 1)


@pytest.mark.parametrize("damage", ["verdicts SET totals = '['", "games SET rules = '{}'"])
def test_one_bad_game_is_passed_over_with_a_warning(family, damage):
    first, second = family.keep(*sheets(1), *sheets(2)).result.games
    family.sql(f"UPDATE {damage} WHERE id = ?", first.id)
    family.book = open_scorebook(family.home, (warnings := []).append)
    assert ([game.id for game in family.kept_games], len(warnings)) == ([second.id], 1)


def test_two_sheets_whose_ids_collide_both_stay(family):
    family.keep(*sheets(1))
    before = family.game
    for _ in range(2):
        family.keep(replace(sheet("anna", 2), id="anna1"), *sheets(2)[1:])
        first, second = family.kept_games
        assert (first, len(second.sheets)) == (before, 3)
        assert second.sheets_of("anna")[0].id != "anna1"


def test_a_home_that_cannot_be_written_stops_the_keeping_but_not_the_scoring(home):
    home.write_text("a file where the folder should be")
    assert scan_json(SCRIBBLED, "--fix", "C2=4")["sheets"][0]["digits"][1][2] == 4
    done = run("kq-scan", SCRIBBLED, "--keep")
    assert (done.returncode, "Total" in done.stdout, "KQ_HOME" in done.stderr) == (1, True, True)
    assert "Nothing was kept" in done.stderr and "is in the scorebook" not in done.stderr


def test_a_disk_that_fills_in_mid_write_loses_nothing(family):
    need(sys.platform == "linux", "needs a limit on the size of files")
    family.keep(*sheets())
    before, room = book_json(), family.book.path.stat().st_size + 20_000
    done = subprocess.run(
        [program("kq-scan"), SAMPLES / "two-games", "--keep"],
        capture_output=True,
        preexec_fn=lambda: psutil.Process().rlimit(psutil.RLIMIT_FSIZE, (room, room)),
    )
    assert (done.returncode, b"Oma wins" in done.stdout) == (1, True)
    assert b"Traceback" not in done.stderr
    assert book_json() == before


def test_changes_at_the_same_time_are_all_made(family, tmp_path):
    family.keep(*sheets(1, PLAYERS[:2]))
    for player in PLAYERS[2:]:
        (tmp_path / player).write_text("".join(map(str, digits(1, player))))
    at_once(
        *(["kq-score", tmp_path / each, "--join", "last", "--name", each] for each in PLAYERS[2:]),
        ["kq-book", "--rename", "anna=Oma"],
        ["kq-book", "--rename", "ben=Opa"],
    )
    assert family.games == [["Oma", "Opa", "cleo", "dirk"]]


def test_photos_that_are_kept_at_the_same_time_make_one_game(family):
    at_once(*(["kq-scan", path, "--keep"] for path in (SAMPLES / "evening").iterdir()))
    assert (family.games, family.game.decided) == ([["anna", "jonas", "oma"]], True)


def test_a_kept_photo_is_not_read_again_and_takes_little_room(family, tmp_path):
    folder = SAMPLES / "two-games"
    first = scan_json(folder, "--keep")
    family.sql("UPDATE sightings SET time = replace(time, '2026', '2025')")
    again = scan_json(folder)
    assert {sheet["taken"][:4] for sheet in again["sheets"]} == {"2025"}  # so not from the files
    assert [game["ranking"] for game in again["games"]] == [g["ranking"] for g in first["games"]]
    sizes = "SELECT length(jpeg) + length(reading) FROM sightings JOIN pictures USING (id)"
    assert max(family.sql(sizes)) < (50_000,)


def test_a_sighting_comes_back_whole(family):
    photo = sheet("anna", bars=np.eye(14, 16), foreign=True)
    seen = photo.sighting
    places = tuple(
        FieldCandidate(seen.crossings + n, seen.reading, seen.cut, 0.5) for n in range(2)
    )
    family.keep(replace(photo, sighting=replace(seen, candidates=places)))
    with family.book.read() as db:
        (kept,) = load_sightings(db, "id", [photo.id])
    np.testing.assert_equal(asdict(kept.sighting), asdict(replace(seen, candidates=places)))
