"""Ordinary designs, habits and mishaps, each in neat generated handwriting."""

from dataclasses import replace

import numpy as np
import pytest

from kq_vision.digits import network
from kq_vision.digits.cutting import straighten
from kq_vision.errors import NoSheetError
from kq_vision.photos.patches import corners_of
from kq_vision.photos.photo import Photo
from kq_vision.pipeline import read_photo
from kq_vision.weigh.clues import weigh
from kq_vision.weigh.questions import doubtful_cells
from tests.helpers import lies_on, page, shoot, throws
from tools.synth.designs import DIAGONALS, WHITE, Design
from tools.synth.digit_forms import SCRIPT_FORMS
from tools.synth.filling import Filling
from tools.synth.forms import FORM_KINDS, draw_form
from tools.synth.glyphs import Pen, from_strokes, invented_handwriting
from tools.synth.habits import MARKS
from tools.synth.layouts import Box
from tools.synth.page import draw_page
from tools.synth.strokes import StrokeWriter

DIGITS = throws(2)
CHEQUERS = [cell for cell in range(36) if (cell + cell // 6) % 2]
DESIGNS = {
    "chequers": Design(tints=dict.fromkeys(CHEQUERS, (0, 160, 200))),
    "rows": Design(tints={cell: (255, 90, 90) for cell in range(36) if cell // 6 % 2}),
    "white gridlines": Design(
        tints=dict.fromkeys(range(36), (120, 190, 120)), gridline_colour=WHITE
    ),
    "diagonals": Design(lines=DIAGONALS),
    "dashed": Design(gridline_style="dashed"),
    "dotted": Design(gridline_style="dotted", border=0.05),
    "double": Design(gridline_style="double"),
    "gridded": Design(gridded=True, border=0.05),
    "cell names": Design(cell_label="name"),
    "labels": Design(
        bar_label="Pkt.",
        surround=(Box(0, -1, "heading", 7, text="Name:"), Box(4, 7, "heading", 2, text="Gesamt:")),
    ),
}


def sighting_of(shot):
    (sighting,) = read_photo(Photo(shot.jpeg()), network.read)
    assert lies_on(corners_of(sighting.crossings), shot.corners[0])
    assert not sighting.contested.any()
    return sighting


def assert_read(shot, digits=DIGITS, most_wrong=1, most_asked=3):
    sighting = sighting_of(shot)
    chances = weigh(sighting.reading, {})
    wrong = set(np.flatnonzero(chances.argmax(axis=1) != digits).tolist())
    assert len(wrong) <= most_wrong
    assert wrong <= doubtful_cells(chances)
    assert len(doubtful_cells(chances)) <= most_asked
    return sighting


@pytest.mark.parametrize("name", DESIGNS)
def test_any_design(name):
    rng = np.random.default_rng(0)
    filling = Filling(DIGITS, invented_handwriting(rng, 0.4))
    assert_read(shoot(draw_page("bars", filling, rng, design=DESIGNS[name])))


@pytest.mark.parametrize("form", range(len(SCRIPT_FORMS[2])))
def test_a_two_with_a_curled_start_is_not_taken_for_a_nine(form):
    rng = np.random.default_rng(form)
    writer = StrokeWriter(rng, 1.0, SCRIPT_FORMS | {2: [SCRIPT_FORMS[2][form]]})
    digits = [2] * 6 + DIGITS[6:]
    filling = Filling(digits, lambda digit: from_strokes(writer.write(digit)))
    sighting = sighting_of(shoot(draw_page("bars", filling, rng)))
    assert weigh(sighting.reading, {})[:6].argmax(axis=1).tolist() == [2] * 6


def test_cells_twice_as_wide_as_high():
    assert_read(shoot(page(DIGITS, aspect=2.2), fill=1.3))


@pytest.mark.parametrize("mark", MARKS)
def test_a_marked_digit_is_read(mark):
    assert_read(shoot(page(DIGITS, marks=dict.fromkeys([3, 14, 25, 34], mark))))


@pytest.mark.parametrize(
    "habit",
    [
        {"lines": DIAGONALS},
        {"pen": Pen(height=0.28, width=0.03, roam=0.8)},
        {"pen": Pen(height=1.05, width=0.07)},
        {"second_pen": Pen(colour=(230, 120, 30)), "second_pen_cells": frozenset(CHEQUERS)},
        {"ghosts": 0.25},
    ],
    ids=["lines", "small", "large", "two pens", "badly wiped"],
)
def test_any_habit(habit):
    assert_read(shoot(page(DIGITS, **habit)), most_wrong=2, most_asked=8)


def test_ten_and_eleven_are_0_and_1_and_twelve_is_a_question():
    digits = [0, 1, 0, 1, *DIGITS[4:]]
    sighting = assert_read(
        shoot(page(digits, numbers={0: 10, 1: 11, 2: 10, 3: 11, 20: 12})), digits
    )
    assert np.flatnonzero(sighting.twelves).tolist() == [20]
    assert np.flatnonzero(sighting.unreadable).tolist() == [20]


@pytest.mark.parametrize("sign", ["J", "X", "star", "dash"])
def test_a_sign_for_a_joker_is_a_question(sign):
    sighting = sighting_of(shoot(page(DIGITS, signs={8: sign, 27: sign})))
    assert np.flatnonzero(sighting.twelves).tolist() == [8, 27]
    assert {8, 27} <= doubtful_cells(weigh(sighting.reading, {}))


@pytest.mark.parametrize("turned", [(3,), (7, 9), (4, 5, 6)], ids=str)
def test_digits_written_back_to_front_are_read(turned):
    cells = frozenset(cell for cell, digit in enumerate(DIGITS) if digit in turned)
    assert_read(shoot(page(DIGITS, back_to_front=cells)))


@pytest.mark.parametrize("turn", [0, 90, 185])
@pytest.mark.parametrize("layout", ["bars", "bare"])
def test_a_mirrored_photo_is_turned_back(layout, turn):
    assert_read(shoot(page(DIGITS, layout), turns=[turn]).mirrored())


@pytest.mark.parametrize("layout", ["bars", "hand-drawn"])
def test_light_ink_on_dark(layout):
    shot = shoot(page(DIGITS, layout).dark())
    sighting = assert_read(shot)
    cells = straighten(Photo(shot.jpeg()), sighting.crossings)
    assert sighting.inverted
    assert np.median(cells) > cells.mean()


def test_light_ink_in_a_dim_photo_is_no_ghost():
    shot = shoot(page(DIGITS, pen=Pen(opacity=0.5)).dark())
    assert_read(replace(shot, pixels=shot.pixels // 2))


def test_a_dark_sheet_beside_a_light_one():
    shot = shoot(page(DIGITS), page(throws(3)).dark(), size=(2000, 1200))
    sightings = read_photo(Photo(shot.jpeg()), network.read)
    assert [sighting.inverted for sighting in sightings] == [False, True]


@pytest.mark.parametrize("kind", FORM_KINDS)
def test_another_form_is_plainly_no_sheet(kind):
    rng = np.random.default_rng(1)
    form = draw_form(kind, invented_handwriting(rng, 0.4), Pen(), rng)
    with pytest.raises(NoSheetError, match=r"more than 6×6 cells|score pad") as refused:
        read_photo(Photo(shoot(form).jpeg()), network.read)
    assert not refused.value.may_hold_sheet
    beside = shoot(form, page(DIGITS), size=(2000, 1200))
    sighting_of(replace(beside, corners=beside.corners[1:]))


def test_a_calendar_is_not_retouched_until_its_numbers_look_like_digits(monkeypatch):
    monkeypatch.setattr("kq_vision.pipeline.best_retouch", lambda *_: pytest.fail("retouched"))
    rng = np.random.default_rng(1)
    calendar = draw_form("calendar", invented_handwriting(rng, 0.4), Pen(), rng)
    with pytest.raises(NoSheetError, match="score pad"):
        read_photo(Photo(shoot(calendar, blur=2.5).jpeg()), network.read)


def test_a_sheet_that_is_mostly_illegible_gets_no_total():
    spoiled = page(DIGITS, spoiled=dict.fromkeys(range(26), "scribbled"))
    with pytest.raises(NoSheetError, match="can't be read") as refused:
        read_photo(Photo(shoot(spoiled).jpeg()), network.read)
    assert refused.value.may_hold_sheet
