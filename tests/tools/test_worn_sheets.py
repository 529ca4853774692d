"""The simulated wear, partial grids and hidden edges show what their truth says."""

import cv2
import numpy as np
import pytest

from tools.synth import edges, wear
from tools.synth.filling import Filling
from tools.synth.glyphs import invented_handwriting
from tools.synth.page import draw_page
from tools.synth.photos import photograph

PAPER = 200  # anything darker is ink or print


def page(digits=(8,) * 36, gridlines="all", **filling):
    rng = np.random.default_rng(0)
    filled = Filling(digits, invented_handwriting(rng), **filling)
    return draw_page("bare", filled, rng, gridlines=gridlines)


def has_line(drawn, start, end):
    x, y = ((drawn.crossings[start] + drawn.crossings[end]) / 2).astype(int)
    return drawn.image[y - 2 : y + 3, x - 2 : x + 3].min() < PAPER


def test_a_grid_of_inner_lines_has_no_border():
    drawn = page([None] * 36, "inner")
    assert has_line(drawn, (1, 0), (1, 1)) and has_line(drawn, (0, 1), (1, 1))
    assert not has_line(drawn, (0, 0), (0, 1)) and not has_line(drawn, (0, 6), (1, 6))


def test_a_grid_of_rows_has_no_lines_between_its_columns():
    drawn = page([None] * 36, "rows")
    assert has_line(drawn, (1, 0), (1, 1))
    assert not any(has_line(drawn, (0, column), (1, column)) for column in range(1, 6))


def test_a_slipped_sleeve_moves_the_ink_and_not_the_grid():
    plain = page()
    slipped = page(ink_shift=(0.25, 0))
    assert np.allclose(slipped.ink_centres - plain.ink_centres, (20, 0), atol=1)
    assert np.array_equal(slipped.crossings, plain.crossings)


@pytest.mark.parametrize("strip", [edges.FIRST_ROW, edges.FIRST_COLUMN])
def test_a_cut_leaves_out_just_the_cells_that_it_names(strip):
    rng = np.random.default_rng(1)
    shot = edges.cut_off(photograph([page()], rng, size=(600, 450), turns=[100]), strip, rng)
    square = np.float32([[0, 0], [6, 0], [6, 6], [0, 6]])
    to_photo = cv2.getPerspectiveTransform(square, shot.corners[0].astype("f"))
    centres = np.float32([[(cell % 6 + 0.5, cell // 6 + 0.5) for cell in range(36)]])
    pixels = cv2.perspectiveTransform(centres, to_photo)[0]
    outside = ((pixels < 0) | (pixels > shot.pixels.shape[1::-1])).any(axis=1)
    assert np.flatnonzero(outside).tolist() == list(edges.cells_of(strip))


@pytest.mark.parametrize("strip", [edges.FIRST_ROW, edges.FIRST_COLUMN])
def test_a_cover_hides_just_the_cells_that_it_names(strip):
    drawn = edges.covered(page(), strip, np.random.default_rng(1))
    centres = drawn.ink_centres.astype(int)
    contrasts = [np.ptp(drawn.image[y - 12 : y + 12, x - 12 : x + 12, 0]) for x, y in centres]
    assert np.flatnonzero(np.less(contrasts, 50)).tolist() == list(edges.cells_of(strip))


def test_a_scanner_app_hollows_some_strokes_and_not_all():
    stroke = np.full((80, 80, 3), 200, np.uint8)
    stroke[:, 34:46] = 30
    rng = np.random.default_rng(0)
    scans = [wear.through_scanner_app(stroke, 12, 0.85, rng) for _ in range(20)]
    assert all(scan[40, 34, 0] < 128 < scan[40, 5, 0] for scan in scans)
    assert 3 < sum(scan[40, 40, 0] > 128 for scan in scans) < 17
