import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

from kq_vision.store.answers import FILE_NAME, Corrections
from tests.helpers import ROOT, SCRIBBLED, entry, scan_json, throws

SHEET = entry(throws(0))


def test_an_answer_stays_at_its_place_in_the_photo(home):
    store = Corrections(home, print)
    store.set_name(store.set_cell(store.set_cell(SHEET, 1, 3), 1, 7), "Käthe")
    nudged = entry(throws(0), corners=[[9, 5], [606, 4], [611, 607], [7, 603]])
    upside_down = entry(throws(0), corners=[[600, 600], [0, 600], [0, 0], [600, 0]])
    next_to_it = entry(throws(0), corners=[[700, 0], [1300, 0], [1300, 600], [700, 600]])
    recalled = [
        store.recall(e) for e in (nudged, upside_down, next_to_it, entry(throws(0), "other photo"))
    ]
    assert [(e.answers, e.name) for e in recalled] == [
        ({1: 7}, "Käthe"),
        ({34: 7}, "Käthe"),
        ({}, ""),
        ({}, ""),
    ]


def test_the_version_1_store_opens_whole(home):
    home.mkdir()
    shutil.copy(ROOT / "tests/fixtures/answers-v1.sqlite3", home / FILE_NAME)
    (sheet,) = scan_json(ROOT / "tests/fixtures/simulated-v1.jpg", status=1)["sheets"]
    assert (sheet["player"], sheet["digits"][1][2], sheet["digits"][5][5]) == ("Käthe", 4, None)
    assert Corrections(home, print).corners("0" * 64) == [1, 2, 301, 2, 301, 302, 1, 302]


def test_a_damaged_store_is_set_aside_and_named(home):
    home.mkdir()
    (home / FILE_NAME).write_bytes(b"precious, but no database" * 20)
    warnings = []
    store = Corrections(home, warnings.append)
    store.set_cell(SHEET, 0, 5)
    (aside,) = home.glob("*.damaged-*")
    assert aside.read_bytes() == b"precious, but no database" * 20
    assert aside.name in str(warnings[0])
    assert store.recall(SHEET).answers == {0: 5}


def test_a_newer_store_is_left_alone(home):
    home.mkdir()
    with closing(sqlite3.connect(home / FILE_NAME)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before, warnings = (home / FILE_NAME).read_bytes(), []
    assert Corrections(home, warnings.append).set_cell(SHEET, 0, 5).answers == {0: 5}
    assert (home / FILE_NAME).read_bytes() == before
    assert "newer version" in str(warnings[0])


def test_a_home_that_cannot_be_written_does_not_stop_the_scoring(home):
    home.write_text("a file where the folder should be")
    assert scan_json(SCRIBBLED, "--fix", "C2=4")["sheets"][0]["digits"][1][2] == 4


WRITER = """
import sys
from pathlib import Path
from kq_vision.store.answers import Corrections
from tests.helpers import entry, throws
store, sheet = Corrections(Path(sys.argv[1]), sys.exit), entry(throws(0))
for cell in range(int(sys.argv[2]), 36, 3):
    store.set_cell(sheet, cell, 7)
    print(cell, flush=True)
"""


def writer(home, first):
    return subprocess.Popen(
        [sys.executable, "-c", WRITER, home, str(first)], cwd=ROOT, stdout=subprocess.PIPE
    )


def test_several_runs_at_once_lose_nothing(home):
    for process in [writer(home, first) for first in range(3)]:
        process.communicate()
        assert process.returncode == 0
    assert Corrections(home, print).recall(SHEET).answers == dict.fromkeys(range(36), 7)


def test_a_kill_loses_no_answer_that_was_given(home):
    with writer(home, 0) as process:
        given = {int(process.stdout.readline()) for _ in range(3)}
        process.kill()
    warnings = []
    assert given <= set(Corrections(home, warnings.append).recall(SHEET).answers)
    assert warnings == []
