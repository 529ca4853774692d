import json
import os
import re
import subprocess
import sys

import pytest

from kq_vision.cli import output, usage
from tests.helpers import SAMPLES, SHEET, need, run


@pytest.mark.parametrize(
    ("line", "english", "german"),
    [
        ("", 'which photo or folder to read, as in "kq-scan ', "fehlt das Foto"),
        ("a --corner 1", "Did you mean --corners", "Meinst du --corners"),
        ("a -x", "no option -x", "-x gibt es nicht"),
        ("a --fix", "--fix needs a value", "fehlt noch eine Angabe"),
        ("a --name --json", "--name needs a value", "fehlt noch eine Angabe"),
        ("a --game=yes", "takes no value", "steht allein"),
    ],
)
def test_a_slip_is_named_in_the_persons_language(line, english, german):
    for language, message in (("en", english), ("de", german)):
        done = run("kq-scan", *line.split(), LANGUAGE=language)
        assert (done.returncode, done.stdout, message in done.stderr) == (2, "", True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("kq-sheet", 'PDF file is to be called, as in "kq-sheet blank.pdf".'),
        ("kq-sheet a.pdf b.pdf", '"b.pdf" is one word too many. The command looks like "kq-sheet '),
        ("kq-book --player Oma Erika", '"Erika" is one word too many'),
    ],
)
def test_a_missing_or_extra_argument_is_named_with_an_example(line, message):
    done = run(*line.split())
    assert (done.returncode, done.stdout, message in done.stderr) == (2, "", True)


@pytest.mark.parametrize("command", ["kq-scan", "kq-book"])
def test_the_german_help_has_no_english_placeholder(command):
    text = run(command, "--help", "--lang", "de").stdout
    assert not re.search(r"\b(SHEET|GAME|OTHER|FILE|DATE|DIR|Usage|Options)\b", text)
    assert text.index("--today") < text.index("--fix") < text.index("Beispiele:")


@pytest.mark.parametrize(("words", "shown"), [([SHEET], "Total: 38"), (["book"], "is empty")])
def test_python_starts_the_commands_where_the_path_is_not_set(words, shown):
    call = [sys.executable, "-m", "kq_vision", *words]
    assert shown in subprocess.run(call, capture_output=True, check=True).stdout.decode()


def test_a_folder_that_powershell_ended_with_a_quote(tmp_path):
    assert list(usage.expand_wildcards([f'{tmp_path}"'])) == [str(tmp_path)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("rules.toml.rtf", "{\\rtf1 diagonals}", "rules.toml.rtf is not used"),
        ("rules.toml", "diagonals = \u201cmain\u201d", "curly quotes"),
    ],
)
def test_rules_as_textedit_saves_them(home, name, text, message):
    home.mkdir()
    (home / name).write_text(text, "utf-8")
    assert message in run("kq-score", SAMPLES / "typed.txt").stderr


def test_on_windows_brackets_are_part_of_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("Foto [1].jpg", "Foto 1.jpg"):
        (tmp_path / name).touch()
    given = ["Foto [1].jpg", "Foto [1].*", "*1.jpg", "C2=?"]
    assert list(usage.expand_wildcards(given)) == [given[0], given[0], "Foto 1.jpg", "C2=?"]


CHATTY = """
from kq_vision.cli import command, output, styled
def chat():
    styled.show(["a table"]), output.show_json({}), print("more"), output.tell("went on")
    return 0
raise SystemExit(command.run("kq-score", chat))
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
