"""Known totals, old lists, years, house rules and back-ups, as a family uses them."""

import shutil
from datetime import date

import pytest
from PIL import Image

from kq_rules import Rules
from kq_vision.actions import changes
from tests.family import EVENING, WEEK, Family, sheet, sheets
from tests.helpers import SAMPLES, book, book_json, run_in_process, scan_json

LIST = """Kreuz & Quer seit 2024

Datum;Anna;Oma;Gast;Sieger
3.1.24;30;41;;Oma
;28;52;-;Oma
10.1.24;44;20;60;Gast
7.2.25;33;31;;Anna
Summe;135;144;60;
"""


@pytest.fixture
def old_list(tmp_path):
    (tmp_path / "Liste.csv").write_text(LIST, "cp1252")
    return tmp_path / "Liste.csv"


def results(document):
    return [{p["player"]: p["total"] for p in game["ranking"]} for game in document["games"]]


def test_an_old_list_is_imported_once_and_can_be_undone(old_list):
    assert "Added 4 games, with: Anna, Oma, Gast" in book("--import", old_list)
    assert "4 games were in the scorebook already" in book("--import", old_list)
    assert results(book_json("--game", "3.1.2024/2")) == [{"Oma": 52, "Anna": 28}]
    old_list.write_text(LIST.replace("Summe;135;144;60;", "8.2.25;21;22;;"))
    assert len(book_json("--import", old_list)["games"]) == 5
    assert [len(book_json("--undo")["games"]) for _ in range(2)] == [4, 0]


@pytest.mark.parametrize("row", ["01/02/25;33;31;;", "7.2.25;33;krank 3;;"])
def test_an_ambiguous_row_is_named_and_nothing_is_imported(old_list, row):
    old_list.write_text(LIST.replace("7.2.25;33;31;;Anna", row))
    done = run_in_process("kq-book", "--import", old_list)
    assert (done.returncode > 0, "ow 7" in done.stderr, book_json()["games"]) == (True, True, [])


def test_a_game_that_is_kept_with_its_photos_is_not_doubled(family, old_list):
    totals = [each.total for each in family.keep(*sheets()).result.sheets]
    old_list.write_text("Datum;Anna;Ben;Cleo\n7.11.26;{};{};{}".format(*totals[:2], totals[2] + 1))
    assert "One similar game was not added" in book("--import", old_list)
    assert family.games == [["anna", "ben", "cleo"]]


def test_photos_of_a_listed_game_take_its_place(family, old_list):
    totals = [each.total for each in family.scan(*sheets()).result.sheets]
    old_list.write_text("Datum;anna;ben;cleo\n7.11.26;{};{};{}".format(*totals))
    family.apply(changes.ImportFile(old_list, family.home, Rules()))
    family.keep(*sheets())
    assert [bool(each.digits) for each in family.game.sheets] == [True] * 3


def test_years_champions_records_and_guests(old_list):
    book("--import", old_list)
    shown = book("--year", "2024")
    assert "Oma is the champion of 2024!" in shown
    assert all(text in shown for text in ("67%", "Gast, 60 points", "Oma, 2 wins in a row"))
    assert "is in the lead" in book("--until", "10.1.2024")
    assert len(book_json("--since", "10.1.2024", "--until", "7.2.2025")["games"]) == 2
    document = book_json("--guest", "gast")
    assert [each["player"] for each in document["players"]] == ["Oma", "Anna"]
    assert (results(document)[2]["Gast"], document["records"]["best_game"]["value"]) == (60, 52)
    assert len(book_json("--regular", "Gast")["players"]) == 3


def test_a_wiped_sheet_is_ranked_by_its_total_until_its_photo_comes():
    folder = SAMPLES / "two-games"
    scan_json(folder / "Anna 1.jpg", "--keep", "--name", "Anna")
    assert results(book_json("--game", "last", "--total", "Oma=41")) == [{"Oma": 41, "Anna": 32}]
    done = run_in_process("kq-scan", folder / "Oma 1.jpg", "--keep", "--name", "Oma")
    assert "entered with 41 points. The photo gives 36" in done.stderr
    assert results(book_json()) == [{"Oma": 36, "Anna": 32}]


def test_a_game_of_totals_alone_comes_after_the_days_others(family):
    family.keep(*sheets())
    totals = "--total", "Opa=41", "--total", "Ben=38"
    (game,) = book_json("--game", "new", "--on", "7.11.2026", *totals)["games"]
    assert (game["label"], game["decided"], len(game["ranking"])) == ("2026-11-07/2", True, 2)
    assert "Opa wins!" in book("--game", "last")
    assert results(book_json("--game", "last", "--total", "ben=50")) == [{"Ben": 50, "Opa": 41}]
    book("--game", "new", *totals)
    assert len(book_json("--today")["games"]) == 1


def test_a_kept_game_keeps_its_rules_everywhere_until_it_is_rescored(home):
    folder = SAMPLES / "two-games"
    before = results(scan_json(folder, "--keep"))
    (home / "rules.toml").write_text("[points]\npair = 30")
    assert results(scan_json(folder)) == results(book_json()) == before
    assert "--rescore" in run_in_process("kq-scan", folder).stdout
    assert "2 games were scored by other rules" in book()
    wanted = results(scan_json(folder, "--rules", home / "rules.toml"))
    assert wanted != before == results(book_json())
    assert "This changes who won" in book("--rescore")
    assert results(scan_json(folder)) == results(book_json()) == wanted
    assert results(book_json("--undo")) == before


def test_an_evening_is_one_picture_named_by_its_day(family, tmp_path):
    for total in ("41", "12"):
        book("--game", "new", "--total", f"Opa 🎲={total}", "--total", f"{'W' * 40}=30")
    book("--today", "--out", tmp_path / "out")
    (path,) = (tmp_path / "out").iterdir()
    assert path.name == f"{family.kept_games[0].day}-evening.jpg"
    assert Image.open(path).width == 1080


def test_a_players_colour_does_not_depend_on_what_is_shown(family):
    family.keep(*sheets(1), *sheets(2, ["dirk", "ben"], taken=EVENING + WEEK))
    assert family.view(since=date(2026, 11, 8)).colours == family.view().colours


def test_a_back_up_restores_everything_on_a_new_laptop(home, tmp_path, old_list):
    home.mkdir()
    (home / "rules.toml").write_text('diagonals = "main"  # as Oma plays it')
    scanned = scan_json(SAMPLES / "two-games", "--keep")
    book("--import", old_list, "--guest", "Gast", "--game", "last", "--fix", "Anna:A1=empty")
    before = book_json("--backup", tmp_path / "safe.kq"), book_json("--game", "last")
    shutil.rmtree(home)
    book("--import", tmp_path / "safe.kq")
    assert (book_json(), book_json("--game", "last")) == before
    assert "as Oma plays it" in (home / "rules.toml").read_text()
    assert len(Family(home).sql("SELECT 1 FROM pictures")) == len(scanned["sheets"])
    assert "6 games were in the scorebook already" in book("--import", tmp_path / "safe.kq")


def test_a_back_up_adds_the_missing_games_and_overwrites_nothing(family, tmp_path):
    family.keep(*sheets(1), *sheets(2))
    book("--backup", tmp_path / "safe")
    family.apply(changes.RemoveGame(family.kept_games[1].id))
    family.scan(sheet("anna")).name("anna1", "Oma")
    book("--import", tmp_path / "safe")
    assert family.games == [["Oma", "ben", "cleo"], ["anna", "ben", "cleo"]]
    (tmp_path / "cut").write_bytes((tmp_path / "safe").read_bytes()[:30_000])
    assert "damaged" in book("--import", tmp_path / "cut", status=1)
    assert "overwritten" in book("--backup", family.book.path, status=2)


@pytest.mark.parametrize("language", ["en", "de"])
def test_the_books_own_csv_comes_back(family, tmp_path, language):
    family.keep(*sheets(1), *sheets(2), rules=Rules(diagonals="none"))
    book("--game", "last", "--total", "Opa=41")
    before = book_json("--csv", tmp_path / "a.csv", "--lang", language)["games"]
    assert book_json("--import", tmp_path / "a.csv")["games"] == before
    shutil.rmtree(family.home)
    assert book_json("--import", tmp_path / "a.csv")["games"] == before
