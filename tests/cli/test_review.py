"""The review, in a real pseudo-terminal whose screen is emulated."""

import os
import shutil
import signal
import time

import pexpect
import pyte
import pytest

from tests.helpers import SCRIBBLED, SHEET, need, page, program, scan_json, shoot, throws


class Terminal:
    def __init__(self, *arguments, **environment):
        need(os.name == "posix", "needs a POSIX pseudo-terminal")
        self.screen = pyte.Screen(80, 24)
        self.stream = pyte.ByteStream(self.screen)
        environment = {
            **os.environ,
            "TERM": "xterm-256color",
            "PYTHONIOENCODING": "utf-8",
            **environment,
        }
        self.process = pexpect.spawn(
            program("kq-scan"), list(map(str, arguments)), env=environment, dimensions=(24, 80)
        )

    def see(self, text):
        deadline = time.monotonic() + 60
        while text not in (shown := "\n".join(self.screen.display)):
            assert time.monotonic() < deadline, shown
            self.stream.feed(self.process.read_nonblocking(65536, 60))
        return shown

    def press(self, keys, then):
        self.process.send(keys)
        return self.see(then)

    def finish(self):
        self.process.expect(pexpect.EOF)
        echoes = self.process.getecho()
        self.process.close()
        return self.process.exitstatus, echoes


@pytest.fixture
def spoiled(tmp_path):
    """A photo with three cells to ask about, and their order."""
    drawn = page(throws(2), spoiled=dict.fromkeys([1, 15, 28], "scribbled"))
    (tmp_path / "anna.jpg").write_bytes(shoot(drawn).jpeg())
    cells = scan_json(tmp_path / "anna.jpg")["sheets"][0]["uncertain"]
    assert sorted(cells) == ["B1", "D3", "E5"]
    return tmp_path / "anna.jpg", cells


def answers(photo, status=0):
    sheet = scan_json(photo, status=status)["sheets"][0]
    places = ((r, c) for r in range(6) for c in range(6) if sheet["confidence"][r][c] == 1)
    return {f"{'ABCDEF'[c]}{r + 1}": sheet["digits"][r][c] for r, c in places}


def test_one_key_answers_each_cell_in_order(spoiled):
    photo, (first, second, third) = spoiled
    terminal = Terminal(photo)
    shown = terminal.see(f"{first}:")
    assert "anna" in shown.splitlines()[0]
    assert shown.count("▀") == 450
    terminal.press("3", f"{second}:")
    terminal.press("b", f"{first}: you set this to 3")
    terminal.press("4", f"{second}:")
    terminal.press("s", f"{third}:")
    terminal.press("\r7", "Please check")
    assert terminal.finish() == (0, True)
    assert answers(photo) == {first: 4, third: 7}


def test_any_cell_can_be_reached_and_the_player_named():
    terminal = Terminal(SCRIBBLED, NO_COLOR="1")
    terminal.see("C2:")
    terminal.press("\x1b[A\x1b[D", "B1:")
    terminal.press("e", "incomplete")
    terminal.press("n", "name for")
    terminal.press("Käthx\x7fe\rq", "Incomplete: one cell")
    assert terminal.finish() == (1, True)
    assert answers(SCRIBBLED, 1) == {"B1": None}
    assert scan_json(SCRIBBLED, status=1)["sheets"][0]["player"] == "Käthe"


@pytest.mark.parametrize("ending", ["ctrl-c", "terminate", "hang-up"])
def test_an_interruption_loses_no_answer(spoiled, ending):
    photo, (first, second, _) = spoiled
    terminal = Terminal(photo)
    terminal.see(f"{first}:")
    terminal.press("3", f"{second}:")
    if ending == "hang-up":
        terminal.process.close()
    else:
        terminal.process.kill(
            signal.SIGTERM
        ) if ending == "terminate" else terminal.process.sendintr()
        assert terminal.finish() == (130, True)
    assert answers(photo) == {first: 3}


def test_a_cameras_file_name_is_offered_a_better_one(tmp_path):
    photo = shutil.copy(SHEET, tmp_path / "IMG_4711.jpg")
    terminal = Terminal(photo)
    terminal.see('name for "IMG_4711"')
    terminal.press("Oma\r", "Total")
    assert terminal.finish() == (0, True)
    assert scan_json(photo)["sheets"][0]["player"] == "Oma"


def test_questions_that_cannot_change_the_winner_can_be_left(tmp_path):
    doubtful = page(throws(2), spoiled=dict.fromkeys(range(0, 35, 7), "scribbled"))
    (tmp_path / "anna.jpg").write_bytes(shoot(doubtful).jpeg())
    (tmp_path / "ben.jpg").write_bytes(shoot(page([7] * 18 + [5] * 18)).jpeg())
    terminal = Terminal(tmp_path)
    terminal.see("could change the winner (0)")
    terminal.press("w", "ben wins!")
    assert terminal.finish() == (0, True)
