"""Back-ups that a person saves, automatic ones, and restoring from one that came from elsewhere."""

import os
import shutil
import stat
import sys
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime

import pytest

from kq_rules import Rules
from kq_vision.actions import changes
from kq_vision.actions.backups import save_backup
from kq_vision.actions.opening import open_scorebook
from kq_vision.actions.undo import redo
from kq_vision.book import page_state, uploads
from kq_vision.book.automatic_backups import COPIED_TABLES, latest_path
from kq_vision.errors import DamagedError, KqError
from kq_vision.report.imported import import_report
from kq_vision.words import Words
from tests.book.damage import change, page_count, ruin_page, ruin_table
from tests.family import Family, other, sheet, sheets
from tests.helpers import book


@pytest.fixture
def family(home):
    family = Family(home)
    family.keep(*sheets(1, ["anna", "ben"]))
    family.keep(*sheets(2, ["anna", "cleo"]))
    return family


@pytest.fixture
def saved(family, tmp_path):
    save_backup(family.book, tmp_path / "usb.kq")
    return tmp_path / "usb.kq"


def restore(path, home):
    new = Family(home)
    imported = new.apply(changes.ImportFile(path, home, Rules()))
    return new, " ".join(import_report(imported, Words("en")))


def assert_backed_up(family):
    for table in COPIED_TABLES:
        sql = f"SELECT * FROM {table} WHERE id != 'token' ORDER BY id"
        assert change(latest_path(family.home), sql) == family.sql(sql)


def test_a_back_up_is_private_and_has_no_token(family, tmp_path):
    token = page_state.token(family.book)
    book("--backup", tmp_path / "usb.kq")
    for path in (tmp_path / "usb.kq", latest_path(family.home)):
        assert token.encode() not in path.read_bytes()
        assert sys.platform == "win32" or stat.S_IMODE(path.stat().st_mode) == 0o600


def test_the_token_in_an_earlier_releases_back_up_is_not_taken(saved, tmp_path):
    change(saved, "INSERT INTO settings VALUES ('token', 'known')")
    assert page_state.token(restore(saved, tmp_path / "new")[0].book) != "known"


def test_an_empty_scorebook_replaces_no_back_up(saved, tmp_path, monkeypatch):
    before = saved.read_bytes()
    monkeypatch.setenv("KQ_HOME", str(tmp_path / "new"))
    message = book("--backup", saved, status=1)
    assert ("--import" in message, "Saved" in message, saved.read_bytes()) == (True, False, before)
    assert [path.name for path in tmp_path.iterdir() if path.is_file()] == ["usb.kq"]


def test_whichever_page_is_zeroed_a_back_up_is_refused_or_whole(family, saved, tmp_path):
    before, good = family.everything(), saved.read_bytes()
    refused = 0
    for index in range(page_count(family.book.path)):
        hit = Family(shutil.copytree(family.home, tmp_path / str(index)))
        ruin_page(hit.book.path, index)
        saved.write_bytes(good)
        try:
            save_backup(hit.book, saved)
        except DamagedError:
            refused += 1
            assert saved.read_bytes() == good
        else:
            new, report = restore(saved, tmp_path / f"new {index}")
            assert (new.everything(), "damaged" in report) == (before, False)
    assert refused > 20


def test_a_scorebook_with_a_ruined_value_replaces_no_back_up(family, saved):
    before = saved.read_bytes()
    family.sql("UPDATE sightings SET reading = zeroblob(length(reading)) WHERE id = 'ben1'")
    with pytest.raises(DamagedError, match="--repair"):
        save_backup(family.book, saved)
    assert saved.read_bytes() == before


def test_an_older_back_up_is_kept_only_if_it_has_more(family, saved):
    family.keep(*sheets(3))
    assert save_backup(family.book, saved) == []
    removals = changes.RemoveGame(family.kept_games[0].id), changes.RemoveSheet("cleo3")
    for removal, ending in zip(removals, ("", "-2"), strict=True):
        older = saved.read_bytes()
        family.apply(removal)
        (remark,) = save_backup(family.book, saved)
        kept = saved.with_name(f"usb-{date.today()}{ending}.kq")
        assert (kept.read_bytes(), kept.name in str(remark)) == (older, True)


def test_an_older_back_up_that_cannot_be_read_is_kept(family, saved):
    change(saved, "PRAGMA user_version = 99")
    assert "newer version" in str(*save_backup(family.book, saved))


@pytest.mark.parametrize(
    "damage",
    [
        "verdicts SET totals = json_set(totals, '$[0][1]', 'many')",
        "verdicts SET totals = json_set(totals, '$[0][2]', json('[1]'))",
        "verdicts SET totals = json_remove(totals, '$[0]')",
        "verdicts SET details = json_set(details, '$.sheets[0].digits[0][0]', 77)",
        "verdicts SET details = json_set(details, '$.sheets[0].uncertain', json('[\"Z9\"]'))",
        "verdicts SET doubts = '[[\"whatever\", null, [], null, []]]'",
        "verdicts SET best_line = 'high'",
        "games SET played = '2026-11-07T19:30:00+01:00'",
        "games SET day = 'Friday'",
        "games SET rules = '{}'",
        "sheets SET total = 'many'",
        "sightings SET corners = '[1]'",
        "sightings SET reading = x'00'",
    ],
)
def test_a_restore_skips_and_names_a_bad_game(family, saved, tmp_path, damage):
    first, second = family.everything()
    change(saved, f"UPDATE {damage} WHERE id IN ('{first.id}', 'ben1')")
    new, report = restore(saved, tmp_path / "new")
    assert (new.everything(), "couldn't be read" in report) == ([replace(second, number=1)], True)
    assert first.id in report or str(first.day) in report


def test_a_restore_takes_what_is_left_of_a_damaged_file(family, saved, tmp_path):
    ruin_table(saved, "pictures")
    new, report = restore(saved, tmp_path / "new")
    assert (new.everything(), "pictures" in report) == (family.everything(), True)
    imported = new.apply(changes.ImportFile(family.book.path, new.home, Rules()))
    assert str(*imported.remarks) == "4 sheets have their pictures back."
    assert new.sql("SELECT * FROM pictures ORDER BY id") == family.sql(
        "SELECT * FROM pictures ORDER BY id"
    )


ENDLESS = "WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n) SELECT id FROM n"


@pytest.mark.parametrize(
    "statements",
    [
        ["DROP TABLE games", f"CREATE VIEW games AS {ENDLESS}"],
        ["ALTER TABLE games DROP rules", "ALTER TABLE games ADD rules AS (hex(zeroblob(1e8)))"],
        ["DROP TABLE verdicts"],
    ],
)
def test_a_file_with_another_schema_is_refused(saved, tmp_path, statements):
    change(saved, *statements)
    with pytest.raises(KqError, match="no back-up"):
        restore(saved, tmp_path / "new")


def test_a_path_is_never_read_as_an_address(family, saved, tmp_path):
    """SQLite refuses the address of a network drive, which also begins with two slashes."""
    odd = saved.rename(tmp_path / "100% #1.kq")
    path = odd if sys.platform == "win32" else type(odd)(f"/{odd}")
    assert restore(path, tmp_path / "new")[0].games == family.games


def test_the_automatic_back_up_follows_every_kind_of_change(family):
    first_file = latest_path(family.home).stat()
    for work in (
        lambda: family.apply(changes.SetCell("anna1", 0, other("anna", 0))),
        lambda: family.scan(sheet("dirk", 3)).name("dirk3", "Opa"),
        lambda: family.apply(changes.RemoveGame(family.kept_games[0].id)),
        family.undo,
        lambda: redo(family.book),
        lambda: family.send(sheet("anna", 4)),
        lambda: family.apply(changes.RenamePlayer("cleo", "Oma")),
    ):
        work()
        assert_backed_up(family)
    with suppress(KqError):
        family.apply(changes.RenamePlayer("anna", "Oma"))
    assert_backed_up(family)
    assert os.path.samestat(first_file, latest_path(family.home).stat())  # It wasn't made anew.


def test_the_automatic_back_up_can_be_imported_with_its_rules(family, tmp_path):
    family.apply(changes.SetHouseRules(family.home, Rules(diagonals="main")))
    new, _ = restore(latest_path(family.home), tmp_path / "new")
    assert new.everything() == family.everything()
    assert "main" in (new.home / "rules.toml").read_text()


@pytest.mark.parametrize("mishap", ["deleted", "empty", "damaged", "behind"])
def test_the_next_change_mends_the_automatic_back_up(family, mishap):
    path = latest_path(family.home)
    before = path.read_bytes()
    family.keep(*sheets(3))
    {
        "deleted": path.unlink,
        "empty": lambda: path.write_bytes(b""),
        "damaged": lambda: ruin_table(path, "sightings"),
        "behind": lambda: path.write_bytes(before),
    }[mishap]()
    family.apply(changes.SetGuest("ben"))
    assert_backed_up(family)


def test_a_back_up_that_cannot_be_written_costs_no_game(family):
    latest_path(family.home).unlink()
    latest_path(family.home).mkdir()
    family.keep(*sheets(3), warn=(warnings := []).append)
    assert (len(family.games), "automatic back-up" in str(*warnings)) == (3, True)


def test_a_scorebook_that_was_exchanged_destroys_no_automatic_back_up(family, tmp_path):
    older = family.book.path.read_bytes()
    family.keep(*sheets(3))
    family.book.path.write_bytes(older)
    family.book = open_scorebook(family.home, (warnings := []).append)
    family.apply(changes.SetGuest("ben"))
    (aside,) = family.home.glob("*set-aside*")
    assert aside.name in str(*warnings)
    assert len(restore(aside, tmp_path / "new")[0].games) == 3
    assert_backed_up(family)


def test_a_damaged_scorebook_never_replaces_the_automatic_back_up(family):
    before = latest_path(family.home).read_bytes()
    family.sql("UPDATE settings SET value = 'another' WHERE id = 'back-up stamp'")
    family.sql("UPDATE sightings SET reading = x'00' WHERE id = 'ben1'")
    family.book = open_scorebook(family.home, (warnings := []).append)
    family.apply(changes.SetGuest("cleo"))
    assert (latest_path(family.home).read_bytes(), "--repair" in str(warnings[0])) == (before, True)


def age_back_up(family, month):
    moment = datetime(2020, month, 15).timestamp()
    os.utime(latest_path(family.home), (moment, moment))


def test_the_last_three_months_keep_a_back_up_each(family, tmp_path):
    for month in range(1, 6):
        age_back_up(family, month)
        family.apply(changes.AddGame(None, Rules(), [("Opa", 30 + month)]))
    monthly = sorted(family.home.glob("automatic-backup-*"))
    assert [path.stem[-7:] for path in monthly] == ["2020-03", "2020-04", "2020-05"]
    assert len(restore(monthly[0], tmp_path / "new")[0].games) == 4


@pytest.mark.parametrize("mishap", ["deleted", "damaged", "behind"])
def test_a_month_keeps_its_back_up_although_the_latest_must_be_made_anew(family, tmp_path, mishap):
    path = latest_path(family.home)
    if mishap == "damaged":
        ruin_table(path, "sightings")
    if mishap == "behind":
        change(path, "UPDATE settings SET value = 'another' WHERE id = 'back-up stamp'")
    age_back_up(family, 1)
    if mishap == "deleted":
        shutil.copystat(path, family.book.path)
        path.unlink()
    before = family.everything()
    family.keep(*sheets(3))
    january, _ = restore(family.home / "automatic-backup-2020-01.sqlite3", tmp_path / "new")
    assert january.everything() == before


def test_a_forgotten_player_leaves_no_trace_in_any_automatic_back_up(family, tmp_path):
    family.apply(changes.RenamePlayer("ben", "Zacharias"))
    family.keep(*sheets(3, ["anna", "cleo"]))
    age_back_up(family, 1)
    family.apply(changes.RenamePlayer("Zacharias", "Xaver"))
    (family.home / "automatic-backup-2020-02.sqlite3").write_bytes(b"What is left of Xaver. " * 9)
    doubt = '[["absent-player", null, [], null, ["Xaver"]]]'
    with family.book.write() as db:
        db.run("UPDATE verdicts SET doubts = ? WHERE id = ?", doubt, family.kept_games[-1].id)
    family.apply(changes.ForgetPlayer("Xaver"))
    stored = b"".join(path.read_bytes() for path in family.home.iterdir())
    assert (b"Zacharias" in stored, b"Xaver" in stored) == (False, False)
    january, _ = restore(family.home / "automatic-backup-2020-01.sqlite3", tmp_path / "new")
    assert january.games == family.games
    assert_backed_up(family)


def test_a_forgotten_players_whole_photos_go(family):
    with family.book.write() as db:
        for digest in ("anna1", "ben1"):
            uploads.hold(db, f"the room around {digest}".encode(), [digest])
    family.apply(changes.ForgetPlayer("ben"))
    stored = family.book.path.read_bytes()
    assert (b"around anna1" in stored, b"around ben1" in stored) == (True, False)
