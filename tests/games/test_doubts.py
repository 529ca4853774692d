import pytest

from kq_vision.actions.review import choices
from kq_vision.errors import NoSheetError, OtherGridError, UnreadableError
from kq_vision.games.scoring.doubts import ORDER
from kq_vision.photos.sources import UnreadFile
from kq_vision.photos.times import PhotoTime
from kq_vision.words import catalogue
from tests.games.made_up_games import THROWS, at, codes, games_of, one_game, others
from tests.helpers import ROOT, made_up_photo, scan_of, shuffled, throws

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
        (UnreadFile("pad.jpg", OtherGridError("error.no-sheet"), PhotoTime(at(1))), [False, True]),
        (UnreadFile("pad.jpg", OtherGridError("error.no-sheet"), PhotoTime(at(300))), [True, True]),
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
        sheets = [made_up_photo(THROWS, beside_unread_sheet=True, said=said), *others()]
        return codes(games_of(sheets, [UnreadFile("x.jpg", DAMAGED)], on_page=True)[0])

    assert (decided(), decided(complete=1)) == (["waiting", "unread-photo", "cut-off-sheet"], [])


def three_games(middle, days_later=0, **said):
    """Anna, Ben and Oma play the first and the last game, and the `middle` files are the second."""
    everyone = ["Anna", "Ben", "Oma"]
    return [
        made_up_photo(
            shuffled(throws(game), seat),
            f"{name}{game}",
            photo=f"{name}.jpg",
            taken=at(30 * game + (game == 2) * days_later * 1440),
            said=said,
        )
        for game, names in enumerate([everyone, middle, everyone])
        for seat, name in enumerate(names)
    ]


def test_a_player_who_is_in_the_games_before_and_after_is_missed():
    games = games_of(three_games(["Anna", "Ben"]))
    assert [codes(game) for game in games] == [[], ["absent-player"], []]
    assert "Oma played the games before and after" in games[1].doubts[0].message


@pytest.mark.parametrize(
    "photos",
    [
        three_games(["Anna", "Ben"], complete=1),
        three_games(["Anna", "Ben"], days_later=7),
        three_games(["Anna", "Ben", "IMG_0001"]),
    ],
)
def test_nobody_is_missed_by_a_persons_word_across_evenings_or_beside_a_nameless_sheet(photos):
    assert [game.decided for game in games_of(photos)] == [True] * 3


def test_the_missed_players_sheet_settles_the_doubt_of_a_kept_game(tmp_path):
    photos = three_games(["Anna", "Ben", "Oma"])
    late = photos.pop(5)
    scan_of(*photos, home=tmp_path).keep()
    (game,) = scan_of(*photos[3:5], late, home=tmp_path).result.games
    assert (len(game.counted), game.decided) == (3, True)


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
