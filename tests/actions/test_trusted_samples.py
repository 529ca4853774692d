"""Which samples of a handwriting rest on more than the scanner's own reading."""

from kq_vision.actions.opening import open_scorebook
from kq_vision.book.lessons import load_lessons
from kq_vision.networks.handwriting_model import handwriting_model
from kq_vision.weigh.handwriting import NO_LABEL
from tests.games.made_up_games import THROWS, at
from tests.helpers import made_up_photo, scan_of, shuffled, throws


def trusted_digits(home, annas_digits, bens_digits, answered=()):
    """Keep a game of two, and give the digits of which Anna then has a trusted sample."""

    def photo(name, digits):
        shapes = handwriting_model().means[digits].astype("float16")
        return made_up_photo(digits, name, shapes=shapes, photo=f"{name}.jpg", taken=at(0))

    scan = scan_of(photo("Anna", annas_digits), photo("Ben", bens_digits), home=home)
    for cell in answered:
        scan.answer("Anna", cell, annas_digits[cell])
    scan.keep()
    with open_scorebook(home).read() as db:
        (lesson,) = [lesson for lesson in load_lessons(db) if lesson.player == "Anna"]
    return set(lesson.trusted.tolist()) - {NO_LABEL}


def test_with_own_throws_only_an_answered_cell_is_trusted(tmp_path):
    assert trusted_digits(tmp_path, THROWS, throws(7), answered=[0]) == {THROWS[0]}


def test_shared_throws_bear_out_each_digit_but_those_whose_counts_differ(tmp_path):
    one_seven_misread = [4, *THROWS[1:]]
    trusted = trusted_digits(tmp_path, one_seven_misread, shuffled(THROWS, 1))
    assert trusted == set(THROWS) - {4, 7}
