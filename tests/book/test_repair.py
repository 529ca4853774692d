"""A damaged scorebook is left as it is, and `--repair` brings its games back."""

import shutil

import pytest

from kq_vision.actions import changes
from kq_vision.actions.backups import repair
from kq_vision.actions.opening import open_scorebook
from kq_vision.book import connections, page_state
from kq_vision.book.automatic_backups import latest_path
from kq_vision.errors import DamagedError
from kq_vision.words import Words
from tests.book.damage import change, page_count, ruin_page, ruin_table
from tests.family import Family, other, sheets
from tests.helpers import SHEET, book, book_json, run, scan_json


def repaired(family):
    return " ".join(repair(family.book, Words("en")))


def lasting_rows(family):
    return [family.sql(f"SELECT * FROM {table} ORDER BY id") for table in ("answers", "players")]


@pytest.fixture
def family(home):
    family = Family(home)
    family.keep(*sheets(1, ["anna", "ben"]))
    family.keep(*sheets(2, ["anna", "cleo"]))
    family.apply(changes.SetCell("anna1", 0, other("anna", 0)))
    family.apply(changes.SetGuest("cleo"))
    return family


@pytest.mark.parametrize(
    ("byte", "stride"), [(b"\0", 1), (b"\xa5", 3)], ids=["zeroed", "overwritten"]
)
@pytest.mark.slow
def test_whichever_page_is_ruined_every_game_comes_back(family, tmp_path, byte, stride):
    before = family.everything(), lasting_rows(family)
    for index in range(0, page_count(family.book.path), stride):
        hit = Family(shutil.copytree(family.home, tmp_path / str(index)))
        ruin_page(hit.book.path, index, byte)
        ruined = hit.book.path.read_bytes()
        report = repaired(hit)
        assert (hit.everything(), lasting_rows(hit)) == before, index
        if "healthy" not in report:
            (kept,) = hit.home.glob("*.damaged-*")
            assert (kept.read_bytes(), kept.name in report) == (ruined, True)
        pictures = len(hit.sql("SELECT id FROM pictures"))
        assert ("pictures" in report) == (pictures < 4), index
        hit.apply(changes.SetCell("anna2", 0, 3))
        hit.undo()
        assert "healthy" in repaired(hit)


def test_the_commands_say_what_happened_and_change_nothing_until_the_repair(family):
    scan_json(SHEET, "--name", "Oma")
    before = book_json()
    ruin_table(family.book.path, "pictures")
    ruined = family.book.path.read_bytes()
    assert "kq-book --repair" in book(status=1)
    done = run("kq-scan", SHEET)
    assert (done.returncode, "Oma" in done.stdout, "--repair" in done.stderr) == (0, True, True)
    done = run("kq-scan", SHEET, "--keep")
    assert (done.returncode, "Total" in done.stdout) == (1, True)
    assert (done.stderr.count("--repair"), "Nothing was kept" in done.stderr) == (1, True)
    assert family.book.path.read_bytes() == ruined
    assert "repaired, and has 2 games" in book("--repair")
    assert book_json() == before
    assert "healthy" in book("--repair")


@pytest.mark.parametrize("size", [0, 20, 50_000, None], ids=["empty", "20 bytes", "cut", "gone"])
def test_a_file_that_is_empty_cut_short_or_gone_is_damaged(family, size):
    before = family.everything()
    data = family.book.path.read_bytes()
    family.book.path.unlink()
    if size is not None:
        family.book.path.write_bytes(data[:size])
    for work in (family.everything, lambda: family.apply(changes.SetGuest("anna"))):
        with pytest.raises(DamagedError, match="--repair"):
            work()
    repaired(family)
    assert family.everything() == before


def test_a_file_that_has_lost_its_version_is_not_taken_for_a_new_one(family):
    before = family.everything()
    family.sql("PRAGMA user_version = 0")
    with pytest.raises(DamagedError):
        family.everything()
    repaired(family)
    assert (family.everything(), len(family.sql("SELECT id FROM pictures"))) == (before, 4)


def test_a_home_with_no_scorebook_is_healthy_and_stays_away(home):
    assert ("healthy" in repaired(Family(home)), home.exists()) == (True, False)


def test_damage_that_passes_leaves_no_mark(family):
    before, data = family.everything(), family.book.path.read_bytes()
    names = set(family.home.iterdir())
    ruin_table(family.book.path, "games")
    with pytest.raises(DamagedError):
        family.everything()
    family.book.path.write_bytes(data)
    assert (family.everything(), set(family.home.iterdir())) == (before, names)


def test_damage_deep_in_a_large_file_still_lets_a_scan_score(family, monkeypatch):
    monkeypatch.setattr(connections, "QUICKLY_CHECKED_BYTES", 0)
    ruin_table(family.book.path, "verdicts")
    warnings = []
    scan = family.scan(*sheets(1, ["anna", "ben"]), warn=warnings.append)
    assert (scan.sheet("anna1").answered, list(map(type, warnings))) == (["A1"], [DamagedError])


def test_a_value_that_makes_no_sense_is_taken_from_the_back_up(family):
    before = family.everything()
    family.sql("UPDATE verdicts SET totals = '['")
    assert "No game is lost" in repaired(family)
    assert family.everything() == before


def test_a_picture_whose_end_is_lost_is_named_and_the_others_stay(family):
    family.sql("UPDATE pictures SET jpeg = substr(jpeg, 1, 900) WHERE id = 'ben1'")
    assert "pictures" in repaired(family)
    assert len(family.sql("SELECT id FROM pictures")) == 3


def test_without_a_back_up_the_lost_game_is_named_and_the_rest_stays(family):
    first, second = family.everything()
    token = page_state.token(family.book)
    latest_path(family.home).unlink()
    family.sql("UPDATE sightings SET reading = x'00' WHERE id = 'cleo2'")
    assert f"A game of {second.day}, with anna and cleo, couldn't be read" in repaired(family)
    assert (family.everything(), page_state.token(family.book)) == ([first], token)


def test_without_a_back_up_lost_names_cost_no_game(family):
    latest_path(family.home).unlink()
    ruin_table(family.book.path, "players")
    assert "?1" in repaired(family)
    family.apply(changes.RenamePlayer("?1", "Anna"))
    assert family.games == [["?2", "Anna"], ["?3", "Anna"]]


def test_an_older_back_up_fills_only_the_gaps_and_is_named_by_its_time(family):
    shutil.copy(latest_path(family.home), family.home / "automatic-backup-2020-01.sqlite3")
    family.apply(changes.RemoveGame(family.kept_games[1].id))
    before = family.everything()
    for path in (family.book.path, latest_path(family.home)):
        ruin_table(path, "players")
    assert "automatic back-up of" in repaired(family)
    assert family.everything() == before


def test_a_healthy_scorebook_mends_its_back_up(family):
    before = family.everything()
    change(latest_path(family.home), "UPDATE verdicts SET details = ''")
    assert "healthy" in repaired(family)
    family.book.path.write_bytes(b"")
    family.book = open_scorebook(family.home, pytest.fail)
    repaired(family)
    assert family.everything() == before
