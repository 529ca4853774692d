import json
import os

import pytest

from tests.helpers import SAMPLES, TRUTH, need, run

TYPED = SAMPLES / "typed.txt"


def test_json_from_standard_input():
    document = json.loads(
        run("kq-score", "--json", stdin=TYPED.read_text().encode("utf-16")).stdout
    )
    assert list(document) == ["version", "rules", "digits", "score"]
    assert (document["digits"], document["score"]["total"]) == (
        TRUTH["sheet.jpg"]["digits"],
        TRUTH["sheet.jpg"]["total"],
    )


def test_the_homes_rules_are_the_default_and_are_named(home):
    home.mkdir()
    (home / "rules.toml").write_text("pair_with_four = false\n[points]\nsix = 25")
    shown = run("kq-score", TYPED, "--diagonals", "none", "--lang", "de").stdout
    assert "Summe: 36" in shown
    assert "Hausregeln: die Diagonalen zählen nicht; ein Zwilling neben einem Vierling" in shown
    assert "Sechsling = 25" in " ".join(shown.split())


def test_a_misspelt_rule_is_refused_by_name(tmp_path):
    (tmp_path / "r.toml").write_text("pair_with_for = false")
    done = run("kq-score", TYPED, "--rules", tmp_path / "r.toml")
    assert (done.returncode, '"pair_with_for"' in done.stderr) == (2, True)


def test_bad_digits_fail_with_one_line():
    done = run("kq-score", stdin=b"7" * 35)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)


@pytest.mark.parametrize(
    ("encoding", "straight"),
    [("ascii", "6er-Strasse"), ("cp850", "6er-Straße"), ("cp1252", "6er-Straße")],
)
def test_a_console_that_is_not_utf_8(encoding, straight):
    shown = run("kq-score", TYPED, encoding=encoding, LANGUAGE="de_DE").stdout
    assert straight in shown
    assert "?" not in shown


def test_no_color_is_honoured():
    need(os.name == "posix", "Windows gets no colours through a pipe")
    assert "36m" in run("kq-score", TYPED, FORCE_COLOR="1", TERM="xterm").stdout
    assert "36m" not in run("kq-score", TYPED, FORCE_COLOR="1", TERM="xterm", NO_COLOR="1").stdout


@pytest.mark.parametrize("command", ["kq-scan", "kq-score", "kq-sheet", "kq-serve"])
def test_help_in_both_languages_and_the_version(command):
    assert "Usage" in run(command, "--help").stdout
    assert "Diese Hilfe" in run(command, "--help", "--lang=de").stdout
    assert run(command, "--version").stdout.startswith("kreuz-und-quer-scanner 1.")
