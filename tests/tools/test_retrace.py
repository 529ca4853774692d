import cv2
import numpy as np
import pytest

from tests.helpers import ROOT
from tools.datasets.digits import load
from tools.synth.glyphs import from_strokes
from tools.synth.retrace import reproportioned, retraced, trace

CIRCLE = np.column_stack([np.cos(np.linspace(0, 2 * np.pi)), np.sin(np.linspace(0, 2 * np.pi))])
CROSS = [np.array([[0, 0], [1, 1.0]]), np.array([[1, 0], [0, 1.0]])]


def test_the_pen_goes_straight_on_at_a_crossing():
    first = trace(from_strokes(CROSS))[0]
    assert abs(first[0] - first[-1]).min() > 45


def test_a_loop_is_one_stroke_that_ends_where_it_began():
    (stroke,) = trace(from_strokes([CIRCLE]))
    assert np.linalg.norm(stroke[0] - stroke[-1]) < 5


def test_the_strokes_of_real_digits_reach_nearly_all_their_ink():
    missed = []
    for glyph in load(ROOT / "tests/accuracy", "swiss").glyphs[::10]:
        strokes = [stroke.astype(np.int32) for stroke in trace(glyph)]
        drawn = cv2.polylines(np.zeros_like(glyph), strokes, False, 255, 11)
        missed.append((drawn[glyph > 128] == 0).mean())
    assert np.mean(missed) < 0.03


def test_haste_opens_some_loops_and_not_all():
    rng, ring = np.random.default_rng(0), from_strokes([CIRCLE])
    papers = [(retraced(ring, 1, rng) < 128).astype(np.uint8) for _ in range(40)]
    closed = [cv2.connectedComponents(paper, connectivity=4)[0] > 2 for paper in papers]
    assert 4 < sum(closed) < 36


@pytest.mark.parametrize("seed", range(5))
def test_new_proportions_lose_no_part_of_a_digit(seed):
    glyph = reproportioned(from_strokes([CIRCLE]), np.random.default_rng(seed))
    assert cv2.connectedComponents((glyph < 64).astype(np.uint8), connectivity=4)[0] == 3
