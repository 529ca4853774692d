"""An import tells a game that the scorebook has from a similar one and from a new one."""

import re
from dataclasses import replace
from datetime import date

import pytest

from kq_rules import Rules
from kq_vision.actions import changes
from kq_vision.actions.backups import save_backup
from kq_vision.report.imported import import_report
from kq_vision.words import Words
from tests.family import Family, other, sheet, sheets
from tests.helpers import book

DAY = date(2026, 11, 7)


@pytest.fixture
def laptop(tmp_path):
    """The family's other laptop."""
    return Family(tmp_path / "laptop")


def enter(family, text, day=DAY):
    """Enter a game such as "A41 B38"."""
    family.apply(changes.AddGame(day, Rules(), [(part[0], int(part[1:])) for part in text.split()]))


def results(family):
    games = ([f"{s.player}{s.total}" for s in game.counted] for game in family.kept_games)
    return sorted(" ".join(sorted(game)) for game in games)


def take_in(family, path, also=()):
    imported = family.apply(changes.ImportFile(path, family.home, Rules(), also))
    return "\n".join(import_report(imported, Words("en")))


def merge(family, laptop, also=()):
    save_backup(laptop.book, laptop.home / "saved.kq")
    return take_in(family, laptop.home / "saved.kq", also)


def as_list(path, games):
    totals = [{part[0]: f"{part[1:]}!" for part in game.split()} for game in games]
    names = sorted({name for game in totals for name in game})
    rows = [["Datum", *names], *(["7.11.26", *(t.get(n, "") for n in names)] for t in totals)]
    path.write_text("\n".join(map(";".join, rows)))
    return path


@pytest.mark.parametrize("kind", ["back-up", "list"])
@pytest.mark.parametrize(
    ("kept", "in_file", "expected", "similar"),
    [
        ("A41 B38", "A41 B38", "A41 B38", 0),
        ("A41 B38", "A41 B38 C25", "A41 B38 C25", 0),
        ("A41 B38 C25", "A41 B38", "A41 B38 C25", 0),
        ("A41 B38", "A41 B38|A41 B38", "A41 B38|A41 B38", 0),
        ("A41 B38", "A41 B38 C25|A41 B38", "A41 B38|A41 B38 C25", 0),
        ("A41 B38", "A41 B52|A41 B38", "A41 B38|A41 B52", 0),
        ("A41 B38", "A30 B52", "A30 B52|A41 B38", 0),
        ("A41 B38", "A38 B52", "A38 B52|A41 B38", 0),
        ("A41 B38", "C41 D52", "A41 B38|C41 D52", 0),
        ("A41 B38", "A41 C52", "A41 B38|A41 C52", 0),
        ("A41 B38", "A41 B39", "A41 B38", 1),
        ("A41 B38", "A38 B41", "A41 B38", 1),
        ("A41 B38", "A41 E38", "A41 B38", 1),
        ("A41 B38 C25", "A41 B38 D50", "A41 B38 C25", 1),
    ],
)
def test_the_same_a_similar_or_another_game(family, laptop, kind, kept, in_file, expected, similar):
    enter(family, kept)
    for game in in_file.split("|"):
        enter(laptop, game)
    path = as_list(laptop.home / "list.csv", in_file.split("|"))
    if kind == "back-up":
        save_backup(laptop.book, path := laptop.home / "saved.kq")
    for _ in range(2):
        report = take_in(family, path)
        assert (results(family), report.count("--also")) == (expected.split("|"), similar)
    if similar:
        for version in (kept, in_file):
            assert re.sub(r"(\w)(\d+)", r"\1 \2", version.replace(" ", ", ")) in report
        take_in(family, path, also=re.findall(r"--also (\w+)", report))
        assert "--also" not in take_in(family, path)
        assert results(family) == sorted([kept, in_file])


def test_the_same_totals_are_similar_a_day_later_and_another_game_a_week_later(family, laptop):
    enter(family, "A41 B38")
    enter(laptop, "A41 B38", date(2026, 11, 8))
    enter(laptop, "A41 B38", date(2026, 11, 14))
    assert merge(family, laptop).count("--also") == 1
    assert [game.day.day for game in family.kept_games] == [7, 14]


def test_the_flag_adds_a_similar_game_and_refuses_an_unknown_id(family, tmp_path):
    enter(family, "A41 B38")
    path = as_list(tmp_path / "list.csv", ["A41 B39"])
    (game_id,) = re.findall(r"--also (\w+)", book("--import", path))
    assert "No imported file" in book("--import", path, "--also", "12", status=2)
    assert "Added one game" in book("--import", path, "--also", game_id)


def test_a_game_gains_the_sheet_that_only_the_other_laptop_has_until_that_is_undone(family, laptop):
    family.keep(*sheets(1, ["anna", "ben"]))
    before = family.everything()
    laptop.keep(*sheets(1, ["ben", "cleo"]))
    laptop.apply(changes.SetCell("cleo1", 0, other("cleo", 0)))
    laptop.apply(changes.SetName("cleo1", "Oma"))
    assert "gets these sheets from the file: Oma" in merge(family, laptop)
    assert family.games == [["Oma", "anna", "ben"]]
    assert family.kept("cleo1").digits == laptop.kept("cleo1").digits
    family.undo()
    assert family.everything() == before


def test_a_gained_sheet_keeps_its_answers_although_its_photo_was_known(family, laptop):
    beside = [[700, 0], [1300, 0], [1300, 600], [700, 600]]
    anna = sheet("anna", digest="table", sheets_in_photo=2)
    ben = sheet("ben", digest="table", sheets_in_photo=2, index=1, corners=beside)
    family.keep(anna)
    laptop.keep(anna, ben)
    laptop.apply(changes.SetCell("ben1", 0, other("ben", 0)))
    laptop.apply(changes.SetName("ben1", "Opa"))
    for each in (family, laptop):
        each.apply(changes.SetName("anna1", "Anna"))
    merge(family, laptop)
    assert (results(family), family.kept("ben1").answered) == (results(laptop), ["A1"])


def test_the_scanners_own_csv_brings_a_missing_sheet_with_its_digits(family, laptop, monkeypatch):
    family.keep(*sheets(1, ["anna", "ben"]))
    laptop.keep(*sheets(1))
    monkeypatch.setenv("KQ_HOME", str(laptop.home))
    book("--csv", laptop.home / "book.csv")
    take_in(family, laptop.home / "book.csv")
    assert results(family) == results(laptop)
    assert family.kept("cleo1").digits == laptop.kept("cleo1").digits


def test_photographed_sheets_take_the_place_of_their_totals(family, laptop):
    laptop.keep(*sheets())
    totals = [(each.player, each.total) for each in laptop.game.sheets]
    family.apply(changes.AddGame(DAY, Rules(), totals))
    merge(family, laptop)
    assert results(family) == results(laptop)
    assert all(each.digits for each in family.game.sheets)


def test_what_was_changed_since_the_back_up_stands_and_both_versions_are_shown(family, tmp_path):
    family.keep(*sheets())
    game_id = family.game.id
    family.apply(changes.SetTotal(game_id, "Opa", 41))
    save_backup(family.book, tmp_path / "saved.kq")
    for change in (
        changes.SetTotal(game_id, "Opa", 45),
        changes.RenamePlayer("anna", "Oma"),
        changes.DropSheet("ben1"),
        changes.MoveSheet("cleo1", "own"),
    ):
        family.apply(change)
    before = family.everything()
    report = take_in(family, tmp_path / "saved.kq")
    assert (family.everything(), "Opa 41" in report, "Opa 45" in report) == (before, True, True)


def test_a_nameless_sheet_is_not_doubled_by_its_named_version(family, laptop):
    family.keep(sheet("anna"), sheet("ben", copy="c"))
    laptop.keep(sheet("anna"), sheet("ben"))
    laptop.apply(changes.SetTotal(laptop.game.id, "Opa", 12))
    merge(family, laptop)
    assert sorted(each.id for each in family.game.sheets if each.digits) == ["anna1", "ben1c"]
    assert len(family.game.sheets) == 3


def test_two_games_whose_ids_collide_both_stay(family, laptop):
    family.keep(*sheets(1))
    before = family.game
    laptop.keep(*(replace(photo, id=photo.id[:-1] + "1") for photo in sheets(2)))
    assert laptop.game.id == before.id
    merge(family, laptop, also=[before.id])
    first, second = family.kept_games
    assert (first, [s.digits for s in second.sheets]) == (
        before,
        [s.digits for s in laptop.game.sheets],
    )
    assert "was in the scorebook already" in merge(family, laptop)


@pytest.mark.parametrize(
    "said_here",
    [
        changes.SetName("anna1", "Oma"),
        changes.SetName("anna1", "Opa"),
        changes.SetCell("anna1", 0, (other("anna", 0) + 1) % 10),
        changes.SetCell("anna1", 7, other("anna", 7)),
        changes.DropSheet("anna1"),
    ],
    ids=["same name", "other name", "other digit", "other cell", "dropped"],
)
def test_a_restored_game_scores_again_as_it_did_whatever_was_said_here(family, laptop, said_here):
    laptop.keep(*sheets())
    laptop.apply(changes.SetCell("anna1", 0, other("anna", 0)))
    laptop.apply(changes.SetName("anna1", "Oma"))
    family.scan(sheet("anna")).change(said_here)
    answers = family.sql("SELECT * FROM answers")
    is_overruled = said_here != changes.SetName("anna1", "Oma")
    save_backup(laptop.book, path := laptop.home / "saved.kq")
    remarks = family.apply(changes.ImportFile(path, family.home, Rules())).remarks
    for each in (family, laptop):
        each.apply(changes.SetName("ben1", "Ben"))
    assert results(family) == results(laptop)
    assert family.kept("anna1").digits == laptop.kept("anna1").digits
    assert family.kept("anna1").answered == ["A1"]
    assert any("given other answers" in str(remark) for remark in remarks) == is_overruled
    family.undo(), family.undo()
    assert family.sql("SELECT * FROM answers") == answers


def test_a_photo_that_neither_laptop_has_kept_gets_the_answers_of_both(family, laptop):
    laptop.keep(*sheets(2))
    laptop.scan(sheet("anna")).change(changes.SetCell("anna1", 0, other("anna", 0)))
    family.scan(sheet("anna")).name("anna1", "Oma")
    merge(family, laptop)
    scanned = family.scan(sheet("anna")).sheet("anna1")
    assert (scanned.player, scanned.answered) == ("Oma", ["A1"])
