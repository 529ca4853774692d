import csv
import io
import json
import os
import re
import shutil
import subprocess
from datetime import datetime

import numpy as np
import pytest
from PIL import Image

from kq_vision.photos.times import game_day
from tests.helpers import (
    SAMPLES,
    SCRIBBLED,
    SHEET,
    TRUTH,
    encode,
    lies_on,
    page,
    program,
    run,
    run_in_process,
    scan_json,
    shoot,
    throws,
)

KEYS = """id photo index taken player game duplicate_of status digits confidence uncertain settled
corners score total_range page named_by dropped suggested unreadable miscounted unchecked_bars"""


def test_the_json():
    document = scan_json(SHEET, "--diagonals", "main")
    (sheet,) = document["sheets"]
    assert list(document) == ["version", "rules", "sheets", "games", "errors", "skipped"]
    assert list(sheet) == KEYS.split()
    assert (sheet["photo"], sheet["player"], sheet["digits"]) == (
        str(SHEET),
        "sheet",
        TRUTH["sheet.jpg"]["digits"],
    )
    assert sheet["score"] == {
        "rows": [5, 10, 7, 6, 2, 0],
        "columns": [5, 1, 1, 0, 0, 0],
        "diagonals": {"main": 0, "anti": None},
        "total": 37,
    }
    assert (document["rules"]["diagonals"], document["rules"]["points"]["six"]) == ("main", 20)
    assert document["games"][0]["ranking"] == [
        {"rank": 1, "sheet": sheet["id"], "player": "sheet", "total": 37}
    ]


def test_bad_photos_get_a_line_and_a_code_and_stop_nothing(tmp_path):
    (tmp_path / "text.jpg").write_text("hello")
    (tmp_path / "empty.png").touch()
    (tmp_path / "wall.jpg").write_bytes(encode(np.full((900, 1200, 3), 200, np.uint8)))
    paths = [tmp_path / "missing.jpg", tmp_path, SHEET]
    document = scan_json(*paths, status=1)
    assert [e["code"] for e in document["errors"]] == [
        "not-found",
        "unreadable",
        "unreadable",
        "no-sheet",
    ]
    assert len(document["sheets"]) == 1
    done = run("kq-scan", tmp_path / "text.jpg")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)


def test_an_evening_names_its_winner_and_what_the_others_settled():
    done = run("kq-scan", SAMPLES / "evening")
    totals = {name[8:-4]: truth["total"] for name, truth in TRUTH.items() if "evening/" in name}
    assert f"{max(totals, key=totals.get)} wins!" in done.stdout
    assert re.search("D3 w.* the other sheets show", done.stdout)
    assert max(len(line) for line in done.stdout.splitlines()) <= 80


def test_without_a_terminal_it_prints_the_fix_to_type():
    done = run_in_process("kq-scan", SCRIBBLED)
    assert "?" in done.stdout
    flags = done.stderr[done.stderr.index("--fix") :].split()
    assert flags[-1].endswith("C2=?")
    assert run_in_process("kq-scan", SCRIBBLED, *flags).returncode == 2
    flags = [flag.replace("?", "4") for flag in flags]
    assert scan_json(SCRIBBLED, *flags)["sheets"][0]["status"] == "scored"


def test_answers_survive_a_rename_until_forgotten(tmp_path):
    first = scan_json(SCRIBBLED, "--name", "Jürgen", "--fix", "jürgen:c2=11")["sheets"][0]
    moved = shutil.copy(SCRIBBLED, tmp_path / "März.jpg")
    sheet = scan_json(moved)["sheets"][0]
    assert (sheet["id"], sheet["player"], sheet["digits"][1][2], sheet["confidence"][1][2]) == (
        first["id"],
        "Jürgen",
        1,
        1,
    )
    scan_json(moved, "--forget")
    sheet = scan_json(moved)["sheets"][0]
    assert (sheet["player"], "C2" in sheet["uncertain"]) == ("März", True)


def test_copies_of_a_file_have_ids_of_their_own_and_rank_once(tmp_path):
    document = scan_json(
        shutil.copy(SHEET, tmp_path / "a.jpg"), shutil.copy(SHEET, tmp_path / "b.jpg")
    )
    first, second = document["sheets"]
    assert second["duplicate_of"] == first["id"] != second["id"]
    assert len(document["games"][0]["ranking"]) == 1


def test_a_second_photo_is_a_duplicate_but_a_copycat_is_not(tmp_path):
    own, copied = page(throws(1)), page(throws(1), seed=5)
    for name, drawn, seed in (("a", own, 0), ("b", own, 1), ("c", copied, 2)):
        (tmp_path / f"{name}.jpg").write_bytes(shoot(drawn, seed=seed, turns=[90 * seed]).jpeg())
    ranked = {row["player"] for row in scan_json(tmp_path)["games"][0]["ranking"]}
    assert ranked in ({"a", "c"}, {"b", "c"})


def test_sheets_in_one_photo_have_names_of_their_own(tmp_path):
    (tmp_path / "table.jpg").write_bytes(
        shoot(page(throws(1)), page(throws(2)), size=(1600, 900)).jpeg()
    )
    assert [s["player"] for s in scan_json(tmp_path)["sheets"]] == ["table 1", "table 2"]


def test_a_half_sheet_beside_a_whole_one_is_mentioned(tmp_path):
    shot = shoot(page(throws(1)), page(throws(2)), size=(1600, 900), turns=[0], tilt=0)
    edge = int(shot.corners[1][:, 0].mean()) + 10
    (tmp_path / "a.jpg").write_bytes(encode(shot.pixels[:, :edge]))
    shown = run_in_process("kq-scan", tmp_path).stdout
    assert (shown.count("Total"), "Another sheet in this photo is cut off" in shown) == (1, True)


def test_corners_in_any_order_are_remembered(tmp_path):
    # With no gridlines, and too few digits to go by, the scanner can't find the field itself.
    drawn = page([*throws(1)[:24], *[None] * 12], "bare")
    for x, y in drawn.crossings[range(7), range(7)].astype(int):
        drawn.image[:, x - 5 : x + 6] = drawn.image[y - 5 : y + 6] = drawn.image[0, 0]
    shot = shoot(drawn, turns=[185])
    (tmp_path / "a.jpg").write_bytes(shot.jpeg())
    assert scan_json(tmp_path, status=1)["errors"][0]["code"] == "no-sheet"
    corners = ",".join(map(str, shot.corners[0][[2, 0, 3, 1]].ravel()))
    # The status stays 1, because the sheet is incomplete.
    assert not scan_json(tmp_path, "--corners", corners, status=1)["errors"]
    assert lies_on(scan_json(tmp_path, status=1)["sheets"][0]["corners"], shot.corners[0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "which photo or folder"),
        ([SHEET, "--jsno"], "--json"),
        ([SHEET, "--csv"], "--csv"),
        ([SHEET, "--fix", "G1=7"], "A1 to F6"),
        ([SHEET, "--fix", "A1=7", "--fix", "bob:A2=7"], '"bob"'),
        ([SHEET, SCRIBBLED, "--fix", "A1=7"], "which sheet"),
        ([SHEET, "--name", " "], "1 to 40"),
        ([SHEET, "--corners", "1,2,3"], "eight numbers"),
        ([SHEET, "--corners", "5,5,5,5,5,5,5,5"], "enclose"),
        ([SHEET, "--corners", "0,0,9000,0,9000,900,0,900"], "1200×900"),
        ([SAMPLES, "--corners", "0,0,900,0,900,900,0,900"], "one photo"),
        ([SHEET, "--engine", "eyes"], "network, tesseract"),
        ([SHEET, "--rules", "nowhere.toml"], "nowhere.toml"),
        (["--lang", "de", "--quatsch"], "gibt es nicht"),
    ],
)
def test_wrong_usage_is_explained_and_stores_nothing(arguments, message, home):
    done = run_in_process("kq-scan", *arguments)
    assert (done.returncode, done.stdout, home.exists()) == (2, "", False)
    assert message in done.stderr


@pytest.mark.parametrize(
    ("language", "separator", "player"), [("en", ",", "Player"), ("de", ";", "Name")]
)
def test_the_csv_opens_in_excel_and_holds_no_formula(tmp_path, language, separator, player):
    run_in_process(
        "kq-scan", SHEET, "--name", "=1+1", "--csv", tmp_path / "t.csv", "--lang", language
    )
    data = (tmp_path / "t.csv").read_bytes()
    (row,) = csv.DictReader(io.StringIO(data.decode("utf-8-sig")), delimiter=separator)
    assert data.startswith(b"\xef\xbb\xbf")
    assert (row[player], row["A1"], row["F6"], list(row.values())[5]) == (
        "'=1+1",
        "7",
        "3",
        str(TRUTH["sheet.jpg"]["total"]),
    )


def test_no_output_replaces_a_photo_or_is_scanned_later(tmp_path):
    photo = shutil.copy(SHEET, tmp_path / "a.jpg")
    scan_json(photo, "--name", "../Anna")
    stem = f"{game_day(datetime.now())}-Game-1-Anna"
    in_the_way = shutil.copy(SCRIBBLED, tmp_path / f"{stem}.jpg")
    assert run_in_process("kq-scan", photo, "--csv", photo).returncode == 2
    for _ in range(2):
        scan_json(photo, "--out", tmp_path, "--debug", tmp_path / "stages")
    assert (photo.read_bytes(), in_the_way.read_bytes()) == (
        SHEET.read_bytes(),
        SCRIBBLED.read_bytes(),
    )
    assert len(list(tmp_path.glob("*.jpg"))) == 3
    assert Image.open(tmp_path / f"{stem}-2.jpg").width == 1080
    assert len(list((tmp_path / "stages").iterdir())) == 6
    assert len(scan_json(tmp_path)["sheets"]) == 2


def test_a_name_is_shown_as_text():
    assert "[bold]?[31m:smile:" in run("kq-scan", SHEET, "--name", "[bold]\x1b[31m:smile:").stdout


def together(*arguments):
    """Both streams, in the order in which a terminal shows them."""
    command = [program("kq-scan"), *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=120)
    return done.stdout.decode(errors="replace").strip().splitlines()


def test_photos_without_a_sheet_take_one_line_and_the_ranking_comes_last(tmp_path):
    folder = shutil.copytree(SAMPLES / "evening", tmp_path / "evening")
    for shade in range(5):
        (folder / f"wall{shade}.jpg").write_bytes(encode(np.full((900, 1200), 200 + shade, "B")))
    lines = together(folder)
    assert next(line for line in lines if "wall" in line).startswith("No sheet in 5 photos: wall0")
    assert (sum("wall" in line for line in lines), lines[-5]) == (1, "jonas wins!")
    summary = together(folder, "--summary")
    assert (len(summary) < 15, summary[-5:]) == (True, lines[-5:])


def test_a_summary_of_one_sheet_has_its_total():
    assert run_in_process("kq-scan", SHEET, "--summary").stdout.split()[-3:] == ["1", "sheet", "38"]


def test_games_are_put_right_by_flags_and_it_is_remembered():
    def games(*flags):
        scan_json(SAMPLES / "evening", *flags)
        found = scan_json(SAMPLES / "evening")["games"]
        return sorted(sorted(row["player"] for row in game["ranking"]) for game in found)

    assert games("--move", "oma=new") == [["anna", "jonas"], ["oma"]]
    assert games("--move", "anna=oma") == [["anna", "oma"], ["jonas"]]
    assert games("--restore", "oma", "--restore", "anna", "--drop", "jonas") == [["anna", "oma"]]
    assert games("--restore", "jonas", "--retake", "oma=anna") == [["jonas", "oma"]]
    assert games("--forget") == [["anna", "jonas", "oma"]]


def test_a_missing_sheet_leaves_the_game_open_until_the_suggested_flag_is_given(tmp_path):
    folder = shutil.copytree(SAMPLES / "evening", tmp_path / "evening")
    (folder / "lena.jpg").write_bytes(SHEET.read_bytes()[:300])
    done = run_in_process("kq-scan", folder)
    assert ("jonas is in the lead." in done.stdout, "wins" in done.stdout) == (True, False)
    flag = done.stderr[done.stderr.index("--complete") :].split()[:2]
    assert "jonas wins!" in run_in_process("kq-scan", folder, *flag).stdout


def test_keeping_twice_keeps_one_game():
    for flags in ([], ["--fix", "oma:A1=1"]):
        assert (
            "in the scorebook"
            in run_in_process("kq-scan", SAMPLES / "evening", "--keep", *flags).stderr
        )
    assert len(json.loads(run_in_process("kq-book", "--json").stdout)["games"]) == 1


def test_each_game_gets_a_picture_of_its_ranking(tmp_path):
    scan_json(SAMPLES / "evening", "--out", tmp_path / "out")
    (ranking,) = (tmp_path / "out").glob("2???-??-??-Game-1-Ranking.jpg")
    assert Image.open(ranking).width == 1080
    assert len(list((tmp_path / "out").iterdir())) == 4


@pytest.mark.parametrize(
    ("flags", "start"),
    [(["--lang", "de"], "Datum;"), (["--separator", "Semicolon"], "Date;"), ([], "Date,")],
)
def test_the_separator_goes_by_the_language_unless_it_is_given(tmp_path, flags, start):
    run_in_process("kq-scan", SHEET, "--csv", tmp_path / "t.csv", *flags)
    assert (tmp_path / "t.csv").read_text("utf-8-sig").startswith(start)


@pytest.mark.parametrize("broken", ["csv", "out"])
def test_an_unwritable_output_costs_no_other(tmp_path, broken):
    (tmp_path / "file").touch()
    paths = {"csv": tmp_path / "t.csv", "out": tmp_path / "out"} | {broken: tmp_path / "file/x"}
    done = run_in_process("kq-scan", SHEET, "--keep", "--csv", paths["csv"], "--out", paths["out"])
    assert (done.returncode, "Total: 38" in done.stdout) == (1, True)
    assert "in the scorebook" in done.stderr
    assert [name for name, path in paths.items() if not path.exists()] == [broken]


def test_a_closed_pipe_costs_no_output(tmp_path, home):
    outputs = "--keep", "--csv", tmp_path / "t.csv", "--out", tmp_path / "out"
    reader, writer = os.pipe()
    os.close(reader)
    command = [program("kq-scan"), SAMPLES / "evening", *outputs]
    subprocess.run(command, stdout=writer, stderr=writer, timeout=120)
    os.close(writer)
    assert (tmp_path / "t.csv").read_text("utf-8").count("\n") == 4
    assert len(list((tmp_path / "out").iterdir())) == 4
    assert (home / "scorebook.sqlite3").exists()


def test_a_players_own_sums_are_marked_in_every_output():
    photo = SAMPLES / "added-up.jpg"
    document = scan_json(photo, "--keep")
    (wrong,) = document["sheets"][0]["miscounted"]
    assert wrong["line"] not in document["sheets"][0]["unchecked_bars"]
    assert document["sheets"][0]["score"]["total"] == TRUTH[photo.name]["total"]
    assert document["games"][0]["decided"]
    remark = f"{wrong['line']}: you wrote {wrong['written']}, but it is worth {wrong['points']}"
    for command_line in (
        ["kq-scan", photo],
        ["kq-scan", photo, "--summary"],
        ["kq-book", "--game", "last"],
    ):
        assert remark in run_in_process(*command_line).stdout


def test_a_review_without_a_terminal_is_explained_and_not_advised(tmp_path):
    drawn = page(throws(2), spoiled=dict.fromkeys([1, 8, 15, 22, 28], "scribbled"))
    (tmp_path / "anna.jpg").write_bytes(shoot(drawn).jpeg())
    for photo in (SHEET, tmp_path / "anna.jpg"):
        told = run_in_process("kq-scan", photo, "--review").stderr
        assert told.splitlines()[-1].startswith("The review needs a terminal")
        assert "--review" not in told
    assert "cells are uncertain" in told


def test_no_game_reads_each_sheet_alone_and_still_ranks_them():
    (game,) = scan_json(SAMPLES / "evening", "--no-game")["games"]
    assert (game["cross_checked"], len(game["ranking"])) == (False, 3)
    assert "still ranked" in " ".join(run("kq-scan", "--help").stdout.split())


def test_a_new_photo_of_a_kept_game_does_not_call_the_game_new():
    totals = [f"--total={name}=40" for name in ("Anna", "Ben", "Erika", "Max")]
    run_in_process("kq-book", "--game", "new", *totals)
    run_in_process("kq-score", SAMPLES / "typed.txt", "--join", "last", "--name", "Opa")
    told = run_in_process("kq-scan", SHEET).stderr
    assert "more sheets of this game (Anna, Ben, Erika, …). kq-book" in told
    assert "This photo is not in the scorebook yet" in told
    assert "This game is not" not in told
