"""The pictures for the family chat."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import ImageColor

from kq_rules import Rules
from kq_vision.report import why
from kq_vision.report.book_picture import book_picture, unbroken_runs
from kq_vision.report.canvas import Canvas
from kq_vision.report.evening_picture import evening_picture
from kq_vision.report.ranking_picture import ranking_picture
from kq_vision.report.sheet_picture import result_picture
from kq_vision.report.standings import colour_of
from kq_vision.report.why_panel import MARK_COLOURS, add_why_panel
from kq_vision.sheets import Doubt, total_only
from kq_vision.words import Words
from tests.report.scored import DIGITS, game_of, sheet_of, view_of

EN = Words("en")
PICTURES = {
    "sheet": lambda game: result_picture(None, game.sheets[0], game, EN),
    "ranking": lambda game: ranking_picture(game, {}, EN),
    "evening": lambda game: evening_picture(view_of([game]), EN),
    "standings": lambda game: book_picture(view_of([game]), EN),
}


def has_colour(image, colour):
    return (np.asarray(image) == ImageColor.getrgb(colour)).all(axis=2)


def why_panel(sheet, rules=None):
    canvas = Canvas(0)
    add_why_panel(canvas, sheet, rules or Rules(), EN)
    return canvas.image


def test_why_a_row_gives_seven():
    row = why.explained_lines(sheet_of(), Rules())["1"]
    assert why.marks(row) == {0: 0, 2: 0, 3: 0, 5: 0, 1: 1, 4: 1}
    assert why.as_sum(row) == "6+1=7"


def test_a_pair_that_overlaps_a_straight_shows_both_its_cells():
    rules = Rules(pair_with_straight=True)
    sheet = sheet_of(digits=[[1, 2, 3, 4, 5, 5], *DIGITS[1:]], rules=rules)
    assert why.marks(why.explained_lines(sheet, rules)["1"]) == {0: 0, 1: 0, 2: 0, 3: 0, 4: 1, 5: 1}


def test_the_lines_of_an_unknown_cell_are_not_explained():
    explained = why.explained_lines(sheet_of(uncertain=["A1"], unreadable=["A1"]), Rules())
    assert set(explained) == {*"23456", *"BCDEF", "anti"}


def test_combinations_differ_in_shape_as_well_as_colour():
    panel = why_panel(sheet_of())
    # Row 5 has three pairs. A square, a circle and a diamond fill different shares of their tiles.
    top = np.flatnonzero(has_colour(panel, MARK_COLOURS[2])[:, 135:420].any(axis=1))
    strip = panel.crop((130, top.min(), 420, top.max() + 1))
    square, circle, diamond = (has_colour(strip, colour).sum() for colour in MARK_COLOURS)
    assert square > 1.15 * circle > 1.3 * diamond > 0


def test_only_lines_that_count_are_explained():
    rules = Rules(diagonals="none")
    assert why_panel(sheet_of(rules=rules), rules).height < why_panel(sheet_of()).height
    assert why_panel(replace(sheet_of(), score=None)).height == 0


@pytest.mark.parametrize("kind", PICTURES)
def test_no_picture_tells_how_a_sheet_was_read(kind):
    technical = sheet_of(named_by="handwriting", settled=["D1"], bars="most-disagree")
    assert PICTURES[kind](game_of(technical, ("Max", 20))) == PICTURES[kind](
        game_of(sheet_of(), ("Max", 20))
    )


@pytest.mark.parametrize("kind", PICTURES)
def test_every_picture_tells_apart_names_that_differ_by_an_emoji(kind):
    cat_wins = game_of(sheet_of("Anna 🐱"), ("Anna 🐶", 20))
    spelt_out = game_of(sheet_of("Anna (Cat Face)"), ("Anna (Dog Face)", 20))
    assert PICTURES[kind](cat_wins) == PICTURES[kind](spelt_out)


def test_a_players_line_breaks_at_a_missed_game():
    assert unbroken_runs([(0, 30), (1, 35), (3, 40)]) == [[(0, 30), (1, 35)], [(3, 40)]]
    view = view_of(
        [
            game_of(("Oma", 50), ("Max", 30)),
            game_of(("Ben", 20), ("Max", 30), number=2),
            game_of(("Oma", 50), ("Max", 30), number=3),
        ]
    )
    middle = book_picture(view, EN).crop((300, 0, 900, 2000))
    assert has_colour(middle, colour_of("Max", view)).any(axis=0).all()
    assert not has_colour(middle, colour_of("Oma", view)).any()


@pytest.mark.parametrize("kind", ["ranking", "evening", "standings"])
def test_a_picture_with_a_question_mark_has_a_line_that_explains_it(kind):
    sure = total_only("oma", 40, player="Oma")
    unsure = replace(sure, total_range=(40, 45))
    short, long = (PICTURES[kind](game_of(("Max", 99), sheet)) for sheet in (sure, unsure))
    assert long.height > short.height


def test_the_standings_picture_has_a_line_for_what_it_leaves_out():
    won = game_of(("Oma", 50), ("Max", 30))
    second = game_of(("Oma", 20), ("Max", 30), number=2)
    undecided = replace(second, doubts=[Doubt("waiting")])
    short, long = (book_picture(view_of([won, game]), EN) for game in (second, undecided))
    assert long.height > short.height


def test_the_evenings_picture_makes_room_for_news():
    view = view_of([game_of(("Oma", 50), ("Max", 30))])
    assert (
        evening_picture(view, EN, ["First win for Oma!"]).height > evening_picture(view, EN).height
    )
