"""What the review's screens say, and that nothing is lost at 80×24."""

from datetime import datetime, timedelta

import pytest

from kq_vision.actions.review.session import Review
from kq_vision.digits.reader import UNREADABLE
from kq_vision.report import notes
from kq_vision.words import LANGUAGES, Words
from tests.cli.screens import controls_of, shown
from tests.helpers import made_up_photo, scan_of, shuffled, throws

START = datetime(2026, 11, 7, 17)
PLAYERS = ["Anna", "Oma", "Jürgen", "Max", "Tante Annegret"]


def games_of_five(count):
    photos = []
    for game in range(count):
        for seat, name in enumerate(PLAYERS):
            digits = shuffled(throws(game), 10 * game + seat)
            taken = START + timedelta(minutes=30 * game)
            photos.append(made_up_photo(digits, f"{game}{seat}", photo=f"{name}.jpg", taken=taken))
    return scan_of(*photos)


@pytest.mark.parametrize("language", LANGUAGES)
def test_three_games_of_five_show_every_winner_wherever_the_cursor_is(language):
    scan = games_of_five(3)
    words = Words(language)
    controls = controls_of(Review(scan), language)
    for _ in range(15):
        screen = shown(controls, "down")
        for game in scan.result.games:
            assert notes.winner(game, words) in screen
        assert words("review.ending.ask", count=3) in screen


def test_a_ranking_that_cannot_fit_says_that_there_is_more():
    controls = controls_of(Review(games_of_five(8)))
    assert "↓" in shown(controls)
    screen = shown(controls, "up")
    assert ("↑" in screen, "↓" in screen, "Game 8" in screen) == (True, False, True)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("keys", "text"),
    [("?", "review.help"), ("n", "review.keys.name"), ("f", "review.keys.field")],
)
def test_no_key_is_cut_off(language, keys, text):
    controls = controls_of(Review(games_of_five(1)), language)
    screen = shown(controls, *keys)
    for part in Words(language)(text).replace(" · ", "\n").splitlines():
        assert part in screen


def test_a_stray_digit_that_moves_the_win_is_told():
    scan = scan_of(
        made_up_photo([7] * 6 + throws(1)[6:], "anna"),
        made_up_photo([7] * 5 + [1] + throws(1)[6:], "ben"),
    )
    scan.retake("ben", "own")
    scan.move("ben", "anna")
    review = Review(scan)
    controls = controls_of(review)
    assert "anna wins!" in shown(controls, "r")
    while review.sheet.id != "anna":
        controls.press("down")
    screen = " ".join(shown(controls, "tab", "2").split())
    assert "A1 was 7 and is now 2. The total was" in screen
    assert "it is now ben, and was anna. Press u to undo that." in screen
    assert "it is now anna, and was ben." in shown(controls, "u")


def test_an_answer_that_a_retake_contradicts_is_asked_again(home):
    digits = throws(1)
    wrong = (digits[8] + 1) % 10
    first = made_up_photo(digits, "first", {8: {UNREADABLE: 1}}, photo="Oma.jpg", taken=START)
    scan = scan_of(first, home=home)
    scan.answer("first", 8, wrong)
    scan.keep()
    later = START + timedelta(minutes=1)
    scan = scan_of(
        first, made_up_photo(digits, "second", photo="Oma 2.jpg", taken=later), home=home
    )
    scan.retake("second", "first")
    review = Review(scan)
    controls = controls_of(review)
    assert f"C2: you entered {wrong}, but a newer photo shows {digits[8]}." in shown(controls)
    assert "I have no guess here" in shown(controls, "enter")
    assert "Nothing is left to ask" in shown(controls, str(digits[8]))
    assert (review.sheet.digits[1][2], review.sheet.uncertain) == (digits[8], [])


def test_the_count_leaves_out_the_names_that_will_be_recognised():
    photos = []
    for game in range(3):
        taken = START + timedelta(minutes=30 * game)
        for seat in range(2):
            digits = shuffled(throws(game), seat)
            photos.append(made_up_photo(digits, f"IMG_{game}{seat}00", taken=taken))
    review = Review(scan_of(*photos))
    assert len(review.waiting()) == 6
    # There are two players, and each is asked for a name and for one check of the digits.
    assert "About 4 questions left" in shown(controls_of(review))
