"""Choose among the ways in which a field may lie, now that each has been read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kq_rules.dice import DIGIT_CHANCES
from kq_vision.arrays import Flags
from kq_vision.digits.reader import EMPTY, UNREADABLE, Reading
from kq_vision.locate.field import GOOD_FIT, Field
from kq_vision.networks.run import softmax

# How often a line is worth 0..9 points, roughly: a bar is mostly small numbers, a field is not.
BAR_DIGITS = np.array([0.1, 0.3, 0.17, 0.14, 0.02, 0.14, 0.05, 0.04, 0.02, 0.02])
FIELD_ODDS = np.array(DIGIT_CHANCES) / BAR_DIGITS
EMPTY_ODDS = 0.4  # the survey has counted empty cells, but can take small print for a digit
DICE_TRUST = 0.7  # below 1, as a strip outside the field need not be a bar
LEGIBILITY_TRUST = 1.5  # turned and mirrored digits read badly
MAX_MISREAD = 4  # cells expected to be wrong
SERIOUS = 0.02  # a placement's chance, from which the cells that it reads otherwise are asked about


class Choice(NamedTuple):
    best: int  # among the field's placements
    reading: Reading
    contested: Flags  # [36]: a serious runner-up reads something else here


def _evidence(reading: Reading, same_way: bool) -> float:
    chances = reading.chances
    if not same_way:
        return float(LEGIBILITY_TRUST * np.log(chances[:, :UNREADABLE].max(axis=1) + 0.1).sum())
    odds = chances[:, :EMPTY] @ FIELD_ODDS + chances[:, EMPTY:] @ (EMPTY_ODDS, 1)
    return float(DICE_TRUST * np.log(odds).sum())


def choose(field: Field, readings: Sequence[Reading]) -> Choice:
    """`readings` holds one for each of the field's placements."""
    placements, weights = field.placements, []
    for placement, reading in zip(placements, readings, strict=True):
        same_way = placement.way == placements[0].way
        gain = _evidence(reading, same_way) - _evidence(readings[0], same_way)
        weights.append(placement.weight + gain)
    chances = softmax(np.array(weights))
    best = int(chances.argmax())
    guesses = np.array([reading.chances.argmax(axis=1) for reading in readings])
    serious = chances > SERIOUS
    mixed = np.average([r.chances for r in readings], axis=0, weights=chances * serious)
    contested = (guesses[serious] != guesses[best]).any(axis=0)
    # Ragged gridlines and poor reading together say that the cells were cut in the wrong places.
    contested |= (
        field.fit < GOOD_FIT and (1 - mixed[:, :UNREADABLE].max(axis=1)).sum() > MAX_MISREAD
    )
    return Choice(best, replace(readings[best], chances=mixed), contested)
