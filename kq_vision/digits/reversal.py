"""Weigh digits that are written back to front, as a child may write them.

In one cell, a reversed 2 is much like a 5, and far rarer. But whoever reverses a digit does so
again and again, so the sheet's other cells say how likely it is in this one.
"""

import numpy as np

from kq_vision.arrays import Chances

REVERSIBLE = (1, 2, 3, 4, 5, 6, 7, 9)
HABIT_ODDS = 0.004  # The odds that a writer has the habit of reversing a given digit.
CONSISTENCY = 0.75  # How often a writer with that habit does reverse the digit.
# In the second round, a cell that one reversed digit explains no longer speaks for another.
ROUNDS = 2


def weigh_reversals(chances: Chances, trust: float) -> Chances:
    """Weigh a sheet's chances [..., n, outputs] by how likely its writer reverses each digit.

    The first outputs are the digits, and the last are the `REVERSIBLE` ones back to front, as if
    both were equally common. `trust` is below 1, as one writer's cells aren't independent evidence.
    """
    first = chances.shape[-1] - len(REVERSIBLE)
    usual = chances[..., :first].sum(axis=-1, keepdims=True) + 1e-12
    gain = CONSISTENCY * (chances[..., first:] - chances[..., REVERSIBLE])
    habit = np.full_like(gain, HABIT_ODDS)
    for _ in range(ROUNDS):
        without = usual + (habit * gain).sum(axis=-1, keepdims=True) - habit * gain
        votes = trust * np.log1p(gain / without)
        odds = HABIT_ODDS * np.exp(votes.sum(axis=-2, keepdims=True) - votes)
        habit = odds / (1 + odds)
    weighed = chances.copy()
    weighed[..., first:] *= CONSISTENCY * habit
    weighed[..., REVERSIBLE] *= 1 - CONSISTENCY * habit
    return np.asarray(weighed / weighed.sum(axis=-1, keepdims=True))
