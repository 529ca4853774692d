"""Choose among the ways in which a field may lie, now that each has been read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kq_rules.dice import DIGIT_CHANCES
from kq_vision.digits.reader import EMPTY, UNREADABLE, Reading
from kq_vision.imaging.patches import Array
from kq_vision.locate.field import GOOD_FIT, Field, Placement
from kq_vision.networks.run import softmax

# How often a line is worth 0..9 points, roughly: a bar is mostly small numbers, a field is not.
BAR_DIGITS = np.array([0.1, 0.3, 0.17, 0.14, 0.02, 0.14, 0.05, 0.04, 0.02, 0.02])
DICE_TRUST = 0.7  # below 1, as a strip outside the field need not be a bar
LEGIBILITY_TRUST = 1.5  # turned digits read badly
MAX_MISREAD = 4  # cells expected to be wrong
SERIOUS_RIVAL = 0.02  # chance, from which the cells that a rival reads otherwise are asked about


@dataclass(frozen=True)
class Choice:
    placement: Placement
    reading: Reading
    contested: Array  # bool [36]: a serious rival reads something else here


def _evidence(reading: Reading, same_turn: bool) -> float:
    chances = reading.chances
    if not same_turn:
        return float(LEGIBILITY_TRUST * np.log(chances[:, :UNREADABLE].max(axis=1) + 0.1).sum())
    odds = chances[:, :EMPTY] @ (np.array(DIGIT_CHANCES) / BAR_DIGITS) + chances[:, EMPTY:].sum(
        axis=1
    )
    return float(DICE_TRUST * np.log(odds).sum())


def choose(field: Field, readings: Sequence[Reading]) -> Choice:
    """`readings` holds one for each of the field's placements."""
    placements, weights = field.placements, []
    for placement, reading in zip(placements, readings, strict=True):
        same_turn = placement.turn == placements[0].turn
        gain = _evidence(reading, same_turn) - _evidence(readings[0], same_turn)
        weights.append(placement.weight + gain)
    chances = softmax(np.array(weights))
    best = int(chances.argmax())
    guesses = np.array([reading.chances.argmax(axis=1) for reading in readings])
    serious = chances > SERIOUS_RIVAL
    mixed = np.average([r.chances for r in readings], axis=0, weights=chances * serious)
    contested = (guesses[serious] != guesses[best]).any(axis=0)
    # Ragged rules and poor reading together say that the cells were cut in the wrong places.
    contested |= (
        field.fit < GOOD_FIT and (1 - mixed[:, :UNREADABLE].max(axis=1)).sum() > MAX_MISREAD
    )
    return Choice(placements[best], Reading(mixed, readings[best].shapes), contested)
