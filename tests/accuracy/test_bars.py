"""Simulated sheets with their bars filled in, in handwriting that no model has learnt from."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from kq_rules import Rules
from kq_vision.digits import network
from kq_vision.digits.bars import read_bars
from kq_vision.photos.photo import Photo
from kq_vision.pipeline import read_photo
from kq_vision.weigh.bars import check_bars, weigh_with_bars
from kq_vision.weigh.clues import weigh
from kq_vision.weigh.questions import doubtful_cells
from tools.datasets.digits import load
from tools.synth.bars import added_up_set


@pytest.fixture(scope="module")
def counts():
    """Over three photos of each layout."""
    counts = Counter()
    for jpeg, truth in added_up_set(36, load(Path(__file__).parent, "swiss").by_writer(), seed=11):
        photo = Photo(jpeg)
        (seen,) = read_photo(photo, network.read)
        bars = read_bars(photo, seen.crossings, network.read, seen.inverted)
        alone = weigh(seen.reading, {})
        chances = weigh_with_bars(alone, bars, Rules())
        guesses = chances.argmax(axis=1)
        open_cells = doubtful_cells(chances) | set(np.flatnonzero(seen.contested))
        verdict = check_bars(bars, guesses.tolist(), open_cells, Rules(), chances)
        told = {(each.line, each.written) for each in verdict.miscounted}
        slips = set(truth["miscounted"].items())
        counts.update(
            slips=len(slips),
            caught=len(told & slips),
            accused=len(told - slips),
            praised_wrongly=bool(slips) and verdict.kind == "all-right",
            asked_without_bars=len(doubtful_cells(alone)),
            asked=len(doubtful_cells(chances)),
            silent=not open_cells >= set(np.flatnonzero(guesses != np.ravel(truth["digits"]))),
        )
    return counts


def test_most_slips_are_caught(counts):
    assert counts["caught"] >= 0.6 * counts["slips"] > 0, counts


def test_nobody_is_wrongly_accused_or_praised(counts):
    assert counts["accused"] == counts["praised_wrongly"] == 0, counts


def test_bars_spare_questions_and_hide_no_errors(counts):
    assert counts["asked"] <= 0.7 * counts["asked_without_bars"], counts
    assert counts["silent"] <= 1, counts
