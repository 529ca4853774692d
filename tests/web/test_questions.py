import pytest

from kq_vision.games.scoring.doubts import ORDER
from kq_vision.sheets import Doubt
from kq_vision.web.questions import questions
from kq_vision.words import Words
from tests.helpers import made_up_photo, scan_of, throws
from tests.web.sheets import photo
from tests.web.touch import kept_players, play


# Only a scan of some of a game's photos has the doubt "kept-sheet".
@pytest.mark.parametrize("code", [code for code in ORDER if code != "kept-sheet"])
def test_every_doubt_offers_a_way_on(code):
    result = scan_of(made_up_photo(throws(1), "anna"), made_up_photo(throws(2), "ben")).result
    game = result.games[0]
    game.doubts[:] = [Doubt(code, "anna", other="anna")]
    (question,) = questions(game, result, Words("de"))
    assert question["choices"]
    assert all(("request" in each) != ("opens" in each) for each in question["choices"])


def test_a_retake_of_an_ended_game_goes_there_and_leaves_the_page_alone(server):
    play(server, 1, "Anna", "Ben")
    server.client.delete("/api/game")
    play(server, 2, "Cem")
    game = server.upload(photo(1, "Anna", again=True)).json()
    assert [sheet["player"] for sheet in game["sheets"]] == ["Cem"]
    assert kept_players(server) == [["Anna", "Ben"], ["Cem"]]


def test_photos_in_any_order_make_the_right_games(server):
    play(server, 1, "Anna", "Ben", "Cem")
    play(server, 2, "Anna", "Ben")
    play(server, 1, "Dana")
    first_game = server.game()["earlier"][0]["id"]
    server.client.patch(f"/api/book/{first_game}", json={"complete": True}).raise_for_status()
    play(server, 2, "Cem", "Dana")
    assert kept_players(server) == [["Anna", "Ben", "Cem", "Dana"]] * 2
    assert (server.game()["number"], server.game()["doubts"]) == (2, [])
