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
