"""Weigh one sheet: the dice, cells that look alike, and how hard this hand is to read."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from kq_rules.dice import DIGIT_CHANCES
from kq_vision.digits.reader import EMPTY, UNREADABLE, Reading
from kq_vision.imaging.patches import Array
from kq_vision.networks.run import softmax
from kq_vision.weigh.questions import doubtful_cells

WEIGHTS = Path(__file__).with_name("clues.json")
DICE = np.array(DIGIT_CHANCES)
ALIKE = (0.3, 0.8)  # cosines: from what different digits reach, to one hand's same digit
RULED_OUT = -5  # log odds; training keeps a reader from saying much less, however sure it is
EMPTY_CELLS_IN_TRAINING = 2.7  # for each sheet; a reader's chances take this for granted
EMPTY_SLACK = 0.15  # cells; even a sheet that is otherwise full may have one left out
COUNT_SLACK = 2.0  # digits; so that having none of a rare digit is no surprise
FEW_EMPTY_CELLS = 3  # so few in a full sheet are more likely washed out than left out
LONE_EMPTY_DOUBT = 0.1
CLEAR = 0.99  # a digit read this surely can be called into doubt, but is never changed
KEPT = 0.55  # of its first chances that such a digit keeps: just enough to stay the guess
# A chance below this means that the ink doesn't look like the answer at all: the person is putting
# a slip right, or has mistyped, and that says nothing about other cells.
NO_RESEMBLANCE = 2e-4
CLUES = (
    "reader",
    "ruled_out",
    "hard_hand",
    "resemblance",
    "comparable",
    "too_many",
    "answered_alike",
)

Answers = Mapping[int, int]  # cell to 0..9 or EMPTY


def _digits(found: Array, weights: Array) -> Array:
    return softmax(found @ weights + np.log(DICE))


def clues(reading: Reading, answers: Answers, weights: Array | None) -> Array:
    """[n, 10, len(CLUES)]: what speaks for each digit in each cell. Calibration weighs them.

    With `weights`, the other cells count as a first round leaves them, not as they were read.
    """
    seen = reading.chances[:, :10] + 1e-9
    own = np.log(seen / seen.max(axis=1, keepdims=True))
    belief, answered = seen.copy(), np.zeros_like(seen)
    if weights is not None:
        belief = _digits(clues(reading, answers, None), weights) * seen.sum(axis=1, keepdims=True)
    for cell, value in answers.items():
        if reading.chances[cell, value] > NO_RESEMBLANCE:
            belief[cell] = answered[cell] = np.arange(10) == value
    shapes = reading.shapes.astype(np.float32)
    cosine = shapes @ shapes.T
    np.fill_diagonal(cosine, 0)

    doubt = seen.sum(axis=1) - seen.max(axis=1)
    hardness = np.sqrt((doubt.sum() - doubt) / len(doubt))  # on the other cells
    others = belief.sum(axis=0) - belief
    resemblance = cosine @ belief / (others + 0.5)
    # Where the hand has written a digit elsewhere, not resembling it speaks against it.
    comparable = np.minimum(others, 1) * shapes.any()
    too_many = np.log((others + COUNT_SLACK) / (DICE * belief.sum() + COUNT_SLACK))
    told = (np.interp(cosine, ALIKE, (0, 1))[:, :, None] * answered).max(axis=1)
    ruled_out = np.minimum(own - RULED_OUT, 0)
    found = [own, ruled_out, own * hardness[:, None], resemblance, comparable, too_many, told]
    return np.stack(found, axis=2)


@cache
def _weights() -> Array:
    stored = json.loads(WEIGHTS.read_bytes())
    return np.array([stored[name] for name in CLUES])


def keep_clear_digits(before: Array, after: Array) -> Array:
    """Both [n, 11]. Where other evidence would overturn a clear digit, it becomes a question."""
    clear = before.max(axis=1) >= CLEAR
    clear[list(set(range(len(clear))) - doubtful_cells(before))] = True
    overturned = clear & (before.argmax(axis=1) != after.argmax(axis=1))
    return np.asarray(np.where(overturned[:, None], KEPT * before + (1 - KEPT) * after, after))


def _chances(reading: Reading, answers: Answers, weights: Array) -> Array:
    digits = _digits(clues(reading, answers, weights), weights)
    empty = reading.chances[:, EMPTY]
    odds = np.minimum((empty.sum() - empty + EMPTY_SLACK) / EMPTY_CELLS_IN_TRAINING, 1)
    scale = 1 - empty + odds * empty
    empty, unreadable = odds * empty / scale, reading.chances[:, UNREADABLE] / scale
    if (empty > 0.5).sum() <= FEW_EMPTY_CELLS:
        unreadable += LONE_EMPTY_DOUBT * empty * (empty > 0.5)
        empty -= LONE_EMPTY_DOUBT * empty * (empty > 0.5)
    written = (1 - empty - unreadable).clip(0)
    return np.column_stack([written[:, None] * digits + unreadable[:, None] * DICE, empty])


def weigh(reading: Reading, answers: Answers, weights: Array | None = None) -> Array:
    """[n, 11]: the chance of each digit, and of an empty cell."""
    weights = _weights() if weights is None else weights
    chances = _chances(reading, {}, weights)
    if answers:
        chances = keep_clear_digits(chances, _chances(reading, answers, weights))
    for cell, value in answers.items():
        chances[cell] = np.arange(11) == value
    return chances
