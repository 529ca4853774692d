import pytest

from kq_rules import Rules
from kq_vision.games.doubts import ORDER
from kq_vision.sheets import Doubt
from kq_vision.web.questions import questions
from kq_vision.words import Words
from tests.helpers import evidence, keeper_with, throws
from tests.web.sheets import photo
from tests.web.touch import play


@pytest.mark.parametrize("code", ORDER)
def test_every_doubt_offers_a_way_on(code):
    keeper = keeper_with(evidence(throws(1), "anna"), evidence(throws(2), "ben"), rules=Rules())
    game = keeper.result.games[0]
    game.doubts[:] = [Doubt(code, "anna", other="anna")]
    (question,) = questions(game, [], Words("de"))
    assert question["choices"]
    assert all(("request" in each) != ("opens" in each) for each in question["choices"])


@pytest.mark.parametrize("label", ["Same game", "Remove it"])
def test_a_sheet_of_an_earlier_game_is_asked_about(server, label):
    play(server, 1, "Anna", "Ben")
    server.client.delete("/api/game")
    play(server, 2, "Cem")
    server.upload(photo(1, "Anna", again=True))
    (doubt,) = (each for each in server.game()["doubts"] if each["code"] == "stray-sheet")
    method, path, *body = next(c["request"] for c in doubt["choices"] if c["label"] == label)
    game = server.client.request(method, path, json=body[0] if body else None).json()
    assert "stray-sheet" not in [each["code"] for each in game["doubts"]]
    sizes = [len(each["sheets"]) for each in server.client.get("/api/book").json()["games"]]
    assert sizes == ([1, 2] if label == "Same game" else [2, 1])
