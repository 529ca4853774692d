import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from kq_vision.store.database import Database, StoreError, write

from tests.helpers import ROOT

FIRST = [["CREATE TABLE numbers (value INTEGER UNIQUE)"]]
SECOND = [*FIRST, ["ALTER TABLE numbers ADD COLUMN more INTEGER DEFAULT 7"]]


@pytest.fixture
def path(tmp_path):
    database = Database(tmp_path / "Jürgen's.sqlite3", FIRST, pytest.fail)
    write([database.change("INSERT INTO numbers VALUES (1)")])
    return database.path


def test_a_slip_in_a_query_leaves_a_healthy_store_where_it_is(path):
    database, before = Database(path, FIRST, pytest.fail), path.read_bytes()
    with pytest.raises(StoreError, match="no such table"):
        database.read("SELECT * FROM nmubers")
    with pytest.raises(StoreError, match="syntax"):
        write([database.change("DELETE FROM numbers"), database.change("DELTE")])
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)


def test_a_slip_in_a_migration_does_too(path):
    before, faulty = path.read_bytes(), [*FIRST, ["DELETE FROM numbers", "ALTER TABLE nowhere"]]
    with pytest.raises(StoreError):
        Database(path, faulty, pytest.fail).read("SELECT * FROM numbers")
    assert path.read_bytes() == before


def test_a_copy_is_made_before_a_migration(path):
    assert Database(path, SECOND, pytest.fail).read("SELECT * FROM numbers") == [(1, 7)]
    copy = Database(path.with_suffix(".version-1"), FIRST, pytest.fail)
    assert copy.read("SELECT * FROM numbers") == [(1,)]


def test_where_no_copy_can_be_made_the_old_version_is_read_and_left_alone(path):
    (path.with_suffix(".version-1") / "in the way").mkdir(parents=True)
    database, before = Database(path, SECOND, pytest.fail), path.read_bytes()
    assert database.read("SELECT * FROM numbers") == [(1, 7)]
    with pytest.raises(StoreError):
        write([database.change("DELETE FROM numbers")])
    assert path.read_bytes() == before


@pytest.mark.parametrize("start", [0, 4096], ids=["no database", "a ruined page"])
def test_a_damaged_store_is_set_aside_and_named(path, start):
    path.write_bytes(ruined := path.read_bytes()[:start].ljust(path.stat().st_size, b"x"))
    warnings = []
    database = Database(path, FIRST, warnings.append)
    write([database.change("INSERT INTO numbers VALUES (2)")])
    (aside,) = path.parent.glob("*.damaged-*")
    assert (aside.read_bytes(), aside.name in str(warnings[0])) == (ruined, True)
    assert database.read("SELECT * FROM numbers") == [(2,)]


def test_a_newer_store_is_left_alone(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    database, before = Database(path, FIRST, pytest.fail), path.read_bytes()
    with pytest.raises(StoreError, match="newer version"):
        write([database.change("DELETE FROM numbers")])
    assert path.read_bytes() == before


def test_changes_to_two_files_are_stored_together_or_not_at_all(path):
    first = Database(path, FIRST, pytest.fail)
    second = Database(path.with_name("other.sqlite3"), [["CREATE TABLE more (value)"]], pytest.fail)
    changes = [
        second.change("INSERT INTO more VALUES (5)"),
        first.change("UPDATE numbers SET value = 2"),
    ]
    with pytest.raises(StoreError):
        write([*changes, first.change("INSERT INTO numbers VALUES (2)")])
    assert (first.read("SELECT * FROM numbers"), second.read("SELECT * FROM more")) == ([(1,)], [])
    write(changes)
    assert first.read("SELECT * FROM numbers") + second.read("SELECT * FROM more") == [(2,), (5,)]


WRITER = """
import sys
from pathlib import Path
from kq_vision.store.database import Database, write
database = Database(Path(sys.argv[1]), eval(sys.argv[2]), sys.exit)
for number in range(int(sys.argv[3]), 60, 3):
    write([database.change("INSERT INTO numbers (value) VALUES (?)", number)])
    print(number, flush=True)
"""


def writer(path, first):
    call = [sys.executable, "-c", WRITER, path, repr(SECOND), str(first)]
    return subprocess.Popen(call, cwd=ROOT, stdout=subprocess.PIPE)


def stored(path):
    return {row[0] for row in Database(path, SECOND, pytest.fail).read("SELECT * FROM numbers")}


def test_several_runs_that_migrate_and_write_at_once_lose_nothing(path):
    for process in [writer(path, first) for first in range(2, 5)]:
        process.communicate()
        assert process.returncode == 0
    assert stored(path) == set(range(1, 60))


def test_a_kill_loses_nothing_that_was_confirmed(path):
    with writer(path, 2) as process:
        given = {int(process.stdout.readline()) for _ in range(3)}
        process.kill()
    assert given <= stored(path)
