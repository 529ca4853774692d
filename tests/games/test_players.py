import pytest

from kq_rules import Rules
from kq_vision.games.grouping.group_photos import Settings, group_photos
from kq_vision.games.grouping.recognition import chances_in_game
from tests.games.made_up_games import THROWS, at, codes, games_of, one_game, played
from tests.helpers import made_up_photo, scan_of, shuffled

CAMERAS = """IMG_4711|IMG_E4711 (1)|PXL_20261107_183000123.MP|20261107_193000|DSC01234|P1010023|003
|WhatsApp Image 2026-11-07 at 19.30.00|WhatsApp Bild 2026-11-07 um 19.30.00_1a2b3c4d|image
|IMG-20261107-WA0003|signal-2026-11-07-193000|photo_2026-11-07_19-30-00|Foto 07.11.26, 19 30 00
|6F9619FF-8B86-D011-B42D-00C04FC964FF|Scan|Bildschirmfoto 2026-11-07 um 19.30.00|Spiel 2
|20261107_183001123_iOS|WIN_20261107_19_30_00_Pro|SAM_1234|tempImageAbCdEf|FullSizeRender|GOPR0042
|Jürgen_2026-11-07|IMG_12|Foto Anna|trim.4F2A|Was für ein schöner Sieg
|x|b 2|1000012345|Anna & Ben"""
NAMES = {
    "Anna": "Anna",
    "Oma 1": "Oma",
    "Oma (2)": "Oma",
    "Oma Spiel 2": "Oma",
    "oma_02": "oma",
    "Oma 2 (1)": "Oma",
    "Ju\u0308rgen2": "Ju\u0308rgen",
    "ANNA": "ANNA",
    "Anna-Lena M.": "Anna-Lena M.",
    "O'Brien": "O'Brien",
    "OmaErna": "OmaErna",
    "明": "明",
    "प्रिया": "प्रिया",
    "Tante Erna": "Tante Erna",
    "Pam": "Pam",
    "Pepe": "Pepe",
    "Маша": "Маша",
    "Spieler 2": "Spieler 2",
}


@pytest.mark.parametrize("stem", [stem.strip() for stem in CAMERAS.split("|")])
def test_a_cameras_or_chats_file_name_names_nobody(stem):
    sheet = one_game(made_up_photo(THROWS, photo=f"{stem}.jpg"))[1]
    assert (sheet.player, sheet.named_by, sheet.unnamed) == (stem, "file", True)


@pytest.mark.parametrize("stem", NAMES)
def test_a_stem_that_looks_like_a_name_is_the_player_without_its_counter(stem):
    sheet = one_game(made_up_photo(THROWS, photo=f"{stem}.jpg"))[1]
    assert (sheet.player, sheet.unnamed) == (NAMES[stem], False)


@pytest.mark.parametrize(
    ("stem", "player"),
    [
        ("Jürgen_2026-11-07", "Jürgen"),
        ("jürgen 7.11.26", "jürgen"),
        ("R2D2", "R2D2"),
        ("Max2000", "Max2000"),
        ("J 2", "J"),
        ("SAM_1234", ""),
    ],
)
def test_a_known_player_names_a_file_however_the_name_looks(stem, player):
    photo = made_up_photo(THROWS, photo=f"{stem}.jpg")
    known = ["Jürgen", "R2D2", "Max2000", "J", "Sam"]
    (game,) = group_photos([photo], Settings(Rules(), at(0)), known_players=known)
    assert game.sheets[0].naming.player == player


def test_numbered_files_of_one_game_are_different_players():
    game, _ = one_game(*(made_up_photo(shuffled(THROWS, n), f"Enkel {n}") for n in (1, 2)))
    assert ([sheet.player for sheet in game.sheets], game.decided) == (["Enkel 1", "Enkel 2"], True)


def test_a_folder_for_each_person_names_them_and_one_for_each_game_doesnt():
    def players(folder):
        sheets = [
            made_up_photo(
                digits, f"{g}{s}", photo=f"{folder(g, s)}/IMG_{g}{s}.jpg", taken=at(30 * g)
            )
            for g in range(2)
            for s, digits in enumerate(played(g, 2))
        ]
        return [sheet.player for game in games_of(sheets) for sheet in game.sheets]

    assert players(lambda game, seat: ["Anna", "Oma"][seat]) == ["Anna", "Oma"] * 2
    assert all(p.startswith("IMG") for p in players(lambda game, seat: ["Ostern", "Advent"][game]))


def test_a_second_sheet_of_one_player_is_asked_about_however_it_is_spelt():
    names = "Jürgen", " JU\u0308RGEN"
    sheets = [
        made_up_photo(shuffled(THROWS, n), f"{n}", said={"name": x}) for n, x in enumerate(names)
    ]
    assert codes(one_game(*sheets)[0]) == ["same-player"]


def test_one_sheet_a_player_settles_a_close_call():
    clear, close = {"Anna": 1e4, "Ben": 1.0}, {"Anna": 300.0, "Ben": 300.0}
    assert chances_in_game([close], ())[0]["Ben"] < 0.5
    assert chances_in_game([clear, close], ())[1]["Ben"] > 0.99
    assert list(chances_in_game([close], {"ben"})[0]) == ["Anna"]
    assert all(0.4 < each["Ben"] < 0.6 for each in chances_in_game([close, close], ()))


def test_the_scorebooks_players_are_known(tmp_path):
    scan_of(made_up_photo(played(1)[0], said={"name": "R2D2"}), home=tmp_path).keep()
    scan = scan_of(made_up_photo(THROWS, "later", photo="r2d2.jpg"), home=tmp_path)
    assert (scan.result.sheets[0].player.upper(), scan.result.sheets[0].unnamed) == ("R2D2", False)
