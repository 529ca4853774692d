"""The review, in a real pseudo-terminal whose screen is emulated."""

import json
import os
import re
import shutil
import signal

import numpy as np
import pytest
from PIL import Image

from kq_vision.sheets import digits_by_cell
from tests.cli.terminal import CTRL_Z, ESC, LEFT, RIGHT, UP, Terminal
from tests.family import Family
from tests.helpers import (
    SAMPLES,
    SCRIBBLED,
    SHEET,
    TRUTH,
    flat,
    page,
    run,
    scan_json,
    shoot,
    shuffled,
    throws,
)
from tools.synth.filling import Filling
from tools.synth.glyphs import Pen, invented_handwriting
from tools.synth.page import draw_page

RED_PEN = Pen(colour=(190, 30, 30))
RANKING = "Tab: look at it"


@pytest.fixture
def spoiled(tmp_path):
    """A photo with three cells to ask about."""
    drawn = page(throws(2), spoiled=dict.fromkeys([1, 15, 28], "scribbled"))
    (tmp_path / "anna.jpg").write_bytes(shoot(drawn).jpeg())
    return tmp_path / "anna.jpg"


@pytest.fixture
def evening(tmp_path):
    """The sample game, under a camera's file names."""
    for number, photo in enumerate(sorted((SAMPLES / "evening").iterdir())):
        shutil.copy(photo, tmp_path / f"IMG_{number}.jpg")
    return tmp_path


def answers(photo, status=0):
    sheet = scan_json(photo, status=status)["sheets"][0]
    places = ((r, c) for r in range(6) for c in range(6) if sheet["confidence"][r][c] == 1)
    return {f"{'ABCDEF'[c]}{r + 1}": sheet["digits"][r][c] for r, c in places}


def asked(shown):
    return re.search(r"^([A-F][1-6]): ", shown, re.MULTILINE)[1]


def kept(home):
    return bool(Family(home).everything())


def has_braille(shown):
    return bool(re.search("[\u2801-\u28ff]", shown))


def test_one_key_answers_each_cell_and_the_last_leads_to_the_ranking(spoiled, home):
    terminal = Terminal(spoiled)
    shown = terminal.see("3 questions left", "all keys")
    assert ("anna" in shown.splitlines()[0], shown.count("▀"), has_braille(shown)) == (
        True,
        450,
        True,
    )
    first = asked(shown)
    terminal.press("3", "2 questions left", "3!")
    terminal.press("b", f"{first}: you set this to 3")
    terminal.press("4", "4!")
    terminal.press("s7", RANKING, "One question is still open")
    assert terminal.finish("q") == (0, True)
    assert (answers(spoiled)[first], sorted(answers(spoiled).values())) == (4, [4, 7])
    assert not kept(home)


def test_enter_accepts_no_guess_for_an_unreadable_cell():
    terminal = Terminal(SCRIBBLED)
    assert "Enter" not in terminal.see("C2: I can't read this", "all keys")
    terminal.press("\r", "I have no guess here")
    assert terminal.finish("q") == (0, True)
    assert answers(SCRIBBLED) == {}


def test_any_cell_can_be_reached_and_the_player_named():
    terminal = Terminal(SCRIBBLED, NO_COLOR="1")
    terminal.see("C2:")
    terminal.press(UP + LEFT, "B1: I read")
    terminal.press("e", "incomplete", ".!")
    terminal.press("n", "Whose sheet")
    terminal.press("qà Käthx\x7fe\r", "qà Käthe · ")
    assert not re.search(rb"\[[\d;]*[34]8;5;", terminal.written)
    assert terminal.finish("q") == (1, True)
    assert answers(SCRIBBLED, 1) == {"B1": None}
    assert scan_json(SCRIBBLED, status=1)["sheets"][0]["player"] == "qà Käthe"


def test_asked_for_it_opens_on_a_clean_sheet_where_a_cell_is_set_and_taken_back():
    terminal = Terminal(SHEET, "--review")
    assert has_braille(terminal.see("A1: I read 7", "all keys"))
    terminal.press("1", "A1: you set this to 1", "1!", "A1 was 7 and is now 1. The total was 38")
    terminal.press("x", "A1: I read 7")
    terminal.press("u", "A1: you set this to 1")
    terminal.press("u", "A1: I read 7")
    terminal.press("u", "nothing to undo")
    terminal.press("v", "[7 ]")
    terminal.press("?", "Any key goes back")
    terminal.press("5", "A1: I read 7")
    assert terminal.finish(ESC) == (0, True)
    assert answers(SHEET) == {}


@pytest.mark.parametrize("ending", ["ctrl-c", "terminate", "hang-up"])
def test_an_interruption_loses_no_answer(spoiled, ending):
    terminal = Terminal(spoiled)
    first = asked(terminal.see("3 questions left", "all keys"))
    terminal.press("3", "2 questions left")
    if ending == "hang-up":
        terminal.process.close()
    else:
        if ending == "terminate":
            terminal.process.kill(signal.SIGTERM)
        assert terminal.finish("\x03" * (ending == "ctrl-c")) == (130, True)
    assert answers(spoiled) == {first: 3}


def test_a_clean_sheet_gets_no_review_whatever_its_name(tmp_path):
    terminal = Terminal(shutil.copy(SHEET, tmp_path / "photo.jpg"), PYTHONPROFILEIMPORTTIME="1")
    assert terminal.finish() == (0, True)
    assert (b"Total" in terminal.written, b"prompt_toolkit" in terminal.written) == (True, False)


def test_an_evening_is_named_and_kept(evening, home):
    terminal = Terminal(evening)
    assert has_braille(terminal.see("IMG_0", "Whose sheet is this?"))
    assert b"Sorting the sheets into games" in terminal.written
    terminal.press("Anna\r", "IMG_1", "1 Anna (in this game)")
    terminal.press("1", "IMG_2")
    terminal.press(CTRL_Z, "IMG_1 · ")
    terminal.press("x" * 41 + "\r", "1 to 40 characters")
    terminal.press("\x15Jonas 2\r", "IMG_2", "2 Jonas 2")
    terminal.press("Oma\rr", "Jonas 2 wins!", "New in the scorebook: Anna, Jonas 2 and Oma.")
    terminal.press("\r", "picture of the evening")
    assert terminal.finish("n\r") == (0, True)
    assert kept(home)
    assert b"The game is in the scorebook" in terminal.written
    assert [s["player"] for s in scan_json(evening)["sheets"]] == ["Anna", "Jonas 2", "Oma"]


def test_a_sheet_is_dropped_and_moved_in_german(evening):
    terminal = Terminal(evening, "--lang", "de")
    terminal.see("Wem gehört dieses Blatt?")
    shown = terminal.press(ESC, "Das Blatt „IMG_1“ gewinnt!", "Blatt wählen")
    terminal.press(UP * (int(re.search(r"> +(\d)", shown)[1]) - 1) + "d", "herausgenommen")
    terminal.press("u", "Das Blatt „IMG_1“ gewinnt!")
    terminal.press("m", "Wohin gehört das Blatt von IMG_1?", "2 in ein eigenes Spiel")
    terminal.press("2r", "Spiel 2")
    assert terminal.finish("q") == (0, True)
    assert [sheet["game"] for sheet in scan_json(evening)["sheets"]] == [0, 1, 0]


def test_a_turned_field_is_remembered_and_turned_back():
    terminal = Terminal(SHEET, "--review")
    terminal.see("A1:")
    terminal.press("f", "Are these the sheet's 36 cells")
    assert terminal.finish("tq")[0] in (0, 1)
    turned = json.loads(run("kq-scan", "--json", SHEET).stdout)
    assert turned["sheets"][0]["digits"] != TRUTH["sheet.jpg"]["digits"]
    terminal = Terminal(SHEET, "--review")
    terminal.see("all keys")
    terminal.press("fttt", "Total: 38 ")
    assert terminal.finish("q") == (0, True)
    assert scan_json(SHEET)["sheets"][0]["digits"] == TRUTH["sheet.jpg"]["digits"]


def test_it_fits_the_terminal_after_a_resize():
    terminal = Terminal(SCRIBBLED)
    terminal.see("C2:", "all keys")
    terminal.resize(50, 16)
    assert not has_braille(terminal.see("C2:", "[? ]", "keys"))
    terminal.resize(120, 40)
    assert has_braille(terminal.see("C2:", "all keys"))
    assert terminal.finish("q") == (0, True)


def test_a_terminal_without_unicode_gets_plain_characters():
    terminal = Terminal(SCRIBBLED, "--lang", "de", PYTHONIOENCODING="ascii")
    terminal.see("C2:", "[? ]", "@", "spaeter")
    assert terminal.finish("q") == (0, True)
    assert terminal.written.isascii()


@pytest.mark.parametrize("mishap", ["changed", "gone"])
def test_a_photo_that_changes_still_shows_the_handwriting_that_was_read(evening, mishap):
    terminal = Terminal(evening, "--out", evening / "out")
    terminal.see("IMG_0", "Whose sheet")
    (evening / "IMG_1.jpg").unlink()
    if mishap == "changed":
        shutil.copy(SHEET, evening / "IMG_1.jpg")
    assert has_braille(terminal.press("\r", "IMG_1 · Total: 31", "no more names"))
    terminal.press(ESC, RANKING)
    assert terminal.finish("q") == (0, True)
    assert len(list((evening / "out").iterdir())) == 4


def test_the_book_is_reviewed_when_the_photo_is_gone(spoiled, family):
    scan_json(spoiled, "--keep")
    spoiled.unlink()
    terminal = Terminal("--review", command="kq-book")
    shown = terminal.see("3 questions left", "all keys")
    assert (has_braille(shown), shown.count("▀")) == (True, 450)
    terminal.press("7", "2 questions left")
    assert terminal.finish("q") == (0, True)
    assert family.game.sheets[0].answered == [asked(shown)]


def test_a_home_folder_that_cannot_be_written_is_told_and_fails_the_keeping(home):
    home.write_text("a file in the way")
    terminal = Terminal(SCRIBBLED)
    terminal.see("C2:")
    terminal.press("7r", RANKING)
    assert terminal.finish("k") == (1, True)
    assert b"KQ_HOME" in terminal.written
    assert b"game is in the scorebook" not in terminal.written


def test_a_known_hand_costs_no_key_and_one_action_corrects_it(tmp_path):
    rng = np.random.default_rng(3)
    handwritings = [invented_handwriting(rng, 0.8) for _ in range(2)]
    for game in (1, 2):
        (tmp_path / str(game)).mkdir()
        for seat, name in enumerate(["Anna", "Ben"] if game == 1 else ["IMG_1", "IMG_2"]):
            filling = Filling(shuffled(throws(game), seat), handwritings[seat], Pen())
            drawn = draw_page("bars", filling, rng, 80)
            (tmp_path / f"{game}/{name}.jpg").write_bytes(shoot(drawn, seed=game).jpeg())
    scan_json(tmp_path / "1", "--keep")
    terminal = Terminal(tmp_path / "2", "--review")
    assert "Whose" not in terminal.see("all keys")
    terminal.press("r", "Anna*", "Ben*", "* recognised by the handwriting")
    terminal.press("n", "Whose sheet")
    terminal.press("Kim\r", RANKING, "Kim ")
    assert terminal.finish("q") == (0, True)
    named = sorted(sheet["named_by"] for sheet in scan_json(tmp_path / "2")["sheets"])
    assert named == ["handwriting", "person"]


def test_the_keys_at_the_name_prompt_work_and_make_no_player(evening, family):
    terminal = Terminal(evening)
    terminal.see("IMG_0", "Whose sheet is this?", "u and Enter: undo", "no more names")
    terminal.press("Anne\r", "IMG_1")
    terminal.press("u", "Press Enter to use the key u")
    terminal.press("\r", "IMG_0 · ")
    terminal.press("w\r", "I ask only what could change who wins")
    terminal.press("x\r", '"x" does nothing here')
    terminal.press("?", "Any key goes back")
    terminal.press(" uwe\r", "1 uwe")
    terminal.press("g\r", "What is the guest's name?")
    terminal.press("Kim\r", "2 Kim")
    shown = terminal.press("Oma\r", "New in the scorebook: uwe, Kim and Oma.", RANKING)
    assert re.search(r"Kim +31 +guest", shown)
    terminal.press("\r", "picture of the evening")
    assert terminal.finish("n\r") == (0, True)
    assert (family.games, family.view().guests) == ([["Kim", "Oma", "uwe"]], ["Kim"])


def test_the_ink_has_its_colour_and_a_key_opens_the_photo(tmp_path):
    handwriting = invented_handwriting(np.random.default_rng(0), 0.4)
    filling = Filling(throws(1), handwriting, RED_PEN, spoiled={14: "scribbled"})
    drawn = draw_page("bars", filling, np.random.default_rng(0), 80)
    (tmp_path / "a.jpg").write_bytes(shoot(drawn).jpeg())
    # This stands in for the system's viewer, and keeps the picture that it is asked to show.
    for name in ("xdg-open", "open"):
        (tmp_path / name).write_text(f'#!/bin/sh\nfor a; do :; done\ncp "$a" {tmp_path}/shown\n')
        (tmp_path / name).chmod(0o755)
    path = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    terminal = Terminal(tmp_path / "a.jpg", "--review", PATH=path)
    terminal.see("p: open the photo")
    cells = [cell for line in terminal.screen.buffer.values() for cell in line.values()]
    inks = {cell.fg for cell in cells if has_braille(cell.data)}
    ((red, green, blue),) = map(bytes.fromhex, inks)
    assert red > 2 * max(green, blue)
    terminal.press("p", "opens in a window of its own")
    assert terminal.finish("q") == (0, True)
    assert Image.open(tmp_path / "shown").size == (1200, 900)


def test_a_new_players_digits_are_checked_on_one_screen(family):
    terminal = Terminal(SAMPLES / "evening")
    shown = terminal.see("This is how I read the digits of anna.", "type the right digit")
    examples = re.findall(r"(\d)\?? \(([A-F][1-6])\)", shown)
    digits = [int(digit) for digit, _ in examples]
    assert digits == sorted(set(flat(TRUTH["evening/anna.jpg"]["digits"])))
    assert shown.count("▀") == len(examples) * 14 * 7
    terminal.press("5", "First pick the wrong one")
    terminal.press(RIGHT + RIGHT + "9", "[9!]")
    terminal.press("\r", "digits of jonas")
    terminal.press("r", RANKING)
    terminal.press("\r", "picture of the evening")
    terminal.finish("n\r")
    (anna,) = family.game.sheets_of("anna")
    stored = [digits_by_cell(anna)[cell] for _, cell in examples]
    assert stored == [digits[0], 9, *digits[2:]]
    assert set(anna.answered) == {cell for _, cell in examples}


@pytest.mark.parametrize("flags", [[], ["--keep"]])
def test_an_interrupted_evening_says_that_it_was_not_kept(evening, home, flags):
    terminal = Terminal(evening, *flags)
    terminal.see("IMG_0", "Whose sheet is this?")
    terminal.press("Anna\r", "IMG_1")
    assert terminal.finish("\x03") == (130, True)
    assert terminal.written.count(b"games were not kept, but your answers are remembered") == 1
    assert not kept(home)
    assert scan_json(evening)["sheets"][0]["player"] == "Anna"
