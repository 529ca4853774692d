import json
import os
import subprocess
import sys
from typing import Annotated

import pytest

from kq_vision.cli import flags, output
from kq_vision.errors import UsageError
from kq_vision.words import Words, catalogue
from tests.helpers import SAMPLES, SHEET, need, run


def example(
    paths: Annotated[list[str], flags.Flag()],
    fixes: Annotated[list[str] | None, flags.Flag("--fix", help="help.lang", group="mend")] = None,
    game: Annotated[bool | None, flags.Flag("--game/--no-game", help="help.lang")] = None,
    corners: Annotated[str | None, flags.Flag("--corners", help="help.lang")] = None,
):
    pass


def parse(line):
    return flags.parse(flags.parameters(example), line.split())


def test_flags_and_arguments_in_any_order():
    assert parse("a --fix=C2=7 - --game --corners -5,3 --fix x --no-game -- --help") == {
        "paths": ["a", "-", "--help"],
        "fixes": ["C2=7", "x"],
        "game": False,
        "corners": "-5,3",
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "is missing"),
        ("a --corner 1", "Did you mean --corners"),
        ("a -x", "no option -x"),
        ("a --fix", "lacks its value"),
        ("a --game=yes", "takes none"),
    ],
)
def test_a_slip_is_named(line, message):
    with pytest.raises(UsageError, match=message):
        parse(line)


def test_help_groups_the_flags_and_ends_with_examples(monkeypatch):
    monkeypatch.setitem(catalogue("de"), "help.group.mend", "Berichtigen")
    text = flags.help_text("kq-sheet", flags.parameters(example), Words("de"))
    *_, mend, other, examples = text.split("\n\n")
    assert (mend.split()[:2], "--fix" in other) == (["Berichtigen:", "--fix"], False)
    assert other.startswith("Weitere Optionen:\n  --game / --no-game ")
    assert examples.startswith("Beispiele:\n  kq-sheet blatt.pdf")


def test_on_windows_brackets_are_part_of_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("Foto [1].jpg", "Foto 1.jpg"):
        (tmp_path / name).touch()
    given = ["Foto [1].jpg", "Foto [1].*", "*1.jpg", "C2=?"]
    assert list(flags.expand_wildcards(given)) == [given[0], given[0], "Foto 1.jpg", "C2=?"]


CHATTY = """
from kq_vision.cli import command, output
def chat():
    output.show(["a table"]), output.show_json({}), print("more"), output.tell("went on")
    return 0
command.run("chat", chat)
"""


def chat_into(target):
    done = subprocess.run([sys.executable, "-c", CHATTY], stdout=target, stderr=subprocess.PIPE)
    return done.returncode, done.stderr.decode().splitlines()


def test_a_closed_pipe_does_not_end_the_run():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert chat_into(pipe) == (1, ["went on"])


def test_a_full_disk_is_told_at_the_end():
    need(os.path.exists("/dev/full"), "needs /dev/full")
    with open("/dev/full", "wb") as full:
        status, (first, last) = chat_into(full)
    assert (status, first, "the disk is full" in last) == (1, "went on", True)


def test_json_holds_only_valid_text(capsys):
    output.show_json({"photo": "J\udcfcrgen 🎲.jpg"})
    assert json.loads(capsys.readouterr().out) == {"photo": "J\ufffdrgen 🎲.jpg"}


def test_rules_as_notepad_saves_them(home):
    home.mkdir()
    (home / "rules.toml.txt").write_text('diagonals = "none"', "utf-8-sig")
    assert "House rules" in run("kq-score", SAMPLES / "typed.txt").stdout
    (home / "rules.toml").touch()
    assert "rules.toml.txt is not used" in run("kq-score", SAMPLES / "typed.txt").stderr


def test_an_opencv_that_cannot_load_is_explained(tmp_path):
    (tmp_path / ("cv2.pyd" if os.name == "nt" else "cv2.so")).write_bytes(b"broken")
    search_path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    done = run("kq-scan", SHEET, PYTHONPATH=search_path)
    assert (done.returncode, "OpenCV can't be loaded" in done.stderr) == (1, True)
