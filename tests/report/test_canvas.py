"""Text in pictures: which characters are drawn, and that it stays in its space."""

import unicodedata

import pytest

from kq_vision.report.canvas import INK, Canvas, distinct_names, drawable
from kq_vision.words import Words


def drawn(text):
    canvas = Canvas(60)
    canvas.text((540, 30), text, 40, INK)
    return canvas.image.tobytes()


@pytest.mark.parametrize("emoji", ["🎲", "❤️", "👩🏽\u200d🔧", "🇩🇪"])
def test_what_the_font_lacks_is_left_out(emoji):
    assert drawn(f"{emoji} Oma {emoji} gewinnt{emoji}") == drawn("Oma gewinnt") != drawn("")


def test_letters_and_signs_stay():
    text = "Jürgen  Łukasz Şirin Nguyễn Ζωή Даша – 6×6 … „ß“ 41?"
    assert drawable(text) == text
    assert drawable("Ju\u0308rgen") == "Jürgen"


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Oma 🎲", "Max"], ["Oma", "Max"]),
        (["Anna 🐱", "Anna 🐶"], ["Anna (Katzengesicht)", "Anna (Hundegesicht)"]),
        (["anna", "Anna ❤️"], ["anna", "Anna (Rotes Herz)"]),
        (["🐱", "Max"], ["(Katzengesicht)", "Max"]),
        (["Li 李", "Li 王"], ["Li (1)", "Li (2)"]),
        (["Oma", "OMA"], ["Oma", "OMA"]),
    ],
)
def test_different_names_are_drawn_differently(names, expected):
    spellings = distinct_names(names, Words("de"))
    assert [drawable(spellings.get(name, name)) for name in names] == expected


@pytest.mark.parametrize("name", ["Бабушка", "Σοφία", "Nguyễn Hương", "Dvořák", "Łukasz", "ọ́"])
def test_names_are_drawn_as_letters(name):
    assert drawable(name) == name
    assert drawn(unicodedata.normalize("NFD", name)) == drawn(name)


def test_a_long_name_stays_in_its_place():
    canvas = Canvas(100)
    canvas.text((10, 50), "W" * 250, 40, INK, "lm", room=200)
    beyond = (215, 0, 1080, 100)
    assert canvas.image.crop(beyond) == Canvas(100).image.crop(beyond)
