"""Simulated seasons in handwriting that no model has learnt from. Seeded, so a drop is real."""

from pathlib import Path

import numpy as np
import pytest

from tools.datasets.digits import load
from tools.season import draw_season, play, with_odd_form

GAMES = 6  # of three players; the first two are not counted
# By shared throws and odd form: the most answers, and the most wrong totals of twelve.
# Each leaves a little room, as OpenCV's versions draw slightly differently.
LIMITS = {
    (True, False): (11, 1),
    (False, False): (9, 3),
    (True, True): (15, 2),
    (False, True): (25, 4),
}


@pytest.mark.parametrize(("shared", "odd"), LIMITS)
def test_a_season_needs_few_answers_and_misleads_nobody(shared, odd):
    rng = np.random.default_rng(11)
    writers = [
        writer.handwriting(rng) for writer in load(Path(__file__).parent, "swiss").by_writer()
    ]
    if odd:
        writers[0] = with_odd_form(writers[0], writers[1], digit=7, like=4)
    count = play(draw_season(writers, GAMES, shared, seed=11))
    answers, wrong = LIMITS[shared, odd]
    assert count["misled"] == count["open"] == 0
    assert count["answers"] <= answers and count["sheets"] - count["totals"] <= wrong, count
