import pytest

from kq_vision.report.canvas import INK, Canvas, drawable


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
