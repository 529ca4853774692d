"""Decide whether a field that was read is a sheet of this game, and legible enough to score."""

import math
from itertools import permutations

import numpy as np

from kq_rules.dice import DIGIT_CHANCES
from kq_rules.sheet import CELLS
from kq_vision.arrays import Floats
from kq_vision.digits.reader import EMPTY, Reading
from kq_vision.errors import NoSheetError, OtherGridError
from kq_vision.locate.field import Field

# A field is a score pad or a calendar if it has many numbers from 12 up. A few don't count: a game
# has one twelve on average, and a struck digit can pass for a number.
MIN_NUMBERS = 4
NUMBER_SHARE = 0.17  # Those numbers must also make up this share of the written cells.
MIN_BEYOND_TWELVE = 2  # At least so many of them must be above 12.
FEWEST_DIGITS = 8  # A doubtful grid needs so many legible digits, as wood and cloth give a few.
LEGIBLE = 0.7  # A cell is legible if its likeliest digit has a higher chance than this.
# Log odds that the digits are another game's. Fewer than one true sheet in a thousand reaches
# FOREIGN, which raises a doubt. With a second sign of another game, the lower value is enough.
# These odds alone never get a field refused, because dice can fall any way.
FOREIGN = 3.5
FOREIGN_WITH_ANOTHER_SIGN = 2.0
FEWEST_WORDS = 6  # A row of headings has so many cells. A thumb on a sheet covers fewer.
NUMBER_WEIGHT = 1.0  # The log odds of another game that each number above 12 adds.
ODD_WRITERS = 0.2  # The share of writers who have one digit that is always read as another.
STRAY_DIGITS = 0.04  # The share of cells that may hold any digit, such as jokers and misreadings.


def _misread_dice(written: int, read: int) -> Floats:
    """Give the shares of the digits from two dice, if one digit is always read as another."""
    shares = np.array(DIGIT_CHANCES)
    shares[read] += shares[written]
    shares[written] = 0
    return shares


# In these three tables, each row is one way in which the digits 0 to 9 may be distributed.
_DICE = np.array([DIGIT_CHANCES])
_MISREAD_DICE = np.array([_misread_dice(*pair) for pair in permutations(range(10), 2)])
_OTHER_GAMES = np.array(
    [
        *([mean**n / math.factorial(n) for n in range(10)] for mean in (1, 2, 3, 4)),  # counts
        [0.75**n for n in range(10)],  # points, where low ones are the most common
        [1 <= n <= 6 for n in range(10)],  # one die, or marks at school
        [1] * 10,
    ]
)


def _likelihood(counts: Floats, spreads: Floats) -> float:
    """Give the likelihood of the digits' counts [10], averaged over some distributions [n, 10]."""
    shares = (1 - STRAY_DIGITS) * spreads / spreads.sum(axis=1, keepdims=True) + STRAY_DIGITS / 10
    return float(np.exp(np.log(shares) @ counts).mean())


def foreign_odds(reading: Reading) -> float:
    """Give the log odds that the legible digits come from another game, and not from two dice."""
    counts = (reading.chances[:, :EMPTY] > LEGIBLE).sum(axis=0)
    dice = (1 - ODD_WRITERS) * _likelihood(counts, _DICE)
    dice += ODD_WRITERS * _likelihood(counts, _MISREAD_DICE)
    numbers = 0 if reading.numbers is None else (reading.numbers[:, 3] > 0.5).sum()
    return math.log(_likelihood(counts, _OTHER_GAMES) / dice) + NUMBER_WEIGHT * float(numbers)


def is_foreign(field: Field, reading: Reading) -> bool:
    """Tell whether a field may be another game's pad, by its digits or by its many words."""
    if field.clutter > max(field.digits, FEWEST_WORDS):
        return True
    beyond_twelve = 0 if reading.numbers is None else reading.numbers[:, 3].sum()
    another_sign = field.in_larger_form or beyond_twelve >= MIN_BEYOND_TWELVE
    return foreign_odds(reading) > (FOREIGN_WITH_ANOTHER_SIGN if another_sign else FOREIGN)


def _has_many_numbers(reading: Reading, numbers: Floats) -> bool:
    """Tell whether a field has as many numbers from 12 up as a score pad or a calendar."""
    twelves, others = numbers[:, 2:].sum(axis=0)
    written = CELLS - reading.chances[:, EMPTY].sum()
    many = twelves + others >= max(MIN_NUMBERS, NUMBER_SHARE * written)
    return bool(many and others >= MIN_BEYOND_TWELVE)


def refusal_of(field: Field, reading: Reading, shaken: bool = False) -> NoSheetError | None:
    """Return the error that says why a field can't be scored, or None if it can."""
    digits = reading.chances[:, :EMPTY]
    empty = reading.chances[:, EMPTY]
    if reading.numbers is not None and _has_many_numbers(reading, reading.numbers):
        return OtherGridError("error.other-numbers")
    legible = digits.max(axis=1) > LEGIBLE
    if field.doubt and legible.sum() < FEWEST_DIGITS:
        return field.doubt
    if (legible | (empty > 0.5)).sum() < CELLS / 2:
        return NoSheetError(
            "error.too-blurred" if shaken else "error.illegible", may_hold_sheet=True
        )
    return None
