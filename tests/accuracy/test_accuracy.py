"""Simulated photos of real handwriting that no model has learnt from. Seeded, so a drop is real."""

from pathlib import Path

import numpy as np
import pytest

from kq_vision.digits import network
from tools.datasets.digits import load
from tools.measure import NOBODY_CAN_READ, measure
from tools.synth.photos import photo_set

# For each kind: photos, then the most sheets missed, cells wrong, questions, and silent sheets.
# Each leaves a little room, as OpenCV's versions draw and decode slightly differently.
LIMITS = {
    "everyday": (24, 0, 9, 66, 2),
    "hard": (12, 1, 9, 35, 1),
    "designs": (18, 0, 4, 77, 1),
    "habits": (18, 0, 15, 118, 3),
    "mirrored": (6, 0, 5, 17, 1),
    "dark": (6, 1, 5, 14, 2),
    "forms": (12, 0, 0, 0, 0),
    "curled": (6, 0, 4, 19, 1),
    "wide-lens": (3, 0, 2, 8, 1),
    "no-margin": (6, 0, 4, 14, 1),
    "screen": (3, 0, 3, 5, 1),
    "screenshot": (3, 0, 3, 17, 1),
    "caption": (3, 0, 7, 26, 1),
    "reflection": (3, 0, 3, 19, 1),
    "stacked": (6, 0, 3, 22, 1),
    "collage": (2, 0, 5, 27, 1),
    "printed-bars": (6, 0, 5, 14, 1),
    "added-up": (6, 0, 4, 17, 1),
    "joker-signs": (6, 0, 18, 30, 0),  # each sign counts as a wrong cell
    "back-to-front": (6, 0, 7, 32, 1),
    "inner-lines": (4, 0, 3, 9, 1),
    "row-lines": (4, 0, 2, 10, 1),
    "streaks": (4, 0, 3, 10, 1),
    "shaken": (4, 0, 3, 27, 1),
    "sleeve-glints": (4, 0, 12, 34, 1),
    "sleeve-slipped": (4, 0, 3, 30, 1),
    "trembling": (4, 0, 6, 26, 1),
    "scanner-app": (4, 0, 5, 25, 1),
    "stained": (4, 0, 3, 14, 1),
    "askew": (4, 0, 8, 34, 1),
    "school-script": (4, 0, 2, 5, 1),
    "turned-digits": (4, 0, 4, 21, 1),
}


def measured(kind, count):
    writers = load(Path(__file__).parent, "swiss").by_writer()
    photos = photo_set(kind, count, writers, seed=11)
    return measure(((kind, *photo) for photo in photos), network.read)


def test_other_pads_are_refused_or_doubted():
    assert all(each.sighting.foreign for each in measured("pads", 9).misplaced)


@pytest.mark.parametrize("kind", LIMITS)
def test_accuracy_holds(kind):
    count, *limits = LIMITS[kind]
    outcome = measured(kind, count)
    asked, silent = outcome.asked_and_silent()
    counts = (
        len(outcome.missed),
        outcome.wrong.sum(),
        asked * len(outcome.found),
        silent * outcome.sheets / 100,
    )
    assert all(round(n) <= limit for n, limit in zip(counts, limits, strict=True)), counts


@pytest.mark.parametrize("kind", ["covered-edge", "cut-edge"])
def test_a_bar_never_quietly_takes_the_place_of_a_hidden_strip(kind):
    outcome = measured(kind, 6)
    sheets = outcome.found + outcome.misplaced
    unasked = [(sheet.wrong & ~sheet.asked()).sum() for sheet in sheets]
    assert sheets
    assert max(unasked) <= 1, unasked


def test_overwritten_cells_are_asked_about():
    sheets = measured("overwritten", 12).found
    asked = np.concatenate([sheet.asked()[sheet.truth == NOBODY_CAN_READ] for sheet in sheets])
    assert len(asked) >= 33
    assert (~asked).sum() <= 2
