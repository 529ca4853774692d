import numpy as np
import pytest

from kq_vision.digits.reader import EMPTY, UNREADABLE
from kq_vision.sheets import OWN
from tests.games.made_up_games import THROWS, at, codes, members, one_game, others
from tests.helpers import flat, made_up_photo, scan_of, throws

BLURRED = {cell: {(THROWS[cell] + 1) % 10: 0.7, THROWS[cell]: 0.3} for cell in range(0, 36, 3)}


def test_the_better_photo_is_ranked_and_is_no_witness_for_itself():
    game, sheet = one_game(made_up_photo(THROWS, doubts=BLURRED), made_up_photo(THROWS, "again"))
    assert [(s.id, s.duplicate_of) for s in game.sheets] == [("again", None), ("anna", "again")]
    assert (len(game.ranking), game.cross_checked, sheet.uncertain) == (1, False, [])


def test_an_answer_on_the_poor_photo_holds_but_doesnt_make_it_the_ranked_one():
    poor = made_up_photo(THROWS, doubts=BLURRED, answers={1: 0, 2: 0}, said={"name": "Oma"})
    _, sheet = one_game(poor, made_up_photo(THROWS, "again"))
    assert (sheet.id, sheet.player, flat(sheet.digits)) == ("again", "Oma", [7, 0, 0, *THROWS[3:]])


def test_a_sheet_photographed_early_is_the_same_sheet_and_is_no_longer_empty():
    early = made_up_photo([*THROWS[:10], *[EMPTY] * 26], "early", answers={35: EMPTY}, taken=at(0))
    game, sheet = one_game(early, made_up_photo(THROWS, taken=at(20)), *others(taken=at(20)))
    assert (sheet.id, flat(sheet.digits), len(game.counted), game.decided) == (
        "anna",
        THROWS,
        4,
        True,
    )


def test_each_photo_shows_what_a_reflection_hides_in_the_other():
    photos = [
        made_up_photo(THROWS, f"{n}", {n: {UNREADABLE: 1}, n + 6: {UNREADABLE: 1}}) for n in (1, 4)
    ]
    assert one_game(*photos)[1].uncertain == []
    assert flat(one_game(*photos)[1].digits) == THROWS
    assert len(one_game(*photos, together=False)[1].uncertain) == 2


def test_a_cell_that_two_good_photos_show_differently_is_asked_about():
    assert one_game(made_up_photo(THROWS), made_up_photo([1, *THROWS[1:]], "again"))[
        1
    ].uncertain == ["A1"]


def test_an_answer_is_asked_again_where_the_cell_was_rewritten_since():
    scribbled = made_up_photo(THROWS, doubts={0: {UNREADABLE: 1}}, answers={0: 4})
    _, sheet = one_game(scribbled, made_up_photo([1, *THROWS[1:]], "again"))
    assert (sheet.id, sheet.uncertain, sheet.options) == ("again", ["A1"], {"A1": [4, 1]})


@pytest.mark.parametrize("scribble", [{UNREADABLE: 0.9, 7: 0.1}, {UNREADABLE: 0.3, 7: 0.7}])
@pytest.mark.parametrize("clarity", [1, 0.95])
def test_an_answer_on_a_scribble_is_asked_again_even_if_the_scribble_hinted_at_the_new_digit(
    scribble, clarity
):
    scribbled = made_up_photo(THROWS, doubts={0: scribble}, answers={0: 2})
    scan = scan_of(scribbled, made_up_photo(THROWS, "again", {0: {7: clarity, 1: 1 - clarity}}))
    (game,) = scan.result.games
    assert (game.counted[0].options, game.questions[0].cells) == ({"A1": [2, 7]}, ["A1"])
    scan.answer("again", 0, 2)  # the person insists
    (game,) = scan.result.games
    assert (game.counted[0].digits[0][0], game.counted[0].uncertain, game.questions) == (2, [], [])


def test_a_disputed_answer_that_could_change_the_winner_leaves_the_game_undecided():
    sevens = [7] * 6 + THROWS[6:]
    scribbled = made_up_photo(sevens, doubts={0: {UNREADABLE: 1}}, answers={0: 2})
    game, _ = one_game(
        scribbled, made_up_photo(sevens, "again"), made_up_photo(sevens[::-1], "ben")
    )
    assert [(doubt.code, doubt.cells) for doubt in game.doubts] == [("uncertain-cells", ("A1",))]


def test_a_photo_that_repeats_a_corrected_misreading_is_no_reason_to_ask_again():
    _, sheet = one_game(made_up_photo(THROWS, answers={0: 2}), made_up_photo(THROWS, "again"))
    assert (sheet.digits[0][0], sheet.uncertain) == (2, [])


def test_the_same_digits_in_another_hand_are_asked_about():
    def copied(**said):
        own, other = np.eye(96)[:36], np.eye(96)[36:72]
        return one_game(
            made_up_photo(THROWS, shapes=own), made_up_photo(THROWS, "ben", None, other, said=said)
        )[0]

    assert (len(copied().ranking), codes(copied())) == (2, ["retake"])
    assert (len(copied(retake=OWN).ranking), copied(retake=OWN).decided) == (2, True)
    assert (len(copied(retake="anna").ranking), copied(retake="anna").decided) == (1, True)


def test_a_retake_by_a_persons_word_replaces_a_photo_that_was_read_all_wrong():
    wrong = made_up_photo(throws(1), answers={0: 1}, said={"name": "Oma"})
    _, sheet = one_game(wrong, made_up_photo(THROWS, "again", said={"retake": "anna"}))
    assert (sheet.id, sheet.player, flat(sheet.digits), sheet.uncertain) == (
        "again",
        "Oma",
        THROWS,
        [],
    )


def test_a_table_photo_and_close_ups_are_one_game():
    table = [
        made_up_photo(
            sheet.guesses,
            f"t{n}",
            BLURRED if n == 9 else {0: {1: 0.5, 2: 0.5}},
            digest="t",
            index=n,
        )
        for n, sheet in enumerate(others())
    ]
    assert members([*table, *others(2)]) == [["p0", "p1", "t2"]]
