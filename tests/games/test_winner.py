import numpy as np

from tests.games.made_up_games import codes, one_game
from tests.helpers import made_up_photo, throws

SEVENS, NEARLY = [7] * 36, [5] * 35 + [4]  # 280 points and 250; a misread corner costs 30


def test_only_cells_that_could_change_the_winner_leave_a_game_undecided():
    doubts = {0: {7: 0.7, 1: 0.3}}
    anna, cem = made_up_photo(SEVENS, doubts=doubts), made_up_photo(throws(1), "cem", doubts=doubts)
    game, _ = one_game(anna, made_up_photo(NEARLY, "ben"), cem)
    assert [(d.code, d.sheet, d.cells) for d in game.doubts] == [
        ("uncertain-cells", "anna", ("A1",))
    ]
    assert "A1 on the sheet of anna" in game.doubts[0].message
    assert (game.decided, one_game(anna, cem)[0].decided) == (False, True)


def test_a_doubt_too_small_for_a_question_becomes_one_where_the_winner_hangs_on_it():
    # Whatever the calibration, one of these leaves a doubt of one or two per cent.
    doubts = next(
        doubts
        for share in np.geomspace(1e-5, 0.1, 60)
        for doubts in [{0: {7: 1 - share, 1: share}}]
        if made_up_photo(SEVENS, doubts=doubts).chances[0, 7] < 0.987
    )
    anna, ben = made_up_photo(SEVENS, doubts=doubts), made_up_photo(NEARLY, "ben")
    assert one_game(anna, made_up_photo(throws(1), "cem"))[1].uncertain == []
    game, sheet = one_game(anna, ben)
    assert (sheet.uncertain, codes(game)) == (["A1"], ["uncertain-cells"])
    assert one_game(made_up_photo(SEVENS, doubts=doubts, answers={0: 7}), ben)[0].decided
