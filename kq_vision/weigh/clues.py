"""Weigh one sheet's cells by the dice, by cells that look alike, and by how legible it is.

The model is a logistic regression over a cell's ten digits. A digit's log odds are those of the
dice plus a weighted sum of the `CLUES`, whose weights are fitted on held-out writers. Several clues
depend on what the other cells hold, so the model runs twice: first with those cells as they were
read, and then as the first round left them. A small hidden layer corrects the sum, since how much a
likeness between cells proves depends on the `CONTEXT`.

Whether a cell is empty or unreadable is settled separately, and the chance of an unreadable cell is
shared among the digits in proportion to how often the dice give them. Last, `play` favours the
digits that would score where they stand.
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
# Cosines between two cells' shapes. The first is typical of two different digits, and the second of
# the same digit by one writer.
ALIKE = (0.3, 0.8)
RULED_OUT = -5  # Training keeps the reader's log odds from going much lower, however sure it is.
EMPTY_CELLS_IN_TRAINING = 2.7  # The mean for one sheet. The reader's chances assume as many.
EMPTY_SLACK = 0.15  # The empty cells to expect even on a sheet that is otherwise full.
COUNT_SLACK = 2.0  # Added to each digit's count, so that having none of a rare one is no surprise.
# If no more cells than this look empty, they may hold digits that are too faint to see.
FEW_EMPTY_CELLS = 3
LONE_EMPTY_DOUBT = 0.1  # The chance that such a cell holds a digit. It raises a question.
CLEAR = 0.99  # A digit with this chance can be called into doubt, but is never changed.
# When new evidence speaks against a clear digit, the old chances still get this weight. That is
# just enough for the digit to stay the guess.
GUESS_WEIGHT = 0.55
# If the reader gave an answer a lower chance than this, the ink doesn't look like it at all. The
# person is correcting a slip of the pen, or has mistyped, which says nothing about other cells.
NO_RESEMBLANCE = 2e-4
# What speaks for one digit in one cell.
CLUES = (
    "reader",  # The reader's log odds for it, relative to the cell's likeliest digit.
    "ruled_out",  # How far those lie below RULED_OUT.
    "hard_writing",  # The same log odds, times the reader's doubt about the other cells.
    "resemblance",  # The cell's mean cosine to the other cells that hold the digit.
    "comparable",  # Whether there are such cells. Not resembling them then speaks against it.
    "too_many",  # The logarithm of their count over the count that the dice make likely.
    "answered_alike",  # The likeness to a cell for which a person gave this digit.
)
# Further inputs, which only the hidden layer gets.
CONTEXT = (
    "others",  # The logarithm of the number of other cells that hold the digit.
    "steadiness",  # Their mean cosine to each other.
    "their_doubt",  # The reader's doubt about them.
    "hardness",  # The reader's doubt about all other cells.
    "usual",  # The cell's cosine to how everybody writes the digit.
)
# The hidden layer may lift another digit against the likeliest by at most these log odds. It was
# fitted on strangers' ordinary cells, and without a bound it overrules even a player's odd form.
MAX_CORRECTION = 1.5
# The hidden layer is fitted on full sheets, so its correction's weight rises from 0 to 1 between
# these numbers of digits on the sheet.
FULL_SHEET = (24, 32)

CellAnswers = Mapping[int, int]  # What a person said, by cell: a digit or EMPTY.


class Weights(NamedTuple):
    """The fitted numbers of the weighing."""

    direct: Floats  # [CLUES]: the weights of the logistic regression
    usual: Floats  # [10, m]: each digit's mean shape
    hidden: Floats  # [CLUES + CONTEXT + 1, units], the last row being the bias
    mixed: Floats  # [units]: the weight of each hidden unit in the correction

    @staticmethod
    def of(models: Models) -> "Weights":
        """Load the weights that belong to a folder of models."""
        direct = np.array([models.calibration["clues"][name] for name in CLUES])
        return Weights(direct, *(models.weighing[name] for name in Weights._fields[1:]))


def _log_odds(evidence: Floats, direct: Floats) -> Floats:
    """Give the regression's log odds [n, 10] for the result of `clues`."""
    return np.asarray(evidence[..., : len(CLUES)] @ direct + np.log(DICE))


def _of_others(values: Floats) -> Floats:
    """Sum values [n, 10] over all cells but one, for each cell in turn."""
    return np.asarray(values.sum(axis=0) - values)


def clues(
    reading: Reading, answers: CellAnswers, direct: Floats | None, usual: Floats | None = None
) -> Floats:
    """Compute the `CLUES` for each digit in each cell, [n, 10, clues].

    Several clues depend on what the other cells hold. If the `direct` weights are given, that is
    estimated by a first round of the regression. Otherwise the reader's chances are used. If
    `usual`, the digits' mean shapes, is given, the `CONTEXT` is appended to the clues.
    """
    seen = reading.chances[:, :10] + 1e-9
    reader_odds = np.log(seen / seen.max(axis=1, keepdims=True))
    belief = seen.copy()  # [n, 10]
    answered = np.zeros_like(seen)  # [n, 10]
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
    hardness = np.sqrt((doubt.sum() - doubt) / len(doubt))
    others = _of_others(belief).clip(0)
    shaped = shapes.any(axis=1, keepdims=True)
    samples = _of_others(belief * shaped)
    resemblance = cosine @ belief / (samples + 0.5)
    comparable = np.minimum(samples, 1) * shaped
    too_many = np.log((others + COUNT_SLACK) / (DICE * belief.sum() + COUNT_SLACK))
    answered_alike = (np.interp(cosine, ALIKE, (0, 1))[:, :, None] * answered).max(axis=1)
    ruled_out = np.minimum(reader_odds - RULED_OUT, 0)
    evidence = [
        reader_odds,
        ruled_out,
        reader_odds * hardness[:, None],
        resemblance,
        comparable,
        too_many,
        answered_alike,
    ]
    if usual is not None:
        pairs = others**2 - _of_others(belief**2)
        alike = belief * (cosine @ belief)
        steadiness = (_of_others(alike) - alike) / (pairs + 1)
        their_doubt = np.sqrt(_of_others((1 - seen) * belief).clip(0) / (others + 0.5))
        evidence += [np.log1p(others), steadiness, their_doubt, hardness[:, None], shapes @ usual.T]
    return np.stack(np.broadcast_arrays(*evidence), axis=2)


def _digits(reading: Reading, answers: CellAnswers, weights: Weights) -> Chances:
    """Give each cell's chances [n, 10], supposing that it holds a legible digit."""
    if reading.shapes.shape[1] != weights.usual.shape[1]:
        # The hidden layer needs the shapes of the reader that it was fitted for.
        return softmax(_log_odds(clues(reading, answers, weights.direct), weights.direct))
    evidence = clues(reading, answers, weights.direct, weights.usual)
    correction = np.tanh(evidence @ weights.hidden[:-1] + weights.hidden[-1]) @ weights.mixed
    log_odds = _log_odds(evidence, weights.direct)
    correction -= np.take_along_axis(correction, log_odds.argmax(axis=1)[:, None], axis=1)
    trust = np.interp(reading.chances[:, :EMPTY].sum(), FULL_SHEET, (0, 1))
    return softmax(log_odds + trust * np.minimum(correction, MAX_CORRECTION))


def keep_clear_digits(before: Chances, after: Chances) -> Chances:
    """Return the chances `after` new evidence, except where that would overturn a clear digit.

    Such a cell keeps its digit from `before`, and becomes a question. All arrays are [n, 11].
    """
    clear = before.max(axis=1) >= CLEAR
    clear[list(set(range(len(clear))) - doubtful_cells(before))] = True
    overturned = clear & (before.argmax(axis=1) != after.argmax(axis=1))
    return np.asarray(
        np.where(overturned[:, None], GUESS_WEIGHT * before + (1 - GUESS_WEIGHT) * after, after)
    )


def _chances(reading: Reading, answers: CellAnswers, weights: Weights) -> Chances:
    """Give each cell's chances [n, 11], by adding empty and unreadable cells to `_digits`."""
    digits = _digits(reading, answers, weights)
    empty = reading.chances[:, EMPTY]
    # The fewer other cells are empty, the less likely this one is.
    odds = np.minimum((empty.sum() - empty + EMPTY_SLACK) / EMPTY_CELLS_IN_TRAINING, 1)
    scale = 1 - empty + odds * empty
    empty = odds * empty / scale
    unreadable = reading.chances[:, UNREADABLE] / scale
    if (empty > 0.5).sum() <= FEW_EMPTY_CELLS:
        unreadable += LONE_EMPTY_DOUBT * empty * (empty > 0.5)
        empty -= LONE_EMPTY_DOUBT * empty * (empty > 0.5)
    written = (1 - empty - unreadable).clip(0)
    return np.column_stack([written[:, None] * digits + unreadable[:, None] * DICE, empty])


def weigh(reading: Reading, answers: CellAnswers, weights: Weights | None = None) -> Chances:
    """Give the chance of each digit and of an empty cell, [n, 11], for one sheet's reading.

    An answered cell becomes certain, and also informs the cells that look like it.
    """
    weights = weights or Weights.of(SHIPPED)
    chances = _chances(reading, {}, weights)
    if answers:
        chances = keep_clear_digits(chances, _chances(reading, answers, weights))
    for cell, value in answers.items():
        chances[cell] = np.arange(11) == value
    return keep_clear_digits(chances, weigh_by_play(chances, 1 - reading.chances[:, UNREADABLE]))
