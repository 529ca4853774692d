"""The texts of both languages, and how their blanks are filled."""

import re
from datetime import date

import pytest

from kq_vision.words import LANGUAGES, Words, catalogue, listing, printable
from tests.helpers import ROOT


def test_both_languages_have_the_same_texts_and_blanks():
    def blanks(language):
        return {key: set(re.findall(r"\{\w+\}", text)) for key, text in catalogue(language).items()}

    assert blanks("de") == blanks("en")


def test_every_key_in_the_source_has_a_text():
    kinds = "|".join({key.split(".")[0] for key in catalogue("en") if "." in key})
    files = [p for p in (ROOT / "kq_vision").rglob("*") if p.suffix in (".py", ".js", ".html")]
    used = {
        key for p in files for key in re.findall(rf'"((?:{kinds})\.[\w.-]+)"', p.read_text("utf-8"))
    }
    assert len(used) > 100
    assert used - set(catalogue("en")) == {"rules.toml", "rules.toml.txt"}


def test_users_text_cannot_steer_a_terminal():
    assert printable("Jü\x1b[2J\n\u202e\udcff") == "Jü?[2J???"


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ([], ""),
        (["Oma"], "Oma"),
        (["Oma", "Max"], "Oma und Max"),
        (["Jürgen", "Oma", "Max"], "Jürgen, Oma und Max"),
    ],
)
def test_a_list_has_commas_and_one_and(names, expected):
    assert Words("de").join(names) == expected


def test_a_date_is_written_as_the_language_does():
    assert Words("de")("saved", path=date(2026, 11, 7)).endswith("07.11.2026")
    assert Words("en")("saved", path=date(2026, 11, 7)).endswith("2026-11-07")


@pytest.mark.parametrize(
    ("game", "expected"),
    [("2026-11-07/2", "07.11.2026/2"), ("2026-13-45/2", "2026-13-45/2"), ("gestern", "gestern")],
)
def test_a_games_label_has_a_german_date_in_german(game, expected):
    assert f"--game {expected}" in Words("de")("book.undecided-hint", count=1, game=game)


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_text_has_doubled_punctuation(language):
    assert [text for text in catalogue(language).values() if re.search(r",,|, ,|;;", text)] == []


def test_no_full_stop_follows_an_ellipsis():
    words = Words("en")
    assert words("review.new-players", names=listing(["Oma", "Max"], 1)).endswith(": Oma, …")
    assert words("review.new-players", names=listing(["Oma", "Max"], 2)).endswith(": Oma, Max.")
