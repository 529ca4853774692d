"""Finding and reading the points that are written in the bars."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from kq_rules import Rules
from kq_vision.digits import network
from kq_vision.digits.bars import LARGER, NOTHING, read_bars
from kq_vision.locate.lattice import from_corners
from kq_vision.photos.patches import cell_size
from kq_vision.photos.photo import Photo
from kq_vision.weigh.bars import LINES, Miscount, check_bars
from tools.synth.bars import BAR_LAYOUTS, DASH, added_up_page, boxes_of
from tools.synth.camera import as_jpeg
from tools.synth.designs import Design
from tools.synth.filling import Filling
from tools.synth.glyphs import Pen, invented_handwriting
from tools.synth.photos import photograph, throw_digits

SAMPLES = Path(__file__).parents[2] / "samples"
WRITTEN = dict(zip(LINES, [5, 10, DASH, 2, 3, 1, 0, 6, 20, DASH, 7, 2, 3, 5], strict=True))


def drawn(layout, entries, **more):
    rng = np.random.default_rng(0)
    filling = Filling(throw_digits(rng), invented_handwriting(rng, 0.4), Pen())
    return added_up_page(layout, filling, entries, rng, **more)


def entries_read(page, inverted=False):
    """By line, the likeliest entry of each bar that isn't empty; or None."""
    shot = photograph([page], np.random.default_rng(0), size=(1200, 900))
    crossings = from_corners(shot.corners[0], 6)
    return likeliest(read_bars(Photo(shot.jpeg()), crossings, network.read, inverted))


def likeliest(bars):
    if bars is None:
        return None
    assert np.allclose(bars.sum(axis=1), 1, atol=1e-3)
    found = zip(LINES, bars.argmax(axis=1).tolist(), strict=True)
    return {line: entry for line, entry in found if entry != NOTHING}


def expected(lines):
    return {line: 0 if WRITTEN[line] == DASH else min(WRITTEN[line], LARGER) for line in lines}


@pytest.mark.parametrize("layout", BAR_LAYOUTS)
def test_bars_are_read_in_any_layout(layout):
    assert entries_read(drawn(layout, WRITTEN)) == expected(boxes_of(layout))


@pytest.mark.parametrize("layout", BAR_LAYOUTS)
def test_empty_bars_and_headings_are_no_bars(layout):
    assert entries_read(drawn(layout, {}, design=Design(bar_label="Pkt."))) is None


def test_a_tint_and_a_label_do_no_harm():
    design = Design(bar_tint=(250, 220, 120), bar_label="=")
    assert entries_read(drawn("bars", WRITTEN, design=design)) == expected("123456ABCDEF")


def test_light_ink_on_dark():
    assert entries_read(drawn("bars", WRITTEN).dark(), inverted=True) == expected("123456ABCDEF")


def test_only_some_bars_are_filled_in():
    assert entries_read(drawn("bars", {line: WRITTEN[line] for line in "145"})) == expected("145")


def test_an_empty_round_bar_is_no_zero():
    found = entries_read(drawn("round", {line: WRITTEN[line] for line in "1245"}))
    assert {line: entry for line, entry in found.items() if entry <= LARGER} == expected("1245")


def test_a_lone_box_in_the_corner_is_no_diagonal():
    entries = {line: entry for line, entry in WRITTEN.items() if line != "anti"}
    assert entries_read(drawn("diagonal-box", entries)) == expected("123456ABCDEF")


def test_rows_numbered_by_hand_are_no_bars():
    assert entries_read(drawn("left-bars", {str(row): row for row in range(1, 7)})) is None


def test_wiped_points_are_not_read():
    filled, empty = drawn("bars", WRITTEN), drawn("bars", {})
    wiped = (0.2 * filled.image + 0.8 * empty.image).astype(np.uint8)
    assert entries_read(replace(empty, image=wiped)) is None


def test_bars_that_the_photo_cuts_are_not_read_as_numbers():
    page = drawn("bars", WRITTEN)
    right = round(page.crossings[0, -1, 0] + 60)
    photo = Photo(as_jpeg(np.ascontiguousarray(page.image[:, :right]), 90))
    found = likeliest(read_bars(photo, page.crossings, network.read))
    assert {line: entry for line, entry in found.items() if entry <= LARGER} == expected("ABCDEF")


def test_the_sample_has_one_miscounted_line():
    (truth,) = json.loads((SAMPLES / "truth.json").read_text())["added-up.jpg"]
    photo = Photo((SAMPLES / "added-up.jpg").read_bytes())
    bars = read_bars(photo, from_corners(np.array(truth["corners"]), 6), network.read)
    verdict = check_bars(bars, np.ravel(truth["digits"]).tolist(), (), Rules())
    assert verdict.miscounted == (Miscount("5", 1, 3),)


def test_a_row_of_the_sheet_below_is_no_box_for_a_diagonal():
    page = drawn("diagonal-box", WRITTEN)
    (left, top), cell = page.crossings[0, 0].astype(int), int(cell_size(page.crossings))
    image, columns = page.image.copy(), slice(left, left + 6 * cell)
    image[top - cell : top, columns] = image[top + 2 * cell : top + 3 * cell, columns]
    assert entries_read(page) == expected(LINES)
    assert entries_read(replace(page, image=image)) == expected("123456ABCDEF")
