"""Weigh one sheet: the dice, cells that look alike, and how hard this hand is to read.

The model is a logistic regression over a cell's ten digits. A digit's log odds are those of the
dice plus a weighted sum of the `CLUES`; calibration fits the weights on held-out writers. Several
clues depend on what the other cells hold, so it runs twice: first with those cells as they were
read, then as the first round left them. A small hidden layer then corrects the sum, as what a
likeness is worth depends on the `CONTEXT`. Whether a cell is empty or unreadable is settled
apart, and an unreadable cell's share follows the dice. Last, `play` weighs where the digits stand.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from kq_rules.dice import DIGIT_CHANCES
from kq_vision.arrays import Chances, Floats
from kq_vision.digits.reader import EMPTY, UNREADABLE, Reading
from kq_vision.networks.models import SHIPPED, Models
from kq_vision.networks.run import softmax
from kq_vision.weigh.play import weigh_by_play
from kq_vision.weigh.questions import doubtful_cells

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
    "reader",  # its log odds against the cell's likeliest digit
    "ruled_out",  # how far those lie below RULED_OUT
    "hard_writing",  # the same log odds, times the reader's doubt on the other cells
    "resemblance",  # mean cosine to the other cells that hold the digit
    "comparable",  # whether there are any, as not resembling them then speaks against it
    "too_many",  # log of their count against what the dice lead one to expect
    "answered_alike",  # likeness to a cell for which a person gave this digit
)
CONTEXT = (
    "others",  # log of the count of other cells that hold the digit
    "steadiness",  # their mean cosine to each other
    "their_doubt",  # the reader's, on them
    "hardness",  # the reader's doubt on all other cells
    "usual",  # the cell's cosine to how everybody writes the digit
)
# Log odds by which the hidden layer may lift another digit against the likeliest. It was fitted on
# strangers' ordinary cells, and without a bound it overrules even a known hand's odd form.
MAX_CORRECTION = 1.5
FULL_SHEET = (24, 32)  # digits; the hidden layer is fitted on full sheets, and fades out below

Answers = Mapping[int, int]  # cell to 0..9 or EMPTY


class Weights(NamedTuple):
    direct: Floats  # [CLUES]
    usual: Floats  # [10, m]: each digit's mean shape
    hidden: Floats  # [CLUES + CONTEXT + 1, units], the last row being the bias
    mixed: Floats  # [units]

    @staticmethod
    def of(models: Models) -> "Weights":
        direct = np.array([models.calibration["clues"][name] for name in CLUES])
        return Weights(direct, *(models.weighing[name] for name in Weights._fields[1:]))


def _log_odds(found: Floats, direct: Floats) -> Floats:
    return np.asarray(found[..., : len(CLUES)] @ direct + np.log(DICE))


def _of_others(values: Floats) -> Floats:
    """[n, 10]: for each cell, the sum over all the others."""
    return np.asarray(values.sum(axis=0) - values)


def clues(
    reading: Reading, answers: Answers, direct: Floats | None, usual: Floats | None = None
) -> Floats:
    """[n, 10, CLUES]: what speaks for each digit in each cell; with `usual`, the CONTEXT too.

    With the `direct` weights, the other cells count as a first round leaves them, not as read.
    """
    seen = reading.chances[:, :10] + 1e-9
    own = np.log(seen / seen.max(axis=1, keepdims=True))
    belief, answered = seen.copy(), np.zeros_like(seen)  # each [n, 10]
    if direct is not None:
        belief = softmax(_log_odds(clues(reading, answers, None), direct))
        belief *= seen.sum(axis=1, keepdims=True)
    for cell, value in answers.items():
        if reading.chances[cell, value] > NO_RESEMBLANCE:
            belief[cell] = answered[cell] = np.arange(10) == value
    shapes = reading.shapes.astype(np.float32)
    cosine = shapes @ shapes.T  # [n, n]
    np.fill_diagonal(cosine, 0)

    doubt = seen.sum(axis=1) - seen.max(axis=1)
    hardness = np.sqrt((doubt.sum() - doubt) / len(doubt))  # on the other cells
    others = _of_others(belief).clip(0)
    shaped = shapes.any(axis=1, keepdims=True)
    samples = _of_others(belief * shaped)
    resemblance = cosine @ belief / (samples + 0.5)
    comparable = np.minimum(samples, 1) * shaped
    too_many = np.log((others + COUNT_SLACK) / (DICE * belief.sum() + COUNT_SLACK))
    told = (np.interp(cosine, ALIKE, (0, 1))[:, :, None] * answered).max(axis=1)
    ruled_out = np.minimum(own - RULED_OUT, 0)
    found = [own, ruled_out, own * hardness[:, None], resemblance, comparable, too_many, told]
    if usual is not None:
        pairs, alike = others**2 - _of_others(belief**2), belief * (cosine @ belief)
        steadiness = (_of_others(alike) - alike) / (pairs + 1)
        their_doubt = np.sqrt(_of_others((1 - seen) * belief).clip(0) / (others + 0.5))
        found += [np.log1p(others), steadiness, their_doubt, hardness[:, None], shapes @ usual.T]
    return np.stack(np.broadcast_arrays(*found), axis=2)


def _digits(reading: Reading, answers: Answers, weights: Weights) -> Chances:
    if reading.shapes.shape[1] != weights.usual.shape[1]:  # another reader than the fitted one
        return softmax(_log_odds(clues(reading, answers, weights.direct), weights.direct))
    found = clues(reading, answers, weights.direct, weights.usual)
    correction = np.tanh(found @ weights.hidden[:-1] + weights.hidden[-1]) @ weights.mixed
    log_odds = _log_odds(found, weights.direct)
    correction -= np.take_along_axis(correction, log_odds.argmax(axis=1)[:, None], axis=1)
    trust = np.interp(reading.chances[:, :EMPTY].sum(), FULL_SHEET, (0, 1))
    return softmax(log_odds + trust * np.minimum(correction, MAX_CORRECTION))


def keep_clear_digits(before: Chances, after: Chances) -> Chances:
    """Both [n, 11]. Where other evidence would overturn a clear digit, it becomes a question."""
    clear = before.max(axis=1) >= CLEAR
    clear[list(set(range(len(clear))) - doubtful_cells(before))] = True
    overturned = clear & (before.argmax(axis=1) != after.argmax(axis=1))
    return np.asarray(np.where(overturned[:, None], KEPT * before + (1 - KEPT) * after, after))


def _chances(reading: Reading, answers: Answers, weights: Weights) -> Chances:
    digits = _digits(reading, answers, weights)
    empty = reading.chances[:, EMPTY]
    # The fewer other cells are empty, the less likely this one is.
    odds = np.minimum((empty.sum() - empty + EMPTY_SLACK) / EMPTY_CELLS_IN_TRAINING, 1)
    scale = 1 - empty + odds * empty
    empty, unreadable = odds * empty / scale, reading.chances[:, UNREADABLE] / scale
    if (empty > 0.5).sum() <= FEW_EMPTY_CELLS:
        unreadable += LONE_EMPTY_DOUBT * empty * (empty > 0.5)
        empty -= LONE_EMPTY_DOUBT * empty * (empty > 0.5)
    written = (1 - empty - unreadable).clip(0)
    return np.column_stack([written[:, None] * digits + unreadable[:, None] * DICE, empty])


def weigh(reading: Reading, answers: Answers, weights: Weights | None = None) -> Chances:
    """[n, 11]: the chance of each digit, and of an empty cell."""
    weights = weights or Weights.of(SHIPPED)
    chances = _chances(reading, {}, weights)
    if answers:
        chances = keep_clear_digits(chances, _chances(reading, answers, weights))
    for cell, value in answers.items():
        chances[cell] = np.arange(11) == value
    return keep_clear_digits(chances, weigh_by_play(chances, 1 - reading.chances[:, UNREADABLE]))
