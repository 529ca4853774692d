import csv
import io
import json
import os
import sys

import pytest
from PIL import Image, ImageColor

from kq_vision.report.book_picture import ticks
from kq_vision.report.standings import COLOURS
from kq_vision.sheets import EMPTY
from tests.family import EVENING, WEEK, Family, sheet, sheets
from tests.helpers import (
    SAMPLES,
    SCRIBBLED,
    SHEET,
    TRUTH,
    book,
    book_json,
    flat,
    need,
    run,
    run_in_process,
    scan_json,
)
from tools.fill_scorebook import fill_scorebook

TYPED = SAMPLES / "typed.txt"


@pytest.fixture
def family(home):
    family = Family(home)
    family.keep(*sheets(1), *sheets(2, taken=EVENING + WEEK))
    return family


def test_an_empty_scorebook_says_how_to_start(home):
    assert "kq-scan photos --keep" in book()
    assert book_json().items() >= {"version": 1, "players": [], "games": [], "known": []}.items()
    assert "Keep a game first" in book("--remove", "last", status=2)
    assert not home.exists()


def test_from_a_photo_to_the_scorebook_and_out_again():
    (game,) = scan_json(SHEET, "--keep", "--name", "Oma")["games"]
    total, document = TRUTH["sheet.jpg"]["total"], book_json("--game", "last")
    (kept,) = document["games"]
    assert (kept["id"], kept["ranking"], kept["decided"]) == (game["id"], game["ranking"], True)
    assert kept["sheets"][0]["digits"] == TRUTH["sheet.jpg"]["digits"]
    assert document["players"] == [
        {"player": "Oma", "games": 1, "wins": 0, "best": total, "average": total}
    ]
    assert book("--rename", "oma = Erika") == "Oma is now Erika, on one kept sheet.\n"
    assert scan_json(SHEET, "--keep")["sheets"][0]["player"] == "Erika"
    assert "how many sheets: Erika (1)" in book()
    assert "Erika is forgotten" in book("--forget-player", "erika")
    assert (book_json()["known"], book_json()["players"]) == ([], [])
    assert "One sheet has no player" in book()
    assert "Removed" in book("--remove", game["id"])
    assert book_json()["games"] == []


def test_standings_a_record_and_a_game(family):
    first, _ = family.kept_games
    shown = book()
    assert all(text in shown for text in ("Standings", "2026-11-07/1", "2026-11-14/1"))
    assert first.id not in shown
    shown = book("--since", "8.11.2026", "--player", "ANNA", "--lang", "de")
    assert "anna seit 08.11.2026" in shown
    assert ("07.11.2026/1" in shown, "14.11.2026/1" in shown) == (False, True)
    assert "no such games" in book("--since", "2999-01-01")
    shown = book("--game", first.id)
    assert all(f"Total: {each.total}" in shown for each in first.ranking)
    assert f"{first.ranking[0].player} wins!" in shown


def test_the_hints_settle_a_game(home):
    Family(home).keep(sheet("anna", changed={0: EMPTY}), sheet("ben"), sheet("cleo", copy="c"))

    def follow(flag, shown):
        return book(flag, shown.partition(f"kq-book {flag} ")[2].split()[0])

    shown = follow("--game", book())
    assert "The sheet of anna is incomplete." in shown
    assert "wins!" not in shown
    follow("--name", shown.replace("=Anna", "=Oma"))
    accepted = follow("--accept", shown)
    assert sum(each["wins"] for each in book_json()["players"]) == 1
    follow("--reopen", accepted)
    assert "undecided" in book()
    dropped = book("--drop", "anna", "--game", "last")
    assert "undecided" not in book()
    follow("--restore", dropped)
    assert {each["player"] for each in book_json()["players"]} == {"ben", "Oma"}


def test_the_table_keeps_a_name_as_text(family, tmp_path):
    path = tmp_path / "book.csv"
    book("--rename", "anna==1+1", "--csv", path, "--separator", "tab")
    rows = list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig")), delimiter="\t"))
    first = family.kept_games[0]
    assert [(row["Player"].lstrip("'"), int(row["Total"])) for row in rows[:3]] == [
        (each.player, each.total) for each in first.ranking
    ]
    assert {row["Player"] for row in rows} == {"'=1+1", "ben", "cleo"}
    (photo := tmp_path / "photo.jpg").write_bytes(SHEET.read_bytes())
    book("--csv", photo, "--remove", "last", status=2)
    assert (photo.read_bytes(), len(family.games)) == (SHEET.read_bytes(), 2)


@pytest.mark.parametrize(("games", "players"), [(1, 1), (3, 4), (200, 9)])
def test_the_picture_plots_each_player(home, tmp_path, games, players):
    fill_scorebook(home, games, [f"Игрок {number}" for number in range(players)])
    book("--out", tmp_path / "out"), book("--out", tmp_path / "out")
    (path,) = (tmp_path / "out").iterdir()
    with Image.open(path) as image:
        plot = image.crop((110, image.height - 560, image.width - 40, image.height - 80))
    found = [colour for _, colour in plot.getcolors(plot.width * plot.height)]
    for wanted in map(ImageColor.getrgb, COLOURS[:players]):
        assert min(max(abs(a - b) for a, b in zip(c, wanted, strict=True)) for c in found) < 12


def test_the_plots_scale():
    assert (list(ticks(26, 49)), list(ticks(38, 38))) == ([25, 30, 35, 40, 45, 50], [38, 39])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--since", "11/12/2026"], "Write 20.11.2026"),
        (["--game", "12345678"], 'There is no game "12345678"'),
        (["--rename", "anna"], "as in Oma=Erika"),
        (["--rename", "anna= "], "not only spaces"),
        (["--forget-player", ""], "The players are"),
        (["--drop", "anna"], "Add --game"),
        (["--game", "last", "--fix", "anna:A1=3", "--fix", "opa:A1=3"], "no sheet"),
        (["--game", "last", "--total", "Opa=viel"], "not a total"),
        (["--game", "last", "--total", "anna=41"], "already has another sheet"),
        (["--total", "Opa=41"], "needs --game"),
        (["--year", "26"], "four digits"),
        (["--undo", "--remove", "last"], "alone"),
    ],
)
def test_bad_input_is_refused(family, arguments, message):
    before = family.kept_games
    done = run_in_process("kq-book", *arguments)
    assert (done.returncode, message in done.stderr) == (1 if "already" in message else 2, True)
    assert family.kept_games == before


def test_a_typed_sheet_joins(family):
    done = run_in_process("kq-score", TYPED, "--name", "Opa", "--join", "last")
    last = family.kept_games[-1]
    assert f"is now in game {last.label}" in done.stderr
    assert all(each.player in done.stdout for each in last.ranking)
    done = run("kq-score", "--json", "--name", "Opa", "--join", last.id, stdin=TYPED.read_bytes())
    (typed,) = last.sheets_of("Opa")
    document = json.loads(done.stdout)
    assert (document["game"], document["sheet"]) == (last.id, typed.id)
    assert (typed.total, len(family.kept_games[-1].sheets)) == (TRUTH["sheet.jpg"]["total"], 4)
    for more in (["--join", "last"], ["--join", "last", "--name", "A", "--diagonals", "none"]):
        assert run_in_process("kq-score", TYPED, *more).returncode == 2


def test_a_game_is_put_right_without_its_photos_and_each_change_is_undone(family):
    states = [book_json("--all")]
    for change in (
        ["--game", "7.11.2026", "--fix", "anna:A1=empty"],
        ["--game", "2026-11-07/1", "--name", "ben=Cleo", "--name", "cleo=Ben"],
        ["--game", "2026-11-14", "--move", "ben=new"],
        ["--guest", "Anna"],
        ["--remove", "2026-11-14/1"],
    ):
        book(*change)
        states.append(book_json())
        assert states[-1] != states[-2]
    assert "Add the number" not in book("--game", "2026-11-14")
    for state in states[-2::-1]:
        assert book_json("--undo") == state
    assert "keeping scanned games" in book("--undo")
    assert "nothing to undo" in book("--undo", status=1)


def test_the_book_shows_no_blind_guess(home, tmp_path):
    scan_json(SCRIBBLED, "--keep")
    assert " ?  " in book("--game", "last", "--csv", tmp_path / "a.csv")
    (row,) = csv.DictReader(io.StringIO((tmp_path / "a.csv").read_text("utf-8-sig")))
    assert (row["C2"], row["Total is sure"]) == ("", "no")
    assert book_json()["records"]["best_game"] is None


def test_a_latin_1_file_name_is_kept(tmp_path):
    need(sys.platform == "linux", "other systems have no such names")
    path = tmp_path / os.fsdecode("Jürgen.jpg".encode("latin-1"))
    path.write_bytes(SHEET.read_bytes())
    assert run("kq-scan", path, "--keep").returncode == 0
    assert book_json()["players"][0]["player"] == "Jürgen"


def test_typed_digits_and_the_photos_give_one_total():
    folder = SAMPLES / "evening"
    scanned = next(s for s in scan_json(folder, "--keep")["sheets"] if s["player"] == "oma")
    digits = flat(scanned["digits"])
    digits[0] = (digits[0] + 1) % 10
    run("kq-score", "--join", "last", "--name", "oma", stdin="".join(map(str, digits)).encode())
    again, (kept,) = scan_json(folder), book_json()["games"]
    assert [flat(s["digits"]) for s in again["sheets"] if s["player"] == "oma"] == [digits]
    assert [(p["player"], p["total"]) for p in again["games"][0]["ranking"]] == [
        (p["player"], p["total"]) for p in kept["ranking"]
    ]
    assert again["games"][0]["decided"] == kept["decided"]
