"""Simulated photos of real handwriting that no model has learnt from. Seeded, so a drop is real."""

from pathlib import Path

import pytest

from kq_vision.digits import network
from tools.datasets.digits import load
from tools.measure import measure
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
}


@pytest.mark.parametrize("kind", LIMITS)
def test_accuracy_holds(kind):
    count, *limits = LIMITS[kind]
    writers = load(Path(__file__).parent, "swiss").by_writer()
    photos = photo_set(kind, count, writers, seed=11)
    outcome = measure(((kind, *photo) for photo in photos), network.read)
    asked, silent = outcome.asked_and_silent()
    counts = (
        len(outcome.missed),
        outcome.wrong.sum(),
        asked * len(outcome.found),
        silent * count / 100,
    )
    assert all(round(n) <= limit for n, limit in zip(counts, limits, strict=True)), counts
