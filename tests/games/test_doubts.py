import pytest

from kq_vision.actions.review import choices
from kq_vision.errors import NoSheetError, UnreadableError
from kq_vision.games.scoring.doubts import ORDER
from kq_vision.photos.sources import UnreadFile
from kq_vision.photos.times import PhotoTime
from kq_vision.words import catalogue
from tests.games.made_up_games import THROWS, at, codes, games_of, one_game, others
from tests.helpers import ROOT, made_up_photo, scan_of, throws

DAMAGED = UnreadableError("error.damaged")
TWO_GAMES = others(taken=at(0)) + others(3, throws(7), "q", taken=at(25))


@pytest.mark.parametrize(
    ("file", "decided"),
    [
        (UnreadFile("x.jpg", DAMAGED, PhotoTime(at(1))), [False, True]),
        (UnreadFile("x.jpg", DAMAGED, PhotoTime(at(13))), [False, False]),
        (UnreadFile("x.jpg", DAMAGED, PhotoTime(at(300))), [True, True]),
        (UnreadFile("x.jpg", DAMAGED, PhotoTime(at(-5000), origin="day")), [True, True]),
        (UnreadFile("x.jpg", DAMAGED), [False, False]),
        (UnreadFile("cat.jpg", NoSheetError("error.no-sheet"), PhotoTime(at(1))), [True, True]),
    ],
)
def test_an_unread_file_leaves_the_games_of_about_its_time_undecided(file, decided):
    assert [game.decided for game in games_of(TWO_GAMES, [file])] == decided


def test_without_a_time_it_goes_by_the_folder():
    sheets = others(photo="a/x.jpg") + others(3, throws(7), "q", photo="b/x.jpg")
    games = games_of(sheets, [UnreadFile("b/IMG_3.DNG", DAMAGED)])
    assert ["unread-photo" in codes(game) for game in games] == [False, True]
    assert "IMG_3.DNG" in games[1].doubts[0].message


def test_in_a_camera_roll_it_goes_by_the_files_next_to_it():
    sheets = [
        sheet
        for week in range(4)
        for sheet in others(3, throws(week), f"IMG_1{2 * week}", taken=at(10080 * week))
    ]
    games = games_of(sheets, [UnreadFile(".IMG_121.HEIC.icloud", DAMAGED)])
    assert ["unread-photo" in codes(game) for game in games] == [False, True, False, False]


def test_a_person_can_say_that_no_sheet_is_missing():
    def decided(**said):
        sheets = [made_up_photo(THROWS, beside_cut_sheet=True, said=said), *others()]
        return codes(games_of(sheets, [UnreadFile("x.jpg", DAMAGED)], on_page=True)[0])

    assert (decided(), decided(complete=1)) == (["waiting", "unread-photo", "cut-off-sheet"], [])


@pytest.mark.parametrize("code", ORDER)
def test_each_code_has_a_text_and_is_documented(code):
    assert f"doubt.{code}" in catalogue("de")
    assert f"| `{code}` |" in (ROOT / "docs/games.md").read_text("utf-8")


def test_a_sheet_that_may_be_another_games_is_asked_about_once():
    scan = scan_of(made_up_photo(THROWS, foreign=True))
    result = scan.result
    (game,) = result.games
    assert codes(game) == ["foreign-sheet"]
    confirm, _ = choices.about_doubt(game.doubts[0], game.sheets[0], scan.result)
    scan.change(confirm.change)
    assert scan.result.games[0].decided
    assert one_game(made_up_photo(THROWS, foreign=True), *others())[0].decided
