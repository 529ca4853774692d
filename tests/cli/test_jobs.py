"""The three jobs at the terminal: an evening, a folder of sheets, and putting a digit right."""

import re
import shutil
from datetime import datetime, timedelta

import pytest
from PIL import Image

from kq_vision.photos.times import game_day
from tests.cli.terminal import Terminal
from tests.family import sheet, sheets
from tests.helpers import (
    SAMPLES,
    SCRIBBLED,
    SHEET,
    book,
    book_json,
    page,
    run_in_process,
    shoot,
    throws,
)

EVENING = SAMPLES / "evening"
QUESTION = "Keep this game in the scorebook? Enter: yes"


def test_an_evening_is_kept_with_enter_and_then_its_picture_is_offered(tmp_path, family):
    terminal = Terminal(EVENING, cwd=tmp_path)
    terminal.see("all keys")
    terminal.press("q", "jonas wins!", "New in the scorebook: anna, jonas and oma.", QUESTION)
    terminal.press("\r", "The game is in the scorebook", "picture of the evening")
    assert terminal.finish("\r") == (0, True)
    assert b"D3 was hidden, and the other sheets show" in terminal.written
    (picture,) = tmp_path.glob("*-evening.jpg")
    assert picture.name in "".join(terminal.last_lines)
    assert terminal.last_lines[-1].startswith("Is a digit wrong?")
    assert family.games == [["anna", "jonas", "oma"]]

    again = Terminal(EVENING)  # A kept evening leaves nothing to ask.
    assert again.finish() == (0, True)
    assert b"--keep" not in again.written


def test_an_evening_without_questions_still_asks_whether_to_keep_it(family):
    terminal = Terminal(EVENING)
    for player in ("anna", "jonas", "oma"):
        terminal.see(f"digits of {player}")
        terminal.press("\r")
    terminal.see(QUESTION)
    assert terminal.finish("q") == (0, True)

    terminal = Terminal(EVENING)
    terminal.see("Nothing is left to ask.", QUESTION)
    assert terminal.finish("q") == (0, True)
    assert "not in the scorebook yet" in terminal.last_lines[-2]
    assert family.games == []


def test_without_a_terminal_one_line_mentions_keep_and_new_players_are_named():
    told = run_in_process("kq-scan", EVENING).stderr.splitlines()
    assert sum("--keep" in line for line in told) == 1
    assert told[-1].startswith("Is a digit wrong?")
    told = run_in_process("kq-scan", EVENING, "--keep").stderr
    assert ("new in the scorebook: anna, jonas and oma" in told, "--keep" in told) == (True, False)
    assert (
        "new in the scorebook"
        not in run_in_process("kq-scan", SHEET, "--name", "Oma", "--keep").stderr
    )
    assert "new in the scorebook: Omma" in book("--game", "last", "--total", "Omma=41")


def test_with_keep_a_new_name_is_confirmed_at_the_terminal(tmp_path, family):
    terminal = Terminal(shutil.copy(SHEET, tmp_path / "Weihnachten.jpg"), "--keep")
    terminal.see("New in the scorebook: Weihnachten.")
    assert family.games == []
    terminal.press("nOma\r", "New in the scorebook: Oma.")
    assert terminal.finish("\r") == (0, True)
    assert (family.games, family.view().known) == ([["Oma"]], {"Oma": 1})


@pytest.fixture
def pile(tmp_path):
    """Five sheets from as many games and days. One has a cell to ask about."""
    for day in range(1, 5):
        photo = shoot(page(throws(day), seed=day), seed=day).jpeg()
        (tmp_path / f"IMG_2026010{day}_190000.jpg").write_bytes(photo)
    shutil.copy(SCRIBBLED, tmp_path / "IMG_20260105_190000.jpg")
    return tmp_path


def test_unrelated_sheets_are_one_table_and_only_their_cells_are_asked_about(pile, family):
    done = run_in_process("kq-scan", pile)
    lines = done.stdout.splitlines()
    assert lines[0].split() == ["Photo", "Total", "To", "check"]
    assert re.fullmatch(r" IMG_20260105_190000.jpg +\d+\?  C2 *", lines[5])
    assert lines[6].startswith("Most of these sheets share no game")
    assert not re.search("wins|lead|--move|--keep", done.stdout + done.stderr)

    terminal = Terminal(pile)
    terminal.see("C2: I can't read this", "1 question left", "q: stop")
    assert terminal.finish("q") == (0, True)
    assert any("share no game" in line for line in terminal.last_lines)
    assert family.games == []


def test_fix_says_what_it_changed():
    told = run_in_process("kq-scan", SHEET, "--fix", "D1=7").stderr
    assert "D1 was 3 and is now 7. The total was 38 and is now 41." in told
    told = run_in_process("kq-scan", SCRIBBLED, "--fix", "C2=empty").stderr
    assert "C2 was unreadable and is now empty. The sheet has no total" in told


def test_a_fix_that_moves_the_win_says_so_in_both_commands():
    sevens = [flag for column in "ABCDEF" for flag in ("--fix", f"oma:{column}1=7")]
    told = run_in_process("kq-scan", EVENING, "--keep", *sevens).stderr
    assert re.search(r"oma: A1 .* The total was \d+ and is now \d+\.", told)
    assert "it is now oma, and was jonas." in told
    shown = book("--game", "last", *(flag.replace("=7", "=auto") for flag in sevens))
    assert re.search(r"oma, game \S+: A1 .* The total was \d+ and is now \d+\.", shown)
    assert "This changes the winner: it is now jonas, and was oma." in shown


def test_the_next_morning_shows_and_draws_all_of_yesterdays_games(family, tmp_path):
    day = game_day(datetime.now()) - timedelta(days=1)
    evening = datetime(day.year, day.month, day.day, 19)
    later = evening + timedelta(hours=1)
    family.keep(*sheets(1, taken=evening), *sheets(2, taken=later), sheet("dirk", 2, taken=later))
    shown = book("--game", "gestern", "--out", tmp_path / "out")
    assert all(text in shown for text in ("game 1", "game 2", "the evening", f"--game {day}/1"))
    (picture,) = (tmp_path / "out").iterdir()
    assert (picture.name, Image.open(picture).width) == (f"{day}-evening.jpg", 1080)
    short = f"{day.day}.{day.month}."
    assert [len(game["sheets"]) for game in book_json("--game", short)["games"]] == [3, 4]

    for change in (["--fix", "anna:A1=1"], ["--total", "Opa=41"]):
        assert f"as in {day}/2" in book("--game", short, *change, status=2)
    assert f"dirk, game {day}/2: A1" in book("--game", short, "--fix", "dirk:A1=1")
    assert f"anna, game {day}/1: A1" in book("--game", f"{short}/1", "--fix", "anna:A1=1")
