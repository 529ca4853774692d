"""The parts of weighing that only the shipped reader's own readings reach."""

from dataclasses import replace

import numpy as np
import pytest

from kq_vision.digits import network
from kq_vision.digits.reader import EMPTY, UNREADABLE
from kq_vision.networks.models import SHIPPED
from kq_vision.photos.photo import Photo
from kq_vision.pipeline import read_photo
from kq_vision.weigh.clues import CLUES, CONTEXT, Weights, clues, weigh
from tests.helpers import SHEET, TRUTH, flat

WEIGHTS = Weights.of(SHIPPED)
LINEAR = WEIGHTS._replace(mixed=0 * WEIGHTS.mixed)
DIGITS = flat(TRUTH["sheet.jpg"]["digits"])


@pytest.fixture(scope="module")
def reading():
    return read_photo(Photo(SHEET.read_bytes()), network.read)[0].reading


def test_the_hidden_layer_has_a_row_for_each_clue(reading):
    found = clues(reading, {}, WEIGHTS.direct, WEIGHTS.usual)
    assert found.shape[2] == len(WEIGHTS.hidden) - 1 == len(CLUES) + len(CONTEXT)


def test_the_context_counts_on_a_full_sheet_only(reading):
    assert not np.array_equal(weigh(reading, {}), weigh(reading, {}, LINEAR))
    chances = reading.chances.copy()
    chances[18:] = np.arange(UNREADABLE + 1) == EMPTY
    half = replace(reading, chances=chances)
    assert np.array_equal(weigh(half, {}), weigh(half, {}, LINEAR))


def test_no_mistyped_answer_changes_another_clear_cell(reading):
    for cell in range(0, 36, 5):
        for digit in range(10):
            guesses = weigh(reading, {cell: digit}).argmax(axis=1).tolist()
            assert guesses == [*DIGITS[:cell], digit, *DIGITS[cell + 1 :]]


def test_a_spoiled_look_says_less_on_an_untidy_sheet():
    def unreadable(others, own):
        logits = np.full((36, len(network.COUNTS_AS)), -9.0)
        logits[:, 7], logits[:, UNREADABLE], logits[0, UNREADABLE] = 0, others, own
        return network.calibrated(logits, **SHIPPED.calibration["reader"])[0, UNREADABLE]

    assert unreadable(others=-3, own=-1) < unreadable(others=-8, own=-1) / 3
    assert unreadable(others=7, own=7) > 0.9
