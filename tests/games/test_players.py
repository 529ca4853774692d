import pytest

from kq_vision.games.grouping.recognition import chances_in_game
from tests.games.made_up_games import THROWS, at, codes, games_of, one_game, played
from tests.helpers import made_up_photo, shuffled

CAMERAS = """IMG_4711|IMG_E4711 (1)|PXL_20261107_183000123.MP|20261107_193000|DSC01234|P1010023|003
|WhatsApp Image 2026-11-07 at 19.30.00|WhatsApp Bild 2026-11-07 um 19.30.00_1a2b3c4d|image
|IMG-20261107-WA0003|signal-2026-11-07-193000|photo_2026-11-07_19-30-00|Foto 07.11.26, 19 30 00
|6F9619FF-8B86-D011-B42D-00C04FC964FF|Scan|Bildschirmfoto 2026-11-07 um 19.30.00|Spiel 2"""
NAMES = {
    "Anna": "Anna",
    "Oma 1": "Oma",
    "Oma (2)": "Oma",
    "Oma Spiel 2": "Oma",
    "Jürgen_2026-11-07": "Jürgen",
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
def test_any_other_file_name_is_the_player_without_its_counter(stem):
    sheet = one_game(made_up_photo(THROWS, photo=f"{stem}.jpg"))[1]
    assert (sheet.player, sheet.unnamed) == (NAMES[stem], False)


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
