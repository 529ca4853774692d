"""Weigh a sheet's cells by how well it was played.

A player puts each throw where it may score, so a 4 or 9 in a row of nines is likelier a 9. A
digit's odds in a cell grow with each equal digit in the cell's lines, and with each straight that
it completes. How much they grow is estimated for each sheet from all its cells, because a small
child places throws at random. The method is a pseudo-likelihood, averaged over the `STYLES`.
"""

from itertools import product

import numpy as np

from kq_rules.dice import DIGIT_CHANCES
from kq_rules.lines import STRAIGHTS
from kq_rules.sheet import CELLS, COLUMNS, DIAGONALS, ROWS
from kq_vision.arrays import Chances, Floats
from kq_vision.digits.reader import EMPTY
from kq_vision.networks.run import softmax

# A *style* of play is a pair of log odds: for each same digit in a cell's lines, and for each
# straight that a digit completes. They range from random play to better than a simulated expert's.
STYLES = np.array(list(product(np.linspace(0, 1, 6), np.linspace(0, 3, 4))))
RANDOM_PLAY = 0.5  # The prior chance of random play. It is high, so luck isn't taken for skill.
# The share of throws that go wherever there is room. Without them, a row of five sevens would make
# a seven of anything in its sixth cell, just where the most points are at stake.
FORCED = 0.25
# A cell supports others only if its digit has a higher chance than this. Otherwise several cells of
# a row that are misread in the same way would confirm each other.
SURE = 0.9

_LINES = np.array([*ROWS, *COLUMNS, *DIAGONALS.values()])
_CELL_OF = np.eye(CELLS)[:, _LINES.ravel()]  # [36, 14 * 6]: which cell each slot of a line is
_RUNS = np.array([np.isin(range(EMPTY), run) for run in STRAIGHTS["short_straight"]], float)
_LOG_PRIOR = np.log([RANDOM_PLAY, *[(1 - RANDOM_PLAY) / (len(STYLES) - 1)] * (len(STYLES) - 1)])


def _gains(chances: Chances) -> Floats:
    """Count what each digit would gain in each cell, [2, 36, 10].

    The first count is of the same digits in the cell's lines, and the second of completed
    straights.
    """
    in_lines = (chances[:, :EMPTY] > SURE)[_LINES].astype(float)
    others = (in_lines.sum(axis=1, keepdims=True) - in_lines).reshape(-1, EMPTY)
    lacking = others == 0
    one_short = lacking @ _RUNS.T == 1
    straights = lacking * (one_short @ _RUNS)
    return np.asarray(_CELL_OF @ np.array([others, straights]))


def weigh_by_play(chances: Chances, seen: Floats) -> Chances:
    """Shift a sheet's chances [36, 11] towards the digits that would score.

    The more skill the sheet shows, the larger the shift.

    `seen` [36] is the chance that each cell is legible. A cell that nobody can see gains nothing.
    """
    odds = np.exp(np.tensordot(STYLES, _gains(chances), 1))
    odds = FORCED + (1 - FORCED) * odds / (odds @ DIGIT_CHANCES)[..., None]
    digits = chances[:, :EMPTY]
    empty = chances[:, EMPTY:]
    fits = np.log((odds * digits).sum(axis=2) + empty.T).sum(axis=1)
    weighed = digits * np.tensordot(softmax(fits + _LOG_PRIOR), odds, 1)
    weighed *= (1 - empty) / np.maximum(weighed.sum(axis=1, keepdims=True), 1e-12)
    return np.hstack([digits + seen[:, None] * (weighed - digits), empty])
