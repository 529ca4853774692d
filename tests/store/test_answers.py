import shutil
import sqlite3
from contextlib import closing

import pytest
from kq_vision.store.answers import FILE_NAME, Answers

from tests.helpers import ROOT, SCRIBBLED, evidence, keeper_with, run, scan_json, throws

FIXTURES = ROOT / "tests/fixtures"


def test_every_row_of_version_1_is_migrated(home):
    home.mkdir()
    shutil.copy(FIXTURES / "answers-v1.sqlite3", home / FILE_NAME)
    notes = Answers(home, pytest.fail).of_kinds("cell", "name", "corners")
    with closing(sqlite3.connect(home / "answers.version-1")) as old:
        for kind, table in {"cell": "cells", "name": "names"}.items():
            rows = [(n.photo, n.x, n.y, n.value) for n in notes if n.kind == kind]
            assert rows == old.execute(f"SELECT * FROM {table}").fetchall() != []
        rows = [(note.photo, note.value) for note in notes if note.kind == "corners"]
        assert rows == old.execute("SELECT * FROM corners").fetchall() != []


def test_version_2_opens_whole(home):
    home.mkdir()
    shutil.copy(FIXTURES / "answers-v2.sqlite3", home / FILE_NAME)
    photo = shutil.copy(FIXTURES / "simulated-v1.jpg", home)
    (sheet,) = scan_json(photo)["sheets"]
    assert (sheet["player"], sheet["digits"][1][2], sheet["dropped"]) == ("Käthe", 4, True)
    kinds = "cell", "name", "dropped", "game", "complete", "retake", "field"
    assert sorted(note.kind for note in Answers(home, pytest.fail).of_kinds(*kinds)) == sorted(
        kinds
    )


@pytest.mark.parametrize(
    "damage", ["value = 99", "value = 'x'", "x = NULL", "kind = 'field'", "at = 'then'"]
)
def test_one_bad_value_is_passed_over_with_a_warning(home, damage):
    keeper = keeper_with(evidence(throws(0)), home=home)
    keeper.answer("anna", 0, 3)
    keeper.answer("anna", 1, 4)
    with closing(sqlite3.connect(home / FILE_NAME)) as connection, connection:
        connection.execute(f"UPDATE notes SET {damage} WHERE value = 3")
    warnings = []
    keeper = keeper_with(evidence(throws(0)), home=home, warn=warnings.append)
    assert (keeper.sheet("anna").answered, len(warnings)) == (["B1"], 1)


def test_a_home_that_cannot_be_written_stops_the_keeping_but_not_the_scoring(home):
    home.write_text("a file where the folder should be")
    assert scan_json(SCRIBBLED, "--fix", "C2=4")["sheets"][0]["digits"][1][2] == 4
    done = run("kq-scan", SCRIBBLED, "--keep")
    assert (done.returncode, "Total" in done.stdout, "KQ_HOME" in done.stderr) == (1, True, True)
    assert "in the scorebook" not in done.stderr
